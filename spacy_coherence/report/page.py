"""The frame of a self-contained HTML page."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_FIT_FRAME = "this.height = this.contentDocument.documentElement.scrollHeight"


class Page(str):
    """HTML that a notebook shows as a page."""

    def _repr_html_(self) -> str:
        # In a frame, the page's styles and the notebook's leave each other alone.
        return (
            f'<iframe srcdoc="{escape(self)}" title="Coherence" width="100%" '
            f'height="500" style="border: 0" onload="{_FIT_FRAME}"></iframe>'
        )


def build_page(title: str, body: Iterable[str], script: str) -> Page:
    """`body` is HTML, and `script` the name of a file beside this one."""
    css, js = (
        files(__package__).joinpath(n).read_text("utf-8") for n in ("page.css", script)
    )
    return Page(
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{css}</style>\n</head>\n<body>\n"
        f"<h1>{escape(title)}</h1>\n{''.join(body)}\n<script>\n{js}</script>\n"
        "</body>\n</html>\n"
    )


def bar(place: int, height: float, label: str, attributes: str = "") -> str:
    """One bar of `bar_chart`, with a height from 0 to 1."""
    return (
        f'<rect x="{place + 0.08}" y="{1 - height:.3f}" width="0.84" '
        f'height="{height:.3f}" {attributes}><title>{label}</title></rect>'
    )


def bar_chart(shapes: Iterable[str], n_bars: int, caption: str, axis: str = "") -> str:
    return (
        f'<figure><svg viewBox="0 0 {n_bars} 1" preserveAspectRatio="none" role="img" '
        f'aria-label="{caption}">{"".join(shapes)}</svg>{axis}'
        f"<figcaption>{caption}</figcaption></figure>\n"
    )
