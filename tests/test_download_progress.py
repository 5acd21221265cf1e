"""What the editor can tell of a download while it runs."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from spacy_coherence.models.contextual import download

hub = pytest.importorskip("huggingface_hub")


def test_progress_counts_finished_and_unfinished_files(tmp_path, monkeypatch):
    facts, seen = SimpleNamespace(commit_hash="0" * 40, size=10), []

    def fetch_in_halves(path: Path, *arguments):
        for size in (5, 10):
            path.write_bytes(bytes(size))
            seen.append(download.progress_of("own/encoder"))
            assert not download.is_downloaded("own/encoder")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda url, headers: facts)
    monkeypatch.setattr(download, "_finish", fetch_in_halves)
    assert download.progress_of("own/encoder") is None
    download.download("own/encoder")
    assert seen == [(arrived, 30) for arrived in range(5, 31, 5)]
    assert download.is_downloaded("own/encoder")
