"""The editor in Firefox, which Playwright can drive only in a build of its own."""

import os
import shutil
from contextlib import suppress
from http.server import ThreadingHTTPServer
from threading import Event, Thread

import pytest

from spacy_coherence import Scorer
from spacy_coherence.models.contextual import MULTILINGUAL_ENCODER, download, source
from spacy_coherence.web import models

from .editor_helpers import OLD_DRAFT, serving
from .helpers import GERMAN, OTHER_TEXT, STRAY, TEXT, WITH_STRAY

webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")

pytestmark = pytest.mark.slow
CONTROL = webdriver.Keys.CONTROL
BACKGROUND_NETWORKING = """network.captive-portal-service.enabled network.prefetch-next
    network.connectivity-service.enabled browser.region.update.enabled app.update.auto
    datareporting.policy.dataSubmissionEnabled app.normandy.enabled
    browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled
    extensions.update.enabled media.gmp-manager.updateEnabled
    dom.push.connection.enabled""".split()


@pytest.fixture(scope="module")
def firefox():
    path = (
        os.environ.get("FIREFOX")
        or shutil.which("firefox-esr")
        or shutil.which("firefox")
    )
    driver = os.environ.get("GECKODRIVER") or shutil.which("geckodriver")
    if not path or not driver:
        pytest.skip(
            "Put Firefox and geckodriver on PATH, or in FIREFOX and GECKODRIVER"
        )
    options = webdriver.FirefoxOptions()
    options.binary_location = path
    options.add_argument("--headless")
    for name in BACKGROUND_NETWORKING:
        options.set_preference(name, False)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        firefox.implicitly_wait(60)
        yield firefox


@pytest.fixture
def tab(firefox, monkeypatch):
    """On a server of its own, whose port gives it empty storage."""
    monkeypatch.setattr(
        "spacy_coherence.web.models.missing_libraries", lambda: ["onnx"]
    )
    with serving() as url:
        firefox.get(url)
        yield firefox


def find(tab, selector):
    return tab.find_element("css selector", selector)


def text_of(tab):
    return find(tab, "#text").get_property("value")


def until(tab, condition):
    waiting.WebDriverWait(tab, 60, 0.1).until(lambda _: condition())


def test_a_mark_comes_and_undo_goes_a_sentence_at_a_time(tab):
    tab.execute_script("Date.now = () => 0")
    find(tab, "#text").send_keys(WITH_STRAY)
    until(tab, lambda: not tab.execute_script("return document.body.matches('.stale')"))
    assert find(tab, "mark").get_property("textContent") == STRAY
    find(tab, "#text").send_keys(CONTROL, "z")
    assert text_of(tab) == WITH_STRAY[: WITH_STRAY.index("There")]
    find(tab, "#text").send_keys(CONTROL, "y")
    assert text_of(tab) == WITH_STRAY


def test_two_tabs_keep_both_drafts_until_everything_is_deleted(tab):
    tab.execute_script(
        "localStorage.setItem(...arguments); sessionStorage.clear()", *OLD_DRAFT
    )
    tab.refresh()
    first, url = tab.current_window_handle, tab.current_url
    tab.switch_to.new_window("tab")
    tab.get(url)
    endings = {tab.current_window_handle: " Two.", first: " One."}
    for handle, ending in endings.items():
        tab.switch_to.window(handle)
        find(tab, "#text").send_keys(CONTROL, webdriver.Keys.END)
        find(tab, "#text").send_keys(ending)
    for handle, ending in endings.items():
        tab.switch_to.window(handle)
        tab.refresh()
        assert text_of(tab) == TEXT + ending
    assert OTHER_TEXT in tab.execute_script("return JSON.stringify(localStorage)")
    find(tab, "#delete-all").click()
    tab.switch_to.alert.accept()
    for handle in endings:
        tab.switch_to.window(handle)
        until(tab, lambda: text_of(tab) == "")
        assert tab.execute_script("return localStorage.length") == 0


def test_back_goes_from_a_text_to_the_class_and_then_to_the_draft(tab, tmp_path):
    sheet = tmp_path / "class.csv"
    sheet.write_text(f'id,name,text\n1,Ann,"{WITH_STRAY}"\n2,Bo,"{TEXT}"', "utf-8")
    find(tab, "#files").send_keys(str(sheet))
    tab.switch_to.frame(find(tab, "#report[srcdoc]"))
    tab.find_element("link text", "Ann").click()
    assert STRAY in find(tab, "#text-1 .prose").text
    tab.switch_to.default_content()
    until(tab, lambda: tab.execute_script("return history.state.place"))
    assert tab.execute_script(
        "return import('./storage.js').then(s => s.readReport()).then(Boolean)"
    )
    tab.refresh()
    tab.switch_to.frame(find(tab, "#report[srcdoc]"))
    until(tab, lambda: not find(tab, "table").is_displayed())
    tab.switch_to.default_content()
    tab.execute_script("history.back()")
    tab.switch_to.frame(find(tab, "#report"))
    until(tab, find(tab, "table").is_displayed)
    tab.switch_to.default_content()
    tab.execute_script("history.back()")
    until(tab, find(tab, "#text").is_displayed)


@pytest.fixture
def slow_hub(tmp_path, monkeypatch):
    """A stand-in for the Hub that stalls in the weights until it `may_go_on`."""
    from .test_contextual_download import WEIGHTS, Hub

    class SlowHub(Hub):
        def do_GET(self):
            body = self.do_HEAD()
            if body == WEIGHTS:
                self.wfile.write(body[:50_000])
                self.server.may_go_on.wait(60)
                body = body[50_000:]
            with suppress(ConnectionError):
                self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as server:
        server.requests, server.weights, server.may_go_on = [], WEIGHTS, Event()
        server.takes_ranges, server.refuses_ranges = True, False
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": template,
            "HF_HUB_CACHE": str(tmp_path),
            "DOWNLOAD_CHUNK_SIZE": 1000,
        }.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(download, "_begun", {})
        monkeypatch.setitem(download.REVISIONS, MULTILINGUAL_ENCODER, "main")
        monkeypatch.setattr(models, "open_encoder", source.open_encoder.__wrapped__)
        # The shipped adapter doesn't fit the tiny encoder that arrives.
        monkeypatch.setattr(
            models,
            "Scorer",
            lambda **options: Scorer(method="cosine" if options else None),
        )
        yield server
        server.may_go_on.set()
        server.shutdown()


def test_a_download_gives_its_size_and_terms_and_is_cancelled_and_finished(
    firefox, slow_hub, tmp_path, capfd
):
    def has_stalled():
        partial = tmp_path.rglob("*safetensors.incomplete")
        return any(path.stat().st_size > 40_000 for path in partial)

    state = (
        "return fetch('api/models').then(r => r.json()).then(a => a.models[2].state)"
    )
    with serving() as url:
        firefox.get(url)
        find(firefox, "#text").send_keys(GERMAN)
        until(firefox, find(firefox, "#any-language").is_displayed)
        offer = find(firefox, "#other-language").text
        assert ("574 MB" in offer, "non-commercial" in offer) == (True, True)
        find(firefox, "#any-language").click()
        until(firefox, has_stalled)
        until(firefox, lambda: "XNLI" in find(firefox, "#download").text)
        find(firefox, "#cancel-download").click()
        until(firefox, lambda: firefox.execute_script(state) == "absent")
        assert not find(firefox, "#download").is_displayed()
        slow_hub.may_go_on.set()
        find(firefox, "#any-language").click()
        until(firefox, lambda: "Any language" in find(firefox, "#model-used").text)
        assert "XNLI" in find(firefox, "#model-used").text
    ranges = [
        part
        for verb, path, part in slow_hub.requests
        if verb == "GET" and path.endswith("safetensors")
    ]
    assert ranges == [None, "bytes=50000-"]
    assert download.is_downloaded(MULTILINGUAL_ENCODER)
    assert "non-commercial" in capfd.readouterr().err
