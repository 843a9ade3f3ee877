"""Likelihoods that come with the observations."""

import json
import pickle

import numpy as np
import pytest

import hmmgui
from hmmgui import InputError, core
from hmmgui.gui.pages import PAGES
from hmmgui.scenario.edits import structure
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.scenario.typed.observations import parse_series, series_text
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import TRACES, build_trace
from tests.core.test_extremes import check_against_textbook
from tests.families.samples import Sample
from tests.families.test_interfaces import EXPORTS
from tests.gui.fresh_results import wait
from tests.steps.displayed import chains

GIVEN = Sample({"family": "likelihoods"}, [[0.9, 2], [0.7, 1e-200], None, [35, 0.2], [1, 3]], np.log, [], None)


def score(scenario):
    return core.log_likelihood(scenario.model, scenario.sequences[0].observations)


def test_a_long_sequence_against_the_textbook():
    scenario, steps = GIVEN.scenario(), np.random.default_rng(0).integers(5, size=2000)
    check_against_textbook(scenario.model, scenario.sequences[0].observations[steps], GIVEN.log_table()[steps])


def test_it_is_saved_typed_and_pickled_whole():
    scenario = GIVEN.scenario()
    assert json.loads(to_json(scenario))["emission"] == GIVEN.emission
    assert from_json(to_json(scenario)) == scenario
    assert parse_series(series_text(scenario.sequences[0], scenario), scenario) == scenario.sequences[0]
    assert pickle.loads(pickle.dumps(scenario.model)) == scenario.model


def test_the_columns_follow_their_states():
    scenario = GIVEN.scenario()
    edited = structure.move_state(structure.add_state(scenario), 0, 2)
    assert edited.variable_names == ("wild", "S3", "calm")
    assert edited.observed(edited.sequences[0])[:3] == [[2, 0, 0.9], [1e-200, 0, 0.7], [None] * 3]
    for each in (edited, structure.remove_states(edited, [1])):
        assert score(from_json(to_json(each))) == pytest.approx(score(scenario))
    alone = structure.remove_states(scenario, [0])
    assert score(from_json(to_json(alone))) == pytest.approx(GIVEN.log_table()[:, 1].sum())
    assert not structure.add_state(structure.remove_states(alone, [0])).review.problems


def test_a_silent_state_takes_no_notice_of_its_column():
    scenario = GIVEN.scenario(silent=["wild"], transition=[[0.8, 0.2], [1, 0]])
    assert score(scenario) == pytest.approx(GIVEN.log_table()[:, 0].sum())


def test_every_formula_works_out_as_it_is_shown():
    steps = [
        s
        for key in set(TRACES) - {"sampling"}
        for s in build_trace(key, GIVEN.scenario(), notation=Notation(digits=12))
    ]
    sides = [np.array(each, float) for step in steps for each in chains(step) if each[1:]]
    assert len(sides) > 100
    assert all(each == pytest.approx(each[0], abs=1e-9) for each in sides)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: core.sample(GIVEN.scenario().model, 3), "cannot be sampled"),
        (lambda: hmmgui.fit(GIVEN.scenario(), 2), "no parameters"),
        (lambda: hmmgui.fit(GIVEN.scenario(), like=GIVEN.scenario()), "no parameters"),
        (lambda: GIVEN.scenario(sequences=[{"observations": [[1, 1], [1, None]]}]), "Step 2 .* only some states"),
        (lambda: GIVEN.scenario(sequences=[{"observations": [[1, -2]]}]), "a likelihood is a number from 0"),
        (lambda: GIVEN.scenario(emission=[GIVEN.emission, {"family": "poisson", "rates": [1, 2]}]), "only variable"),
    ],
)
def test_what_cannot_be_done_is_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_the_commands_and_exports_work_or_say_why_not(tmp_path, run, qapp):
    hmmgui.save(GIVEN.scenario(), file := tmp_path / "model.json")
    (data := tmp_path / "scores.csv").write_text("wild,calm\n2,0.5\n")
    assert json.loads(run("score", file, "--data", data, "--json").stdout)["log_likelihood"] == pytest.approx(
        np.log(1.1)
    )
    trained = run("train", file)
    assert (trained.exit_code, "alike" in trained.stdout + trained.stderr) == (0, False)
    assert [run(command, file).exit_code for command in ("decode", "forecast", "sample")] == [0, 0, 2]
    for suffix, kinds in EXPORTS.items():
        for what in kinds:
            done = run("export", file, "--what", what, "--output", file.with_name(what + suffix))
            needed = what in ("trellis", "graph", "network", "series", "table", "report", "steps")
            assert done.exit_code in ((0,) if needed else (0, 2)), (what, done.stderr)


def test_every_page_shows_it(open_window):
    window = open_window(GIVEN.scenario())
    for key in PAGES:
        window.session.page_requested.emit(key)
        wait(window.session)
        player = window.stage.view.player
        player.go(player.count - 1)
        wait(window.session)
        assert not window.grab().isNull()


def test_the_train_command_learns_the_moves(run, tmp_path):
    hmmgui.save(scenario := GIVEN.scenario(), tmp_path / "given.json")
    trained = json.loads(run("train", tmp_path / "given.json", "--iterations", 1, "--json").stdout)["model"]
    assert trained["transition"] == pytest.approx(
        core.baum_welch(scenario.model, scenario.sequences, 1).model.transition
    )
