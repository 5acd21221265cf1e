"""`record` runs benchmarks and stores what they print. `write` makes the page."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from .page import PAGE, ROOT, Measurement, render

app = typer.Typer()


@app.command()
def write() -> None:
    """Write docs/results.md from the stored measurements."""
    PAGE.write_text(render(), "utf-8")


@app.command()
def record(
    data: Path,
    name: str,
    command: Annotated[list[str] | None, typer.Option()] = None,
) -> None:
    """Measure again. A new name needs a --command, such as "speed DATA --news"."""
    if _git("status", "--porcelain", "spacy_coherence", "benchmarks/*.py"):
        raise typer.BadParameter("Commit first, since a measurement names its commit.")
    commit = _git("rev-parse", "--short", "HEAD")
    commands, lines = command or Measurement.load(name).commands, []
    for call in commands:
        module, *arguments = (w.replace("DATA", str(data)) for w in shlex.split(call))
        output = _run(sys.executable, "-m", f"benchmarks.{module}", *arguments)
        lines += [*output.splitlines(), ""]
    Measurement(commands, commit, lines[:-1]).save(name)


def _git(*arguments: str) -> str:
    return _run("git", *arguments)


def _run(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8").strip()


if __name__ == "__main__":
    app()
