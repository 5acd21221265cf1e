"""The pages, in a real browser."""

import os
import shutil

import pytest

from spacy_coherence import render
from spacy_coherence.report.overview import Summary, render_overview

from .helpers import STORY, TEXT

MARKUP = '<img src=x onerror="document.title=1"> &amp; </script></span> fell.'
INTRUDER = "Whisk the egg whites with a pinch of salt until they form stiff peaks."


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if path is None:
        pytest.skip("Chromium is neither on PATH nor named by CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: problems.append(request.url))
    yield page
    page.close()
    assert problems == []


def test_render_gives_a_str_without_a_browser(each_nlp):
    html = render(each_nlp(f"{TEXT} {MARKUP}"), title=MARKUP)
    assert isinstance(html, str)
    assert html.startswith("<!DOCTYPE html>")
    assert "<img" not in html
    for text in ("", " ", "One."):
        assert "needs two sentences" in render(each_nlp(text))


def test_the_text_stays_text(nlp, page):
    text = f"{STORY[0]}  {MARKUP}\n\n***\n\n{STORY[1]}\n"
    page.set_content(render(nlp(text), title=MARKUP))
    assert "".join(page.locator("main p").all_text_contents()) == text
    assert page.title() == MARKUP


def test_topics_and_verbs_are_marked(nlp, page):
    page.set_content(render(nlp(" ".join(STORY[:2]))))
    assert page.locator("main .topic").all_text_contents() == ["A storm ", "The storm "]
    assert page.locator("main .verb").all_text_contents() == ["reached", "tore"]


def test_linked_words_light_up_on_hover_and_on_focus(nlp, page):
    page.set_content(render(nlp(TEXT)))
    lit = page.locator(".lit")
    page.locator("main .linked").first.hover()
    assert lit.all_text_contents() == ["storm", "storm"]
    page.locator("h1").hover()
    assert lit.count() == 0
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert lit.all_text_contents() == ["storm", "storm"]
    assert "shares storm (TT)" in page.locator("#detail").inner_text()


def test_a_weak_sentence_is_labelled_in_words_and_on_the_profile(nlp, page):
    page.set_content(render(nlp(" ".join([*STORY[:3], INTRUDER, *STORY[3:]]))))
    weak = page.locator("main .weak").last
    assert weak.text_content() == INTRUDER
    assert weak.evaluate("e => getComputedStyle(e, '::before').content") == '"stray"'
    page.locator("rect.weak").last.click()
    assert page.evaluate("document.activeElement.textContent") == INTRUDER


@pytest.mark.parametrize(("scheme", "is_light"), [("light", True), ("dark", False)])
def test_both_colour_schemes(nlp, page, scheme, is_light):
    page.emulate_media(color_scheme=scheme)
    page.set_content(render(nlp(TEXT)))
    script = "p => +getComputedStyle(document.body)[p].match(/\\d+/)[0]"
    paper, ink = (page.evaluate(script, name) for name in ("backgroundColor", "color"))
    assert (paper - ink) * (1 if is_light else -1) > 150


def test_in_a_notebook_the_page_keeps_to_its_frame(nlp, page):
    page.set_content(f"<h1>Notes</h1>{render(nlp(TEXT))._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.locator("main .linked").first.hover()
    assert frame.locator(".lit").count() == 2
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "none"


def test_the_overview_sorts(page):
    rows = [("essay 10", 0.52), (MARKUP, None), ("essay 9", 0.91), ("essay 2", 0.53)]
    page.set_content(
        render_overview([Summary(n, score, 3, 0, MARKUP) for n, score in rows])
    )
    names = page.locator("td:first-child")
    page.get_by_role("button", name="Score").click()
    assert names.all_text_contents() == ["essay 10", "essay 2", "essay 9", MARKUP]
    page.get_by_role("button", name="Score").click()
    assert names.all_text_contents() == ["essay 9", "essay 2", "essay 10", MARKUP]
    page.get_by_role("button", name="Document").click()
    assert names.all_text_contents()[1:] == ["essay 2", "essay 9", "essay 10"]
    assert "0.50 to 0.55: 2 documents" in page.locator("rect title").all_text_contents()
