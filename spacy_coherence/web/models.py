"""The models that the editor offers. Requests can choose only among these."""

import threading
from dataclasses import dataclass, field

from ..errors import InputError
from ..models.contextual import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, missing_libraries
from ..models.contextual.download import STOP, TERMS, is_downloaded, progress_of
from ..models.contextual.source import open_encoder
from ..records import Fields
from ..runner.scorer import Scorer


@dataclass
class Offered:
    """A model in the editor's menu, and the download of its encoder."""

    label: str
    scorer: Scorer
    encoder: str = ""
    """The encoder that has to be downloaded, if any."""
    rough_bytes: int = 0
    """The download's estimated size, used until the Hub reports it."""
    error: str | None = None
    _download: threading.Thread | None = None
    _stop: threading.Event = field(default_factory=threading.Event)
    _starting: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_ready(self) -> bool:
        return not self.encoder or is_downloaded(self.encoder)

    @property
    def _is_running(self) -> bool:
        is_alive = self._download is not None and self._download.is_alive()
        return is_alive and not self._stop.is_set()

    def start_download(self) -> threading.Thread:
        """Start the download in its own thread, so that a stall blocks nothing else."""
        with self._starting:
            if self._download is None or not self._is_running:
                self.error, self._stop = None, threading.Event()
                self._download = threading.Thread(
                    target=self._fetch, args=[self._stop], daemon=True
                )
                self._download.start()
            return self._download

    def cancel_download(self) -> None:
        """Stop the download at its next chunk. A later one resumes from there."""
        with self._starting:
            self._stop.set()
            self.error = None

    def _fetch(self, stop: threading.Event) -> None:
        STOP.set(stop)
        try:
            if self.encoder:
                open_encoder(self.encoder)
        except InputError as error:
            if not stop.is_set():
                self.error = str(error)

    def listed(self, name: str) -> Fields:
        # Check this before `is_ready`, or a download ending in between shows as absent.
        state = "downloading" if self._is_running else "absent"
        if state == "absent" and self.error:
            state = "failed"
        arrived, total = progress_of(self.encoder) or (0, self.rough_bytes)
        return {
            "name": name,
            "label": self.label,
            "state": "ready" if self.is_ready else state,
            "arrived_bytes": arrived,
            "total_bytes": total,
            "error": self.error,
            "terms": TERMS.get(self.encoder),
        }


def offered_models(chosen: Scorer | None) -> dict[str, Offered]:
    """List the models on offer, the default first. Each is loaded when first used."""
    models = {"own": Offered("Your choice", chosen.for_editing())} if chosen else {}
    models["pretrained"] = Offered("Quick", Scorer())
    if not missing_libraries():
        scorer = Scorer(method="contextual").for_editing()
        models["contextual"] = Offered("Thorough", scorer, DEFAULT_ENCODER, 746_000_000)
        scorer, encoder = Scorer(lang="auto").for_editing(), MULTILINGUAL_ENCODER
        models["auto"] = Offered("Any language", scorer, encoder, 574_000_000)
    return models


def recommended(models: dict[str, Offered]) -> str:
    """Return the name of the model that the editor starts with."""
    ready = (n for n in ("own", "contextual") if n in models and models[n].is_ready)
    return next(ready, "pretrained")
