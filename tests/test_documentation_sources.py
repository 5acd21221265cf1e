"""The formats of documentation give their prose, and run nothing."""

import json

import pytest

from spacy_coherence import from_document
from spacy_coherence.documents.formats import rst_parser
from spacy_coherence.tasks.check.checking import silenced

A, B = "The roof fell in.", "Nobody was hurt."
LONG = "Work out how long the ferry takes to cross."

MDX = [
    f"import {{\n  a,\n}} from 'a'\n\nexport const b = {{\n  c: '}}',\n\n}}\n\n{A} {B}",
    f"{A}\n\nexport function F() {{\n\n  return <p>Don't go.</p>\n}}\n\n{B}",
    f"{A}\n\n{{/*\n  Not. This.\n\n  Nor's this.\n*/}}\n\n{B}",
    f"{A} {{/* Not this. */}} {B}",
    f"{A}\n\n{{all.map((a) => (\n  <Card key={{a.id}} />\n))}}\n\n{B}",
    f'{A}\n\n<Shot\n  alt="A > B. C."\n  on={{() => go({{ a: 1 }})}}\n/>\n\n{B}',
    f"<Tabs>\n    <Tab>\n        **{A}**\n        - {B}\n    </Tab>\n</Tabs>",
    f"<Tab>\n    {A}\n    ```js\n    if (a) {{\n    ```\n    {B}\n</Tab>",
    f"<details>\n  <summary>More</summary>\n  *{A}* {B}\n</details>",
    f"{A}\n\n<Button>Click me</Button>\n\n<CodeBlock>\na. B\n</CodeBlock>\n\n{B}",
    f"# Title {{#id}}\r\n\r\n<Note>{A}</Note>\r\n\r\nNobody{{' '}}was hurt.",
]
MYST = [
    f"{A}\n\n```{{admonition}} Title\n:collapsible: open\n\n{B}\n```",
    f"{A}\n\n```{{warning}}\n---\nclass: wide\n---\n{B}\n```",
    f"```{{note}} {A}\n```\n\n:::{{deprecated}} 1.0 {B}\n:::",
    f"::::{{tab-set}}\n:::{{tab-item}} One\n:sync: a\n\n{A}\n:::\n::::\n\n{B}",
    f"{A}\n\n:::{{figure}} a.png\n{LONG}\n:::\n\n:::{{code-block}} c\nx. Y\n:::\n{B}",
    f"{A}\n\n```{{python}}\n# {LONG}\n```\n\n{B}",
    f"{A}\n% Not this.\n\n+++\n\n{B}",
    f"{A}\n\n```{{eval-rst}}\n.. note:: {B}\n\n.. autofunction:: f\n```",
    "The {ref}`roof <a>` fell in {cite:p}`b`. {py:class}`~a.Nobody` was hurt.",
]
RST = [
    f"=====\nTitle\n=====\n:Author: Me\n\n{A}\n\n.. Not this.\n\n.. _a:\n\n{B}",
    f"{A} ::\n\n\tx. Y\n\n>>> 1\n1\n\n=== ===\na   b\n=== ===\n\n{B}",
    f".. warning:: The roof\n   fell in.\n   :class: wide\n\n   {B}",
    f".. versionadded:: 2.0\n   {A}\n\n.. admonition:: Title\n\n   {B}",
    f".. py:function:: f(a,\n    b)\n   :noindex:\n\n   {A}\n\n   :param a: A.\n\n{B}",
    f"{A}\n\n.. figure:: a.png\n\n   {LONG}\n\n.. code-block:: c\n\n   x. Y\n\n{B}",
    f"- {A}\r\n\r\n  #.\t{B}\r\n",
    f"A term\n    {A}\n\n| Nobody was\n| hurt.",
    "The `roof <Nobody>`_ fell in [1]_. :py:class:`~a.Nobody` was hurt.\n\n.. [1] No.",
    f".. |it| replace:: *roof*\n\nThe |it| ``fell`` i\\ n. {B}",
]
QUARTO = [
    f"---\ntitle: A\n---\n\n{A}\n\n```{{r one, echo=FALSE}}\n{LONG}\n```\n\n{B}",
    f"{A}\r\n\r\n```{{ojs}}\r\n{LONG}\r\n```\r\n\r\n\\newpage\r\n\r\n{B}",
    f"::: {{.callout-note}}\n## Title {{#sec-a}}\n\n{A}\n:::\n\n{B}",
    "The [roof]{.mark} fell in [see @a, p. 3; @b].^[Not [this].] Nobody was hurt.",
    f"{A}\n\n|a|\n|-|\n|1|\n\n: {LONG} {{#tbl-a}}\n\n![A](a.png){{width=5}}\n\n{B}",
]
ASCIIDOC = [
    f"// A\n= T\nAnn Lee <a@b>\nv1.0\n:a:\n\n[[a]]\n== One\n{A}\n\nTwo\n---\n\n{B}",
    f"{A}\n\n.A title\n[source,c]\n----\n{LONG}\n\n====\n----\n<1> {B}",
    f"{A}\n\n {LONG}\n\n[literal]\n{LONG}\n\n|===\n|{LONG}\n|===\n\nNOTE: {B}",
    f"[TIP]\n====\n{A}\n\n....\n{LONG}\n....\n====\n\n[quote, Me]\n____\n{B}\n____",
    f"* [x] The roof\r\n  fell in.\r\n+\r\nimage::a.png[{LONG}]\r\n\r\n.. {B}\r\n",
    f"A term:: {A}\nAnother::\n\n  {B}",
    f"{A}\n// No.\nifdef::a[]\n{B}\nendif::[]\n\n////\n{LONG}\n////\ninclude::a[]",
    ":it: roof\n\nThe {it} *fell _in_*.footnote:[Not [this].] [.a]#Nobody# was hurt.",
    "The <<a,roof>> `fell` xref:b.adoc[in]. https://a.b/c_d_[Nobody^] was h**ur**t. +",
]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param(name, source, id=f"{name}-{index}")
        for name, sources in (
            ("a.mdx", MDX),
            ("a.md", MYST),
            ("a.rst", RST),
            ("a.qmd", QUARTO),
            ("a.Rmd", QUARTO[:1]),
            ("a.adoc", ASCIIDOC),
        )
        for index, source in enumerate(sources)
    ],
)
def test_the_prose_and_its_place(read, name, source):
    (document,) = read(name, source)
    assert document.text.split() == f"{A} {B}".split()
    above = source[: source.rindex("Nobody")].split("\n")
    place = document.position(document.text.index("Nobody"))
    assert place == (len(above), len(above[-1]) + 1)


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.mdx", "It allows {limits.free} jobs.", "It allows X jobs."),
        ("a.mdx", "Use `{a}`, \\{b\\} or { if a < b.", "Use {a}, {b} or { if a < b."),
        ("a.mdx", "We\nexport const values.", "We\nexport const values."),
        ("a.mdx", "See{' '}\n<a>\n  this\n</a>\nnow.", "See\nthis\nnow."),
        ("a.md", "import A from 'a'\n\nIt is {a.b} now.", "It is X now."),
        ("a.md", "It is {a.b} now.", "It is {a.b} now."),
        ("a.md", r"Add $\pi$, {math}`x^2` and {{ n }}.", "Add X, X and X."),
        ("a.md", "About 50\n% paid $5 or $6.", "About 50\n% paid $5 or $6."),
        ("a.md", f"```{{quiz}} One\n{LONG}\n\nx = f(1)\n```", LONG),
        ("a.rst", f".. quiz:: One\n\n   {LONG}\n\n   x = f(1)", LONG),
        (
            "a.Rmd",
            "Of `r nrow(d)` in @fig-a, `r` is [a@b.c].",
            "Of X in X, r is [a@b.c].",
        ),
        ("a.adoc", f"{A}\r\n{B}", f"{A}\n{B}"),
        ("a.adoc", "See <<a>>, {b} and stem:[x^2].", "See X, X and X."),
        (
            "a.adoc",
            "Use C++, a_b_c, `+*a*+` or 2 * 3.",
            "Use C++, a_b_c, *a* or 2 * 3.",
        ),
        ("a.rst", r"Add :math:`\pi` to |n| or *this.", "Add X to X or *this."),
    ],
)
def test_what_is_read_within_a_sentence(read, name, source, expected):
    assert read(name, source)[0].text == expected


@pytest.mark.parametrize("as_source", [str, lambda text: text.splitlines(True)])
def test_a_notebook_gives_its_markdown_at_its_place_in_the_file(read, as_source):
    cells = [
        {"cell_type": kind, "metadata": {"source": "a"}, "source": as_source(text)}
        for kind, text in [
            ("markdown", f"# Café 😀\n\n{A}\n\n```\nx = 1"),
            ("code", LONG),
            ("raw", LONG),
            ("markdown", f'## "Two"\n{B}\n\n```\ny\n```'),
        ]
    ]
    cells[1]["outputs"] = [{"data": {"image/png": "A" * 5_000_000}}]
    file = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    (document,) = read("a.ipynb", file)
    assert document.text == f"{A}\n\n{B}"
    above = file[: file.index("Nobody")].split("\n")
    assert document.position(len(A) + 2) == (len(above), len(above[-1]) + 1)


@pytest.mark.parametrize("file", ["", "[]", '{"cells": [{}]}', '{"worksheets": []}'])
def test_a_damaged_notebook_is_an_error(read, file):
    assert "not a .ipynb file" in read("a.ipynb", file)[0].error


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "`{}`"),
        ("a.rst", "``{}``"),
        ("a.adoc", "`{}`"),
        ("a.html", "<code>{}</code>"),
    ],
)
def test_no_sentence_ends_inside_inline_code(nlp, read, name, form):
    sentences = ["It prints {} at the end.", "You then type {} and wait.", B]
    code = ["It is done. Press a key! Now", "git add ."]
    (document,) = read(name, " ".join(sentences).format(*map(form.format, code)))
    found = [sentence.text for sentence in from_document(nlp, document).sents]
    assert found == "|".join(sentences).format(*code).split("|")


@pytest.mark.parametrize(
    ("name", "comment"),
    [
        ("a.mdx", "{{/*\n{}\n*/}}"),
        ("a.md", "% {}"),
        ("a.rst", ".. {}"),
        ("a.adoc", "// {}"),
    ],
)
def test_a_comment_silences_the_next_paragraph_or_the_file(read, name, comment):
    (one,) = read(name, f"{A}\n\n{comment.format('coherence: ignore')}\n\n{B}\n\n{A}")
    assert [one.text[start:end] for start, end in silenced(one)] == [B]
    (whole,) = read(name, f"{A}\n\n{B}\n\n{comment.format('coherence: ignore-file')}")
    assert silenced(whole) == [(0, len(whole.text))]


@pytest.mark.parametrize(
    "directive",
    [
        ".. include:: other.rst",
        "- .. note::\n\n     .. include:: other.rst",
        ".. |a| replace:: b\n\n   .. include:: other.rst",
        "+------------------------+\n| .. include:: other.rst |\n+" + "-" * 24 + "+",
        ".. raw:: html\n   :file: other.rst",
        ".. csv-table::\n   :file: other.rst",
    ],
)
def test_no_directive_is_run(read, monkeypatch, directive):
    from docutils.core import publish_doctree
    from docutils.parsers.rst.states import Body

    read("other.rst", LONG)
    # This leaves docutils with spare parsers of its own, which do run directives.
    assert LONG in publish_doctree("- .. include:: other.rst").astext()
    calls = []
    monkeypatch.setattr(Body, "run_directive", lambda *args: calls.append(args))
    assert (read("a.rst", f"{A}\n\n{directive}\n")[0].text, calls) == (A, [])


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.rst", "\n" * rst_parser.MAX_LINES, "lines. Split it"),
        ("a.rst", "a " * rst_parser.MAX_PARAGRAPH_CHARS, "paragraph at line 1"),
        ("a.rst", f"{'- ' * 400}{A}", "nested"),
        ("a.md", "```{note}\n" * 30, "nested"),
    ],
    ids=range(4),
)
def test_the_limits(read, name, source, message):
    assert message in read(name, source)[0].error
