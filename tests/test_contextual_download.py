"""Fetching an encoder, from a stand-in for the Hub that runs here."""

import json
import os
import shutil
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from spacy_coherence.models.contextual.source import Encoder, has_fingerprint

from .test_released import RELEASED

pytest.importorskip("onnxruntime")

COMMIT = "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
OPEN = """
import sys, huggingface_hub.constants, time
from spacy_coherence.models.contextual.source import open_encoder
huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE, time.sleep = 1000, lambda seconds: None
try:
    print(open_encoder(sys.argv[1]).folder)
except ValueError as error:
    sys.exit(str(error))
"""
WEIGHTS = (RELEASED / "encoder" / "model.safetensors").read_bytes()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, self.headers["Range"]))
        whole = (RELEASED / "encoder" / self.path.rpartition("/")[2]).read_bytes()
        start = int((self.headers["Range"] or "bytes=0-")[6:-1])
        start *= self.server.takes_ranges
        if start >= len(whole) or (start and self.server.refuses_ranges):
            self.send_error(416)
            return b""
        self.send_response(206 if start else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", sha256(whole).hexdigest())
        self.send_header("Content-Length", len(whole) - start)
        self.end_headers()
        return (self.server.weights if whole == WEIGHTS else whole)[start:]

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.weights = [], WEIGHTS
        server.takes_ranges, server.refuses_ranges = True, False
        Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
        settings["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        server.fetch = lambda name: subprocess.run(
            [sys.executable, "-c", OPEN, name],
            env=os.environ | settings | {"NO_PROXY": "127.0.0.1"},
            capture_output=True,
            text=True,
        )
        yield server
        server.shutdown()


def test_a_dropped_download_goes_on_and_is_then_never_asked_for(hub):
    hub.weights = WEIGHTS[:50_000]
    dropped = hub.fetch("own/encoder")
    assert "Go online once and run again" in dropped.stderr
    assert "Traceback" not in dropped.stderr
    hub.weights, hub.requests = WEIGHTS, []
    resumed = hub.fetch("own/encoder")
    assert "Downloading the encoder own/encoder (0 MB)" in resumed.stderr
    assert [
        (path[-11:], part) for verb, path, part in hub.requests if verb == "GET"
    ] == [
        ("safetensors", "bytes=50000-"),
        ("enizer.json", None),
    ]
    with open(f"{resumed.stdout.strip()}/model.safetensors", "rb") as file:
        assert file.read() == WEIGHTS
    hub.requests = []
    assert (hub.fetch("own/encoder").stdout, hub.requests) == (resumed.stdout, [])


def test_a_damaged_download_is_not_kept_and_ours_is_pinned(hub, tmp_path):
    hub.weights = WEIGHTS[:-4] + b"oops"
    assert "arrived damaged" in hub.fetch("cross-encoder/nli-deberta-v3-base").stderr
    assert list(tmp_path.rglob("*safetensors*")) == []
    assert {path.split("/")[4] for _, path, _ in hub.requests} == {COMMIT}


@pytest.mark.parametrize(
    ("partial", "server"),
    [
        (WEIGHTS + b"more", {}),
        (b"wrong", {}),
        (WEIGHTS[:50_000], {"takes_ranges": False}),
        (WEIGHTS[:50_000], {"refuses_ranges": True}),
    ],
    ids=["too long", "wrong", "range ignored", "range refused"],
)
def test_a_partial_file_of_no_use_is_fetched_afresh(hub, tmp_path, partial, server):
    blobs = tmp_path / "hub" / "models--own--encoder" / "blobs"
    blobs.mkdir(parents=True)
    (blobs / f"{COMMIT}-model.safetensors.incomplete").write_bytes(partial)
    vars(hub).update(server)
    done = hub.fetch("own/encoder")
    assert done.returncode == 0, done.stderr
    assert next(tmp_path.rglob("model.safetensors")).read_bytes() == WEIGHTS


def test_an_encoder_is_known_by_a_fingerprint_of_any_srsly(tmp_path, monkeypatch):
    def encoder(score):
        vocabulary = [["a", score], ["é", -1.1e-05], ["c", 0.0]]
        tokenizer = json.dumps({"model": {"vocab": vocabulary}})
        (tmp_path / "tokenizer.json").write_text(tokenizer)
        return Encoder(tmp_path)

    shutil.copytree(RELEASED / "encoder", tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr("srsly.json_loads", json.loads)
    # Those of release 0.4 under srsly 2 and srsly 3, and today's.
    stored = ["2aacc88a8d9c1cbb", "22983a88013fc649", "b-4ee21a69eed282b6"]
    assert all(has_fingerprint(encoder(-3.2994494438171387), one) for one in stored)
    assert not any(has_fingerprint(encoder(-3.3), one) for one in stored)
