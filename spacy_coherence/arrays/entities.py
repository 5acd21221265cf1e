"""The entities of each sentence and their roles: an entity grid, without its gaps."""

from dataclasses import dataclass

import numpy

from ..lang.dependencies import OBJECTS, SHARE_A_ROLE, SUBJECTS
from .bags import Bags
from .ragged import Ints, follow
from .sentences import Sentences
from .terms import find_terms

# These are also the roles' weights in the entity graph. An entity takes its highest.
OTHER, OBJECT, SUBJECT = 1, 2, 3

_ROLES = dict.fromkeys(SUBJECTS, SUBJECT) | dict.fromkeys(OBJECTS, OBJECT)


@dataclass(frozen=True)
class Entities:
    """The entities of each sentence. Nouns with the same lemma are one entity."""

    bags: Bags
    roles: Ints
    """The role of each entry of `bags`: OTHER, OBJECT or SUBJECT."""
    counts: Ints
    """How often the sentence mentions it."""

    @classmethod
    def collect(cls, sentences: Sentences, *, with_roles: bool) -> "Entities":
        """Collect the entities. Without roles, all are OTHER and no parse is needed."""
        is_noun, keys = find_terms(sentences, "nouns")
        roles = find_roles(sentences)[is_noun] if with_roles else OTHER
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


def find_roles(sentences: Sentences) -> Ints:
    """Return each token's grammatical role: OTHER, OBJECT or SUBJECT."""
    labels, heads = sentences.strings("DEP"), sentences.heads
    shares_a_role = labels.matches(SHARE_A_ROLE.__contains__)
    sources = numpy.where(shares_a_role, heads, numpy.arange(len(heads)))
    roles = labels.map(lambda label: _ROLES.get(label, OTHER))
    return roles[follow(sources, sentences.lengths.max(initial=0))]
