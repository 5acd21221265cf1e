import json
from contextlib import contextmanager
from queue import Queue
from threading import Event, Thread

import pytest
import waitress

from spacy_coherence import Scorer, serve
from spacy_coherence.errors import InputError
from spacy_coherence.web import models

from .helpers import OTHER_TEXT, TEXT

# As the release before drafts had keys of their own left it.
OLD_DRAFT = [
    "spacy-coherence-draft",
    json.dumps(
        {
            "text": TEXT,
            "model": "pretrained",
            "markup": "markdown",
            "shown": {
                "file": TEXT,
                "earlier": [{"text": OTHER_TEXT, "markup": "plain"}],
            },
        }
    ),
]


@contextmanager
def serving():
    """The real server, in this process so that its models can be stood in for."""
    urls, servers, create = Queue(), [], waitress.create_server

    def create_and_note(*arguments, **settings):
        servers.append(create(*arguments, **settings))
        return servers[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(waitress, "create_server", create_and_note)
        settings = {"port": 0, "on_ready": urls.put}
        Thread(target=serve, kwargs=settings, daemon=True).start()
        url = urls.get(timeout=120)
    (server,) = servers
    try:
        yield url
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(server._map))


class Download:
    """It stalls until it is told to finish."""

    def __init__(self):
        self.has_begun, self.may_end = Event(), Event()
        self.is_done, self.error = False, None

    def run(self, encoder):
        self.has_begun.set()
        self.may_end.wait()
        if self.error:
            raise InputError(self.error)
        self.is_done = True

    def progress(self, encoder):
        return (30_000_000, 750_000_000) if self.has_begun.is_set() else None

    def finish(self, error=None):
        self.error = error
        self.may_end.set()


def stand_in_for_contextual(monkeypatch):
    """The cosine method, as if it were installed and not yet downloaded."""
    download = Download()
    stand_ins = {
        "missing_libraries": list,
        "Scorer": lambda **options: Scorer(method="cosine" if options else None),
        "is_downloaded": lambda encoder: download.is_done,
        "open_encoder": download.run,
        "progress_of": download.progress,
    }
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(models, name, stand_in)
    return download
