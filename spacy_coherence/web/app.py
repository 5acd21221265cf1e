"""The editor's Flask routes, and its checks on the Host and Origin headers."""

import io
import threading
from base64 import b64encode
from collections.abc import Iterable
from functools import partial
from hashlib import sha256
from ipaddress import ip_address
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from flask import Flask, Request, Response, abort, request
from werkzeug.exceptions import HTTPException

from ..errors import InputError
from ..report.pages import TEMPLATES
from ..runner.scorer import Scorer
from .drafts import MAX_CHARS, check_draft
from .models import Offered, offered_models, recommended
from .uploads import read_uploads

MAX_CHECK_BYTES = 2_000_000
MAX_UPLOAD_BYTES = 25_000_000
MAX_FILES = 1000
_TOO_MUCH = (
    f"That is too much at once. A text may have {MAX_CHARS:,} characters, and "
    f"{MAX_FILES:,} files {MAX_UPLOAD_BYTES // 10**6} MB in all. Send it in parts."
)

# At most this many requests may wait for a download, so that threads remain free.
MAX_WAITING = 8

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_LOCALHOST = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = {"0.0.0.0", "::"}


class _InMemoryRequest(Request):
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        # Werkzeug would put a large upload in a temporary file.
        return io.BytesIO()


def create_app(
    scorer: Scorer | None = None, hosts: Iterable[str] = (), context: str | None = None
) -> Flask:
    """Create the editor's app, which accepts requests for localhost and `hosts`."""
    app = Flask(__name__, static_folder=None)
    app.request_class = _InMemoryRequest
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    # Each file is a part, and so is each of the form's other fields.
    app.config["MAX_FORM_PARTS"] = MAX_FILES + 10
    app.json.sort_keys = False  # type: ignore[attr-defined]
    models = offered_models(scorer)
    _guard(app, {name.lower() for name in (*_LOCALHOST, *hosts)})
    _add_static_files(app)

    waiting = threading.BoundedSemaphore(MAX_WAITING)

    def find(name: object) -> Offered:
        if name is None:
            return next(iter(models.values()))
        if not isinstance(name, str) or name not in models:
            raise InputError(f"`model` must be one of {', '.join(map(repr, models))}.")
        return models[name]

    def choose(name: object) -> Scorer:
        model = find(name)
        if not model.is_ready:
            if not waiting.acquire(blocking=False):
                abort(503, "That model is still downloading. See GET /api/models.")
            try:
                model.start_download().join()
            finally:
                waiting.release()
            if not model.is_ready or model.error:
                raise InputError(model.error or "That model's download was cancelled.")
        return model.scorer

    @app.get("/api/models")
    def list_models() -> Any:
        return {
            "models": [model.listed(name) for name, model in models.items()],
            "recommended": recommended(models),
            "max_chars": MAX_CHARS,
            "max_bytes": MAX_UPLOAD_BYTES,
            "context": context,
        }

    @app.route("/api/models/<name>/download", methods=["POST", "DELETE"])
    def download(name: str) -> Any:
        if request.method == "POST":
            find(name).start_download()
        else:
            find(name).cancel_download()
        return list_models()

    @app.post("/api/check")
    def check() -> Any:
        request.max_content_length = MAX_CHECK_BYTES
        try:
            body = request.get_json(force=True, silent=True)
        except RecursionError:
            body = None
        if not isinstance(body, dict) or not isinstance(body.get("text"), str):
            raise InputError('Send a JSON object such as {"text": "..."}.')
        if len(body["text"]) > MAX_CHARS:
            abort(413)
        if not isinstance(prompt := body.get("context", context), str | None):
            raise InputError("`context` must be a string, such as the assignment.")
        scorer = choose(body.get("model"))
        return check_draft(body["text"], scorer, body.get("markup"), prompt)

    @app.post("/api/files")
    def files() -> Any:
        sent = request.files.getlist("files")
        uploads = [(file.filename or "file", file.stream) for file in sent]
        if len(uploads) > MAX_FILES:
            abort(413)
        scorer = choose(request.form.get("model"))
        form = {"context": context, **request.form.to_dict()}
        settings = (form.get(n) or None for n in ("text_column", "encoding", "context"))
        answer = read_uploads(uploads, scorer, *settings)
        return answer, 400 if "error" in answer else 200

    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> Any:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Any:
        message = _TOO_MUCH if error.code == 413 else error.description
        return {"error": message}, error.code

    # Warm up, so that the first request is quick and a bad pipeline fails at once.
    check_draft("This is a test. It has two sentences.", choose(None))
    return app


def _guard(app: Flask, hosts: set[str]) -> None:
    # The report on many texts is shown in an iframe, so the CSP must allow its script.
    script = (TEMPLATES / "page.js").read_text("utf-8").removesuffix("\n")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'self' 'sha256-{digest}'; connect-src 'self'; "
        "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    )

    @app.before_request
    def refuse_strangers() -> None:
        # Prevent DNS rebinding: another site could point its own name at this server.
        host = request.headers.get("Host", "")
        if not _is_known(host, hosts):
            abort(403, "This server is not known by that name. See --allow-host.")
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            abort(403, "Pages of other sites may not use this server.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-store"
        return response


def _is_known(host: str, hosts: set[str]) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if name in hosts:
            return "@" not in host
        # A server that listens on every address accepts any numeric one as its host.
        return bool(hosts & _EVERY_ADDRESS and ip_address(name))
    except ValueError:
        return False


def _add_static_files(app: Flask) -> None:
    """Add a route for each static file, so that no path comes from a request."""
    paths = [path for path in _STATIC.iterdir() if path.suffix in _TYPES]
    for path in (*paths, TEMPLATES / "theme.css"):
        route = "/" if path.name == "index.html" else f"/{path.name}"
        view = partial(Response, path.read_bytes(), mimetype=_TYPES[path.suffix])
        app.add_url_rule(route, route, view)
