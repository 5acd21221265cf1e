"""The components' factories.

spaCy imports this module whenever it makes any pipeline, so each factory imports its
component only when it is called.
"""

from collections.abc import Callable

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model

SENTER_MODEL = {
    "@architectures": "spacy_coherence.SentenceStarts.v3",
    "width": 32,
    "depth": 3,
    "rows": 2500,
}
_TAGGER_MODEL = {"@architectures": "spacy_coherence.TrunkTagger.v1"}


@Language.factory(
    "coherence",
    requires=["token.is_sent_start"],
    assigns=[
        "doc._.coherence",
        "doc._.coherence_warning",
        "span._.coherence",
        "span._.coherence_fault",
    ],
    default_config={
        "model": {"@architectures": "spacy_coherence.Pretrained.v1"},
        "extension": "coherence",
        "screen": True,
        "keep_features": False,
        "scorer": {"@scorers": "spacy_coherence.shuffle_scorer.v1"},
    },
    default_score_weights={"coherence_acc": 1.0},
)
def make_coherence(
    nlp: Language,
    name: str,
    model: Model,
    extension: str,
    scorer: Callable | None,
    screen: bool = True,
    keep_features: bool = False,
) -> Pipe:
    """Make a component that scores a Doc and its sentences, and names their faults.

    Args:
        model: The coherence model, from any of this package's architectures.
        extension: The name of the attributes that it sets.
        scorer: The function that computes the metrics for `nlp.evaluate`.
        screen: Give a warning instead of a score to non-prose or the wrong language.
        keep_features: Store the features that `coherence_rating` reads.
    """
    from .coherence import Coherence

    pipe = Coherence(
        nlp.vocab,
        model,
        name,
        extension=extension,
        scorer=scorer,
        screen=screen,
        keep_features=keep_features,
    )
    pipe.fit_into(nlp)
    pipe.credit(nlp.meta)
    return pipe


@Language.factory(
    "topic_comment",
    requires=["token.is_sent_start", "token.tag"],
    assigns=["span._.topic", "span._.comment", "span._.finite_verb"],
    default_config={"verb": "first"},
)
def make_topic_comment(nlp: Language, name: str, verb: str) -> Pipe:
    """Make a component that splits each sentence into its topic and its comment.

    Args:
        verb: "first" splits at the first finite verb, and "main" at the main clause's.
    """
    from .topic_comment import TopicComment

    return TopicComment(name, verb=verb)


@Language.factory(
    "coherence_rating",
    requires=["doc._.coherence", "doc._.coherence_features"],
    assigns=[f"doc._.rating{end}" for end in ("", "_low", "_high", "_warning")],
    default_config={
        "extension": "rating",
        "scores": "coherence",
        "model": {"@architectures": "spacy_coherence.Rater.v1"},
    },
)
def make_rating(
    nlp: Language, name: str, extension: str, scores: str, model: Model
) -> Pipe:
    """Make a component that rates a scored Doc, once `fit` has fitted it.

    Args:
        extension: The name of the attributes that it sets.
        scores: The `extension` of the `coherence` component that it reads.
        model: The model that stores the fitted parameters.
    """
    from .rating import RatingPipe

    return RatingPipe(nlp.vocab, model, name, extension=extension, scores=scores)


@Language.factory(
    "coherence_senter",
    assigns=["token.is_sent_start"],
    default_config={
        "model": SENTER_MODEL,
        "line_per_sentence": False,
        "max_tokens": 120,
    },
    default_score_weights={"sents_f": 1.0, "sents_p": 0.0, "sents_r": 0.0},
)
def make_senter(
    nlp: Language, name: str, model: Model, line_per_sentence: bool, max_tokens: int
) -> Pipe:
    """Make a component that finds English sentences, even in untidy text.

    Args:
        model: The network that predicts sentence starts.
        line_per_sentence: Take each line as one sentence.
        max_tokens: A longer sentence is split at its most probable boundaries.
    """
    from .senter import LayoutSenter

    return LayoutSenter(
        nlp.vocab,
        model,
        name,
        line_per_sentence=line_per_sentence,
        max_tokens=max_tokens,
    )


@Language.factory("coherence_unicode_senter", assigns=["token.is_sent_start"])
def make_unicode_senter(nlp: Language, name: str) -> Pipe:
    """Make a component that finds sentences in any language, by Unicode's rules."""
    from .icu import UnicodeSenter

    return UnicodeSenter(name)


@Language.factory(
    "coherence_tagger",
    assigns=["token.tag"],
    default_config={"model": _TAGGER_MODEL, "label_smoothing": 0.05},
    default_score_weights={"tag_acc": 1.0},
)
def make_tagger(nlp: Language, name: str, model: Model, label_smoothing: float) -> Pipe:
    """Make a part-of-speech tagger that keeps its weights on `initialize`.

    Args:
        model: The network that predicts tags.
        label_smoothing: The share of each target that training spreads over all tags.
    """
    from .tagger import VersionedTagger

    return VersionedTagger(nlp.vocab, model, name, label_smoothing=label_smoothing)
