"""Rewrite treebank sentences to hold the kinds of period that the treebank lacks."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase

from spacy.tokens import Doc

from .treebank import Piece


def _listed(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


# In a template, each {slot} is filled afresh from these or from the treebank's words.
_FILLERS = {
    "letter": list(ascii_uppercase + "ABCDABCDEX"),
    "numeral": list("IIVX"),
    "label": _listed(
        """vitamin, vitamin, Vitamin, plan, Plan, appendix, Appendix, hepatitis, grade,
        type, Type, option, Option, group, Group, class, Class, section, Section, part,
        Part, point, exhibit, Exhibit, table, Table, figure, Figure, panel, model,
        Model, phase, Phase, block, Block, building, Building, gate, Gate, terminal,
        Terminal, row, column, team, Team, company, letter, the letter, category, level,
        schedule, Schedule, Annex, Series, series, Generation, protein, factor, site,
        zone, Zone, room, platform, sample, side, drive, ward, unit, Unit, strain,
        influenza, cytochrome, Avenue, Serie, Formula, Division, Route, Studio"""
    ),
    "king": _listed("World War, Henry, Charles, Elizabeth, James, George, Malcolm"),
    "first": _listed(
        """John, Mary, George, Michael, Susan, James, Robert, William, Anne, David,
        Thomas, Richard, Arthur, Samuel, Harry, Philip, Henry, Charles, Booker, Ida"""
    ),
    "role": _listed(
        """author, writer, director, historian, professor, Professor, President, judge,
        Judge, General, Senator, novelist, economist, actor, poet, by, by, with, to,
        and, of, from, that, as, for, said, Sir, Captain, editor, painter, friend"""
    ),
    "land": _listed("U.S., U.S., U.S., U.K., U.N., E.U., U.S.A., U.S.S.R., D.C., L.A."),
    "body": _listed(
        """Army, Navy, Senate, Congress, Government, Embassy, Supreme Court, Department,
        President, Air Force, Census Bureau, Security Council, Postal Service, Treasury,
        Open, Constitution, Secretary, Food and Drug Administration, National Park,
        House, Marines, Forces, Court, Office, General Assembly, Geological Survey"""
    ),
    "firm": _listed("Inc., Ltd., Co., Corp., Bros., Jr., Sr."),
    "street": _listed("St., Ave., Rd., Blvd., Dr."),
    "degree": _listed("Ph.D., M.D., B.A., M.A., B.Sc., M.Sc., M.B.A., J.D."),
    "clock": _listed("a.m., p.m., A.M., P.M."),
    "era": _listed("B.C., A.D., B.C.E., C.E."),
    "unit": _listed("ft., ms., in., lb., lbs., oz., h., min., sec., mi., yrs., m., g."),
    "day": _listed("Monday, Tuesday, Friday, Sunday, EST, GMT, Eastern, Pacific Time"),
    "month": _listed("Jan., Feb., Aug., Sept., Oct., Nov., Dec."),
    "species": _listed("coli, aureus, elegans, sapiens, cerevisiae, rex, major"),
    "in": _listed("in, in, for, with, of, on, to, from, at, under"),
}
# A letter after one of these words is a label ("plan B"), not an initial.
LABELS = frozenset(label.lower() for label in [*_FILLERS["label"], "war"])
# Each ends a sentence, with a period that also closes an abbreviation or a letter.
_ENDINGS = _listed(
    """{in} {label} {letter}., {in} {label} {letter}., {in} {label} {letter}.,
    {in} {label} {letter}., {in} {label} {letter}., {label} {letter}.,
    {label} {letter}., {in} {king} {numeral}., at {number} {clock},
    {label}s {letter} and {letter}.,
    {in} {king} {numeral}., from {letter} to {letter}., and got a {letter}.,
    and so did I., than I., {in} the {land}, {in} the {land}, at {number} {clock},
    in {number} {era}, {in} {name} {firm}, on {name} {street}, with a {degree},
    or {noun} etc., by {number} {unit}, in {month}, {in} {name} et al.,
    {in} {name} et al.{number}, {in} Fig. {number}.,
    {in} the {noun} dept., with the {noun} rep."""
)
# Endings that must be followed by a common word, or the letter looks like an initial.
_ENDINGS_BEFORE_WORDS = ["{in} {noun} {letter}.", "is {letter}.", "{in} {letter}."]
# These go inside a sentence.
_INSERTS = _listed(
    """{first} {letter}. {name}, {first} {letter}. {name}, {name} {letter}. {name},
    {first} {letter}. {Noun}, {first} {letter}. {Nouns}, {name} {letter}. {rare},
    {first} {letter}. {rare}, {role} {letter}. {name}, {role} {letter}. {rare},
    {role} {letter}. {name} {name}, {noun} {letter}. {name}, {letter}. {rare},
    {role} {letter}. {letter}. {name}, {letter}. {letter}. {Noun}, {letter}. {name},
    {letter}. {letter}. {rare}, {letter}.{letter}. {name}, {letter}.{letter}. {rare},
    {letter}. {species}, {letter}. {noun}, the {land} {body}, the {land} {body},
    {land} {body}, the {land} {noun}, the {land} {name}, the {land} {Noun} {Noun},
    {in} the {land}, at {number} {clock} {day}, at {number} {clock},
    {name} {firm}, {name} {firm} {body}, St. {name}, St. {rare}, Ft. {name},
    a {degree} {noun}, a {degree}-level {noun}, {land}-based, {number} {unit},
    {noun} etc., {name} et al., {name} et al.{number}, {name} v. {name},
    Fig.{number} {noun},
    in {number} {era}, (fl. {number}), (esp. {name}), at {number} {clock} {in} {name}"""
)
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Lexis:
    """The treebank's words, by their tag."""

    names: list[str]
    nouns: list[str]
    plurals: list[str]
    modifiers: list[str]

    @classmethod
    def from_docs(cls, docs: Iterable[Doc]) -> "Lexis":
        words = defaultdict(set)
        for token in (token for doc in docs for token in doc):
            is_cased = token.is_title if token.tag_ == "NNP" else token.is_lower
            if token.is_alpha and is_cased and len(token) > 2:
                words[token.tag_].add(token.text)
        modifiers = words["JJ"] | words["RB"] | words["VBG"] | words["VBN"]
        return cls(*map(sorted, (words["NNP"], words["NN"], words["NNS"], modifiers)))

    def fill(self, template: str) -> str:
        return _SLOT.sub(lambda slot: self._draw(slot[1]), template)

    def _draw(self, slot: str) -> str:
        if slot == "number":
            return str(random.randint(1, random.choice([12, 500])))
        if slot == "rare":
            # A name that no word list has.
            return random.choice(self.names)[:4] + random.choice(self.names)[-3:]
        from_treebank = {"name": self.names, "noun": self.nouns, "nouns": self.plurals}
        word = random.choice((_FILLERS | from_treebank)[slot.lower()])
        return word.capitalize() if slot.istitle() else word


def hard_ends(sentences: list[str], lexis: Lexis, share: float = 0.9) -> list[str]:
    """Give `share` of the sentences an abbreviation, at the end or inside."""
    rewritten = []
    needs_word = False
    for sentence in sentences:
        words = sentence.split()
        # Few of the treebank's sentences open with a noun, as "Sailors" or "Results".
        if needs_word or random.random() < 0.3:
            pool = random.choice([lexis.plurals, lexis.nouns, lexis.modifiers])
            words[0] = random.choice(pool).capitalize()
        needs_word = False
        draw = random.random() / share
        if draw < 0.45:
            needs_word = draw < 0.06
            ending = random.choice(_ENDINGS_BEFORE_WORDS if needs_word else _ENDINGS)
            words[-1:] = [words[-1][:-1], lexis.fill(ending)]
        elif draw < 1:
            insert = lexis.fill(random.choice(_INSERTS))
            # A name is as likely to open a sentence, or to end one, as to be inside.
            place = random.choice([0, len(words), *range(len(words))])
            if place == 0:
                words[:1] = [insert[0].upper() + insert[1:], words[0].lower()]
            elif place == len(words):
                words[-1:] = [words[-1][:-1], insert.removesuffix(".") + "."]
            else:
                words.insert(place, insert)
        rewritten.append(" ".join(words))
    return rewritten


def hurried(sentences: list[str]) -> list[Piece]:
    """Drop or misplace spaces around punctuation, and lowercase some first letters."""
    pieces = []
    for sentence in sentences:
        if random.random() < 0.3:
            sentence = re.sub(r"(?<=[a-z\d]{3})(?=[,.!?](?: |$))", " ", sentence)
        if random.random() < 0.3:
            sentence = sentence[0].lower() + sentence[1:]
        pieces.append((random.choice(["", " "]), sentence))
    return pieces
