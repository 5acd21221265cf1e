"""The editor, in a real browser and on a real server."""

import json
from pathlib import Path

import pytest

from spacy_coherence.models.saved import Settings

from .editor_helpers import OLD_DRAFT, serving, stand_in_for_contextual
from .helpers import OTHER_TEXT, STORY, STRAY, TEXT, WITH_STRAY
from .planted_notes import ESSAY, SAFE, plant_notes

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

OPENING = (
    "Octopuses are clever animals that live in the sea. "
    "An octopus has three hearts and eight arms."
)
LAST = "Two of those hearts pump blood past the gills and the arms."


@pytest.fixture(scope="module")
def url(browser):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spacy_coherence.web.models.missing_libraries", lambda: ["onnx"])
        with serving() as url:
            yield url


@pytest.fixture
def tabs(browser):
    """Opens a tab at an address. They share their storage."""
    context, problems = browser.new_context(), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on(
        "console", lambda m: "Security Policy" in m.text and problems.append(m.text)
    )
    context.on("request", lambda r: "//127.0.0.1:" in r.url or problems.append(r.url))
    context.on("dialog", lambda dialog: dialog.accept())

    def open_tab(url):
        page = context.new_page()
        page.goto(url)
        return page

    yield open_tab
    context.close()
    assert problems == []


@pytest.fixture
def page(tabs, url):
    return tabs(url)


def press(page, name):
    page.get_by_role("button", name=name).click()


def stored(page):
    values = page.evaluate("Object.values(localStorage)")
    return sorted(json.loads(value)["text"] for value in values)


def caret(page):
    return page.evaluate("document.getElementById('text').selectionStart")


def test_a_mark_comes_with_its_reason_and_clears_with_undo_intact(page):
    text = WITH_STRAY.replace("island", "island 😀")
    page.keyboard.insert_text(text)
    expect(page.locator("mark")).to_have_text(STRAY)
    page.keyboard.press("F8")
    # JavaScript counts the emoji as two.
    assert caret(page) == text.index(STRAY) + 1
    expect(page.locator(".note.current")).to_contain_text("about something else")
    page.evaluate(f"document.activeElement.selectionEnd += {len(STRAY) + 1}")
    page.keyboard.press("Delete")
    expect(page.locator("#status")).to_have_text("5 sentences, and none is marked.")
    assert (page.locator("mark").count(), caret(page)) == (0, text.index(STRAY) + 1)
    page.keyboard.press("Control+z")
    expect(page.locator("mark")).to_have_text(STRAY)


def test_the_marks_lie_under_their_words(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.keyboard.insert_text(f"# {'word ' * 9}\n\n# {'x' * 90}\n\n{WITH_STRAY}\n")
    page.locator("mark").last.wait_for()
    x, y = page.locator("mark").last.evaluate(
        "e => { e.scrollIntoView(); const r = e.getClientRects()[0]; "
        "return [r.x + 1, r.y + 9] }"
    )
    page.mouse.click(x, y)
    assert page.input_value("#text")[caret(page) :].startswith(STRAY)
    expect(page.locator(".note.current")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_move_is_previewed_applied_and_undone_from_the_keyboard(page, monkeypatch):
    # The default model is not sure enough of a sentence that fits elsewhere.
    monkeypatch.setattr(Settings, "thresholds", (0.85, 0.25))
    story = (
        f"{TEXT} The council has promised to repair the school before the winter. "
        "Until then, the pupils will be taught in the village hall. "
        "Their teachers say that no lessons will be lost."
    )
    text = f"😀 {OPENING}\n\n{story} {LAST}"
    page.keyboard.insert_text(text)
    page.get_by_role("button", name="Preview the move").last.press("Enter")
    expect(page.locator(".move:visible ins")).to_have_text(LAST)
    expect(page.locator(".move:visible")).to_contain_text("The score would go from")
    assert page.input_value("#text") == text
    page.keyboard.press("Enter")
    assert page.input_value("#text") == f"😀 {OPENING} {LAST}\n\n{story}"
    page.get_by_role("button", name="Undo the move").press("Enter")
    assert page.input_value("#text") == text
    assert stored(page) == [text]


def test_breaks_are_previewed_made_and_undone_beside_an_outline(page, monkeypatch):
    plant_notes(monkeypatch)
    text = ESSAY.replace("pool.", "pool 😀.")
    page.keyboard.insert_text(text)
    page.locator("#outline").get_by_role("button", name="She sells it").click()
    assert caret(page) == text.index("She sells") + 1
    expect(page.locator("#outline .tag")).to_have_text(
        ["Needs paragraphs", "Stray paragraph"]
    )
    expect(page.locator("#priorities li").first).to_have_text("Stay on the subject")
    page.get_by_role("button", name="Preview the breaks").press("Enter")
    expect(page.locator(".move:visible")).to_contain_text("makes 3 paragraphs")
    assert page.input_value("#text") == text
    page.keyboard.press("Enter")
    assert page.input_value("#text") == text.replace(". ", ".\n\n", 2)
    expect(page.locator("#outline li")).to_have_count(5)
    press(page, "Undo the breaks")
    assert page.input_value("#text") == text


def test_the_assignment_holds_for_the_draft_and_the_class(page, monkeypatch):
    plant_notes(monkeypatch)
    page.keyboard.insert_text(SAFE)
    page.get_by_label("Assignment").fill("Why keep dogs?")
    page.reload()
    expect(page.locator("#text-notes")).to_contain_text("Off the question")
    drop(page, {"a.txt": SAFE, "b.txt": SAFE})
    report = page.frame_locator("#report").locator("#overview")
    expect(report).to_contain_text("Answer the question in 2 of 2 texts")
    page.get_by_label("Assignment").fill("Why swim?")
    page.keyboard.press("Enter")
    expect(report).to_contain_text("Assignment: Why swim?")
    expect(report).not_to_contain_text("Answer the question")
    press(page, "Delete everything")
    expect(page.get_by_label("Assignment")).to_have_value("")
    assert stored(page) == []


def test_the_draft_survives_a_reload_and_a_lost_server_is_shown(page):
    page.keyboard.insert_text(TEXT)
    page.reload()
    expect(page.locator("#text")).to_have_value(TEXT)
    page.route("**/api/check", lambda route: route.abort())
    page.fill("#text", "\n" * 80 + WITH_STRAY)
    page.evaluate("scrollTo(0, 2000)")
    expect(page.get_by_role("alert")).to_contain_text(
        "connection to the server is lost"
    )
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.unroute("**/api/check")
    expect(page.locator("mark")).to_have_text(STRAY)
    expect(page.locator("#problem")).to_be_hidden()


def drop(page, files):
    transfer = page.evaluate_handle(
        """files => {
          const transfer = new DataTransfer();
          for (const [name, text] of Object.entries(files))
            transfer.items.add(new File([text], name));
          return transfer;
        }""",
        files,
    )
    page.dispatch_event("#text", "drop", {"dataTransfer": transfer})


def test_a_dropped_file_takes_the_drafts_place_until_that_is_asked_back(page):
    page.keyboard.insert_text("My own words.")
    drop(page, {"a.md": f"# Storm\r\n\r\n{WITH_STRAY}"})
    expect(page.locator("mark")).to_have_text(STRAY)
    page.keyboard.type("!")
    drop(page, {"b.txt": TEXT})
    expect(page.locator("#text")).to_have_value(TEXT)
    page.reload()
    for _ in range(2):
        page.get_by_role("button", name="Go back to your earlier text").click()
    expect(page.locator("#text")).to_have_value("My own words.")


def test_many_files_give_the_class_report_and_its_csv(page):
    drop(page, {"a.csv": f'Pupil,essay\nCy,"{TEXT}"\nDi,"{TEXT}"'})
    expect(page.frame_locator("#report").get_by_role("link", name="Di")).to_be_visible()
    page.get_by_role("button", name="Back to your text").click()
    drop(page, {"ann.txt": TEXT, "<i>bo.txt": WITH_STRAY, "photo.png": ""})
    report = page.frame_locator("#report")
    expect(report.locator("#skipped")).to_have_text("photo.png")
    report.get_by_role("link", name="<i>bo.txt").click()
    expect(report.locator("table")).to_be_hidden()
    expect(report.locator(".sentence.weak")).to_have_text(STRAY)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    lines = Path(download.value.path()).read_text("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == [
        "id",
        "ann.txt",
        "<i>bo.txt",
        "photo.png",
    ]
    page.go_back()
    expect(report.locator("table")).to_be_visible()
    page.go_back()
    expect(page.locator("#text")).to_be_visible()
    for _ in range(2):
        page.go_forward()
    expect(report.locator(".sentence.weak")).to_be_visible()


def drag_in(page, path):
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": 300, "y": 300, "data": data}
        session.send("Input.dispatchDragEvent", event)
        # Whatever the page does about one step is done before the next.
        page.evaluate("new Promise(requestAnimationFrame)")


def test_a_dropped_folder_is_read_and_so_is_a_file_dropped_on_its_report(
    page, tmp_path
):
    (tmp_path / "late").mkdir()
    for name in ("10.txt", "9.txt", "late/cy.txt", ".hidden.txt", "~$9.docx"):
        (tmp_path / name).write_text(TEXT, "utf-8")
    drag_in(page, tmp_path)
    names = page.frame_locator("#report").locator("td:first-child")
    expect(names).to_have_text(["9.txt", "10.txt", "late/cy.txt"])
    heading = page.frame_locator("#report").locator("#overview h1")
    heading.click()
    (tmp_path / "late" / "di.txt").write_text(TEXT, "utf-8")
    drag_in(page, tmp_path / "late")
    expect(names).to_have_text(["cy.txt", "di.txt"])
    heading.click()
    drag_in(page, tmp_path / "9.txt")
    expect(page.locator("#text")).to_have_value(TEXT)


def test_no_script_but_the_reports_own_runs_in_its_frame(browser, url):
    html = """<script>parent.ran = 1</script><img src=x onerror="parent.ran = 1">
        <script src="dom.js" onload="parent.ran = 1"></script><h1>Last</h1>"""
    with browser.new_context() as context:
        page = context.new_page()
        answer = {"html": html, "csv": "", "notes": []}
        page.route("**/api/files", lambda route: route.fulfill(json=answer))
        page.goto(url)
        drop(page, {"a.txt": TEXT, "b.txt": TEXT})
        page.frame_locator("#report").get_by_text("Last").click()
        assert page.evaluate("window.ran") is None


def test_two_tabs_keep_both_drafts_until_everything_is_deleted(page, tabs, url):
    page.keyboard.insert_text(TEXT)
    other = tabs(url)
    expect(other.locator("#text")).to_have_value(TEXT)
    other.fill("#text", OTHER_TEXT)
    page.keyboard.type("!")
    for tab, text in ((page, f"{TEXT}!"), (other, OTHER_TEXT)):
        tab.reload()
        expect(tab.locator("#text")).to_have_value(text)
    assert stored(page) == [f"{TEXT}!", OTHER_TEXT]
    drop(page, {"a.txt": TEXT, "b.txt": TEXT})
    expect(page.locator("#class-report")).to_be_visible()
    press(other, "Delete everything")
    expect(page.locator("#class-report")).to_be_hidden()
    for tab in (page, other):
        tab.press("#text", "Control+z")
        expect(tab.locator("#text")).to_have_value("")
        assert "harbour" not in tab.content()
        assert tab.evaluate("localStorage.length + sessionStorage.length") == 0
        assert tab.evaluate("import('./storage.js').then(s => s.readReport())") is None
    expect(page.locator("#deleted")).to_contain_text("holds none of your texts")
    other.fill("#text", TEXT)
    for tab in (page, other):
        expect(tab.locator("#deleted")).to_be_hidden()


def test_the_last_releases_drafts_open_and_a_text_pasted_over_is_kept(page):
    page.evaluate("old => localStorage.setItem(...old)", OLD_DRAFT)
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(page.locator("#text")).to_have_value(TEXT)
    expect(page.get_by_label("Markdown")).to_be_checked()
    page.fill("#text", STRAY)
    assert stored(page) == [TEXT, OTHER_TEXT, STRAY]
    page.get_by_text("Your drafts (3)").click()
    press(page, "Delete A storm")
    page.get_by_role("button", name=OTHER_TEXT, exact=True).click()
    expect(page.locator("#text")).to_have_value(OTHER_TEXT)
    assert stored(page) == [OTHER_TEXT, STRAY]


def test_with_no_room_to_save_a_draft_is_kept_in_the_tab_and_the_user_told(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error() } }")
    page.keyboard.insert_text(TEXT)
    expect(page.locator("#unsaved")).to_be_visible()
    press(page, "New text")
    press(page, "Go back to your earlier text")
    expect(page.locator("#text")).to_have_value(TEXT)


def test_undo_goes_a_sentence_at_a_time_and_does_not_run_out(page):
    page.clock.set_fixed_time(0)
    page.keyboard.type("It is. So be it")
    for keys, text in (("z", "It is. "), ("z", ""), ("y", "It is. ")):
        page.keyboard.press(f"Control+{keys}")
        assert page.input_value("#text") == text
    left = page.evaluate(
        """async () => {
          const { UndoHistory } = await import("./undo.js");
          const history = new UndoHistory("");
          for (let n = 0; n < 3000; n++) history.record(`${n}`, "", [0, 0], 0);
          while (history.undo());
          return history.text;
        }"""
    )
    assert left == ""


def test_a_repeat_shows_both_sentences_and_the_better_model_is_named(page):
    page.keyboard.insert_text(f"😀 {TEXT} {STORY[1]}")
    quotes = page.locator(".note blockquote:visible")
    expect(quotes).to_have_text([f"2 {STORY[1]}", f"6 {STORY[1]}"])
    expect(page.locator("#to-install")).to_contain_text("pip install")
    expect(page.locator("#to-install")).to_be_visible()


def test_work_goes_on_during_a_download_and_then_the_new_model_is_used(
    tabs, monkeypatch
):
    download = stand_in_for_contextual(monkeypatch)
    with serving() as url:
        page = tabs(url)
        press(page, "Download it")
        expect(page.locator("#download")).to_contain_text("30 MB of 750 MB")
        page.fill("#text", WITH_STRAY)
        expect(page.locator("mark")).to_have_text(STRAY)
        drop(page, {"a.txt": TEXT, "b.txt": TEXT})
        model = page.frame_locator("#report").locator("#overview .model")
        expect(model).to_contain_text("Quick")
        download.finish()
        expect(model).to_contain_text("cosine")
        expect(page.locator("#download")).to_be_hidden()
        press(page, "Back to your text")
        page.evaluate("localStorage.clear()")
        page.reload()
        expect(page.locator("#model-used")).to_contain_text("Thorough")
        page.fill("#text", TEXT)
        expect(page.locator("#score")).not_to_have_text("–")
        page.route("**/api/check", lambda route: route.abort())
        page.select_option("#model", "pretrained")
        assert page.inner_text("#score") == "–"


def test_a_column_is_chosen_from_a_list_and_the_report_outlasts_a_reload(page):
    drop(page, {"a.csv": f'name,one,two\nAnn,"{OTHER_TEXT}","{TEXT}"\nBo,,"{TEXT}"'})
    expect(page.locator("#file-problem")).to_contain_text("“Text column”")
    expect(page.get_by_label("Encoding")).to_be_hidden()
    page.get_by_label("Text column").select_option("two")
    press(page, "Read again")
    report = page.frame_locator("#report")
    report.get_by_role("link", name="Bo", exact=True).click()
    expect(page.locator("#file-problem")).to_be_hidden()
    page.evaluate("import('./storage.js').then(s => s.readReport())")
    page.reload()
    expect(report.locator(".prose:visible")).to_have_text(TEXT)
    press(page, "Back to your text")
    page.reload()
    press(page, "Class report")
    expect(report.locator("table")).to_be_visible()


def test_keys_typed_while_a_file_loads_stay_in_their_own_text(page):
    def type_meanwhile(route):
        page.keyboard.type("My own")
        route.continue_()

    page.route("**/api/files", type_meanwhile)
    drop(page, {"a.txt": TEXT})
    expect(page.locator("#ready")).to_contain_text("a.txt")
    page.keyboard.type(" words.")
    press(page, "Open it")
    expect(page.locator("#text")).to_have_value(TEXT)
    assert stored(page) == [TEXT, "My own words."]


def test_a_score_and_a_banner_go_with_the_text_that_they_were_about(page):
    page.keyboard.insert_text(TEXT)
    expect(page.locator("#score")).not_to_have_text("–")
    drop(page, {"a.doc": "?"})
    expect(page.locator("#file-problem")).to_contain_text(".docx")
    page.route("**/api/check", lambda route: route.abort())
    page.fill("#text", OTHER_TEXT)
    assert page.inner_text("#score") == "–"
    assert page.is_hidden("#file-problem")
