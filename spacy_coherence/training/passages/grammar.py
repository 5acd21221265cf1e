"""Damage single sentences: garble, join, split, misspell or truncate them."""

from functools import partial
from random import Random

from ...faults import Fault
from ...lang.description import Slips
from ...lang.scripts import STOPS, is_unspaced, join_words, split_words
from .. import planting
from .library import MIN_WORDS, Excerpt, Lines
from .passage import Line

# One or two slips leave a sentence easy to read.
_MIN_SLIPS = 3


def garble_sentence(excerpt: Excerpt) -> Lines:
    random = excerpt.random
    place = random.choice(excerpt.places)
    words = split_words(excerpt.sentences[place])
    if len(words) < MIN_WORDS:
        return None
    other = excerpt.library.texts[excerpt.library.draw_text(random)].sentences
    near = split_words(random.choice(excerpt.sentences))
    far = split_words(random.choice(other))
    first, *inner, last = words
    cut = random.randint(1, len(inner) - 4)
    stretch = inner[cut : cut + 6]
    inner = random.choice(
        [
            random.sample(inner, len(inner)),
            inner[:cut] + random.sample(stretch, len(stretch)) + inner[cut + 6 :],
            inner[:cut] + near[len(near) // 2 : -1] + inner[-1:],
            [word for word in inner if random.random() > 0.3],
            [random.choice(far) if random.random() < 0.25 else word for word in inner],
        ]
    )
    if inner == words[1:-1]:
        return None
    return excerpt.replace(place, join_words([first, *inner, last]), Fault.GARBLED)


def run_on(excerpt: Excerpt) -> Lines:
    """Join two or three sentences by removing the stops between them."""
    random, sentences = excerpt.random, excerpt.sentences
    first = random.choice(excerpt.places)
    choices = excerpt.slips.run_on_joints
    joints = [random.choice(choices) for _ in range(random.choice([1, 2, 2]))]
    stop = excerpt.stop + len(joints)
    # Require one bare join: a conjunction or comma may well make a good sentence.
    if " " not in joints or stop > len(sentences):
        return None
    text = sentences[first]
    for place, joint in enumerate(joints, first + 1):
        if text[-1] not in STOPS:
            return None
        text = join_words([text[:-1] + joint.rstrip(), excerpt.uncapitalised(place)])
    return [
        *map(excerpt.line, range(excerpt.start, first)),
        Line(text, first, Fault.GARBLED),
        *map(excerpt.line, range(first + len(joints) + 1, stop)),
    ]


def split_off_fragment(excerpt: Excerpt) -> Lines:
    """Split off a clause that can't stand alone as a sentence of its own."""
    cuts = [
        (place, index)
        for place in excerpt.places
        for index, word in enumerate(excerpt.sentences[place].split()[:-3])
        if index > 4 and word in excerpt.slips.clause_openers
    ]
    if not cuts:
        return None
    place, index = excerpt.random.choice(cuts)
    words = excerpt.sentences[place].split()
    head, tail = " ".join(words[:index]).rstrip(",;:") + ".", " ".join(words[index:])
    lines = excerpt.lines
    # What is left before the cut may be a whole sentence, or not.
    lines[place - excerpt.start : place - excerpt.start + 1] = [
        Line(head, place, None),
        Line(tail[0].upper() + tail[1:], None, Fault.GARBLED),
    ]
    return lines[:-1] if place < excerpt.stop - 1 else lines[1:]


def add_slips(excerpt: Excerpt) -> Lines:
    """Add a language learner's mistakes to up to three sentences."""
    random, lines = excerpt.random, excerpt.lines
    if is_unspaced(lines[0].text):
        return None
    if excerpt.slips.confused:
        slip = partial(slip_in, excerpt.slips)
    else:
        slip = partial(_slip_among, " ".join(excerpt.sentences).split())
    n_damaged = min(len(lines), random.randint(1, 3))
    for index in random.sample(range(len(lines)), n_damaged):
        words, share = lines[index].text.split(), random.uniform(0.15, 0.4)
        new = [slip(w, random) if random.random() < share else w for w in words[:-1]]
        if sum(map(str.__ne__, words, new)) >= _MIN_SLIPS:
            text = " ".join(filter(None, [*new, words[-1]]))
            lines[index] = lines[index]._replace(text=text, fault=Fault.GARBLED)
    return None if lines == excerpt.lines else lines


def slip_in(known: Slips, word: str, random: Random) -> str:
    """Make one of the language's known mistakes in a word."""
    if not word.isalpha():
        return word.rstrip(",")
    if groups := [group for group in known.confused if word in group]:
        return random.choice(["", random.choice(random.choice(groups))])
    if word.istitle() or len(word) < 4:
        return word.lower()
    if random.random() < 0.3:
        return _misspell(word, random)
    ending = next(filter(word.endswith, known.endings), "")
    return word[: -len(ending)] if ending else word + random.choice(known.endings[:3])


def _slip_among(words: list[str], word: str, random: Random) -> str:
    """Corrupt a word in any language, with short words and endings from the text."""
    if not word.isalpha():
        return word.rstrip(",")
    if word.istitle():
        return word.lower()
    is_small = len(word) < 4
    alike = [w for w in words if w.isalpha() and (len(w) < 4) == is_small]
    other = random.choice(alike).lower()
    if is_small:
        return random.choice(["", other])
    size = random.randint(1, 2)
    return random.choice([_misspell(word, random), word[:-size] + other[-size:]])


def _misspell(word: str, random: Random) -> str:
    cut = random.randrange(1, len(word) - 1)
    return word[:cut] + word[cut + 1] + random.choice(["", word[cut]]) + word[cut + 2 :]


def cut_off(excerpt: Excerpt) -> Lines:
    last = excerpt.stop - 1
    edit = planting.cut_off(excerpt.sentences, last, excerpt.random)
    return excerpt.replace(last, edit.new[0], edit.fault) if edit else None
