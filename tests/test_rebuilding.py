"""The scripts and benchmarks whose mistakes would not show in their output."""

import numpy
import pytest

import spacy_coherence
from benchmarks.leaderboard.cache import cache_path
from benchmarks.leaderboard.entrants import Entrant
from benchmarks.sets import Texts
from spacy_coherence.arrays.vectors import principal_components

from .helpers import STORY, TEXT


def test_the_leaderboard_caches_by_what_decides_a_figure(tmp_path):
    def path(nlp, n_rounds=20):
        sets = {"News": Texts([{"sentences": STORY}], n_rounds=n_rounds)}
        return cache_path(tmp_path, Entrant(lambda: nlp), sets)

    nlp = spacy_coherence.load()
    first = path(nlp)
    nlp(TEXT)
    assert path(nlp) == path(spacy_coherence.load()) == first
    assert path(nlp, n_rounds=2) != first
    assert path(spacy_coherence.load(method="cosine")) != first
    nlp.get_pipe("coherence").model.get_ref("encoder").attrs["subjects"] = ()
    assert path(nlp) != first


def test_principal_components_are_those_of_the_singular_value_decomposition():
    vectors = numpy.random.default_rng(0).normal(size=(50, 4)) * [1, 5, 2, 9] + 3
    left, spread, _ = numpy.linalg.svd(vectors - vectors.mean(axis=0), False)
    found = principal_components(vectors, 6)
    assert abs(found[:, :4]) == pytest.approx(abs(left * spread))
    assert not found[:, 4:].any()
