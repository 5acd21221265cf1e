"""The custom attributes of Docs and sentences, and how they are stored.

Values are plain numbers, strings and None in `doc.user_data`, under the keys that spaCy
gives custom attributes, so they are serialized and copied along with the Doc.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from .errors import InputError

# The finite verb's distance in characters from the start of its sentence. Unlike a
# token index, it survives retokenising, `Doc.from_docs` and `Span.as_doc`.
VERB_OFFSET = "finite_verb_offset"
NO_VERB = -1

_PREFIX = "._."
# The key in `doc.user_data` of a document's paragraphs, headings and list items.
BLOCKS = "spacy_coherence.blocks"
# The key of the sentences that are read before the text, such as a prompt.
CONTEXT = "spacy_coherence.context"
_USE_ANOTHER_NAME = (
    "Give ours another name: "
    "nlp.add_pipe('coherence', config={'extension': 'coherence_score'})."
)


class DocValues(NamedTuple):
    """The values stored beside a Doc's score, as in `doc._.coherence_warning`.

    A Doc from an earlier release gets the defaults for the fields that it lacks.
    """

    weak_below: float | None
    warning: str | None = None
    sure_below: float = 1.0
    lang: str = "xx"
    model: str | None = None
    named_faults: str = ""
    """The labels of the faults that the model can name, joined by spaces."""
    related: Sequence[tuple[int, int]] = ()
    """Index pairs: a sentence, and the one that it contradicts or restates."""
    notes: Any = None
    """The stored data behind `notes`, `main_point` and the key sentences."""


# Unlike closures, these dataclasses can be pickled, and still compare equal afterwards.
@dataclass(frozen=True)
class _Getter:
    key: Any

    def __call__(self, doc: Doc) -> Any:
        return doc.user_data.get(self.key)


@dataclass(frozen=True)
class _Setter:
    key: Any

    def __call__(self, doc: Doc, value: Any) -> None:
        # TextDescriptives writes a dict to `doc._.coherence`, through this setter.
        if isinstance(doc.user_data.get(self.key), float) and not _is_score(value):
            warnings.warn(
                f"Another component overwrites the score in doc._.{self.key[1]}. "
                + _USE_ANOTHER_NAME,
                stacklevel=3,
            )
        if value is not None or self.key not in (BLOCKS, CONTEXT):
            doc.user_data[self.key] = value


def register_extensions(extension: str = "coherence") -> None:
    """Register the custom attributes, to read saved Docs without loading a pipeline.

    Args:
        extension: The `extension` of the `coherence` component.
    """
    register_split()
    register_score(extension)


def register_split() -> None:
    advice = "It is for 'topic_comment'. Call Span.remove_extension('NAME')."
    for name, getter in _SPLIT_GETTERS.items():
        _register(Span, name, advice, getter)


def register_score(name: str) -> None:
    # This runs for every Doc, so it checks only the attribute that is set last.
    registered = Doc.get_extension(_checked(name))
    if registered and isinstance(registered[2], _Getter):
        return
    for attribute in (name, fault_name(name)):
        _register(Span, attribute, _USE_ANOTHER_NAME)
    for field in (*DocValues._fields, "features"):
        _register(Doc, f"{name}_{field}", _USE_ANOTHER_NAME)
    # Exposing the layout and the prompt as attributes lets them survive `to_json`.
    keys = {"coherence_blocks": BLOCKS, "coherence_context": CONTEXT, name: _key(name)}
    for attribute, key in keys.items():
        _register(Doc, attribute, _USE_ANOTHER_NAME, _Getter(key), _Setter(key))


def register_rating(name: str) -> None:
    config = "{'components.rating.extension': 'grade'}"
    advice = f"Give ours another name: spacy.load(PATH, config={config})."
    for attribute in rating_names(_checked(name)):
        _register(Doc, attribute, advice)


def _register(
    owner: Any, name: str, advice: str, getter: Any = None, setter: Any = None
) -> None:
    """Register an attribute. One with a setter may replace an existing plain one."""
    # spaCy describes an attribute by its default, method, getter and setter.
    if (existing := owner.get_extension(name)) == (None, None, getter, setter):
        return
    if existing and not (setter and existing == (None, None, None, None)):
        raise InputError(
            f"Other code has registered {owner.__name__}._.{name}. "
            + advice.replace("NAME", name)
        )
    options = {"getter": getter, "setter": setter} if getter else {"default": None}
    owner.set_extension(name, force=True, **options)


def _checked(name: str) -> str:
    if not isinstance(name, str) or not name.isidentifier() or name in _SPLIT_GETTERS:
        raise InputError(
            "`extension` must be a name that can follow `doc._.`, other than "
            f"{', '.join(_SPLIT_GETTERS)}; not {name!r}."
        )
    return name


def fault_name(name: str) -> str:
    return f"{name}_fault"


def warning_name(name: str) -> str:
    return f"{name}_warning"


def rating_names(name: str) -> tuple[str, str, str, str]:
    """Return the attribute names of a rating, its two bounds and its warning."""
    return name, f"{name}_low", f"{name}_high", f"{name}_warning"


def _key(name: str, field: str = "") -> Any:
    return (_PREFIX, f"{name}_{field}" if field else name, None, None)


def _is_score(value: Any) -> bool:
    return value is None or isinstance(value, float)


def store_doc_values(
    doc: Doc, name: str, score: float | None, values: DocValues
) -> None:
    if not _is_score(existing := doc.user_data.get(_key(name))):
        raise InputError(
            f"doc._.{name} already holds another component's "
            f"{type(existing).__name__}; TextDescriptives uses that name too. "
            + _USE_ANOTHER_NAME
        )
    doc.user_data[_key(name)] = score
    for field, value in values._asdict().items():
        doc.user_data[_key(name, field)] = value


def read_doc_values(doc: Doc, name: str) -> DocValues:
    keys = {field: _key(name, field) for field in DocValues._fields}
    saved = {field: doc.user_data[k] for field, k in keys.items() if k in doc.user_data}
    if "weak_below" not in saved:
        raise InputError(
            f"This Doc has no scores under the name {name!r}. Run a pipeline with a "
            "'coherence' component on it, and pass that component's `extension`. A "
            "DocBin keeps scores only with store_user_data=True."
        )
    return DocValues(**saved)


def is_scored(doc: Doc, name: str) -> bool:
    """Check whether a 'coherence' component has run, even if it gave no score."""
    return _key(name, "lang") in doc.user_data


def read_features(doc: Doc, name: str) -> tuple[str, dict[str, list[float]] | None]:
    """Return the model's name and features. An unscored text's features are None."""
    stored = doc.user_data.get(_key(name, "features"))
    if stored is None:
        raise InputError(
            f"Ratings are made from doc._.{name}_features, and this Doc has "
            "none. Run a 'coherence' component with keep_features=true on it first, "
            "as the pipeline that spacy_coherence.fit saves does."
        )
    return stored["model"], stored["blocks"]


def store_sentence_values(
    doc: Doc, name: str, chars: Sequence[Sequence[int]], values: Iterable[Any]
) -> None:
    """Store a value per sentence, first deleting all span values under this name."""
    data: dict[Any, Any] = doc.user_data
    for key in [k for k in data if type(k) is tuple and name in k]:
        if key[:2] == (_PREFIX, name) and key[2] is not None:
            del data[key]
    keys = [(_PREFIX, name, start, end) for start, end in chars]
    data.update(zip(keys, values, strict=True))


def read_sentence_values(
    doc: Doc, name: str, chars: Sequence[Sequence[int]]
) -> list[Any]:
    data: dict[Any, Any] = doc.user_data
    return [data.get((_PREFIX, name, start, end)) for start, end in chars]


def _get_finite_verb(sentence: Span) -> Token | None:
    if (offset := sentence._.get(VERB_OFFSET)) in (None, NO_VERB):
        return None
    char = sentence.start_char + offset
    return next(token for token in sentence if token.idx + len(token) > char)


def _get_topic(sentence: Span) -> Span | None:
    if (verb := _get_finite_verb(sentence)) is not None:
        return sentence[: verb.i - sentence.start]
    return None if sentence._.get(VERB_OFFSET) is None else sentence[:0]


def _get_comment(sentence: Span) -> Span | None:
    topic = _get_topic(sentence)
    return None if topic is None else sentence[len(topic) :]


_SPLIT_GETTERS = {
    VERB_OFFSET: None,
    "finite_verb": _get_finite_verb,
    "topic": _get_topic,
    "comment": _get_comment,
}
