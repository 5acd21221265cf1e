import numpy
import spacy
from hypothesis import strategies
from spacy.tokens import Doc

import spacy_coherence

COSINE = {"@architectures": "spacy_coherence.WeightedCosine.v1"}
PRETRAINED = {"@architectures": "spacy_coherence.Pretrained.v1"}

STORY = [
    "A storm reached the small island on Tuesday night.",
    "The storm tore the roof off the only school.",
    "Teachers found the classrooms full of water the next morning.",
    "They carried the wet books to a café near the harbour.",
    "There the pages were dried, one by one, beside an oven.",
]
TEXT = " ".join(STORY)
OTHER_TEXT = "Bees collect nectar from flowers. The nectar is turned into honey."
SALAD = (
    "The goalkeeper saved a penalty. Inflation rose in March. "
    "Whisk two eggs with sugar."
)
SHORT_SALAD = "The cat sat down. Inflation rose in March. Whisk two eggs well."
STRAY = "Whisk the egg whites with a pinch of salt until the meringue is stiff."
WITH_STRAY = " ".join([*STORY[:3], STRAY, *STORY[3:]])
GERMAN = "Der Hund schläft im Garten. Die Bank hat die Zinsen nicht erhöht."


def load_with(model, **settings):
    config = {"components": {"coherence": {"model": model, **settings}}}
    return spacy_coherence.load(config=config)


def pipeline_with(architecture, **settings):
    """Scores Docs that are annotated already."""
    nlp = spacy.blank("en")
    model = {"@architectures": f"spacy_coherence.{architecture}.v1", **settings}
    nlp.add_pipe("coherence", config={"model": model})
    return nlp


def with_vectors(nlp):
    """Random vectors for the words of the sample texts."""
    random = numpy.random.default_rng(0)
    for token in nlp.make_doc(f"{TEXT} {OTHER_TEXT}"):
        nlp.vocab.set_vector(token.text, random.normal(size=8).astype("float32"))
    return nlp


def cosine_pipeline(lang="en", **settings):
    """Scores Docs that are tagged already."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("topic_comment")
    nlp.add_pipe("coherence", config={"model": {**COSINE, **settings}})
    return nlp


def tagged_doc(vocab, *sentences):
    """From sentences such as "Cats/NNS sleep/VBP ./.", where a bare word is NN."""
    items = [item.partition("/") for s in sentences for item in s.split()]
    return Doc(
        vocab,
        words=[word for word, _, _ in items],
        tags=[tag or "NN" for _, _, tag in items],
        sent_starts=[i == 0 for s in sentences for i in range(len(s.split()))],
    )


def sentence_texts(doc):
    return [sentence.text.strip() for sentence in doc.sents]


def scores(doc, extension="coherence"):
    return [doc._.get(extension), *(s._.get(extension) for s in doc.sents)]


def values(doc):
    """Everything that the two components set."""
    splits = [
        (s._.topic.text, s._.comment.text, s._.finite_verb and s._.finite_verb.i)
        for s in doc.sents
    ]
    faults = [s._.coherence_fault for s in doc.sents]
    return scores(doc), splits, faults, doc._.coherence_warning


_TOKENS = [
    "cat",
    "Cat",
    "dog",
    "bone/NNS",
    "red/JJ",
    "the/DT",
    ",/,",
    "ran/VBD",
    "cat/VBZ",
    "is/VBZ",
    "see/VB",
]
tagged_sentences = strategies.lists(
    strategies.lists(strategies.sampled_from(_TOKENS), min_size=1, max_size=9).map(
        " ".join
    ),
    min_size=1,
    max_size=6,
)


def judged(nlp, sentences, index, fault):
    """A Doc as if a model had found just this."""
    doc = spacy_coherence.from_sentences(nlp, sentences)
    for place, sentence in enumerate(doc.sents):
        sentence._.coherence = 0.01 if place == index else 0.9
        sentence._.coherence_fault = fault if place == index else None
    return doc
