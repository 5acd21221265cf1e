"""A model-written essay, and verdicts on it that no shipped weights decide."""

from spacy_coherence.extensions import CONTEXT
from spacy_coherence.models.notes.outline import Outline, Verdict
from spacy_coherence.pipeline.coherence import Coherence

POOL = "Our town needs a pool. Children swim in the river. The river is cold."
BREAD = "My aunt bakes bread. She sells it on Fridays."
SAFE = "A pool would be safe. It would bring jobs too."
ESSAY = f"{POOL}\n\n{BREAD}\n\n{SAFE}"


def plant_notes(monkeypatch):
    """Make every pipeline judge by these rules, and find no sentence weak.

    BREAD is surely a stray paragraph, and POOL perhaps needs dividing. A prompt that
    asks about dogs is missed.
    """
    annotate = Coherence.set_annotations

    def set_annotations(self, docs, predictions):
        annotate(self, docs, predictions)
        for doc in (doc for doc in docs if doc._.coherence is not None):
            doc._.coherence = 0.8
            for sentence in doc.sents:
                sentence._.coherence, sentence._.coherence_fault = 0.9, None
            doc._.coherence_notes = _outline(doc).to_stored()

    monkeypatch.setattr(Coherence, "set_annotations", set_annotations)
    monkeypatch.setattr(
        "spacy_coherence.inputs.store_context",
        lambda nlp, doc, context: doc.user_data.update({CONTEXT: [context]}),
    )


def _outline(doc):
    texts, notes = [sentence.text for sentence in doc.sents], []
    for i, text in enumerate(texts):
        if "My aunt" in text:
            notes.append(Verdict("stray_paragraph", i, i + 2, 0.9, True))
        if "Our town" in text and "\n" not in text:
            notes.append(Verdict("unparagraphed", i, i + 3, 0.6, False, [i + 1, i + 2]))
    if "dogs" in "".join(doc.user_data.get(CONTEXT, ())):
        notes.append(Verdict("off_prompt", 0, len(texts), 0.7, True))
    keys = [i for i, text in enumerate(texts) if text.startswith("She sells")]
    # As in the real models, a long text is not judged as a whole.
    kinds = ["off_prompt"] * (len(texts) <= 200) + ["stray_paragraph", "unparagraphed"]
    return Outline(notes, keys, main_point=0, kinds=kinds)
