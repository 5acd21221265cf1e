"""The workflows of project.yml."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import srsly

ROOT = Path(__file__).parents[1]

USE_PACKAGE = """
import spacy
doc = spacy.load("en_coherence_sample")("The bridge was closed. It opens in May.")
print(doc._.coherence, len(list(doc.sents)))
"""


def python(*args, cwd):
    command = [sys.executable, *map(str, args)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_workflow(name, folder, **variables):
    shutil.copy(ROOT / "project.yml", folder)
    for part in ("benchmarks", "configs", "corpus", "scripts"):
        shutil.copytree(ROOT / part, folder / part)
    flags = [f"--vars.{key}={value}" for key, value in variables.items()]
    return python("-m", "spacy", "project", "run", name, ".", *flags, cwd=folder)


@pytest.mark.slow
def test_the_sample_workflow_builds_a_package_that_works(tmp_path):
    earlier = tmp_path / "work" / "en_coherence_sample-0.1.0"
    earlier.mkdir(parents=True)
    (earlier / "README.md").write_text("About an earlier model")
    output = run_workflow("all", tmp_path)
    metrics = json.loads((tmp_path / "work" / "metrics.json").read_text())
    assert metrics["coherence_acc"] > 0.55
    assert f"coherence_acc: {metrics['coherence_acc']:.3f}" in output

    (wheel,) = tmp_path.glob("work/*/dist/*.whl")
    site = tmp_path / "site"
    install = ["install", "--no-deps", "--no-index", "--target", site, wheel]
    python("-m", "pip", *install, cwd=tmp_path)
    (metadata,) = site.glob("*.dist-info/METADATA")
    assert "Requires-Dist: spacy-coherence" in metadata.read_text("utf-8")
    assert "an earlier model" not in metadata.read_text("utf-8")
    score, n_sentences = python("-c", USE_PACKAGE, cwd=site).split()
    assert 0 < float(score) < 1
    assert n_sentences == "2"


@pytest.mark.slow
def test_the_paper_workflow_runs_on_stand_in_data(english_sm, nlp, tmp_path):
    texts = [
        path.read_text("utf-8") for path in sorted(ROOT.glob("corpus/texts/*"))[:4]
    ]
    split = [[sentence.text for sentence in nlp(text).sents] for text in texts]
    orders = [{"sentences": s, "permutations": [[5, 4, 3, 2, 1, 0]]} for s in split]
    files = {
        f"ordering/{corpus}_{part}": orders
        for corpus in ("accidents", "earthquakes")
        for part in ("train", "test")
    }
    files["readability/onestop"] = [
        {"group": group, "level": level, "text": " ".join(sentences[:n])}
        for group, sentences in enumerate(split)
        # The easy version is the shorter in three articles of the four.
        for level, n in [("elementary", 3 if group else 6), ("advanced", 5)]
    ]
    for name, rows in files.items():
        path = tmp_path / "data" / f"{name}.jsonl.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_gzip_jsonl(path, rows)
    grid = {"windows": 3, "l2": 1, "epochs": 1, "seeds": 1, "paper_vectors": "none"}
    output = run_workflow(
        "paper", tmp_path, **grid, readability_folds=2, readability_epochs=1
    )
    assert output.count("| recursive | as written | 3 | 1.0 | 1 |") == 2
    assert "| fewer sentences win | 75.0 |" in output
    learned = re.findall(
        r"\| \w+, (?:as written|configs/) \| (\S+) \| (\S+) \|", output
    )
    assert len(learned) == 4
    # Each of the four pairs is held out once.
    assert {float(share) for row in learned for share in row} <= {0, 25, 50, 75, 100}
