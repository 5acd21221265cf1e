"""The pages, in a real browser."""

import re

import pytest

from spacy_coherence import (
    Report,
    Scorer,
    compare,
    explain_documents,
    findings,
    load,
    render,
    render_comparison,
)
from spacy_coherence.analysis.repeats import repeated_phrases

from .helpers import GERMAN, OTHER_TEXT, SALAD, STORY, STRAY, TEXT, WITH_STRAY
from .planted_notes import BREAD, ESSAY, plant_notes

MARKUP = '<img src=x onerror="document.title=1"> &amp; </script></span> fell.'
FOCUSED = "document.activeElement"
IN_VIEW = f"""() => {{
  const box = {FOCUSED}.getClientRects()[0];
  const onTop = document.elementFromPoint(box.x + 4, box.y + box.height / 2);
  return {FOCUSED}.contains(onTop);
}}"""


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(viewport={"width": 1000, "height": 600}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
    yield page
    page.close()
    assert problems == []


def report_on(*texts, markup="plain"):
    report = Report()
    for record in explain_documents(texts, Scorer(markup=markup)):
        report.add(record)
    return report


def test_render_gives_a_str_without_a_browser(each_nlp):
    html = render(each_nlp(f"{TEXT} \x1b[2J {MARKUP}"), title=f"\x1b{MARKUP}")
    assert isinstance(html, str)
    assert html.startswith("<!DOCTYPE html>")
    assert "<img" not in html
    assert "\x1b" not in html
    assert "does not measure truth" in html
    for text in ("", " ", "One."):
        assert "needs two sentences" in render(each_nlp(text))


def test_the_text_stays_text(nlp, page):
    paragraphs = [f"{STORY[0]} {MARKUP}", "***", STORY[1]]
    page.set_content(render(nlp("\n\n".join(paragraphs)), title=MARKUP))
    assert page.locator(".prose").all_text_contents() == paragraphs
    assert page.title() == MARKUP


def test_a_weak_sentence_has_a_reason_and_advice_and_more_than_a_colour(nlp, page):
    doc = nlp(WITH_STRAY)
    page.set_content(render(doc))
    weak, (found,) = page.locator(".sentence.weak"), findings(doc)
    assert weak.text_content() == STRAY
    assert weak.evaluate("e => getComputedStyle(e, '::before').content") == '"4"'
    assert page.locator(".note p").all_inner_texts() == [found.message, found.advice]
    assert "TT" not in page.locator("body").inner_text()


def test_the_details_show_topics_and_links(nlp, page):
    page.set_content(render(nlp(" ".join(STORY[:2]))))
    page.get_by_label("Details").check()
    assert (
        "".join(page.locator(".sheet .topic").all_text_contents())
        == "A storm The storm "
    )
    assert page.locator(".sheet .verb").all_text_contents() == ["reached", "tore"]
    assert (
        "shares storm (topic to topic); keeps the topic"
        in page.locator("body").inner_text()
    )
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert page.locator(".lit").all_text_contents() == ["storm", "storm"]


def test_a_bar_leads_to_its_sentence_by_mouse_and_by_keyboard(nlp, page):
    sentences = [f"{STORY[n % 5][:-1]} on day {n}." for n in range(60)]
    page.set_content(render(nlp("\n\n".join(sentences))))
    page.locator(".bars a").nth(41).click()
    assert page.evaluate(f"{FOCUSED}.textContent") == sentences[41]
    assert page.evaluate(IN_VIEW)
    page.locator(".bars a").first.focus()
    for key in ("End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert page.evaluate(f"{FOCUSED}.textContent") == sentences[58]
    assert page.evaluate(IN_VIEW)


def test_hundreds_of_sentences_have_bars_wide_enough_to_use(nlp, page):
    page.set_content(render(nlp(" ".join([TEXT] * 160))))
    bars = page.locator(".bars a")
    assert bars.count() == 80
    assert bars.last.bounding_box()["width"] > 8
    assert "of 791 to 800" in bars.last.get_attribute("aria-label")


def test_a_narrow_screen_lists_and_right_to_left_text(page):
    items = f"- {STORY[0]}\n- {STORY[1]}"
    text = f"# Storm\n\n{WITH_STRAY} {'x' * 200}\n\n{items}\n\nשלום לכם."
    page.set_viewport_size({"width": 320, "height": 600})
    for report in (report_on(text, TEXT), report_on(text, markup="markdown")):
        page.goto("about:blank")
        page.set_content(report.render())
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    first, second = (item.bounding_box() for item in page.locator(".list_item").all())
    assert first["y"] + first["height"] < second["y"]
    assert page.locator(".sheet h2").inner_text() == "Storm"
    assert (
        page.locator(".prose").last.evaluate("e => getComputedStyle(e).direction")
        == "rtl"
    )


@pytest.mark.parametrize(
    ("media", "scheme", "is_light"),
    [("screen", "light", True), ("screen", "dark", False), ("print", "dark", True)],
)
def test_colour_schemes(nlp, page, media, scheme, is_light):
    page.emulate_media(media=media, color_scheme=scheme)
    page.set_content(render(nlp(TEXT)))
    script = "(e, p) => +getComputedStyle(e)[p].match(/\\d+/)[0]"
    paper, ink = (
        page.locator(".sheet").evaluate(script, p) for p in ("backgroundColor", "color")
    )
    assert (paper - ink) * (1 if is_light else -1) > 150


def test_in_a_notebook_the_page_keeps_to_its_frame(nlp, page):
    page.set_content(f"<h1>Notes</h1>{render(nlp(WITH_STRAY))._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.locator(".bars .weak").click()
    assert frame.locator(".sentence:focus").text_content() == STRAY
    assert page.evaluate("getComputedStyle(document.body).margin") == "8px"


def test_the_table_sorts_and_links_to_each_text_and_back(page, tmp_path):
    report = report_on(WITH_STRAY, GERMAN, TEXT, None, SALAD)
    report.passed_over.append(MARKUP)
    report.render().save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    names = page.locator("td:first-child")
    for order in ("40213", "20413"):
        page.get_by_role("button", name="Score").click()
        assert "".join(names.all_text_contents()) == order
    assert page.locator("#skipped").inner_text() == MARKUP
    assert "Not read. Expected a string" in page.locator("table").inner_text()
    for go_back in (page.go_back, page.locator(".back:visible").click):
        page.get_by_role("link", name="2", exact=True).press("Enter")
        assert page.locator(".prose:visible").all_inner_texts() == [TEXT]
        go_back()
        page.locator("table").wait_for()
    assert page.evaluate(f"{FOCUSED}.textContent") == "2"


def test_a_low_score_without_a_weak_sentence_is_accounted_for(nlp):
    doc = nlp(TEXT)
    assert "No one sentence" not in render(doc)
    doc._.coherence = 0.1
    for sentence, score in zip(doc.sents, [0.9, 0.6, 0.8, 0.55, 0.7], strict=True):
        sentence._.coherence = score
    assert "No one sentence stands out" in render(doc)
    assert "loosest" not in render(doc)


REPETITIVE = " ".join(
    f"A positive attitude is the key to success {end}."
    for end in ("in life", "at school", "for people", "at work", "in sport", "at home")
)


def test_a_score_far_below_its_sentences_gives_its_reason(nlp, page):
    doc = nlp(REPETITIVE)
    doc._.coherence = 0.01
    for sentence in doc.sents:
        sentence._.coherence = 0.97
    page.set_content(render(doc))
    reasons = page.locator(".reasons").inner_text()
    assert "“A positive attitude is the key to success” is in 6 sentences" in reasons
    shaded = page.locator(".sentence").last.locator(".repeated").all_text_contents()
    assert "".join(shaded) == "A positive attitude is the key to success"


@pytest.mark.parametrize(("n_uses", "is_named"), [(3, False), (6, True)])
def test_in_a_long_text_a_phrase_is_named_only_if_it_is_much_used(n_uses, is_named):
    sentences = ["We need to."] * n_uses + [f"Point {n}." for n in range(40)]
    assert repeated_phrases(sentences) == [("We need to", n_uses)] * is_named


def test_each_note_is_by_its_sentence_on_any_screen_and_on_paper(nlp, page):
    doc = nlp(" ".join([TEXT] * 3))
    page.set_content(render(doc))
    gaps = """[...document.querySelectorAll(".sentence.weak")].map((sentence) => {
      const note = document.getElementById(`${sentence.id}-note`);
      return note.getBoundingClientRect().top - sentence.getBoundingClientRect().bottom;
    })"""
    assert len(page.evaluate(gaps)) == len(findings(doc)) > 5
    for width, media in ((1000, "screen"), (360, "screen"), (1000, "print")):
        page.set_viewport_size({"width": width, "height": 600})
        page.emulate_media(media=media)
        page.wait_for_function(f"() => {gaps}.every((gap) => -80 < gap && gap < 30)")


def test_a_page_opens_with_what_to_work_on_and_has_notes_in_place(page, monkeypatch):
    plant_notes(monkeypatch)
    page.set_viewport_size({"width": 1280, "height": 400})
    page.set_content(report_on(ESSAY).render())
    titles = page.locator(".reasons h3").all_inner_texts()
    assert titles == ["Stay on the subject", "Divide it into paragraphs"]
    assert page.locator("[data-kind=stray_paragraph] + * .prose").inner_text() == BREAD
    opened = page.locator(".break + .sentence").all_inner_texts()
    assert opened == ["Children swim in the river.", "The river is cold."]
    item = page.locator(".outline li").nth(1)
    assert item.inner_text().split("\n") == [
        "She sells it on Fridays.",
        "Stray paragraph",
    ]
    assert item.bounding_box()["x"] < page.locator(".sheet").bounding_box()["x"]
    page.get_by_role("link", name="See where").first.click()
    assert page.evaluate(f"{FOCUSED}.dataset.kind") == "stray_paragraph"


def test_the_report_opens_with_what_most_texts_get_wrong(page):
    texts = WITH_STRAY, WITH_STRAY, " ".join([TEXT] * 2), "cats, dogs; " * 30
    page.set_content(report_on(*texts).render())
    first = page.locator("#common li").first
    assert first.locator("h3").inner_text() == "Stay on the subject in 2 of 3 texts"
    assert first.locator(".example").inner_text() == STRAY
    shown = page.locator("body").text_content()
    assert ("Model: Quick" in shown, "not_prose" in shown) == (True, False)
    first.get_by_role("link").click()
    assert page.evaluate(f"{FOCUSED}.textContent") == STRAY


@pytest.mark.parametrize(
    ("header", "row", "label"),
    [
        ("id,name", "s1,Ann Lee", "Ann Lee"),
        ("Student ID,First name,Surname", "s1,Ann,Lee", "Ann Lee"),
        ("id,Pupil's name,First name", "s1,Ann Lee,Ann", "Ann Lee"),
        ("id,student,name", "s1,4711,Ann", "Ann"),
        ("id,name", "s1,", "s1"),
        ("student_id,class", "4711,B", "4711"),
    ],
)
def test_pupils_go_by_their_names(read, header, row, label):
    report = report_on(*read("a.csv", f'{header},text\n{row},"{TEXT}"'))
    assert report.entries[0].label == label


def test_the_comparison_names_its_model_and_fits_a_phone_and_paper(read, page):
    rows = [f'a-system-with-a-long-name-{n % 9},"{TEXT}"' for n in range(18)]
    systems = compare(read("a.csv", "\n".join(["system,text", *rows])))
    page.set_content(render_comparison(systems))
    assert "Model: Quick" in page.locator("header").inner_text()
    for width, media in ((320, "screen"), (680, "print")):
        page.set_viewport_size({"width": width, "height": 600})
        page.emulate_media(media=media)
        assert page.locator("dt:visible").count() == 8
        right = page.locator("td, th, dd").evaluate_all(
            "cells => cells.map((cell) => cell.getBoundingClientRect().right)"
        )
        assert max(right) <= width


def test_past_a_limit_texts_get_only_a_row(monkeypatch):
    monkeypatch.setattr("spacy_coherence.report.pages.MAX_SENTENCES", 5)
    html = report_on(TEXT, OTHER_TEXT).render()
    assert "harbour" in html
    assert "nectar" not in html
    assert "only a row" in html


def test_sorting_goes_by_the_whole_score_and_back_lands_on_the_text_just_left(
    page, tmp_path
):
    report = report_on(TEXT, TEXT, TEXT)
    for entry, score in zip(report.entries, (0.503, 0.501, 0.502), strict=True):
        entry.record.coherence = score
    report.render().save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    page.get_by_role("button", name="Score").click()
    assert page.locator("td:first-child").all_text_contents() == ["1", "2", "0"]
    page.click("#row-1")
    page.locator(".back:visible").click()
    page.click("#row-2")
    for focused in ("#row-2", "#text-1 h1", "#row-1"):
        page.go_back()
        page.locator(f"{focused}:focus").wait_for()


@pytest.mark.parametrize(
    ("markup", "markers"),
    [("markdown", ['"3. "', "disc", '"4. "', "disc"]), ("plain", ['""'] * 4)],
)
def test_steps_keep_their_numbers_and_get_no_second_marker(page, markup, markers):
    text = "3. {}\n   - {}\n3. {}\n\n- {}".format(*STORY)
    page.set_content(report_on(text, markup=markup).render())
    script = "all => all.map((e) => getComputedStyle(e).listStyleType)"
    assert page.locator(".list_item").evaluate_all(script) == markers


def test_a_paragraph_runs_the_way_of_most_of_its_words():
    html = report_on("שלום is how they greet you.\n\nGoogle היא חברה גדולה.").render()
    assert re.findall(r'class="prose \w+" dir="(\w+)"', html) == ["ltr", "rtl"]


def test_the_details_explain_their_terms_even_without_topics():
    html = render(load(exclude="topic_comment")(TEXT))
    for meaning in ("its score:", "A term is", "a connective: a linking word"):
        assert meaning in html
