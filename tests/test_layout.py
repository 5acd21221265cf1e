"""The package's shape. Its layers are held by import-linter, from pyproject.toml."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import typer.main

import spacy_coherence
from spacy_coherence.cli import app
from spacy_coherence.cli.terminal import FLAGS, with_flags

PACKAGE = Path(__file__).parents[1] / "spacy_coherence"
MODULES = {
    path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def strings_of(tree):
    docstrings = {id(n.value) for n in ast.walk(tree) if isinstance(n, ast.Expr)}
    return [
        node.value
        for node in ast.walk(tree)
        if isinstance(getattr(node, "value", None), str) and id(node) not in docstrings
    ]


def test_every_public_name_can_be_imported():
    names = spacy_coherence.__all__
    assert [name for name in names if not hasattr(spacy_coherence, name)] == []


def test_a_pipeline_that_does_not_use_us_loads_little():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert 0 < sum(name.startswith("spacy_coherence") for name in loaded) <= 6


def test_what_a_user_can_mend_is_an_input_error():
    """The command line prints those as a line, and any other error as a bug."""
    assert [
        str(p) for p, tree in MODULES.items() if "raise ValueError" in ast.unparse(tree)
    ] == []


def test_the_library_names_arguments_and_the_commands_have_a_flag_for_each():
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for cmd in commands for option in cmd.params for flag in option.opts}
    assert {with_flags(f"`{name}`") for name in FLAGS} <= flags
    assert [
        (str(path), text)
        for path, tree in MODULES.items()
        for text in strings_of(tree)
        # needs.py spells out whole commands to run.
        if path.parts[0] not in ("cli", "web")
        and path.name != "needs.py"
        and flags & set(re.findall(r"(?<!explain )--[a-z-]+", text))
    ] == []


def test_arguments_become_flags():
    message = "Pass `order=['a', 'b']` or `min_score`, not `calibrate`."
    assert with_flags(message) == "Pass --order a,b or --min-score, not `calibrate`."


def test_english_words_and_tags_are_in_their_own_folder():
    english = re.compile(r"\b(however|although|himself|VBZ|NN|DT)\b")
    holders = {
        path.parent.as_posix()
        for path, tree in MODULES.items()
        if any(map(english.search, strings_of(tree)))
    }
    assert holders == {"lang/en"}
