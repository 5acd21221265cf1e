"""Split each sentence at its finite verb into a topic and a comment."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy
from spacy.pipeline import Pipe
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.util import minibatch

from ..arrays.ragged import Bools, Ints, is_among
from ..arrays.sentences import Sentences, require_sentences, small_batches
from ..arrays.terms import has_fine_tags
from ..errors import InputError
from ..extensions import NO_VERB, VERB_OFFSET, register_split, store_sentence_values
from ..lang import description_of
from ..lang.dependencies import AUXILIARIES
from ..settings import check_choice

# A pipeline may have universal tags, which don't mark finiteness.
_UNIVERSAL_VERB_TAGS = frozenset({"", "VERB", "AUX"})


class TopicComment(Pipe):
    """A component that sets `sent._.topic`, `._.comment` and `._.finite_verb`."""

    def __init__(self, name: str = "topic_comment", *, verb: str = "first") -> None:
        self.name = name
        self.verb = check_choice("verb", verb, ("first", "main"))
        register_split()

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _annotate(self, docs: Sequence[Doc]) -> None:
        # Register again, since an unpickled pipe has not run __init__.
        register_split()
        self._require_annotation(docs)
        for batch in small_batches(docs):
            self._split(Sentences.from_docs(batch))

    def _split(self, sentences: Sentences) -> None:
        is_verb = _is_finite(sentences)
        if self.verb == "main":
            is_verb &= _is_in_main_verb_group(sentences)
        (verbs,) = is_verb.nonzero()
        # Find the first verb from each sentence's start. It may be in a later sentence.
        firsts = verbs.searchsorted(sentences.starts)
        has_verb = firsts < verbs.searchsorted(sentences.starts + sentences.lengths)
        offsets = numpy.full(len(sentences), NO_VERB)
        offsets[has_verb] = sentences.attrs("IDX")[0][verbs[firsts[has_verb]]]
        offsets -= sentences.chars[:, 0] * has_verb
        chars, values = sentences.chars.tolist(), offsets.tolist()
        for doc, rows in sentences.by_doc():
            store_sentence_values(doc, VERB_OFFSET, chars[rows], values[rows])

    def _require_annotation(self, docs: Sequence[Doc]) -> None:
        require_sentences(docs, self.name)
        for doc in docs:
            is_tagged = has_fine_tags(doc) or doc.has_annotation("MORPH")
            if not is_tagged and len(Sentences.with_words([doc])):
                raise InputError(
                    f"'{self.name}' finds finite verbs by their tags, and this Doc "
                    "has none that mark them. Put a 'tagger' (English) or a "
                    "'morphologizer' (any language) before it, or use "
                    "spacy_coherence.load()."
                )
            if self.verb == "main" and not doc.has_annotation("DEP"):
                raise InputError(
                    f"'{self.name}' needs a dependency parse for verb='main'. Use a "
                    "pipeline with a 'parser', such as en_core_web_sm, or verb='first'."
                )


def _is_finite(sentences: Sentences) -> Bools:
    if not (finite := description_of(sentences.docs[0].lang_).tags.finite):
        return sentences.strings("MORPH").matches(_has_finite_features)
    # Prefer fine-grained tags, because morphology misses some contracted verbs.
    (tags,) = sentences.attrs("TAG")
    is_finite = is_among(tags, _hashes(finite))
    if numpy.count_nonzero(is_open := is_among(tags, _hashes(_UNIVERSAL_VERB_TAGS))):
        is_finite |= is_open & sentences.strings("MORPH").matches(_has_finite_features)
    return is_finite


@cache
def _hashes(tags: frozenset[str]) -> Ints:
    return numpy.array(list(map(get_string_id, tags)), dtype="uint64")


def _has_finite_features(morph: str) -> bool:
    features = dict(f.split("=", 1) for f in morph.split("|") if "=" in f)
    if "VerbForm" in features:
        return "Fin" in features["VerbForm"].split(",")
    # Some treebanks leave VerbForm out, but only finite verbs have a mood.
    return "Mood" in features


def _is_in_main_verb_group(sentences: Sentences) -> Bools:
    """Mark the root, which is often not finite itself, and its auxiliaries."""
    to_head = sentences.columns.read("HEAD")[0].astype("int64")
    is_root = to_head == 0
    rows = sentences.rows
    is_auxiliary = sentences.strings("DEP").matches(
        lambda label: label.partition(":")[0] in AUXILIARIES
    )
    return is_root[rows] | (is_auxiliary & is_root[rows + to_head[rows]])
