"""Every family through every explanation, command, export and page."""

import json
import math

import numpy as np
import pytest

import hmmgui
from hmmgui import core
from hmmgui.cli.export import _Exportables
from hmmgui.data.outlook import has_numbers
from hmmgui.gui.pages import PAGES
from hmmgui.gui.pages.data.results import views_of
from hmmgui.scenario import Cell
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import TRACES, build_trace
from hmmgui.steps.why.sensitivity import sensitivity
from tests.gui.fresh_results import check_results, wait
from tests.steps.displayed import chains, evaluate, shown

EXPORTS = {
    ".svg": ["trellis", "graph", "network"],
    ".png": ["likelihood", "series", "histograms", "pair", "map", "sequences", "check", "forecast"],
    ".csv": ["table", "start", "transitions", "emissions", "segments", "states"],
    ".html": ["report", "lab", "lesson"],
    ".pdf": ["steps"],
    ".tex": ["working"],
    ".py": ["script"],
}


@pytest.fixture
def file(sample, tmp_path):
    hmmgui.save(sample.scenario(), tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize("numbers", ["probability", "log2"])
def test_every_formula_works_out_as_it_is_shown(sample, numbers):
    checked = 0
    for key in TRACES:
        for step in build_trace(key, sample.scenario(), notation=Notation(numbers=numbers, digits=12)):
            for sides in chains(step):
                assert np.array(sides, float) == pytest.approx(np.array(sides[:1] * len(sides), float), abs=1e-9), step
                checked += len(sides) > 1
    assert checked > 100


def test_a_step_lights_the_parameters_of_each_observed_variable(sample):
    scenario = sample.scenario()
    step = build_trace("forward", scenario)[1]
    lit = {scenario.part_at(cell.column).number for cell in step.highlight.parameters if cell.table == "emission"}
    assert lit == {part.number for part in scenario.parts if part.columns}
    assert step.answer.log == pytest.approx(math.log(0.4) + sample.log_table()[0, 1])


def test_the_forecast_shows_the_mean_of_each_variable(sample):
    scenario = sample.scenario()
    steps = [step for step in build_trace("forecast", scenario, notation=Notation(digits=12)) if step.lines]
    given = [float(chains(step)[0][-1]) for step in steps if shown(step.lines[0].left).startswith("E[")]
    means = core.forecast(scenario.model, scenario.sequences[0].observations, 1).states[0] @ np.array(sample.means)
    means = means[np.isfinite(means)]
    assert given[: len(means)] == pytest.approx(means.tolist())
    assert bool(given) == bool(len(means))


def test_the_working_of_an_iteration_arrives_at_the_trained_model(sample):
    scenario = sample.scenario()
    trained = core.baum_welch(scenario.model, scenario.sequences, 1, 0).model.emission.table.ravel()
    steps = list(build_trace("baum-welch", scenario, notation=Notation(digits=12)))[-1 - len(trained) : -1]
    assert [float(evaluate(shown(step.lines[-1].sides[-1]))) for step in steps] == pytest.approx(trained.tolist())


def test_what_if_covers_every_parameter(sample):
    scenario = sample.scenario()
    now = core.log_likelihood(scenario.model, scenario.sequences[0].observations)
    for column in range(scenario.form.n_columns):
        found = sensitivity(scenario, 0, Cell("emission", 0, column))
        assert found.values[0] < found.now < found.values[-1]
        assert np.interp(found.now, found.values, found.log_likelihoods) == pytest.approx(now)


def test_the_commands_give_the_cores_numbers(sample, file, run):
    scenario = sample.scenario()

    def result(*words):
        done = run(*words)
        assert (done.exit_code, bool(done.stdout)) == (0, True), done.stderr
        return json.loads(run(*words, "--json").stdout)

    total = core.log_likelihoods(scenario.model, scenario.sequences).sum()
    assert result("score", file)["log_likelihood"] == pytest.approx(total)
    path = core.viterbi(scenario.model, scenario.sequences[0]).path
    assert result("decode", file)["sequences"][0]["path"] == [scenario.states[state] for state in path]
    posterior = core.posterior(scenario.model, scenario.sequences[0])
    assert np.array(result("table", "posterior", file)["sequences"][0]["values"]) == pytest.approx(posterior)
    assert len(result("forecast", file, "--steps", 2)["sequences"][0]["states"]) == 2
    residuals = np.array(result("check", file)["sequences"][0]["residuals"], float)
    assert residuals.shape == scenario.sequences[0].observations.shape
    np.testing.assert_allclose(residuals, hmmgui.check(scenario).residuals[0])
    assert result("train", file, "--iterations", 2)["log_likelihoods"][0] == pytest.approx(total)
    drawn = result("sample", file, "--length", 5, "--seed", 1)["sequences"]
    assert sample.scenario(sequences=drawn).sequences[0].observations == pytest.approx(
        core.sample(scenario.model, 5, seed=1).observations
    )


def test_every_export_is_written(sample, file, run, qapp):
    assert {what for kinds in EXPORTS.values() for what in kinds} == {n for n in vars(_Exportables) if n[0] != "_"}
    unsuited = {"pair", "map"}.difference(views_of(sample.scenario(), 0))
    for suffix, kinds in EXPORTS.items():
        for what in kinds:
            output = file.with_name(what + suffix)
            done = run("export", file, "--what", what, "--output", output)
            if what == "script":  # The sample has a missing observation.
                assert (done.exit_code, "hmmlearn" in done.stderr) == (2, True)
            elif what == "forecast" and not has_numbers(sample.scenario()):
                assert (done.exit_code, "forecast of numbers" in done.stderr) == (2, True)
            elif what == "lesson":
                assert (done.exit_code, "no lesson" in done.stderr) == (2, True)
            elif what in unsuited:
                assert (done.exit_code, f"A {what} needs" in done.stderr) == (2, True)
            else:
                assert (done.exit_code, output.stat().st_size > 20) == (0, True), done.stderr


def test_every_page_shows_it(sample, open_window):
    window = open_window(sample.scenario())
    for key in PAGES:
        window.session.page_requested.emit(key)
        wait(window.session)
        view = window.stage.view
        view.player.go(view.player.count - 1)
        wait(window.session)
        assert check_results(window) or key in ("fit", "lab"), key
        assert not window.grab().isNull()


def test_every_view_of_the_data_shows_it(sample, open_window):
    window = open_window(sample.scenario())
    window.stage.open("data")
    view = window.stage.view
    for key in views_of(window.scenario, 0):
        view.buttons[key].click()
        wait(window.session)
        assert window.stage.current and view.figures(), key
        assert not window.grab().isNull()
