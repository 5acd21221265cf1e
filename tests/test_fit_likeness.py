"""A fitted rater turns down a text that is unlike those it learned from."""

from random import Random

import pytest
import spacy

from spacy_coherence import Scorer, fit

from .cli_helpers import run
from .test_released import RELEASED

ANIMALS = """fox owl goat horse mouse rabbit duck wolf bear frog sheep pig swan deer
    snake crow cat dog hen bee""".split()
DEEDS = "chased followed watched met woke helped frightened found".split()
PLACES = "barn river wood field gate pond hill road".split()
LEASE = (
    "This Agreement is made between the Landlord and the Tenant. The Tenant shall pay "
    "the Rent monthly in advance, without deduction. If any Rent is unpaid, the "
    "Landlord may terminate this Agreement by written notice. Such notice shall be "
    "served at the Premises. The Tenant shall not assign or sublet the Premises "
    "without prior consent, which may be withheld for any reason."
)


def tale(seed, n_sentences):
    """Each sentence takes up the animal that the last one ended with."""
    random = Random(seed)
    cast = random.sample(ANIMALS, n_sentences + 1)
    return [
        f"The {one} {random.choice(DEEDS)} the {other} by the {random.choice(PLACES)}."
        for one, other in zip(cast, cast[1:], strict=False)
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    sizes = [10 + n % 9 for n in range(45)]
    path = tmp_path_factory.mktemp("rater")
    fit([" ".join(tale(*args)) for args in enumerate(sizes)], sizes).to_disk(path)
    return path


def test_like_texts_are_rated_and_their_shuffled_copies_are_not(folder):
    scorer, tales = Scorer(folder), [tale(seed, 17) for seed in range(100, 120)]
    like = scorer([" ".join(story) for story in tales])
    assert sum(r["rating"] is not None and not r["rating_warning"] for r in like) >= 18
    shuffled = scorer([" ".join(Random(0).sample(story, 17)) for story in tales])
    found = [(r["rating"], r["rating_high"], r["rating_warning"]) for r in shuffled]
    assert found.count((None, None, "unlike_order")) >= 18


def test_another_kind_of_text_keeps_its_score_and_is_told_why(folder, tmp_path):
    nlp = spacy.load(folder)
    long = " ".join(line for seed in range(4) for line in tale(seed, 17))
    for text, reason in ((LEASE, "unlike_wording"), (long, "unlike_length")):
        doc = nlp(text)
        assert (doc._.rating, doc._.rating_warning) == (None, reason)
        assert doc._.coherence is not None
    (tmp_path / "a.txt").write_text(LEASE)
    shown = run(f"score {tmp_path / 'a.txt'} --pipeline {folder}").stdout
    assert "its words and grammar are unlike" in shown


@pytest.mark.filterwarnings(r"ignore:\[W095\]")
def test_a_rater_of_an_earlier_release_still_rates_every_text():
    doc = spacy.load(RELEASED / "rating-3")(LEASE)
    assert (doc._.rating is None, doc._.rating_warning) == (False, None)
