"""Checks, remedies, classes, transforms and profiles, where one meets another."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import hmmgui
from hmmgui.core import compiled
from hmmgui.data import Dataset, ReadOptions, attach, read_dataset
from hmmgui.data.transforms import quantity_name, transformed
from hmmgui.learning import LabSettings, run_lab
from hmmgui.learning.checking.findings import Remedy
from hmmgui.learning.checking.remedies import remedied
from hmmgui.learning.checking.structure import is_drawn
from hmmgui.learning.keeping import lost_to_fit, with_fit
from hmmgui.learning.training import History, TrainSettings, learned_from
from hmmgui.learning.workers import one_blas_thread
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.labels import data_name

DIFFERENCE = Remedy("", transform="difference")


def reopened(scenario, tmp_path):
    hmmgui.save(scenario, tmp_path / "saved.json")
    return hmmgui.load(tmp_path / "saved.json")


@pytest.fixture(scope="module")
def classes():
    """The classes take turns, and the second comes first."""
    random = np.random.default_rng(0)
    sequences = [random.normal(mean, 1, 60) for mean in [20, 0] * 4]
    return hmmgui.fit_classes(sequences, ["1", "0"] * 4, states=1, family="gaussian").scenario


def test_a_class_learns_from_its_own_sequences(classes):
    own = np.concatenate([series.observations for series in classes.sequences[1::2]])
    assert History(classes, TrainSettings(3)).trained.model.emission.means == pytest.approx([own.mean()])
    assert (data_name(classes), classes.heading) == ("class “0”", "Class “0”, one of 2 models")
    scenario, index = learned_from(classes, 3, alone=False)
    assert (len(scenario.sequences), scenario.sequence_name(index)) == (4, "Sequence 4")
    with pytest.raises(hmmgui.InputError, match="learns from class “0”"):
        learned_from(classes, 2, alone=False)


def test_a_class_is_judged_by_its_own_sequences(classes):
    assert hmmgui.check(classes).verdict == "Class “0”: No fault was found in 240 observations."
    low, high = hmmgui.intervals(classes, samples=80).bounds["emission"][0, 0]
    assert high - low == pytest.approx(2 * 1.96 / 240**0.5, rel=0.25)


def test_a_remedy_for_one_class_leaves_the_others(classes):
    sequences = list(classes.sequences)
    sequences[3] = replace(sequences[3], observations=np.where(np.arange(60) == 7, 90, sequences[3].observations))
    spiked = History(replace(classes, sequences=tuple(sequences)), TrainSettings(2)).trained
    check = hmmgui.check(replace(spiked, sequences=tuple(sequences)))
    after = check.remedied(check.findings[0].remedies[0])
    assert np.argwhere(np.isnan([series.observations for series in after.sequences])).tolist() == [[3, 7]]
    assert after.models == classes.models and hmmgui.check(after).passed


def test_a_transform_fits_every_class_again(classes):
    after = remedied(classes, DIFFERENCE)
    assert [(each.title, each.transform.name) for each in (after, *after.models)] == [(c, "difference") for c in "01"]
    assert lost_to_fit(classes, after) == []


def test_a_fit_of_all_classes_does_not_pass_for_one(classes):
    for found in hmmgui.fit(classes, states=1), hmmgui.fit(classes, like=classes):
        assert (found.scenario.title, found.scenario.models) == ("", ())
        kept = with_fit(classes, found.scenario)
        assert [each.title for each in (kept, *kept.models)] == ["All classes", "0", "1"]
        assert kept.models[0].grids == classes.grids


def test_a_fit_remembers_its_own_transform_and_not_its_patterns():
    levels = Dataset((Series(np.random.default_rng(0).normal(size=50)),))
    like = hmmgui.fit(transformed(levels, "difference"), states=1).scenario
    assert hmmgui.fit(levels, like=like).scenario.transform is None
    assert hmmgui.fit(np.diff(levels.pooled()), like=like).scenario.transform == like.transform


def test_training_a_profile_counts_only_its_arrows_as_parameters():
    profile = hmmgui.profile(["ACGT", "AGGT"])
    # The start and 10 states choose among 3 arrows, the last 3 among 2, and 9 states among 4 letters.
    assert f"for {11 * 2 + 3 + 9 * 3} free" in History(profile, TrainSettings(1)).diagnoses[-1].text


def test_a_transform_keeps_a_drawn_structure():
    moves = [[0.9, 0, 0.1], [0, 0.8, 0.2], [0.5, 0.5, 0]]
    drawn = Scenario.of(hmmgui.HMM([0, 0, 1], moves, hmmgui.Gamma([90, 110], [50, 50]), silent=[2]), "abc")
    prices = 100 + np.random.default_rng(0).normal(size=200).cumsum()
    drawn = replace(
        drawn,
        sequences=(Series(prices),),
        transition=replace(drawn.transition, locked=frozenset({(0, 0)})),
        emission=replace(drawn.emission, locked=frozenset({(0, 0)})),
        notation="durbin",
    )
    after = remedied(drawn, DIFFERENCE)
    assert (after.states, after.silent, after.notation) == (drawn.states, {"c"}, "durbin")
    assert after.model.transition[0] == pytest.approx(moves[0])
    assert abs(after.model.emission.means[:2]).max() < 5
    assert lost_to_fit(drawn, after) == ["the locks"]


def test_a_zero_is_the_users_unless_a_fit_left_it(tmp_path):
    typed = Scenario.of(hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0, 1]], hmmgui.Gaussian([0, 9], [1, 1])))
    assert is_drawn(typed) and is_drawn(reopened(typed.with_model(typed.model), tmp_path))
    steps = np.random.default_rng(0).normal(np.repeat([0, 30], 50))
    fitted = replace(hmmgui.fit(steps, states=2).scenario, states=("before", "after"))
    assert fitted.model.transition[1, 0] == 0
    assert not is_drawn(fitted) and not is_drawn(reopened(fitted, tmp_path))
    edited = replace(fitted, transition=Grid(np.eye(2)))
    assert is_drawn(edited) and is_drawn(reopened(edited, tmp_path))


def test_a_visible_chain_takes_its_rivals_symbols():
    chain = Scenario.of(hmmgui.HMM([0.5, 0.5], [[0.5, 0.5]] * 2), "ab")
    chain = replace(chain, models=(Scenario.of(hmmgui.HMM([1 / 3] * 3, [[1 / 3] * 3] * 3), "abc"),))
    steps = [Series(np.array([0, 1], np.int32))]
    assert not attach(chain, Dataset.of_symbols(steps, "ab")).hidden
    found = hmmgui.compare(attach(chain, Dataset.of_symbols(steps, "ac")), [["a", "c"]])
    assert np.exp(found.log_likelihoods[0]) == pytest.approx([0, 1 / 9])


def test_differences_of_decimals_are_decimals_and_are_named():
    values = np.array([1.13, 1.09, np.nan, 1628.75, 1613.63, 1 / 3, 1e-20, 3e-20])
    dataset = transformed(Dataset((Series(values),)), "difference")
    np.testing.assert_array_equal(dataset.pooled(), [-0.04, np.nan, np.nan, -15.12, *np.diff(values[4:])])
    scenario = attach(Scenario.of(hmmgui.HMM([1], [[1]], hmmgui.Gaussian([0], [1]))), dataset)
    assert quantity_name(scenario.with_variable_names(["DAX"]), 0, 40) == "DAX (differences)"


def test_many_sequences_align_as_each_does_alone():
    """Long enough to be recentred, and with few distinct probabilities, so that many paths tie."""
    random = np.random.default_rng(0)
    profile = hmmgui.profile(["".join(random.choice(list("ACGT"), 120)) for _row in range(2)])
    sequences = [random.integers(0, 4, 260) for _sequence in range(64)]
    with compiled():
        together = hmmgui.align(profile, sequences)
        halves = hmmgui.align(profile, sequences[:32]) + hmmgui.align(profile, sequences[32:])
    assert [row.replace("-", "").replace(".", "") for row in together] == [
        row.replace("-", "").replace(".", "") for row in halves
    ]


def test_given_likelihoods_are_no_density():
    assert not hmmgui.Likelihoods(2).form.is_density
    assert hmmgui.Gaussian([0], [1]).form.is_density


@pytest.mark.parametrize(
    ("by", "expected"), [("2", ["alpha", "beta"]), ("OS", ["Homo sapiens", "Mus"]), ("kind", ["x", "y"])]
)
def test_classes_come_from_fasta_headings(tmp_path, by, expected):
    path = tmp_path / "two.fa"
    path.write_text(">a|alpha OS=Homo sapiens kind=x\nACGT\n>b beta [kind=y] [OS=Mus]\nGGCC\n")
    assert [series.label for series in read_dataset(path, ReadOptions(by=by)).sequences] == expected
    with pytest.raises(hmmgui.InputError, match="has no “9”"):
        read_dataset(path, ReadOptions(by="9"))


def test_blas_is_limited_until_the_last_pool_ends():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), ExitStack(), ExitStack()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        during = threads()
        second.close()
        assert during <= {1} and threads() == before


def test_the_lab_learns_a_profile_as_a_profile():
    profile = hmmgui.profile(["ACGT", "AGGT", "AC-T"])
    learned = run_lab(profile, LabSettings(sequences=20, iterations=3, starts=2)).learned.model
    assert not learned.topology.moves[~profile.model.topology.arrows].any()
    assert not np.allclose(learned.transition, profile.model.transition, atol=0.05)


def test_a_trained_segmenter_still_reads_new_text():
    counted = hmmgui.fit_segmenter("我们 喜欢 学习 。\n他 在 图书馆 学习 。").scenario
    trained = History(counted, TrainSettings(3)).trained
    assert trained.grids != counted.grids
    assert "".join(hmmgui.segment(trained, "我们 读 abc 12！")) == "我们读abc12！"
