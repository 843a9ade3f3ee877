"""Web pages that step, opened from a file in Chromium."""

import re
from dataclasses import replace
from html import unescape

import pytest

import hmmgui
from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.export.prose import stop_html
from hmmgui.gui.pages import PAGES
from hmmgui.gui.shell.recording import lesson_page
from hmmgui.i18n import set_language
from hmmgui.paths import SCENARIOS
from hmmgui.scenario import Stop
from hmmgui.scenario.examples import course, example, examples
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import build_trace
from tests.export.browser import Browser

TRIP, PHONE = SCENARIOS / "shanghai-trip.json", (390, 844)


@pytest.fixture
def browser(require, tmp_path):
    require("Chromium")
    opened = Browser(tmp_path / "profile")
    yield opened
    opened.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "课 page.html"


def record(scenario, path):
    path.write_bytes(lesson_page(scenario, Notation(), lambda _share: None))


def squeezed(text):
    return "".join(text.split())


def assert_self_contained(browser, path):
    assert [url.partition("#")[0] for url in browser.requested] == [path.as_uri()] and not browser.faults


def test_an_algorithm_steps_by_keys_buttons_and_touch(run, browser, path):
    assert run("export", TRIP, "--what", "steps", "--algorithm", "viterbi", "--output", path).exit_code == 0
    assert path.stat().st_size < 30_000
    browser.open(path)
    for number, step in enumerate(build_trace("viterbi", example().load()), 1):
        assert browser.text("caption").startswith(f"Step {number} of 12") and step.title in browser.text("working")
        browser.press(("ArrowRight", "PageDown", " ")[number % 3])
    assert "0.03584" in browser.text("working") and "0.03584" in browser.text("page")
    for key, number in (("ArrowLeft", 11), ("PageUp", 10), ("Home", 1), ("ArrowLeft", 1), ("End", 12)):
        browser.press(key)
        assert browser.text("caption").startswith(f"Step {number} of")
    browser.click("back")
    assert browser.text("caption").startswith("Step 11 of")
    assert_self_contained(browser, path)

    browser.open(path, PHONE, "#1.5")
    # So long a swipe to the right would also take Chromium back to the page before.
    for across, number in ((-120, 6), (-120, 7), (120, 6), (330, 5), (-330, 6), (-10, 6)):
        browser.swipe("working", across)
        assert browser.text("caption").startswith(f"Step {number} of")
    assert browser.value("location.href") == f"{path.as_uri()}#1.6"


_SMALLEST_TYPE = """Math.min(...[...document.querySelectorAll("#page svg > text")]
  .filter((text) => text.getBoundingClientRect().width)
  .map((text) => text.getAttribute("font-size") * text.getScreenCTM().a), 99)"""


@pytest.mark.parametrize("code", ["en", "zh"])
def test_every_stop_of_every_shipped_lesson(window, qtbot, browser, path, code):
    """Each shows the step that the window does."""
    set_language(code)
    for scenario in filter(lambda each: each.lesson, (each.load() for each in (*course(), *examples()))):
        record(scenario, path)
        assert path.stat().st_size < 200_000
        window.session.open(scenario)
        browser.open(path, PHONE if code == "zh" else (1024, 768))
        assert browser.value("document.documentElement.lang") == code
        for index, stop in enumerate(scenario.lesson):
            window.workspace.lesson.go(index)
            restorer = window.workspace.lesson.stops.restorer
            qtbot.waitUntil(lambda restorer=restorer: not restorer.isActive(), timeout=120_000)
            assert stop.title in browser.text("title")
            assert squeezed(unescape(re.sub("<[^>]*>", "", stop_html(stop)))) in squeezed(browser.text("text"))
            if window.stage.page.stepped:
                assert squeezed(window.session.step.title) in squeezed(browser.text("working"))
                assert browser.text("caption") == window.stage.transport.caption.text()
            assert browser.value("document.querySelector('#model svg') && !!document.querySelector('#page .parts')")
            assert browser.value("document.documentElement.scrollWidth <= screen.width || innerWidth > 600")
            assert browser.value(_SMALLEST_TYPE) > 6
            browser.press("PageDown", shift=True)
        assert_self_contained(browser, path)


def test_every_page_can_be_recorded_and_names_stay_text(qapp, browser, path):
    name = "</script><b>x&\"'<img src=//example.org/a>"
    text = to_json(example().load())
    for word in ("Disneyland", "no shopping"):
        text = text.replace(f'"{word}"', '"' + name.replace('"', '\\"') + '"')
    scenario = replace(from_json(text), title=name)
    settings = {"until": 1, "run": True, "markdown": True, "starts": 1, "sequences": 4, "most": 2}
    record(
        replace(scenario, lesson=tuple(Stop(key, f"*a* {name}", scenario, name, 0, 0, settings) for key in PAGES)), path
    )
    browser.open(path)
    assert browser.value("document.title") == name
    for key in PAGES:
        assert browser.text("title").endswith(name) and browser.text("text") == f"a {name}"
        assert name in browser.text("model")
        assert browser.value("document.querySelectorAll('b, img:not([data-svg])').length") == 0
        assert browser.value("!!document.querySelector('#page svg, #page img, #page table')"), key
        browser.value("Promise.all([...document.images].map((image) => image.decode()))")
        browser.press("ArrowRight")
    assert_self_contained(browser, path)


def test_a_title_has_its_mathematics(qapp, browser, path):
    trip = example().load()
    title = "What is $\\alpha_t$? <i>"
    stops = tuple(
        Stop(title=title, text="", view="forward", scenario=trip, settings={"markdown": on}) for on in (True, False)
    )
    record(replace(trip, lesson=stops), path)
    browser.open(path, (1024, 768))
    assert browser.value("document.querySelector('#title sub').textContent") == "t"
    assert [text[6:] for text in browser.value("[...document.querySelectorAll('option')].map(o => o.text)")] == [
        "What is αt? <i>",
        title,
    ]


def test_a_question_comes_before_its_answer(qapp, browser, path):
    record(course()[2].load(), path)
    browser.open(path, place="#6")
    answer = build_trace("forward", example().load())[6].answer.text
    assert answer not in browser.value("document.querySelector('main').textContent")
    browser.press("ArrowRight")
    assert answer in browser.text("working") and answer in browser.text("page")


def test_too_many_steps_are_refused_and_a_stretch_is_written(run, path, qapp, monkeypatch):
    casino = SCENARIOS / "dishonest-casino.json"
    words = "export", casino, "--what", "steps", "--algorithm", "baum-welch", "--output", path
    refused = run(*words)
    assert refused.exit_code == 2 and "the limit is 1,000" in refused.output and not path.exists()
    assert run(*words, "--from-step", 1500, "--to-step", 1510).exit_code == 0
    scenario = hmmgui.load(casino)
    with pytest.raises(InputError, match="the limit is 1,000"):
        record(replace(scenario, lesson=(Stop("baum-welch", "", scenario, settings={"until": 2000}),)), path)
    assert "no lesson" in run("export", casino, "--what", "lesson", "--output", path).output
    monkeypatch.setattr(limits.WEB_PAGE, "most", 10_000)
    assert "one web page" in run(*words, "--to-step", 9).output


def test_from_python(browser, path):
    hmmgui.save_web_page(hmmgui.load(TRIP), path, "forward", steps=slice(-2, None), numbers="ln")
    browser.open(path)
    browser.press("End")
    assert browser.text("caption").startswith("Step 10 of 10") and "−2.308" in browser.text("working")
    set_language("zh")
    lesson = course()[4].load()
    hmmgui.save_web_page(lesson, path)
    browser.open(path)
    assert lesson.lesson[0].title in browser.text("title") and "下一步" in browser.text("next")
    set_language("en")
    for wrong, cause in (
        ({}, "no lesson"),
        ({"algorithm": "x"}, "not one of"),
        ({"algorithm": "forward", "sequence": 5}, "5"),
    ):
        with pytest.raises(InputError, match=cause):
            hmmgui.save_web_page(hmmgui.load(TRIP), path, **wrong)
