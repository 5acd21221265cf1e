"""Read the main text of a web page, which is chosen mostly by trafilatura."""

import re
import warnings
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from ..prose import Prose, ProseBuilder, ends_a_sentence
from .html_runs import OFFSET, Run, depth_of, find_runs, parse_tree, plain_text, size_of

_FILE_COMMENT = re.compile(r"<!--(\s*coherence\s*:\s*[a-z]+-file\b)", re.IGNORECASE)
_COMMENT = re.compile(r"\s*<!--(.*?)-->", re.DOTALL)
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|body|main|article)[\s>]", re.IGNORECASE)
# trafilatura's parser drops what lies deeper, and its time grows faster than the page.
_MAX_DEPTH = 200
_MAX_ELEMENTS = 30_000
_LABEL = re.compile(r"⟦(\d+)⟧")
_PIECE = re.compile(f'{OFFSET.pattern}([^<"\ufdd0]*)')
_HEADLINES = ("h2", "h3", "h4", "h5", "h6")
_TEASER_WORDS = 45


def parse_html(source: str) -> Prose:
    builder = ProseBuilder()
    add_html(builder, source)
    return builder.build()


def add_html(
    builder: ProseBuilder, source: str, offset: int = 0, *, only_prose: bool = False
) -> None:
    """Add HTML's blocks to the builder. `offset` is its start in any enclosing text."""
    # These comments apply to the whole page, so they count wherever they stand.
    for comment in _FILE_COMMENT.findall(source):
        builder.add_comment(comment)
    # The parser puts the leading comments outside the body.
    end = 0
    while match := _COMMENT.match(source, end):
        builder.add_comment(match[1])
        end = match.end()
    if (root := parse_tree(source, offset)) is None:
        return
    runs = find_runs(root, only_prose=only_prose)
    # Only a whole page has boilerplate to remove.
    if not only_prose and _WHOLE_PAGE.search(source):
        _keep_main_text(source, root, [run for run in runs if run.pieces])
    for run in runs:
        run.add_to(builder)


def _keep_main_text(source: str, root: Any, runs: Sequence[Run]) -> None:
    """Clear the text of each run that is not part of the page's main content."""
    prose = [run for run in runs if run.kind not in ("heading", "other")]
    if not prose:
        return
    chosen, teasers = set(prose), _teasers(runs)
    is_in_reach = len(root.css("*")) <= _MAX_ELEMENTS and depth_of(source) <= _MAX_DEPTH
    if is_in_reach and len({run.scope.place for run in prose}) > 1:
        chosen = chosen & _ask_trafilatura(root, runs, teasers) or chosen
    # trafilatura drops some lists and short paragraphs beside the text that it keeps.
    places = {run.scope.place for run in chosen}
    nearby = (run for run in prose if run.scope.place in places)
    chosen |= {run for run in nearby if ends_a_sentence(run.text)}
    chosen = chosen - teasers - _reader_comments(chosen) or chosen
    # A heading, or a table, goes with the text that follows it.
    is_chosen = False
    for run in reversed(runs):
        if run.kind not in ("heading", "other"):
            is_chosen = run in chosen
        if not is_chosen and run.scope.block.tag != "h1":
            run.pieces.clear()


def _ask_trafilatura(root: Any, runs: Sequence[Run], unwanted: set[Run]) -> set[Run]:
    """Find the runs that trafilatura keeps as the main text."""
    # trafilatura returns only text, so label each run's longest piece to trace it.
    labels = {
        str(max(run.pieces, key=lambda piece: len(piece.text)).offset): f"⟦{index}⟧"
        for index, run in enumerate(runs)
    }
    # It spots boilerplate by the words in ids, so clear ids made from a heading.
    for node in root.css("section[id], .section[id]"):
        heading = node.css_first("h1, h2, h3, h4, h5, h6")
        words = plain_text(heading).lower() if heading else ""
        if re.findall(r"\w+", words) == re.findall(r"\w+", (node.id or "").lower()):
            node.attrs["id"] = ""
    # Remove teasers, as it would mistake one for the story if it's the first article.
    gone = {str(piece.offset) for run in unwanted for piece in run.pieces}
    page = _PIECE.sub(
        lambda match: "" if match[1] in gone else labels.get(match[1], "") + match[2],
        root.html.replace("⟦", "["),
    )
    library = _trafilatura()
    # Skip the fallback extractors, which favour long text such as a comment thread.
    options = library.settings.Extractor(comments=False, fast=True)
    # A result under this size counts as a failure, and the whole page is used instead.
    options.min_extracted_size = min(options.min_extracted_size, size_of(root) // 10)
    text = library.extract(f"<html>{page}</html>", options=options) or ""
    return {runs[int(index)] for index in _LABEL.findall(text)}


@cache
def _trafilatura() -> Any:
    # The warning is about its downloader, which is never called.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura

    return trafilatura


def _teasers(runs: Sequence[Run]) -> set[Run]:
    """Find teasers: short blurbs under headings that link to other pages."""
    teasers: set[Run] = set()
    starts = [index for index, run in enumerate(runs) if run.kind == "heading"]
    for start, stop in pairwise([*starts, len(runs)]):
        heading = runs[start].scope.block
        if heading.tag not in _HEADLINES or not runs[start].is_mostly_links:
            continue
        if heading.css_first("a[href*='#'], a:not([href])"):
            continue
        box = heading.parent
        box = box.parent if box.tag in ("a", "header", "hgroup") else box
        teaser = [run for run in runs[start + 1 : stop] if _is_inside(run, box)]
        if sum(len(run.text.split()) for run in teaser) <= _TEASER_WORDS:
            teasers.update(teaser)
    return teasers


def _is_inside(run: Run, outer: Any) -> bool:
    node = run.scope.block
    while node is not None and node.mem_id != outer.mem_id:
        node = node.parent
    return node is not None


def _reader_comments(runs: set[Run]) -> set[Run]:
    """Find readers' comments: nested <article>s, unless they are most of the text."""
    nested = {run for run in runs if run.scope.n_articles > 1}
    n_outer = sum(len(run.text) for run in runs if run.scope.n_articles == 1)
    return nested if 3 * n_outer > sum(len(run.text) for run in nested) else set()
