"""Outputs take their places together or not at all, and replace only our own."""

import errno
import gzip
import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_coherence import InputError, read, score_documents, write
from spacy_coherence.output.drafts import Drafts, Intake

from .cli_helpers import run, write_lines
from .helpers import TEXT

NAMES = ["a.txt", "folder/b", "folder/c/d"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(text, meanwhile=lambda: None, **options):
    with Drafts(**options) as drafts:
        file, folder = drafts.file(Path("a.txt")), drafts.folder(Path("folder"))
        (folder / "c").mkdir()
        for path in (file, folder / "b", folder / "c" / "d"):
            path.write_text(text)
        meanwhile()


def contents():
    assert not list(Path().rglob(".*"))
    return {p.as_posix(): p.read_text() for p in Path().rglob("*") if p.is_file()}


@pytest.mark.parametrize("n_moved", range(4))
def test_a_move_that_fails_undoes_the_others(n_moved, monkeypatch):
    save("old")
    replace, count = Path.replace, iter(range(100))

    def fail_once(path, target):
        if next(count) == n_moved:
            raise OSError("No space left on device")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_once)
        with pytest.raises(OSError, match="No space"):
            save("new")
    assert contents() == dict.fromkeys(NAMES, "old")
    save("new")
    assert contents() == dict.fromkeys(NAMES, "new")


def test_a_signal_comes_before_all_the_moves_or_after_them(monkeypatch):
    def stop():
        signal.raise_signal(signal.SIGUSR1)

    save("old")
    with pytest.raises(SystemExit):
        save("new", stop)
    assert contents() == dict.fromkeys(NAMES, "old")
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), stop()))
    with pytest.raises(SystemExit):
        save("new")
    assert contents() == dict.fromkeys(NAMES, "new")
    assert signal.getsignal(signal.SIGUSR1) == signal.SIG_DFL


def test_drafts_are_private_and_files_keep_their_modes():
    def mode(path):
        return stat.S_IMODE(os.stat(path).st_mode)

    modes = []
    save("old", lambda: modes.extend(map(mode, Path().glob(".*"))))
    assert modes == [0o700, 0o700]
    Path("usual").touch()
    assert mode("a.txt") == mode("usual")
    for name in NAMES:
        os.chmod(name, 0o640)
    save("new")
    assert list(map(mode, NAMES)) == [0o640] * 3


@pytest.mark.parametrize("name", NAMES)
def test_a_change_is_kept_even_if_made_during_the_run_and_backdated(name):
    def change():
        before = os.stat(name)
        Path(name).write_text("own")
        os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))

    save("old")
    with pytest.raises(InputError, match="changed since"):
        save("new", change)
    assert contents() == dict.fromkeys(NAMES, "old") | {name: "own"}
    save("new", overwrite=True)
    assert contents() == dict.fromkeys(NAMES, "new")


@pytest.mark.parametrize(
    "command",
    [
        "explain -o new.csv --html own.html",
        "compare -o new.csv --html own.html",
        "evaluate -o new.csv --per-document own.csv",
        "fit --ratings mark -o new --report own.csv",
        "filter --min-score 0 -o new.csv --rejected own.csv",
        "check -o own.csv",
        "prepare -o .",
    ],
)
def test_every_command_refuses_before_it_writes_anything(command):
    write_lines({"text": TEXT, "system": "a", "mark": 1})
    for name in ("own.html", "own.csv", "dev.spacy"):
        Path(name).write_text("own")
    before = contents()
    with pytest.raises(InputError, match="--overwrite"):
        run(f"{command} in.jsonl")
    assert contents() == before


def test_a_corpus_that_filter_wrote_is_replaced_by_neither_scores_nor_nothing():
    write_lines({"text": TEXT})
    for _ in range(2):
        run("filter in.jsonl --min-score 0 -o kept.jsonl")
    with pytest.raises(InputError, match="not written by a command like this"):
        run("score in.jsonl -o kept.jsonl")
    write_lines()
    with pytest.raises(InputError, match="no rows"):
        run("filter in.jsonl --min-score 0 -o kept.jsonl")
    assert json.loads(Path("kept.jsonl").read_text()) == {"text": TEXT}


@pytest.mark.parametrize("other", ["mistyped.jsonl", "cut.jsonl.gz", "-"])
@pytest.mark.parametrize("command", ["score", "explain --html a.html --overwrite"])
def test_partial_results_go_beside_whole_ones(command, other):
    write_lines({"id": "old", "text": TEXT})
    run(f"{command} in.jsonl -o a.csv")
    before = {path: path.read_bytes() for path in Path().glob("a.*")}
    write_lines({"id": "new", "text": TEXT})
    Path("cut.jsonl.gz").write_bytes(gzip.compress(Path("in.jsonl").read_bytes())[:-9])
    for _ in range(2):
        result = run(f"{command} in.jsonl {other} -o a.csv", stdin="")
        assert result.exit_code == 2
        assert "a.csv stays" in result.stderr
    assert {path: path.read_bytes() for path in before} == before
    assert "new," in Path("a.partial.csv").read_text("utf-8")
    assert len(list(Path().glob("a.*"))) == 2 * len(before)


def test_no_text_replaces_nothing_but_a_bad_row_is_a_result():
    run("score -o a.csv", stdin=TEXT)
    before = contents()
    with pytest.raises(InputError, match="no text, so .*a.csv stays"):
        run("score -o a.csv", stdin="\n")
    assert contents() == before
    write_lines({"id": "new", "text": TEXT}, {"text": 5})
    run("score in.jsonl -o a.csv")
    assert "new," in Path("a.csv").read_text("utf-8")


def test_python_keeps_whole_results_too():
    write(score_documents([TEXT]), "a.jsonl")
    before = Path("a.jsonl").read_text()
    with pytest.warns(UserWarning, match="gone.txt could not be read"):
        write(score_documents(read("gone.txt")), "a.jsonl")
    assert Path("a.jsonl").read_text() == before


@pytest.mark.parametrize("tick", [None, 1000, 2 * 10**9])
def test_a_disk_need_not_keep_times_or_modes(tick, monkeypatch, tmp_path_factory):
    def refuse(*_, **__):
        raise OSError(errno.ENOTSUP, "Not supported")

    def coarse(path, times=None, ns=(0, 0), utime=os.utime):
        utime(path, ns=tuple(time - time % tick for time in ns))

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(os, "utime", coarse if tick else refuse)
    monkeypatch.setattr(os, "chmod", refuse)
    monkeypatch.setattr(os, "fsync", refuse)
    save("old")
    save("new")
    assert contents() == dict.fromkeys(NAMES, "new")
    Path("a.txt").write_text("own")
    with pytest.raises(InputError, match="changed since"):
        save("newer")


def test_only_a_killed_runs_draft_is_cleared_away():
    job = """
from pathlib import Path
from spacy_coherence.output.drafts import Drafts
with Drafts() as drafts:
    drafts.file(Path("other.csv")).write_text("rows")
    input("ready\\n")
"""
    Path(".draft-notes").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", job], **pipes) as child:
        child.stdout.readline()
        save("old")
        assert [p.read_text() for p in Path().glob(".draft-*/other.csv")] == ["rows"]
        child.kill()
    save("new")
    assert list(Path().glob(".*")) == [Path(".draft-notes")]


def test_a_partial_folder_goes_beside_a_whole_one():
    save("old")
    with pytest.warns(UserWarning, match="a.txt stays"):
        save("new", intake=Intake(unread="gone.txt"))
    beside = ["a.partial.txt", "folder.partial/b", "folder.partial/c/d"]
    assert contents() == dict.fromkeys(NAMES, "old") | dict.fromkeys(beside, "new")
