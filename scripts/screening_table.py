"""Build the word tables that models/screening.py uses to recognise English prose."""

import pkgutil
from collections import Counter, defaultdict
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy
import spacy.lang
import srsly
import typer
from spacy.lang.en.stop_words import STOP_WORDS

import spacy_coherence
from spacy_coherence.lang.en.word_list import TABLE
from spacy_coherence.lang.spelling import plain
from spacy_coherence.models.screening import NUMBER_CLASS, word_class

_N_OWN_CLASSES = 160
# A word is known if this many texts have it.
_MIN_TEXTS = 2
# A foreign stop word is ignored if at least this many English texts contain it.
_ENGLISH_TEXTS = 40
# These always count as foreign, though English names and loanwords contain them.
_FOREIGN_ALL_THE_SAME = "de la le el en et un da di du del der die van se y e o"
_SMOOTHING = 3.0
# The lowest score of a word pair, so that one typo can't count for much.
_FLOOR = -3.0


def main(prose: Path, every: int = 3) -> None:
    """Count the table from one in `every` texts of the train split."""
    nlp = spacy_coherence.load(exclude=["topic_comment", "coherence"])
    rows = list(srsly.read_gzip_jsonl(prose / "train.jsonl.gz"))[::every]
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    n_texts: Counter[str] = Counter()
    sentences = []
    for doc in nlp.pipe(row["text"] for row in rows):
        tagged = [
            [(plain(t.text).lower(), t.tag_) for t in s if not t.is_space]
            for s in doc.sents
        ]
        for form, tag in (pair for sentence in tagged for pair in sentence):
            tags[form][tag] += 1
        sentences += [[form for form, _ in sentence] for sentence in tagged]
        n_texts.update({form for sentence in tagged for form, _ in sentence})
    known = sorted(
        (
            f
            for f, n in n_texts.items()
            if n >= _MIN_TEXTS and not any(map(str.isdigit, f))
        ),
        key=lambda form: (-tags[form].total(), form),
    )
    by_tag = defaultdict(list)
    for form in known[_N_OWN_CLASSES:]:
        by_tag[tags[form].most_common(1)[0][0]].append(form)
    groups = [*[""] * (NUMBER_CLASS + 1), *known[:_N_OWN_CLASSES]]
    groups += [" ".join(forms) for forms in by_tag.values()]
    foreign = {w for w in foreign_stop_words() if n_texts[w] < _ENGLISH_TEXTS}
    table = {
        "classes": groups,
        "stop_words": sorted(filter(str.isascii, STOP_WORDS)),
        "foreign_words": sorted(
            foreign.union(_FOREIGN_ALL_THE_SAME.split()) - STOP_WORDS
        ),
        "affinities": affinities(sentences, groups).astype("float16"),
    }
    srsly.write_msgpack(TABLE, table)


def affinities(sentences: list[list[str]], groups: list[str]) -> numpy.ndarray:
    classes = {form: i for i, group in enumerate(groups) for form in group.split()}
    counts = numpy.zeros((len(groups), len(groups)))
    for sentence in sentences:
        ids = numpy.array([word_class(form, classes) for form in sentence], dtype=int)
        numpy.add.at(counts, (ids[:-1], ids[1:]), 1)
    expected = numpy.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return numpy.log((counts + _SMOOTHING) / (expected + _SMOOTHING)).clip(min=_FLOOR)


def foreign_stop_words() -> set[str]:
    """Collect the short Latin-script stop words of spaCy's other languages."""
    words = set()
    for module in pkgutil.iter_modules(spacy.lang.__path__):
        name = f"spacy.lang.{module.name}.stop_words"
        if module.ispkg and module.name != "en" and find_spec(name):
            words |= set(import_module(name).STOP_WORDS)
    return {w for w in words if w.isalpha() and 1 < len(w) < 6 and max(w) < "\u0370"}


if __name__ == "__main__":
    typer.run(main)
