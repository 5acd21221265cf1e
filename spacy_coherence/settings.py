"""Validate settings more strictly than spaCy, which lets "3" through for an int."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import TypeVar

from .errors import InputError

Choice = TypeVar("Choice")


def check_choice(name: str, value: Choice, allowed: Collection[Choice]) -> Choice:
    if value not in allowed:
        options = ", ".join(map(repr, allowed))
        raise InputError(f"`{name}` must be one of {options}, not {value!r}.")
    return value


def check_bool(name: str, value: bool) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"`{name}` must be true or false, not {value!r}.")
    return value


def check_int(name: str, value: int, *, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < minimum:
        raise InputError(
            f"`{name}` must be a whole number of {minimum} or more, not {value!r}."
        )
    return int(value)


def check_fraction(name: str, value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= 1:
        raise InputError(f"`{name}` must be a number from 0 to 1, not {value!r}.")
    return float(value)


def check_number(name: str, value: object, *, minimum: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if minimum <= number < math.inf:
            return number
    raise InputError(f"`{name}` must be a number of {minimum} or more, not {value!r}.")
