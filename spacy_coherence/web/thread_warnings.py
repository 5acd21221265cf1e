"""Collect each request's warnings, without making requests wait for one another."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

# `catch_warnings` is global, so the first thread enters it and the last one exits it.
_catching = ExitStack()
_changing = threading.Lock()
_by_thread: dict[int, dict[str, None]] = {}


@contextmanager
def collecting_warnings() -> Iterator[dict[str, None]]:
    """Collect this thread's distinct warnings, in order, as the keys of a dict."""
    with _changing:
        if not _by_thread:
            _catching.enter_context(warnings.catch_warnings())
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = partial(_collect, warnings.showwarning)
        messages = _by_thread[threading.get_ident()] = {}
    try:
        yield messages
    finally:
        with _changing:
            del _by_thread[threading.get_ident()]
            if not _by_thread:
                _catching.close()


def _collect(show: Any, message: Warning | str, *more: Any) -> None:
    if (messages := _by_thread.get(threading.get_ident())) is None:
        show(message, *more)
    else:
        messages[str(message)] = None
