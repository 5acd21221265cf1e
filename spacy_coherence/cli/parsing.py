"""Extend typer with examples, groups of options, and a check for repeated ones."""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter, Signature, signature
from itertools import pairwise
from typing import Any

from typer import Option
from typer.core import TyperCommand

from ..errors import InputError
from .terminal import EXIT_CLOSED_PIPE, stop_printing, tell, tell_the_log, with_flags


def option(
    metavar: str | None, help: str, example: str, default: Any = None, **more: Any
) -> Any:
    """Declare an option, which is required if its default is `...`, as in typer.

    `with_options` names it after its parameter. `example` is a value for it.
    """

    def named(name: str) -> Any:
        long = "--" + name.strip("_").replace("_", "-")
        flags = [long, "-o"] if name == "output" else [long]
        text = f"{help} Example: {long} {example}".strip()
        return Option(default, *flags, metavar=metavar, help=text, **more)

    return named


def flag(help: str, example: str = "") -> Any:
    return option(None, help, example, default=False)


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer a command's options, along with those of its groups.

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
        tell_the_log()
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                stop_printing()
                sys.exit(EXIT_CLOSED_PIPE)
            except InputError as error:
                raise InputError(with_flags(str(error))) from error
