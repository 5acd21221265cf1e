"""Download an encoder into the Hugging Face cache, resuming unfinished files.

The Hub's own `snapshot_download` throws away an unfinished file when it is interrupted.
"""

import io
import sys
from contextvars import ContextVar
from pathlib import Path
from threading import Event
from typing import Any

DEFAULT_ENCODER = "cross-encoder/nli-deberta-v3-base"
MULTILINGUAL_ENCODER = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
# The commits that shipped adapters were trained on. Other encoders use their newest.
REVISIONS = {
    DEFAULT_ENCODER: "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    MULTILINGUAL_ENCODER: "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
}
# Licence terms that a user should know before choosing an encoder.
TERMS = {
    MULTILINGUAL_ENCODER: (
        "Its encoder was tuned on XNLI, which is licensed for non-commercial use only "
        "(CC BY-NC 4.0)."
    ),
}
# The ETag of a large file is its SHA-256, which has this many hex digits.
_SHA256_DIGITS = 64
_RANGE_REFUSED = 416
FILES = ("config.json", "model.safetensors", "tokenizer.json")

# The paths and the total size in bytes of each download that this process began.
_begun: dict[str, tuple[list[Path], int]] = {}

STOP: ContextVar[Event | None] = ContextVar("stop", default=None)
"""An event that cancels the current thread's download. The partial file is kept."""


class _StoppableFile(io.BufferedWriter):
    def write(self, data: Any) -> int:
        if (stop := STOP.get()) and stop.is_set():
            raise InterruptedError("The download was cancelled.")
        return super().write(data)


def is_downloaded(name: str) -> bool:
    return find_downloaded(name) is not None


def progress_of(name: str) -> tuple[int, int] | None:
    """Return the bytes received and the total, or None until the Hub has answered."""
    if name not in _begun:
        return None
    paths, total = _begun[name]
    # Read off the disk, since another process may be the one that is fetching.
    return min(sum(map(_size, paths)), total), total


def find_downloaded(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    # Older releases cached "main". The adapter's fingerprint check shows if it matches.
    for revision in (REVISIONS.get(name, "main"), "main"):
        paths = [try_to_load_from_cache(name, f, revision=revision) for f in FILES]
        if all(isinstance(path, str) for path in paths):
            return Path(str(paths[0])).parent
    return None


def download(name: str) -> Path:
    """Download the files and return their folder. Concurrent workers wait for one."""
    from filelock import FileLock
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import build_hf_headers

    # Otherwise the client tells the Hub what else is installed and running.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    headers = build_hf_headers()
    revision = REVISIONS.get(name, "main")
    urls = [hf_hub_url(name, file, revision=revision) for file in FILES]
    remotes = [get_hf_file_metadata(url, headers=headers) for url in urls]
    commit = str(remotes[0].commit_hash)
    root = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    folder = root / "snapshots" / commit
    for part in (folder, root / "blobs", root / "refs"):
        part.mkdir(parents=True, exist_ok=True)
    unfinished = {f: root / "blobs" / f"{commit}-{f}.incomplete" for f in FILES}
    n_bytes = sum(remote.size or 0 for remote in remotes)
    _begun[name] = [*unfinished.values(), *(folder / f for f in FILES)], n_bytes
    with FileLock(root / "blobs" / "spacy-coherence.lock"):
        if missing := [file for file in FILES if not (folder / file).exists()]:
            print(
                f"Downloading the encoder {name} ({n_bytes / 1e6:,.0f} MB), once. "
                "If it is interrupted, run again and it goes on.",
                *filter(None, [TERMS.get(name)]),
                file=sys.stderr,
            )
        for file in missing:
            url = hf_hub_url(name, file, revision=commit)
            _finish(unfinished[file], url, headers, remotes[FILES.index(file)])
            unfinished[file].replace(folder / file)
        if revision == "main":
            (root / "refs" / revision).write_text(commit)
    return folder


def _finish(path: Path, url: str, headers: dict[str, str], remote: Any) -> None:
    """Resume a file's download, or restart it if the partial file is unusable."""
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils.sha import sha_fileobj

    has_checksum = len(remote.etag or "") == _SHA256_DIGITS

    def fetch_the_rest() -> bool:
        """Append the missing bytes. Return False if the checksum is then wrong."""
        with _StoppableFile(io.FileIO(path, "ab")) as file:
            http_get(
                url,
                file,
                resume_size=file.tell(),
                headers=headers,
                expected_size=remote.size,
                displayed_filename=url.rpartition("/")[2],
            )
        with path.open("rb") as arrived:
            return not has_checksum or sha_fileobj(arrived).hex() == remote.etag

    # Resume only if a checksum can confirm that both parts are from the same file.
    if has_checksum and 0 < _size(path) <= (remote.size or 0):
        try:
            if fetch_the_rest():
                return
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            # If a server ignores the range, an older client appends the whole file.
            if status != _RANGE_REFUSED and _size(path) <= remote.size:
                raise
    path.unlink(missing_ok=True)
    if not fetch_the_rest():
        path.unlink()
        raise OSError("The file arrived damaged, and was deleted.")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
