"""A batch of Docs as flat numpy arrays, which is how every model reads them.

Reading attributes token by token is slow, so the tokens of a batch lie end to end in
one array. The terms used here:

row: A token's index among all the tokens of the batch, whitespace included.
run: Consecutive items that belong together, such as a sentence's tokens. An array of
    lengths says where each run ends: [2, 3] cuts five items into two runs.
slot: A string's index in the per-word caches. It depends on what was cached before.
form: A token's text in lower case, normalised by `lang.spelling.plain`.
stem: A form's first few letters. It stands in for a lemma.
term: A word that a method counts, such as each noun.
bag: The distinct terms of one sentence. Each is an "entry" of the bag.
"""
