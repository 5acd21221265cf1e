"""The labels of spaCy's English and German parsers, and of Universal Dependencies."""

# As in the entity grid papers, passive subjects count as objects, agents as subjects.
SUBJECTS = frozenset("nsubj csubj agent obl:agent sb sbp".split())
OBJECTS = frozenset("dobj dative obj iobj nsubjpass nsubj:pass oa da".split())
# These take the role of their head: parts of a name or a compound, members of a list,
# appositions, and the noun of an agent.
SHARE_A_ROLE = frozenset(
    "compound flat flat:name conj appos pobj nk pnc cd cj app".split()
)
NAME_PARTS = frozenset({"compound", "flat", "flat:name", "pnc"})
AUXILIARIES = frozenset({"aux", "auxpass", "cop"})
