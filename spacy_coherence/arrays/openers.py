"""English words that tie a sentence to the one before it."""

PRONOUNS = frozenset("he she it they his her its their this these those".split())

# By the relation that they claim. Those of one class can often stand for each other.
CONNECTIVES = {
    relation: [phrase.strip() for phrase in phrases.split(",")]
    for relation, phrases in {
        "addition": """additionally, also, besides, furthermore, in addition,
            likewise, moreover, similarly""",
        "contrast": """but, by contrast, conversely, even so, however, in contrast,
            instead, nevertheless, nonetheless, on the other hand, yet""",
        "example": "for example, for instance",
        "result": "accordingly, as a result, consequently, hence, so, therefore, thus",
        "time": """afterwards, eventually, finally, later, meanwhile, subsequently,
            then""",
    }.items()
}
# These claim too little to be wrong.
LOOSE_CONNECTIVES = [
    *("and", "in fact", "in other words", "in short", "indeed", "or", "otherwise")
]
