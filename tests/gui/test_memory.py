"""With a long sequence, only the page in view keeps its tables."""

import gc
import weakref
from dataclasses import replace

import pytest

import hmmgui
from hmmgui.scenario import Series
from hmmgui.scenario.examples import example
from hmmgui.steps.solution import Solution


@pytest.fixture
def solutions(monkeypatch):
    """Those still in memory. The collector is off, as it is while a job runs."""
    alive, make = weakref.WeakSet(), Solution.__init__

    def watched(self, *arguments, **options):
        make(self, *arguments, **options)
        alive.add(self)

    monkeypatch.setattr(Solution, "__init__", watched)
    gc.disable()
    yield alive
    gc.enable()


@pytest.fixture
def window(solutions, open_window, monkeypatch):
    monkeypatch.setattr("hmmgui.gui.shell.stage.LARGE_CELLS", 10_000)
    scenario = example("weather-and-mood").load()
    observations = hmmgui.sample(scenario.model, 20_000, seed=1).observations
    return open_window(replace(scenario, sequences=(Series(observations),)))


@pytest.fixture
def visit(window, qtbot):
    def visited(page):
        window.stage.open(page)
        qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=120_000)
        return window.stage.view

    return visited


def test_a_page_that_is_left_frees_its_tables(solutions, visit):
    visit("forward").as_table.click()
    for page in ["paths", "posterior", "why", "backward", "why", "baum-welch", "viterbi"]:
        assert visit(page).player.count
        assert len(solutions) == 1, page
    visit("structure")
    assert not solutions


def test_edits_leave_no_old_tables_behind(solutions, window, visit, qtbot):
    visit("backward")
    visit("forward")
    for share in (0.1, 0.2, 0.3, 0.4, 0.5):
        start = window.scenario.start.with_entries({(0, 0): share, (1, 0): 1 - share, (2, 0): 0})
        window.session.edit("edit", lambda now, start=start: replace(now, start=start))
        qtbot.waitUntil(lambda: window.stage.current, timeout=120_000)
    qtbot.waitUntil(lambda: len(solutions) <= 2)  # One may have been frozen along with newly imported modules.


def test_the_data_page_frees_its_decoding_and_keeps_its_zoom(visit):
    series = visit("data").series
    series.show_steps(500, 600)
    sight, decoding = series.in_sight, weakref.ref(series.stretch.overview)
    visit("structure")
    assert decoding() is None
    assert visit("data").series.in_sight == sight


def test_a_page_comes_back_at_its_step(visit):
    visit("viterbi").player.jump(1234)
    visit("why").choose("switches")
    visit("why").player.jump(3)
    visit("structure")
    assert visit("viterbi").player.index == 1234
    view = visit("why")
    assert (view.rival, view.comparison.index) == ("switches", 3)
