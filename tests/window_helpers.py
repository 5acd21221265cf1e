"""Small corpora and window models for the tests of training."""

import random

import spacy
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed

STEPS = ["first", "second", "third", "fourth", "fifth"]
NOUNS = ["cat", "dog", "owl", "fox", "hen", "bee"]
VERBS = ["ran", "sat", "hid", "ate"]


def window_config(encoder="Recurrent", *, width=4, pooling="root", **settings):
    return {
        "model": {
            "@architectures": "spacy_coherence.Window.v1",
            "encoder": {
                "@architectures": f"spacy_coherence.{encoder}.v1",
                "width": width,
                "pooling": pooling,
            },
            "hidden_width": 6,
            **settings,
        }
    }


def parsed(vocab, sentences):
    """A Doc of sentences given as (words, heads), with heads counted in each."""
    words, heads = [], []
    for own_words, own_heads in sentences:
        heads += [len(words) + head for head in own_heads]
        words += own_words
    deps = ["ROOT" if head == i else "dep" for i, head in enumerate(heads)]
    return Doc(vocab, words, heads=heads, deps=deps)


def story(seed, n_sentences=5):
    """Sentences of unequal length whose ordinals give their order away."""
    rng = random.Random(seed)
    sentences = []
    for step in STEPS[:n_sentences]:
        extra = rng.sample(NOUNS, rng.randrange(3))
        words = ["The", step, rng.choice(NOUNS), rng.choice(VERBS), *extra, "."]
        sentences.append((words, [2, 2, 3, 3, *[3] * len(extra), 3]))
    return sentences


def stories(vocab, seeds):
    return [parsed(vocab, story(seed)) for seed in seeds]


def as_examples(docs):
    return [Example(doc.copy(), doc) for doc in docs]


def window_pipeline(encoder="Recurrent", *, docs=None, **settings):
    """A pipeline after one update, which is enough for it to score."""
    fix_random_seed(0)
    nlp = spacy.blank("en", vocab=docs[0].vocab if docs else True)
    nlp.add_pipe("coherence", config=window_config(encoder, **settings))
    examples = as_examples(docs or stories(nlp.vocab, range(3)))
    nlp.initialize(lambda: examples)
    nlp.update(examples)
    return nlp


def bracket(leaves, heads, head=None):
    """The documented rule for a binary tree, by plain recursion, as nested pairs."""
    if head is None:
        head = next(i for i, h in enumerate(heads) if h == i)
    tree = leaves[head]
    for i in range(head + 1, len(heads)):
        if heads[i] == head:
            tree = (tree, bracket(leaves, heads, i))
    for i in reversed(range(head)):
        if heads[i] == head:
            tree = (bracket(leaves, heads, i), tree)
    return tree
