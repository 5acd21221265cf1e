"""A scorer for Inspect AI, which finds it by its entry point."""

from collections import Counter
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .analysis.findings import findings
from .analysis.notes import note_flags, notes
from .documents.document import Document, with_context
from .documents.formats.markdown import parse_markdown
from .extensions import warning_name
from .runner.pipelines import scoring_pipe
from .runner.scorer import Scorer
from .tasks.compare.comparing import share_notes
from .wording import no_score

try:
    from anyio import to_thread
    from inspect_ai.scorer import (
        SampleScore,
        Score,
        Target,
        mean,
        metric,
        scorer,
        stderr,
    )
    from inspect_ai.solver import TaskState
except ImportError as error:
    raise ImportError(
        f"This scorer needs Inspect AI ({error}). In a clone of spacy-coherence, run: "
        "pip install '.[inspect]'"
    ) from error

__all__ = ["coherence"]


@metric
def note_shares() -> Any:
    """Give the share of scored answers with each kind of note that the model gives."""

    def shares(scores: list[SampleScore]) -> dict[str, float]:
        described = (sample.score.metadata or {} for sample in scores)
        flags = [m["notes"] for m in described if "notes" in m and not m["warning"]]
        return share_notes(Counter(flag for noted in flags for flag in noted.items()))

    return shares


@scorer(metrics=[mean(), stderr(), note_shares()])
def coherence(
    method: str | None = None, pipeline: str | None = None, lang: str | None = None
) -> Any:
    """Score each answer as Markdown, after the last prompt and without its thinking.

    Args:
        method: The model, such as "contextual".
        pipeline: The name or folder of a spaCy pipeline.
        lang: The answers' language, or "auto".

    Returns:
        An Inspect scorer. An answer without a score gets 0, as in `compare`. The
        explanation lists the notes and findings.
    """
    model = Scorer(pipeline, method=method, lang=lang, markup="markdown")

    def judge(answer: str, prompt: str | None) -> Score:
        (document,) = model.documents([answer])
        document = with_context(document, prompt, parse_markdown)
        (result,) = model.apply(_describe, [document])
        if isinstance(result, Exception):
            return Score(value=0.0, explanation=f"No score: {result}")
        return result

    async def score(state: TaskState, target: Target) -> Score:
        prompts = [m.text for m in state.messages if m.role == "user" and m.text]
        # In a thread, so that Inspect goes on with its other samples.
        return await to_thread.run_sync(
            judge, state.output.completion, prompts[-1] if prompts else None
        )

    return score


def _describe(nlp: Language, doc: Doc, document: Document) -> Score:
    pipe = scoring_pipe(nlp)
    value, warning = map(doc._.get, (pipe.extension, warning_name(pipe.extension)))
    found = findings(doc, extension=pipe.extension)
    lines = [note.message for note in notes(doc, extension=pipe.extension)]
    lines += [f"{no_score(warning)}."] if warning else [f.message for f in found]
    return Score(
        value=value or 0.0,
        explanation="\n".join(lines) or None,
        metadata={
            "model": pipe.model_name,
            "warning": warning,
            "faults": [finding.kind for finding in found],
            "notes": note_flags(doc, pipe.extension),
        },
    )
