"""Sample passages from a corpus. Each is followed by damaged copies of itself."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from random import Random
from typing import Any

from ...faults import Fault
from ...lang.scripts import split_words
from ..planting import without_stop
from . import damage, grammar
from .library import Excerpt, Library, Lines, Site
from .passage import Line, Passage

Damage = Callable[[Excerpt], Lines]

# How often a passage has each number of sentences.
_SIZES = {2: 5, 3: 18, 4: 24, 5: 26, 6: 15, 7: 7, 8: 5}
_FUNCTIONS = vars(damage) | vars(grammar)
_DAMAGES: dict[Damage, float] = {
    _FUNCTIONS[name]: weight
    for fault in Fault
    for name, weight in fault.about.planted_by.items()
}
DAMAGE_NAMES = [kind.__name__ for kind in _DAMAGES]
_N_COPIES = 2
# The shares of passages that are cut around a connective, and around a pronoun.
_CONNECTIVE_SHARE, _PRONOUN_SHARE = 0.13, 0.07
# Of the other passages, the shares that start at a text's and at a paragraph's start.
_TEXT_STARTS, _PARAGRAPH_STARTS = 0.25, 0.3
# The shares that are lower-cased, that lose their last stop, and that get a sign-off.
_LOWER_CASED, _UNSTOPPED, _SIGNED = 0.2, 0.08, 0.015
# Prefer sentences up to this long on average. Longer ones cost more and teach no more.
_USUAL_WORDS = 19
_N_TRIES = 10


def draw_passages(
    library: Library, seed: int, damages: Mapping[str, float] | None = None
) -> Iterator[Passage]:
    """Yield passages forever. The same seed gives the same passages.

    damages: Sampling weights that override the defaults, keyed by `DAMAGE_NAMES`.
    """
    usual = {k: (damages or {}).get(k.__name__, w) for k, w in _DAMAGES.items()}
    spare = {kind: weight for kind, weight in _DAMAGES.items() if usual[kind]}
    sign_offs = library.language.slips.sign_offs
    for origin in count():
        random = Random(f"{seed}/{origin}")
        excerpt, kinds = _draw_excerpt(library, usual, random)
        versions = [excerpt.lines, *(_damage(excerpt, kind, spare) for kind in kinds)]
        if (draw := random.random()) < _UNSTOPPED:
            # This teaches that a whole sentence without a stop is not cut off.
            for lines in versions:
                lines[-1] = lines[-1]._replace(text=without_stop(lines[-1].text))
        elif draw < _UNSTOPPED + _SIGNED and sign_offs:
            versions = [_sign(lines, random.choice(sign_offs)) for lines in versions]
        if random.random() < _LOWER_CASED:
            keep_first = random.random() < 0.6
            versions = [_lower_case(lines, keep_first) for lines in versions]
        yield from (Passage(lines, origin) for lines in versions)


def _draw_excerpt(
    library: Library, usual: Mapping[Damage, float], random: Random
) -> tuple[Excerpt, list[Mapping[Damage, float]]]:
    """Draw an excerpt and, for each of its copies, the damages to choose from."""
    draw = random.random()
    if draw < _CONNECTIVE_SHARE and len(library.connectives) > 1:
        sites = library.connectives[random.choice(sorted(library.connectives))]
        excerpt = _around(library, library.draw_site(sites, random), random)
        return excerpt, [{damage.swap_connective: 1}] * (1 + (random.random() < 0.4))
    if draw > 1 - _PRONOUN_SHARE and library.pronouns:
        excerpt = _around(library, library.draw_site(library.pronouns, random), random)
        return excerpt, [{damage.drop_antecedent: 1}, {damage.swap_pronoun: 1}]
    for _ in range(_N_TRIES):
        excerpt = _anywhere(library, random)
        sizes = [len(split_words(line.text)) for line in excerpt.lines]
        if random.random() < (_USUAL_WORDS * len(sizes) / sum(sizes)) ** 3:
            break
    return excerpt, [usual] * _N_COPIES


def _around(library: Library, site: Site, random: Random) -> Excerpt:
    start = max(0, site.sentence - random.choice([1, 2, 2]))
    stop = site.sentence + random.choice([1, 1, 2])
    stop = min(stop, len(library.texts[site.text].sentences))
    return Excerpt(library, site.text, start, stop, random, site.sentence)


def _anywhere(library: Library, random: Random) -> Excerpt:
    index = library.draw_text(random)
    text = library.texts[index]
    size = min(_choose(_SIZES, random), len(text.sentences))
    last = len(text.sentences) - size
    if (draw := random.random()) < _TEXT_STARTS:
        start = 0
    elif draw < _TEXT_STARTS + _PARAGRAPH_STARTS:
        start = random.choice([first for first in text.paragraphs if first <= last])
    else:
        start = random.randint(0, last)
    return Excerpt(library, index, start, start + size, random)


def _damage(
    excerpt: Excerpt, kinds: Mapping[Damage, float], spare: Mapping[Damage, float]
) -> list[Line]:
    """Apply a random damage, or one from `spare` if the excerpt doesn't allow it."""
    while not (lines := _choose(kinds, excerpt.random)(excerpt)):
        kinds = spare
    return lines


def _choose(weights: Mapping[Any, float], random: Random) -> Any:
    return random.choices(list(weights), list(weights.values()))[0]


def _sign(lines: list[Line], sign_off: str) -> list[Line]:
    has_room = len(lines) < max(_SIZES) and lines[-1].fault != Fault.CUT_OFF
    return [*lines, Line(sign_off, None)] if has_room else lines


def _lower_case(lines: list[Line], keep_first: bool) -> list[Line]:
    """Lower-case the lines, as summaries and chat often are. That is no fault."""
    texts = [line.text.lower() for line in lines]
    if keep_first:
        texts = [re.sub(r"\w", lambda m: m[0].upper(), text, count=1) for text in texts]
    return [line._replace(text=text) for line, text in zip(lines, texts, strict=True)]
