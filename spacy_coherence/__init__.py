"""Score how well a text's sentences hang together, with spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .about import __version__
from .errors import InputError

if TYPE_CHECKING:
    from .analysis.cohesion import indices as indices
    from .analysis.explanations import explain as explain
    from .analysis.findings import Finding as Finding
    from .analysis.findings import findings as findings
    from .analysis.notes import Note as Note
    from .analysis.notes import main_point as main_point
    from .analysis.notes import notes as notes
    from .analysis.notes import paragraphs as paragraphs
    from .analysis.priorities import priorities as priorities
    from .documents.document import Document as Document
    from .documents.reading import read as read
    from .extensions import register_extensions as register_extensions
    from .inputs import from_document as from_document
    from .inputs import from_sentences as from_sentences
    from .output.results import write as write
    from .report.pages import Report as Report
    from .report.pages import render as render
    from .report.pages import render_comparison as render_comparison
    from .runner.cascade import Cascade as Cascade
    from .runner.pipelines import load as load
    from .runner.scorer import Scorer as Scorer
    from .tasks.check.checking import check_documents as check_documents
    from .tasks.compare.comparing import compare as compare
    from .tasks.describing import explain_documents as explain_documents
    from .tasks.describing import index_documents as index_documents
    from .tasks.describing import score_documents as score_documents
    from .tasks.evaluate.evaluate import Plan as Plan
    from .tasks.evaluate.evaluate import evaluate as evaluate
    from .tasks.filter import filter_rows as filter_rows
    from .tasks.fit.fitting import fit as fit
    from .tasks.reorder import reorder_documents as reorder_documents
    from .training.calibrate import calibrate as calibrate
    from .training.labels import add_labels as add_labels
    from .web.server import serve as serve

# spaCy imports every plugin when it makes any pipeline, so each of these is imported
# when it is first used.
_EXPORTS = {
    "analysis.cohesion": ["indices"],
    "analysis.explanations": ["explain"],
    "analysis.findings": ["Finding", "findings"],
    "analysis.notes": ["Note", "main_point", "notes", "paragraphs"],
    "analysis.priorities": ["priorities"],
    "documents.document": ["Document"],
    "documents.reading": ["read"],
    "extensions": ["register_extensions"],
    "inputs": ["from_document", "from_sentences"],
    "output.results": ["write"],
    "report.pages": ["Report", "render", "render_comparison"],
    "runner.cascade": ["Cascade"],
    "runner.pipelines": ["load"],
    "runner.scorer": ["Scorer"],
    "tasks.check.checking": ["check_documents"],
    "tasks.compare.comparing": ["compare"],
    "tasks.describing": ["explain_documents", "index_documents", "score_documents"],
    "tasks.evaluate.evaluate": ["Plan", "evaluate"],
    "tasks.filter": ["filter_rows"],
    "tasks.fit.fitting": ["fit"],
    "tasks.reorder": ["reorder_documents"],
    "training.calibrate": ["calibrate"],
    "training.labels": ["add_labels"],
    "web.server": ["serve"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = ["InputError", "__version__", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
