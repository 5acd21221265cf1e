"""Damage the links between sentences: their order, connectives and references."""

import re

from ...faults import Fault
from ...lang.scripts import STOPS, join_words, split_words
from .library import MIN_WORDS, Excerpt, Lines, content_words
from .passage import Line

# A capitalised word that is not followed by another capitalised word.
_LONE_NAME = re.compile(r"(?:^|(?<=[a-z,] ))[A-Z][a-z]+\b(?! [A-Z])")


def shuffle(excerpt: Excerpt) -> Lines:
    places = excerpt.random.sample(excerpt.places, len(excerpt.places))
    if places == excerpt.places:
        return None
    lines = excerpt.follow(places, Fault.MISPLACED)
    if places[0] != excerpt.start:
        lines[0] = excerpt.line(places[0], Fault.MISPLACED)
    return lines


def move_sentence(excerpt: Excerpt) -> Lines:
    lines = excerpt.lines
    old, new = excerpt.random.sample(range(len(lines)), 2)
    # Unlabel the sentence that loses its predecessor, and the other half of a swap.
    for index in {old + 1, new if abs(old - new) == 1 else old} - {len(lines)}:
        lines[index] = lines[index]._replace(fault=None)
    lines.insert(new, lines.pop(old)._replace(fault=Fault.MISPLACED))
    return lines


def move_paragraph(excerpt: Excerpt) -> Lines:
    """Continue the passage with a paragraph from elsewhere in its text."""
    firsts = excerpt.library.texts[excerpt.text].paragraphs
    seams = [first for first in firsts if excerpt.start < first < excerpt.stop]
    seam = excerpt.random.choice(seams or excerpt.places[1:])
    size = excerpt.stop - seam
    far = [f for f in firsts if f + size <= excerpt.start or f > excerpt.stop + 1]
    if not far:
        return None
    first = excerpt.random.choice(far)
    moved = range(first, min(first + size, len(excerpt.sentences)))
    return excerpt.follow([*range(excerpt.start, seam), *moved], Fault.MISPLACED)


def skip_sentences(excerpt: Excerpt) -> Lines:
    seam, skip = excerpt.random.choice(excerpt.places[1:]), excerpt.random.randint(1, 4)
    rest = range(seam + skip, min(excerpt.stop + skip, len(excerpt.sentences)))
    if not rest:
        return None
    return excerpt.follow([*range(excerpt.start, seam), *rest], Fault.GAP)


def pick_sentences(excerpt: Excerpt) -> Lines:
    """Pick sentences from all over the text, as a careless summary does."""
    n_sentences, size = len(excerpt.sentences), len(excerpt.places)
    if n_sentences < 2 * size:
        return None
    places = excerpt.random.sample(range(n_sentences), size)
    if excerpt.random.random() < 0.6:
        places.sort()
    lines = excerpt.follow(places, Fault.GAP)
    lines[0] = excerpt.line(places[0], None if places[0] else Fault.NONE)
    for index in range(1, size):
        if places[index] < places[index - 1]:
            lines[index] = excerpt.line(places[index], Fault.MISPLACED)
    return lines


def add_stray(excerpt: Excerpt) -> Lines:
    other = excerpt.library.draw_text(excerpt.random)
    return _insert_stray(excerpt, excerpt.other_sentences(other))


def add_close_stray(excerpt: Excerpt) -> Lines:
    """Insert a sentence that shares words with the passage, from a similar text."""
    passage = excerpt.sentences[excerpt.start : excerpt.stop]
    words = content_words(passage)
    similar = excerpt.library.similar_texts(excerpt.text, passage)
    if not similar:
        return None
    others = excerpt.other_sentences(excerpt.random.choice(similar))
    others.sort(key=lambda sentence: -len(words & content_words([sentence])))
    return _insert_stray(excerpt, others[: len(others) // 2 + 1])


def _insert_stray(excerpt: Excerpt, strays: list[str]) -> Lines:
    # With too few sentences around it, the stray can't be told from the original text.
    if not strays or len(excerpt.places) < 3:
        return None
    stray = Line(excerpt.random.choice(strays), None, Fault.STRAY)
    return excerpt.insert(stray, excerpt.random.randint(0, len(excerpt.places)))


def repeat_sentence(excerpt: Excerpt) -> Lines:
    """Insert a whole or partial copy: people seldom repeat themselves word for word."""
    random, size = excerpt.random, len(excerpt.places)
    index = random.randint(1, size)
    # Inserting at the very end drops the first sentence, so don't copy that one.
    first = int(index == size > 2)
    words = split_words(random.choice(excerpt.lines[first:index]).text)
    if len(words) < MIN_WORDS:
        return None
    other = split_words(random.choice(excerpt.sentences))
    stop = words[-1][-1] if words[-1][-1] in STOPS else "."
    cut = len(words) * random.randint(50, 80) // 100
    words = random.choice(
        [
            words,
            [*words[: cut - 1], words[cut - 1].rstrip(",;:.，、") + stop],
            words[:cut] + other[-random.randint(2, 8) :],
            other[: random.randint(1, 5)] + words[-cut:],
        ]
    )
    return excerpt.insert(Line(join_words(words), None, Fault.REPEAT), index)


def swap_connective(excerpt: Excerpt) -> Lines:
    """Replace the focus sentence's opening connective with one of another class."""
    parts = excerpt.library.split_connective(excerpt.sentences[excerpt.focus])
    if parts is None or not (wrong := _draw_connective(excerpt, parts[0])):
        return None
    return excerpt.replace(excerpt.focus, wrong + parts[2], Fault.CONNECTIVE)


def add_connective(excerpt: Excerpt) -> Lines:
    """Add a connective of contrast, example or result to a sentence that has none."""
    place = excerpt.random.choice(excerpt.places[1:])
    sentence = excerpt.sentences[place]
    first = sentence.partition(" ")[0]
    wrong = _draw_connective(excerpt, "addition", "time")
    if not wrong or not first.isalpha() or excerpt.library.split_connective(sentence):
        return None
    text = wrong + excerpt.uncapitalised(place)
    return excerpt.replace(place, text, Fault.CONNECTIVE)


def _draw_connective(excerpt: Excerpt, *unwanted: str) -> str | None:
    """Draw a connective from the corpus, so that its frequency gives no clue."""
    library, random = excerpt.library, excerpt.random
    if not (relations := sorted(library.connectives.keys() - set(unwanted))):
        return None
    site = library.draw_site(library.connectives[random.choice(relations)], random)
    parts = library.split_connective(library.sentence(site))
    return parts and parts[1]


def drop_antecedent(excerpt: Excerpt) -> Lines:
    """Remove the sentences that lead up to the focus, which opens with a pronoun."""
    focus, skip = excerpt.focus, excerpt.random.randint(1, 3)
    before = range(max(0, excerpt.start - skip), max(0, focus - skip))
    lines = [excerpt.line(place) for place in before]
    first = excerpt.sentences[focus].partition(" ")[0]
    persons = excerpt.slips.persons
    if first in persons and lines and persons[first].search(lines[-1].text):
        return None
    lines += [excerpt.line(focus, Fault.GAP)]
    lines += [excerpt.line(place) for place in range(focus + 1, excerpt.stop)]
    return lines if len(lines) > 1 else None


def swap_pronoun(excerpt: Excerpt) -> Lines:
    """Open the focus sentence with a "he" or "she" that has no antecedent."""
    first, _, rest = excerpt.sentences[excerpt.focus].partition(" ")
    passage = " ".join(excerpt.sentences[excerpt.start : excerpt.stop])
    absent = [
        person
        for person in excerpt.slips.other_persons.get(first, ())
        if not excerpt.slips.persons[person].search(passage)
    ]
    if not absent or excerpt.slips.plural_opening.match(f"{first} {rest}"):
        return None
    text = f"{excerpt.random.choice(absent)} {rest}"
    return excerpt.replace(excerpt.focus, text, Fault.GAP)


def swap_name(excerpt: Excerpt) -> Lines:
    """Replace one later mention of a person with a name that the passage never gave."""
    library, random, sentences = excerpt.library, excerpt.random, excerpt.sentences
    known = library.names(sentences)
    mentions = [
        (place, match)
        for place in excerpt.places[1:]
        for match in _LONE_NAME.finditer(sentences[place])
        if match[0] in known
        and match[0] in " ".join(sentences[excerpt.start : place])
        and not match.string[: match.start()].rstrip().rpartition(" ")[2].istitle()
    ]
    similar = library.similar_texts(excerpt.text, sentences[:10])
    others = {n for i in similar for n in library.names(library.texts[i].sentences)}
    if not mentions or not (strangers := sorted(others - known)):
        return None
    place, match = random.choice(mentions)
    before, after = match.string[: match.start()], match.string[match.end() :]
    return excerpt.replace(place, before + random.choice(strangers) + after, Fault.GAP)


def add_unknown_event(excerpt: Excerpt) -> Lines:
    """Open a sentence with a phrase from another text, such as "After the funeral,"."""
    library, place = excerpt.library, excerpt.random.choice(excerpt.places[1:])
    sentence = excerpt.sentences[place]
    # Skip a sentence that already has an opening phrase, or it would get two.
    if not library.events or "," in sentence[:50] or not sentence[0].isalpha():
        return None
    site = excerpt.random.choice(library.events)
    event = excerpt.slips.known_event.match(library.sentence(site))
    rest = excerpt.uncapitalised(place)
    return event and excerpt.replace(place, event[0] + rest, Fault.GAP)
