"""Make a processed Doc from a document or a list of sentences, with its prompt."""

from collections.abc import Iterable, Sequence

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from .arrays.ragged import run_starts
from .arrays.sentences import Sentences
from .arrays.texts import sentence_texts
from .documents.document import Content, Document
from .errors import InputError
from .extensions import CONTEXT
from .layout import store_blocks
from .models.interface import reads_context
from .models.notes.judging import uses_context
from .pipeline.coherence import Coherence

# A long prompt is shortened to this many characters from each end.
_CONTEXT_CHARS = 2000


def from_document(nlp: Language, document: Document) -> Doc:
    """Run a pipeline on a Document, with its headings, its lists and its context.

    Args:
        nlp: The pipeline.
        document: A Document that `read` yielded.

    Returns:
        The processed Doc.
    """
    return run_pipeline(nlp, [document])[0]


def from_sentences(
    nlp: Language, sentences: Iterable[str], *, context: str | None = None
) -> Doc:
    """Run a pipeline on exactly these sentences, joined by spaces.

    Components that come before the coherence ones see each sentence alone, so no tag or
    parse depends on the order, and none can move a boundary. No sentence is treated as
    a title, split at a line break, or merged into the next as a label like "Tip:".

    Args:
        nlp: The pipeline.
        sentences: Strings, none of them blank.
        context: Text that is read before them and not scored, such as a prompt.

    Returns:
        The processed Doc.
    """
    if isinstance(sentences, str):
        raise InputError("Pass a list of sentences. For a single text, call nlp(text).")
    if not (texts := list(sentences)):
        return nlp("")
    for index, text in enumerate(texts):
        if not isinstance(text, str) or not text.strip():
            raise InputError(
                f"The sentence at index {index} is blank or not a string: "
                f"{text!r:.80}. Leave it out or, for a Span, pass its `.text`."
            )
    _check_text(nlp, " ".join(texts), "Split it, or raise nlp.max_length.")
    upstream, downstream = _split_pipeline(nlp, "topic_comment", "coherence")
    parts = [_set_sentences(part, [len(part)]) for part in map(nlp.make_doc, texts)]
    parts = list(nlp.pipe(parts, disable=downstream))
    doc = _set_sentences(Doc.from_docs(parts), list(map(len, parts)))
    # Storing no blocks turns off layout detection. Otherwise a line break could make
    # the first sentence a title, and in a parsed Doc a label would join the next one.
    if doc.has_annotation("DEP") or not all(map(str.isprintable, texts)):
        store_blocks(doc, [])
    if context:
        store_context(nlp, doc, context)
    return nlp(doc, disable=upstream)


def run_pipeline(nlp: Language, items: Sequence[Document | Content]) -> list[Doc]:
    """Process the items as one batch. Lists of sentences are processed one by one."""
    made = [_make_doc(nlp, item) for item in items]
    docs = nlp.pipe(doc for doc in made if isinstance(doc, Doc))
    return [
        next(docs)
        if isinstance(content, Doc)
        else from_sentences(nlp, content, context=getattr(item, "context", None))
        for content, item in zip(made, items, strict=True)
    ]


def _make_doc(nlp: Language, item: Document | Content) -> Doc | list[str]:
    """Make an unprocessed Doc from an item. A list of sentences is returned as is."""
    if isinstance(item, list):
        return item
    if isinstance(item, str):
        _check_text(nlp, item)
        return nlp.make_doc(item)
    if isinstance(item, bytes):
        stored = Doc(nlp.vocab).from_bytes(item)
        _check_text(nlp, stored.text)
        return stored
    if item.content is None:
        raise InputError(item.error)
    if isinstance(doc := _make_doc(nlp, item.content), Doc):
        if item.prose and item.prose.marked_blocks:
            store_blocks(doc, item.prose.marked_blocks)
            _keep_whole(doc, item.prose.code)
        if item.context:
            store_context(nlp, doc, item.context)
    return doc


def _keep_whole(doc: Doc, code: tuple[tuple[int, int], ...]) -> None:
    """Forbid sentence starts inside inline code, and at a lowercase word after it."""
    if not code:
        return
    offsets, marks = doc.to_array(["IDX", "SENT_START"]).astype("int64").T
    for start, end in code:
        first, stop = offsets.searchsorted([start + 1, end]).tolist()
        marks[first : stop + (stop < len(doc) and doc[stop].text[0].islower())] = -1
    doc.from_array(["SENT_START"], marks.astype("uint64"))


def _check_text(nlp: Language, text: str, fix: str = "Split it.") -> None:
    if len(text) > nlp.max_length:
        raise InputError(
            f"The text has {len(text):,} characters, and the limit is "
            f"{nlp.max_length:,}. {fix}"
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(
            "The text holds half of a surrogate pair, which is not Unicode. Remove it."
        ) from None


def join_docs(docs: list[Doc]) -> Doc:
    """Concatenate Docs, keeping their sentences and turning off layout detection."""
    joined = Doc.from_docs(docs)
    store_blocks(joined, [])
    return _set_sentences(joined, [len(sent) for doc in docs for sent in doc.sents])


def _set_sentences(doc: Doc, lengths: list[int]) -> Doc:
    marks = numpy.full(len(doc), -1)
    marks[run_starts(numpy.array(lengths))] = 1
    return doc.from_array(["SENT_START"], marks.astype("uint64"))


def _split_pipeline(nlp: Language, *factories: str) -> tuple[list[str], list[str]]:
    """Split the pipe names just before the first pipe made by one of the factories."""
    names = nlp.pipe_names
    for index, name in enumerate(names):
        if nlp.get_pipe_meta(name).factory in factories:
            return names[:index], names[index:]
    return names, []


def store_context(nlp: Language, doc: Doc, context: str) -> None:
    """Store text such as a prompt, which is read but not scored, if a model uses it."""
    models = [pipe.model for _, pipe in nlp.pipeline if isinstance(pipe, Coherence)]
    if any(map(reads_context, models)):
        add_context(nlp, doc, context)
    elif any(map(uses_context, models)):
        # Notes need only the prompt's words, so save the time of splitting sentences.
        doc.user_data[CONTEXT] = [_shorten(context)]


def add_context(nlp: Language, doc: Doc, context: str) -> None:
    """Split the context into sentences, without scoring it, and store it on the Doc."""
    read = nlp(_shorten(context), disable=_split_pipeline(nlp, "coherence")[1])
    if len(sentences := Sentences.with_words([read])):
        doc.user_data[CONTEXT] = sentence_texts(sentences)


def _shorten(context: str) -> str:
    if len(context) > 2 * _CONTEXT_CHARS:
        context = f"{context[:_CONTEXT_CHARS]}\n\n{context[-_CONTEXT_CHARS:]}"
    return context.encode(errors="ignore").decode()
