"""Every number says what it is a number of: which sequence, which stretch, which base of logarithm."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hmmgui.core import HMM, Categorical, baum_welch, log_likelihood
from hmmgui.errors import InputError
from hmmgui.export.report import report
from hmmgui.figures.palette import LIGHT
from hmmgui.scenario import Cell, Grid, Scenario, Series
from hmmgui.scenario.file.reading import load
from hmmgui.scenario.file.writing import save
from hmmgui.steps.algorithms.ranking import Ranking
from hmmgui.steps.chain.limit import LongRun
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Span
from hmmgui.steps.rendering import step_html, step_text
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step, equation
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import TRACES, build_trace
from hmmgui.steps.why.rivals import own_rival
from hmmgui.steps.why.sensitivity import sensitivity
from hmmgui.table import Table

PLAIN, BITS = Notation(), Notation("log2")


def coins(*sequences, **changes):
    model = HMM([0.5, 0.5], [[0.75, 0.25], [0.5, 0.5]], Categorical([[0.5, 0.5], [0.75, 0.25]]))
    return replace(Scenario.of(model), sequences=tuple(Series(np.array(each)) for each in sequences), **changes)


def test_a_product_over_a_stretch_is_named_so_and_stands_beside_both_totals():
    rival = np.zeros(10, np.intp)
    rival[3] = 1
    text = step_text(own_rival(Solution(coins([1] * 10), 0), rival).step(PLAIN)).splitlines()
    assert text[0].startswith("best path (t = 4) = 0.75 × 0.5 × 0.75 = 0.2813")
    assert text[1].startswith("your path (t = 4) = ")
    # 0.5¹¹ × 0.75⁹, and a ninth of it.
    assert text[3] == "P(whole path, O) = 3.666 × 10⁻⁵ (best path),  4.074 × 10⁻⁶ (your path)"


@pytest.mark.parametrize("key", sorted(TRACES.keys() - {"posterior"}))
@pytest.mark.parametrize("notation", [PLAIN, BITS])
def test_a_formula_that_uses_a_scaled_row_says_so(key, notation):
    scenario = coins([0, 0, 1], transition=Grid.of([[0.821, 0.178], [0.5, 0.5]]))
    used = 0
    for step in build_trace(key, scenario, 0, notation):
        if notation.text(math.log(0.821 / 0.999)) in step_text(step) and "0.821 becomes" not in step.prose:
            assert Cell("transition", 0, 0) not in step.highlight.parameters, step.title
        used += "scaled to sum to 1" in step_text(step) and "0.821 becomes 0.8218" in step_text(step)
    assert used


def test_what_if_is_centred_on_the_model_as_it_is_used():
    scenario = coins([0, 0, 1], transition=Grid.of([[0.82, 0.17], [0.5, 0.5]]))
    found = sensitivity(scenario, 0, Cell("transition", 0, 0))
    now = np.interp(found.now, found.values, found.log_likelihoods)
    assert now == pytest.approx(log_likelihood(scenario.model, [0, 0, 1]), abs=1e-9)


def test_a_start_before_the_first_observation_is_explained_wherever_it_is_used():
    scenario = coins([0, 1], start_before=True)
    steps = [build_trace(key, scenario)[0] for key in ("paths", "sampling")]
    steps.append(build_trace("paths", scenario, options=Options(path="S1 S2"))[0])
    steps.append(next(step for step in build_trace("baum-welch", scenario) if step.phase == "new parameters"))
    assert all("a move later, the table’s 0.5 becomes 0.625" in step_text(step) for step in steps)
    assert LongRun(scenario).after(0).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("key", sorted(TRACES.keys() - {"sampling"}))
def test_a_table_of_logarithms_names_its_base_and_its_sequence(key):
    for table in build_trace(key, coins([0], [0, 1, 1]), 1, BITS).tables():
        if any(isinstance(entry, float) and entry < 0 for row in table for entry in row):
            assert "log₂" in " ".join([table.title, *table.header]), table.title
        assert "Sequence 2" in table.title or "all 2 sequences" in table.title


def test_logarithms_are_labelled_outside_the_trellis_too():
    scenario = coins([0, 0])
    assert "with probability 0.1406 (log₂: −2.83)" in step_text(build_trace("viterbi", scenario, 0, BITS)[-1])
    ranking = Ranking(Solution(scenario, 0), 3)
    assert ranking.table(BITS).header[1] == "log₂ P(path, O)"
    assert ranking.contrasts[1].table("rival", BITS).header[-1] == "ratio so far (log₂)"
    assert build_trace("paths", scenario, 0, BITS, Options(path="S1 S2")).table().header[-1].endswith("(log₂)")
    assert any("log₂ P(O)" in block.header for block in report(scenario, 0, BITS).blocks if isinstance(block, Table))


def test_an_impossible_time_is_counted_as_the_trellis_counts():
    scenario = coins([0, 1], emission=Grid.of([[1, 0], [1, 0]]))
    with pytest.raises(InputError, match="at t = 1"):
        build_trace("posterior", scenario, 0, Notation(first_time=0))


def test_one_iteration_learns_from_all_sequences_or_from_one_and_says_which(run, tmp_path):
    both, single = tmp_path / "both.json", tmp_path / "single.json"
    save(coins([0, 0, 0], [0, 1, 1]), both)
    save(replace(coins(), sequences=(Series(np.array([0, 1, 1]), name="Sequence 2"),)), single)
    alone = run("explain", "baum-welch", both, "--sequence", 2, "--alone", "--json").stdout
    assert alone == run("explain", "baum-welch", single, "--json").stdout
    together = run("explain", "baum-welch", both, "--sequence", 2, "--numbers", "log2").stdout
    assert "log₂ P(all 2 sequences) before" in together and "learning from all 2 sequences" in together


def test_train_can_learn_from_one_sequence_and_saves_them_all(run, tmp_path):
    scenario, file = coins([0, 0, 0], [0, 1, 1]), tmp_path / "coins.json"
    save(scenario, file)
    assert "(ln, of “Sequence 2”)" in run("train", file, "--sequence", 2, "--iterations", 1, "--output", file).stdout
    trained = load(file)
    assert trained.model.transition == pytest.approx(baum_welch(scenario.model, [[0, 1, 1]], 1, 0).model.transition)
    assert len(trained.sequences) == 2 and run("train", file, "--sequence", 3).exit_code == 2


def test_the_exported_likelihood_curve_names_its_base_and_its_data(run, tmp_path):
    save(coins([0, 0, 0], [0, 1, 1]), file := tmp_path / "coins.json")
    options = "--what", "likelihood", "--numbers", "log2", "--sequence", 2, "--alone"
    assert run("export", file, *options, "--output", tmp_path / "curve.svg").exit_code == 0
    assert "P(“Sequence 2”)" in (tmp_path / "curve.svg").read_text("utf-8")


def test_compare_prints_the_base_of_its_logarithms(run, tmp_path):
    save(coins([0, 1]), file := tmp_path / "coins.json")
    assert "Model 1 (ln)" in run("compare", file, file).stdout


def test_a_long_note_never_interrupts_its_equation():
    note = Span("NOTE" + " and so on" * 6)
    lines = equation(Span("x"), Span("FIRST"), note=note), equation(None, Span("SECOND")), equation(Span("NEXT"))
    for count in (2, 3):
        html, words = step_html(Step("", "", lines[:count]), LIGHT), ["FIRST", "SECOND", "NOTE", "NEXT"][: count + 1]
        assert sorted(words, key=html.index) == words
