"""A scorer for Inspect AI, registered through an entry point."""

from collections import Counter
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .analysis.findings import find_faults
from .analysis.notes import find_notes
from .analysis.scored import ScoredDoc
from .documents.document import Document, with_context
from .documents.formats.markdown import parse_markdown
from .runner.pipelines import scoring_pipe
from .runner.scorer import Scorer
from .tasks.compare.comparing import share_notes
from .wording import no_score

try:
    from anyio import to_thread
    from inspect_ai import scorer as scoring
    from inspect_ai.scorer import SampleScore, Score, Target
    from inspect_ai.solver import TaskState
except ImportError as error:
    raise ImportError(
        f"This scorer needs Inspect AI ({error}). In a clone of spacy-coherence, run: "
        "pip install '.[inspect]'"
    ) from error

__all__ = ["coherence"]


@scoring.metric
def note_shares() -> Any:
    """Report, for each kind of note, the share of scored answers that have it."""

    def shares(scores: list[SampleScore]) -> dict[str, float]:
        described = (sample.score.metadata or {} for sample in scores)
        flags = [m["notes"] for m in described if "notes" in m and not m["warning"]]
        return share_notes(Counter(flag for noted in flags for flag in noted.items()))

    return shares


@scoring.scorer(metrics=[scoring.mean(), scoring.stderr(), note_shares()])
def coherence(
    method: str | None = None, pipeline: str | None = None, lang: str | None = None
) -> Any:
    """Score each answer as Markdown, without its reasoning, given the last prompt.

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
        prompt = prompts[-1] if prompts else None
        # Score in a thread, so that Inspect can go on with its other samples.
        return await to_thread.run_sync(judge, state.output.completion, prompt)

    return score


def _describe(nlp: Language, doc: Doc, document: Document) -> Score:
    text = ScoredDoc(doc, scoring_pipe(nlp).extension)
    faults, warning = find_faults(text), text.values.warning
    lines = [note.message for note in find_notes(text)]
    lines += [f"{no_score(warning)}."] if warning else [f.message for f in faults]
    return Score(
        value=text.score or 0.0,
        explanation="\n".join(lines) or None,
        metadata={
            "model": text.values.model,
            "warning": warning,
            "faults": [finding.kind for finding in faults],
            "notes": text.note_flags(),
        },
    )
