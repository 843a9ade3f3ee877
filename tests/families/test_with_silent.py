"""A silent state that every move into one state must pass changes no answer, for any family, command or page."""

import json
from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui import core
from hmmgui.gui.pages import PAGES
from hmmgui.gui.pages.data.results import views_of
from hmmgui.learning.evaluation import evaluate
from hmmgui.scenario import Grid, Series
from hmmgui.scenario.edits.silence import set_silent
from hmmgui.scenario.edits.structure import add_state, move_state
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import TRACES, build_trace
from tests.families.test_interfaces import EXPORTS
from tests.gui.fresh_results import check_results, wait
from tests.steps.displayed import chains


def with_gate(scenario):
    """State 0 is silent, and leads to the former state 0."""
    gated = move_state(add_state(scenario, "gate"), len(scenario.states), 0)
    rows = np.vstack([gated.start.values.T, gated.transition.values])
    rows[:, 0], rows[:, 1] = rows[:, 1].copy(), 0
    rows[1, :2] = 0, 1
    return set_silent(replace(gated, start=Grid.of(rows[0]), transition=Grid.of(rows[1:])), [0], True)


@pytest.fixture
def files(sample, tmp_path):
    for name, scenario in (("plain", sample.scenario()), ("gated", with_gate(sample.scenario()))):
        hmmgui.save(scenario, tmp_path / f"{name}.json")
    return tmp_path / "plain.json", tmp_path / "gated.json"


def test_the_commands_give_the_same_answers(files, run):
    def both(key, *words):
        outputs = [run(*words[:1], file, *words[1:], "--json") for file in files]
        assert [done.exit_code for done in outputs] == [0, 0], outputs[1].stderr
        trees = [json.loads(done.stdout) for done in outputs]
        return [tree[key] if key in tree else tree["sequences"][0].get(key) for tree in trees]

    for question in (
        ("log_likelihood", "score"),
        ("log_probability", "decode"),
        ("log_probability", "decode", "--method", "posterior"),
        ("log_likelihoods", "train", "--iterations", 2),
        ("means", "forecast", "--steps", 2),
        ("quantiles", "forecast"),
        *([("residuals", "check")] if run("check", files[0]).exit_code == 0 else []),
    ):
        plain, gated = both(*question)
        np.testing.assert_allclose(np.array(gated, float), np.array(plain, float), rtol=1e-6, atol=1e-9)
    plain, gated = both("path", "decode")
    assert [state for state in gated if state != "gate"] == plain
    assert gated.count("gate") == plain.count(hmmgui.load(files[0]).states[0])


def test_every_formula_works_out_as_it_is_shown(sample):
    scenario = with_gate(sample.scenario())
    for key in TRACES:
        if key == "sampling" and scenario.form.family.by_state:
            continue
        for step in build_trace(key, scenario, notation=Notation(digits=12)):
            for sides in chains(step):
                assert np.array(sides, float) == pytest.approx(np.array(sides[:1] * len(sides), float), abs=1e-9), step


@pytest.fixture
def numbers():
    plain = core.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], core.Gaussian([100, 900], [2500, 9e4]))
    drawn = core.sample_many(plain, 80, 4, seed=0)
    return replace(hmmgui.Scenario.of(plain), sequences=tuple(Series(seen, states=path) for path, seen in drawn))


@pytest.mark.parametrize("count", [True, False])
def test_a_fit_keeps_the_silent_states_and_finds_the_same(numbers, count):
    plain, gated = (hmmgui.fit(each, like=each, count=count, restarts=6) for each in (numbers, with_gate(numbers)))
    assert gated.scenario.silent == {"gate"}
    assert gated.log_likelihood == pytest.approx(plain.log_likelihood, abs=0.01)
    assert [each.kind for each in gated.diagnoses if each.warning] == []
    assert evaluate(gated.scenario).accuracy == evaluate(plain.scenario).accuracy


@pytest.mark.parametrize("seed", range(6))
def test_of_two_fits_that_tie_the_one_with_the_drawn_states_is_taken(numbers, seed):
    gated = with_gate(numbers)
    assert evaluate(hmmgui.fit(gated, like=gated, count=False, seed=seed).scenario).accuracy > 0.9


@pytest.mark.parametrize("fault", [lambda x: x, np.square, lambda x: x + 40 * np.arange(80), lambda x: [1e6, *x[1:]]])
def test_a_check_finds_the_same_and_its_remedies_keep_the_silent_states(numbers, fault):
    faulty = replace(numbers, sequences=tuple(Series(np.array(fault(s.observations))) for s in numbers.sequences))
    plain, gated = (
        hmmgui.check(hmmgui.fit(each, like=each, restarts=4).scenario) for each in (faulty, with_gate(faulty))
    )
    assert [each.kind for each in gated.findings] == [each.kind for each in plain.findings]
    for remedy in (remedy for each in gated.findings for remedy in each.remedies if not remedy.transform):
        assert gated.remedied(remedy).silent == {"gate"}


def test_intervals_leave_the_silent_state_s_emissions_out(numbers, tmp_path, run):
    hmmgui.save(with_gate(numbers), file := tmp_path / "gated.json")
    found = json.loads(run("fit", file, "--like", file, "--intervals", "--json").stdout)
    assert found["model"]["silent"] == ["gate"]
    silent, (low, high), _other = found["intervals"]["emission"]["means"]
    assert silent is None and low < 100 < high


def test_every_export_is_written_or_refused(numbers, tmp_path, run, qapp):
    hmmgui.save(with_gate(numbers), file := tmp_path / "gated.json")
    for suffix, kinds in EXPORTS.items():
        for what in set(kinds) - {"pair", "map", "lesson"}:
            done = run("export", file, "--what", what, "--output", file.with_name(what + suffix))
            assert done.exit_code == 2 * (what == "script"), (what, done.stderr)
    assert "no silent states" in done.stderr
    assert "gate,,\n" in file.with_name("emissions.csv").read_text()


def test_every_page_shows_it(sample, open_window):
    window = open_window(with_gate(sample.scenario()))
    for key in PAGES:
        window.session.page_requested.emit(key)
        wait(window.session)
        for step in (0, window.stage.view.player.count - 1):
            window.stage.view.player.go(step)
            wait(window.session)
            assert not window.grab().isNull()
        assert check_results(window) or key in ("fit", "lab") or window.scenario.form.family.by_state, key
    window.stage.open("data")
    for key in views_of(window.scenario, 0):
        window.stage.view.buttons[key].click()
        wait(window.session)
        assert window.stage.current and window.stage.view.figures(), key
        assert not window.grab().isNull()
