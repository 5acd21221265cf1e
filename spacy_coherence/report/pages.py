"""Make self-contained HTML pages: a marked text, a report on many, or a comparison."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from spacy.tokens import Doc

from .. import wording
from ..analysis.explained import Explained, PageData, Sentence, describe_sentences
from ..analysis.priorities import OF_THE_WHOLE, Priority
from ..errors import InputError
from ..faults import KINDS, NOTES, WARNINGS
from ..output.drafts import Drafts
from ..safe_text import printable
from ..tasks.compare.comparing import SystemResult, conclusion
from ..tasks.compare.differences import verdict_in_words
from . import page_parts

TEMPLATES = Path(__file__).with_name("templates")
# Beyond this many sentences a browser is too slow, so later texts get only a table row.
MAX_SENTENCES = 30_000

_FIT_FRAME = "this.height = this.contentDocument.documentElement.scrollHeight"
_N_BINS = 10
# The preferred length of an example sentence. A longer one is too much to show a class.
_EXAMPLE_CHARS = range(25, 200)

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    # Autoescaping does not remove control characters.
    finalize=lambda value: printable(value) if type(value) is str else value,
)
_ENVIRONMENT.globals.update(wording=wording, parts=page_parts, warnings=WARNINGS)
_ENVIRONMENT.globals.update(kinds=KINDS | NOTES, notes=NOTES, of_the_whole=OF_THE_WHOLE)
_ENVIRONMENT.filters.update(number=wording.number, percent=wording.percent)


class HtmlPage(str):
    """HTML that a notebook shows as a page."""

    def _repr_html_(self) -> str:
        # An iframe isolates the page's styles from the notebook's.
        return (
            f'<iframe srcdoc="{escape(self)}" title="Coherence" width="100%" '
            f'height="500" style="border: 0" onload="{_FIT_FRAME}"></iframe>'
        )

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page to a file.

        Without `overwrite`, it replaces only an earlier page that has not been edited.
        """
        with Drafts(overwrite=overwrite) as drafts:
            drafts.file(Path(path)).write_text(self, "utf-8")


def _fill(template: str, **values: Any) -> HtmlPage:
    return HtmlPage(_ENVIRONMENT.get_template(template).render(values))


def render(
    doc: Doc, *, extension: str = "coherence", title: str = "Coherence"
) -> HtmlPage:
    """Show a text with its findings.

    Args:
        doc: A Doc that the `coherence` component has scored. It may be deserialized.
        extension: The `extension` of the `coherence` component.
        title: The page's title.

    Returns:
        A self-contained HTML page: a `str` that notebooks display, with `save(path)`.
    """
    return _fill("text.html", text=describe_sentences(doc, extension), title=title)


def render_comparison(systems: Sequence[SystemResult]) -> HtmlPage:
    """Draw the systems' means, and give the difference of every pair.

    Args:
        systems: What `compare` returned.

    Returns:
        A self-contained HTML page, as `render` gives.
    """
    return _fill(
        "comparison.html",
        title="Systems compared",
        systems=systems,
        models=page_parts.name_models(name for s in systems for name in s.models),
        conclusion=conclusion(systems),
        verdict_in_words=verdict_in_words,
        is_adjusted=any(abs(s.mean - s.plain_mean) >= 0.0005 for s in systems),
    )


def check_page_path(path: Path | None) -> None:
    if path is not None and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"`html` takes the page to write, such as a.html; not {path}.")


class Entry(NamedTuple):
    """A text's row in the table."""

    record: Explained
    label: str
    """The writer's name if a column gives it, or else the row's id."""
    is_shown: bool
    """Whether the page has the text itself."""


class Example(NamedTuple):
    """One text's instance of a Priority, which the report may quote as an example."""

    number: int
    """The text's row in the table, counting from 1."""
    priority: Priority
    sentence: Sentence | None
    """The sentence that the priority's message is about. None for a note."""

    @property
    def is_awkward(self) -> bool:
        return bool(self.sentence and len(self.sentence["text"]) not in _EXAMPLE_CHARS)


@dataclass
class Report:
    """Gathers what `explain_documents` yields into one page."""

    entries: list[Entry] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Files that were not read, for the page to list."""
    n_sentences: int = 0

    def add(self, record: Explained) -> None:
        is_shown = self.n_sentences < MAX_SENTENCES and record.error is None
        self.n_sentences += len(record.sentences)
        if not is_shown:
            page = PageData(context=record.page.context)
            record = replace(record, sentences=[], paragraphs=[], page=page, columns={})
        self.entries.append(Entry(record, record.writer or str(record.id), is_shown))

    def collect(self, records: Iterable[Explained]) -> Iterator[Explained]:
        """Yield the records, adding each to the report."""
        for record in records:
            self.add(record)
            yield record

    def render(self, title: str = "Coherence report") -> HtmlPage:
        """Make the page, as `render` does for one text."""
        if len(self.entries) == 1 and self.entries[0].is_shown and not self.passed_over:
            (only,) = self.entries
            return _fill("text.html", text=only.record, title=only.label)
        scores = [s for e in self.entries if (s := e.record.coherence) is not None]
        bins = Counter(min(int(score * _N_BINS), _N_BINS - 1) for score in scores)
        contexts = {e.record.page.context for e in self.entries if not e.record.error}
        return _fill(
            "report.html",
            title=title,
            report=self,
            scores=scores,
            median=median(scores) if scores else None,
            bins=[bins[index] for index in range(_N_BINS)],
            models=page_parts.name_models(e.record.model for e in self.entries),
            common=list(_count_priorities(self.entries)),
            context=contexts.pop() if len(contexts) == 1 else None,
        )


def _count_priorities(entries: Sequence[Entry]) -> Iterator[tuple[int, Example]]:
    """Yield each priority's number of texts and an example, the commonest first."""
    by_title = defaultdict(list)
    for number, (record, _, is_shown) in enumerate(entries, 1):
        for priority in record.priorities:
            marked = (record.sentences[index] for index in priority.indices if is_shown)
            quoted = next((s for s in marked if s["message"] == priority.message), None)
            by_title[priority.title].append(Example(number, priority, quoted))
    # Avoid quoting the same writer twice.
    shown: set[int] = set()
    for cases in sorted(by_title.values(), key=len, reverse=True):
        best = min(
            cases, key=lambda e: (e.is_awkward, e.number in shown, -e.priority.weight)
        )
        shown.add(best.number)
        yield len(cases), best
