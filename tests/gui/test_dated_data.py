"""Data with its own times, of each kind, on every page."""

import numpy as np
import pytest

import hmmgui
from hmmgui.data import read_dataset
from hmmgui.figures.palette import LIGHT
from hmmgui.gui.pages import PAGES
from tests.gui.settling import settle

TIMES = {
    "days": np.datetime64("2020-01-01") + np.arange(200),
    "hours": np.datetime64("2020-01-01T00:00") + 60 * np.arange(200),
    "months": np.datetime64("2000-01") + np.arange(200),
    "years": 1800 + np.arange(200),
}


@pytest.mark.parametrize("kind", TIMES)
def test_a_spike_is_named_by_its_time_and_every_page_opens(qtbot, window, tmp_path, kind):
    values = np.random.default_rng(0).normal(5.0 * (np.arange(200) // 25 % 2))
    values[70] = 60
    times, path = [str(time).replace("T", " ") for time in TIMES[kind]], tmp_path / "a.csv"
    path.write_text("time,x\n" + "".join(f"{time},{x}\n" for time, x in zip(times, values, strict=True)))
    found = hmmgui.fit(read_dataset(path), states=2, restarts=2)
    assert times[70] in next(each.text for each in found.diagnoses if each.kind == "spike")
    window.session.open(found.scenario)
    for page in PAGES:
        window.stage.open(page)
        settle(qtbot, window)
        for figure in window.stage.view.figures().values():
            figure(LIGHT)
    window.stage.open("check")
    settle(qtbot, window)
    residuals = window.stage.view.result.chart(LIGHT).plots[0]
    assert residuals.x_label == "time" and (kind == "years" or residuals.x_names[71].startswith(times[70]))
