"""Start the editor's server."""

import logging
import socket
from collections.abc import Callable, Iterable

from ..errors import InputError
from ..runner.scorer import Scorer

HOST, PORT = "127.0.0.1", 8765


def serve(
    scorer: Scorer | None = None,
    *,
    port: int = PORT,
    host: str = HOST,
    allowed_hosts: Iterable[str] = (),
    context: str | None = None,
    open_browser: bool = False,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve the editor and its API until interrupted.

    Args:
        scorer: A Scorer to offer as the default, besides the built-in models.
        port: The port to listen on. 0 picks any free port.
        host: The address to listen on.
        allowed_hosts: Host names to accept, besides `host` and localhost.
        context: The default prompt or assignment, which a request can override.
        open_browser: Open the editor at once.
        on_ready: A function that is called with the editor's URL once it is listening.
    """
    import webbrowser

    import waitress

    from .app import MAX_UPLOAD_BYTES, MAX_WAITING, create_app

    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Can't listen on {host}, port {port}: {error.strerror}. Choose another "
            "with `port` or `host`."
        ) from error
    with listener:
        server = waitress.create_server(
            create_app(scorer, [host, *allowed_hosts], context),
            sockets=[listener],
            threads=2 * MAX_WAITING,
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
            # Huge limits, so that waitress never writes users' text to temporary files.
            inbuf_overflow=2**40,
            outbuf_overflow=2**40,
            ident=None,
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        name = f"[{host}]" if ":" in host else host
        name = {"0.0.0.0": HOST, "[::]": "[::1]"}.get(name, name)
        url = f"http://{name}:{listener.getsockname()[1]}/"
        on_ready(url)
        if open_browser:
            webbrowser.open(url)
        server.run()
