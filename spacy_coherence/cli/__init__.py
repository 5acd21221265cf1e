"""The `spacy-coherence` command."""

import gc
import signal
import sys
from concurrent.futures import BrokenExecutor

import typer

from ..errors import InputError
from .check import check
from .corpora import compare, evaluate, filter, fit, prepare
from .parsing import Command, with_options
from .terminal import EXIT_ERROR, tell
from .texts import explain, indices, reorder, score, serve

app = typer.Typer(
    help="Tell how well a text's sentences hang together, and where they don't.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_FOR_TEXTS = (score, explain, check, serve, reorder, indices)
_FOR_CORPORA = (fit, compare, filter, evaluate, prepare)
for command in (*_FOR_TEXTS, *_FOR_CORPORA):
    app.command(cls=Command)(with_options(command))


def main() -> None:
    # Stop as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # What spaCy has imported is never garbage, and looking through it takes time.
    gc.freeze()
    try:
        app(prog_name="spacy-coherence")
    except (InputError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(EXIT_ERROR)
    except BrokenExecutor:
        tell("Error: a worker was killed, perhaps for memory. Lower --n-process.")
        sys.exit(EXIT_ERROR)
