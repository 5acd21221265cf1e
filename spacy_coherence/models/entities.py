"""Find each sentence's entities and their roles, by lemma or by coreference."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy
from spacy.parts_of_speech import PROPN

from ..arrays.bags import Bags
from ..arrays.ragged import Bools, Ints, follow, ranges, run_counts, run_ids, run_starts
from ..arrays.sentences import Sentences, doc_ends
from ..arrays.terms import find_terms
from ..lang.dependencies import NAME_PARTS, OBJECTS, SHARE_A_ROLE, SUBJECTS
from .interface import Orders

# The role ids are also the entity graph's weights. An entity keeps its highest role.
OTHER, OBJECT, SUBJECT = 1, 2, 3

_ROLES = dict.fromkeys(SUBJECTS, SUBJECT) | dict.fromkeys(OBJECTS, OBJECT)
_CLUSTER_NAME = re.compile(r"coref_(?:head_)?clusters_([0-9]{1,9})")
# The kinds of pronoun. A pronoun without an antecedent has its kind as its entity key.
_IT, _THEY, _HE_OR_SHE = _KINDS = 1, 2, 3


@dataclass(frozen=True)
class Entities:
    """The entities of each sentence. Nouns with the same lemma are one entity."""

    bags: Bags
    roles: Ints
    """The role of each entry of `bags`: OTHER, OBJECT or SUBJECT."""
    counts: Ints
    """The number of mentions of each entry of `bags` in its sentence."""

    @classmethod
    def collect(cls, sentences: Sentences, *, with_roles: bool) -> "Entities":
        """Collect the entities. Without roles, all are OTHER and no parse is needed."""
        is_noun, keys = find_terms(sentences, "nouns")
        roles = _find_roles(sentences)[is_noun] if with_roles else OTHER
        owners = sentences.sentence_ids[is_noun]
        return cls.from_mentions(owners, keys, roles, len(sentences))

    @classmethod
    def from_mentions(
        cls, sentence_ids: Ints, keys: Ints, roles: Ints | int, n_sentences: int
    ) -> "Entities":
        bags, entries = Bags.from_keys(sentence_ids, keys, n_sentences)
        highest = numpy.full(len(bags), OTHER)
        numpy.maximum.at(highest, entries, roles)
        return cls(bags, highest, numpy.bincount(entries, minlength=len(bags)))


def _find_roles(sentences: Sentences) -> Ints:
    labels, heads = sentences.strings("DEP"), sentences.heads
    shares_a_role = labels.matches(SHARE_A_ROLE.__contains__)
    sources = numpy.where(shares_a_role, heads, numpy.arange(len(heads)))
    roles = labels.map(lambda label: _ROLES.get(label, OTHER))
    return roles[follow(sources, sentences.lengths.max(initial=0))]


class Mentions(NamedTuple):
    """The nouns and third-person pronouns of some sentences, with a row for each."""

    keys: Ints
    """The entity key: a noun's lemma hash, a pronoun's kind, or a coref cluster id."""
    roles: Ints
    agrees: Bools
    """Whether each kind of pronoun, one per column, could refer to the mention."""
    sizes: Ints
    """The number of mentions in each sentence."""

    @classmethod
    def collect(cls, sentences: Sentences) -> "Mentions":
        roles, morph = _find_roles(sentences), sentences.strings("MORPH")
        is_plural = morph.matches(lambda text: "Number=Plur" in text)
        has_gender = morph.matches(lambda text: bool(re.search("=(Masc|Fem)", text)))
        kinds = numpy.select([is_plural, has_gender], [_THEY, _HE_OR_SHE], _IT)
        kinds *= morph.matches(lambda text: "Person=3" in text and "=Prs" in text)
        is_noun, lemmas = find_terms(sentences, "nouns")
        keys = kinds.astype("uint64")
        keys[is_noun] = lemmas
        # Keep only the head of a name, so "Ada Webb" and "Webb" are one entity.
        is_name = sentences.attrs("POS")[0] == PROPN
        is_part = sentences.strings("DEP").matches(NAME_PARTS.__contains__)
        keys[is_part & is_name & is_name[sentences.heads]] = 0
        _apply_given_clusters(sentences, keys)
        is_person = (kinds == _HE_OR_SHE) | (is_noun & (roles == SUBJECT))
        agrees = numpy.column_stack(
            [~is_plural & (kinds != _HE_OR_SHE), is_plural, ~is_plural & is_person]
        )
        kept = keys > 0
        sizes = run_counts(kept, sentences.lengths)
        return cls(keys[kept], roles[kept], agrees[kept], sizes)

    def resolve(self, orders: Orders) -> Entities:
        """Collect each place's entities, resolving a pronoun by what precedes it.

        The antecedent is the agreeing mention with the highest role, the latest on a
        tie. It is sought earlier in the same sentence, and then in the previous one.
        """
        sizes = self.sizes[orders.sentences]
        rows = ranges(run_starts(self.sizes)[orders.sentences], sizes)
        keys, roles, places = self.keys[rows], self.roles[rows], run_ids(sizes)
        earliest = (places - 1).clip(min=orders.firsts.repeat(orders.lengths)[places])
        sources = numpy.arange(len(rows))
        ranks = (places * (SUBJECT + 1) + roles) * len(rows) + sources
        for kind, agrees in zip(_KINDS, self.agrees[rows].T, strict=True):
            pronouns = 1 + numpy.flatnonzero(keys[1:] == kind)
            best_so_far = numpy.maximum.accumulate(numpy.where(agrees, ranks, -1))
            best = best_so_far[pronouns - 1]
            antecedents = best % len(rows)
            is_near = (best >= 0) & (places[antecedents] >= earliest[pronouns])
            sources[pronouns[is_near]] = antecedents[is_near]
        keys = keys[follow(sources, len(rows))]
        return Entities.from_mentions(places, keys, roles, len(sizes))


def _apply_given_clusters(sentences: Sentences, keys: Ints) -> None:
    """In Docs with coref clusters, key mentions by cluster and drop other pronouns."""
    given = numpy.full(sum(map(len, sentences.docs)), -1)
    by_doc = numpy.split(given, doc_ends(sentences.docs)[:-1])
    for doc, in_doc in zip(sentences.docs, by_doc, strict=True):
        for name, spans in doc.spans.items():
            if match := _CLUSTER_NAME.fullmatch(name):
                in_doc.clip(min=0, out=in_doc)
                in_doc[[s.root.i for s in spans if s]] = len(_KINDS) + 1 + int(match[1])
    given = given[sentences.rows]
    is_replaced = (given > 0) | ((given == 0) & (keys <= len(_KINDS)))
    keys[is_replaced] = given[is_replaced]
