"""Build the `spacy-coherence` command from its subcommands' functions."""

import gc
import logging
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from functools import cache, wraps
from inspect import Parameter, Signature, signature
from itertools import pairwise
from typing import Any

import typer
from typer.core import TyperCommand

from ..errors import InputError
from .check import check
from .corpora import compare, evaluate, filter, fit, prepare
from .terminal import EXIT_ERROR, stop_printing, tell, with_flags
from .texts import explain, indices, reorder, score, serve

# The status of a process that SIGPIPE has killed.
EXIT_CLOSED_PIPE = 141


class _Teller(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        # A command may read its input twice.
        self._tell_once = cache(tell)

    def emit(self, record: logging.LogRecord) -> None:
        self._tell_once(record.getMessage())


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [w for a in args for w in (a.split("=", 1) if a[:2] == "--" else [a])]
        for option in self.params:
            values = [value for name, value in pairwise(words) if name in option.opts]
            takes_one = not (option.multiple or getattr(option, "is_flag", True))
            if takes_one and len(set(values)) > 1:
                problem = f"{option.opts[0]} is given twice"
                if option.name in ("method", "pipeline"):
                    raise InputError(f"{problem}. Run the command once for each.")
                tell(f"Warning: {problem}, and the last counts: {values[-1]}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        # Show the file readers' log messages, such as which column they chose.
        logger = logging.getLogger("spacy_coherence.documents")
        logger.setLevel(logging.INFO)
        logger.handlers = [_Teller()]
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                stop_printing()
                sys.exit(EXIT_CLOSED_PIPE)
            except InputError as error:
                raise InputError(with_flags(str(error))) from error


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that typer sees its option groups as one flat signature.

    A parameter without a default is a group: a class whose arguments are options.
    """

    @wraps(command)
    def call(**values: Any) -> None:
        _call(command, values)

    options = [p.replace(kind=p.KEYWORD_ONLY) for p in _options(command)]
    call.__signature__ = Signature(options)  # type: ignore[attr-defined]
    call.__annotations__ = {option.name: option.annotation for option in options}
    return call


def _options(function: Callable[..., Any]) -> Iterator[Parameter]:
    for name, parameter in signature(function).parameters.items():
        if parameter.default is parameter.empty:
            yield from _options(parameter.annotation)
        elif callable(parameter.default):
            yield parameter.replace(default=parameter.default(name))
        else:
            yield parameter


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(p.annotation, values) if p.default is p.empty else values[name]
        for name, p in signature(function).parameters.items()
    }
    return function(**arguments)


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
    # Treat SIGTERM like Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Exempt the imported objects from garbage collection, as scanning them is slow.
    gc.freeze()
    try:
        app(prog_name="spacy-coherence")
    except (InputError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(EXIT_ERROR)
    except BrokenExecutor:
        tell("Error: a worker was killed, perhaps for memory. Lower --n-process.")
        sys.exit(EXIT_ERROR)
