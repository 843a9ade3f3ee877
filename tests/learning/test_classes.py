"""A model for each class, and classifying by them."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui import InputError
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.learning import comparison
from hmmgui.progress import Cancelled, Progress
from hmmgui.scenario import Series

TRAINING = "id,kind,base\n" + "".join(
    f"{number},{kind},{base}\n"
    for number, (kind, bases) in enumerate([("+", "CGCGGC"), ("-", "ATTATA"), ("+", "GCGCCG"), ("-", "TATAAT")])
    for base in bases
)


def answer(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def write(tmp_path):
    def written(text, name="data.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


@pytest.fixture
def models(run, write, tmp_path):
    answer(run("fit", write(TRAINING), "--by", "kind", "--states", 1, "--output", tmp_path / "m.json", "--json"))
    return tmp_path / "m.json"


def test_one_file_holds_every_class_with_one_alphabet_and_nothing_impossible(models):
    saved = hmmgui.load(models)
    assert comparison.model_names(saved) == ["+", "-"]
    assert [series.label for series in saved.sequences] == ["+", "-", "+", "-"]
    assert saved.symbols == saved.models[0].symbols == ("A", "C", "G", "T")
    assert saved.emission.values[0] == pytest.approx(np.array([0.1, 6.1, 6.1, 0.1]) / 12.4)


def test_compare_counts_the_right_the_wrong_the_tied_and_classes_with_no_model(run, models, write):
    rows = ["1,+,C", "1,+,N", "2,+,A", "2,+,A", "3,-,T", "3,-,T", "4,-,A", "4,-,C", "5,other,G", "5,other,G"]
    found = answer(
        run("compare", models, "--data", write("\n".join(["id,kind,base", *rows])), "--by", "kind", "--json")
    )
    assert (found["accuracy"], found["classes"], found["undecided"]) == (2 / 5, ["+", "-", "other"], [0, 1, 0])
    assert found["confusion"] == [[1, 1, 0], [0, 1, 0], [1, 0, 0]]
    assert "taken as missing, since no class has them: N" in found["read"]["notes"]


def test_classes_that_name_no_model_are_refused(run, models, write):
    result = run("compare", models, "--data", write("id,kind,base\n1,x,C\n1,x,G\n"), "--by", "kind")
    assert result.exit_code and "No class is the name of a model" in result.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind,x\na,1.5\na,2.5\nb,3.5\nb,4.5\nb,5.5\na,6.5\n", [("a", 2), ("b", 3), ("a", 1)]),
        ("id,kind,x\n1,a,1.5\n2,a,2.5\n2,a,2.5\n1,b,3.5\n1,b,3.5\n2,b,4.5\n", [("a", 1), ("a", 2), ("b", 2), ("b", 1)]),
        ("id,kind,x\n1,a,1.5\n1,,2.5\n2,,3.5\n2,,4.5\n3,b,1.5\n3,,2.5\n", [("a", 2), ("", 2), ("b", 2)]),
        ("kind,t1,t2,t3\na,1.5,2,3\nb,4,5,\na,7,8,9\n", [("a", 3), ("b", 2), ("a", 3)]),
    ],
)
def test_a_sequence_has_one_class(write, text, expected):
    read = read_dataset(write(text), ReadOptions(by="kind"))
    assert [(series.label, len(series)) for series in read.sequences] == expected


def test_a_zero_that_one_class_never_showed_stays_possible_in_it():
    sequences = [[0.0, 1.5, 2.5, 0.0, 3.0], [7.0, 8.5, 9.0, 6.5]]
    found = hmmgui.fit_classes(sequences, ["dry", "wet"], states=1, family="gamma")
    assert np.isfinite(hmmgui.compare(found.scenario, [[0.0, 8.0]]).log_likelihoods).all()


def test_each_class_gets_the_fit_that_it_would_get_alone():
    random = np.random.default_rng(0)
    sequences = [random.normal(mean, 1, 30) for mean in (0, 5, 0, 5)]
    found = hmmgui.fit_classes(sequences, [10, 2, 10, 2], states=2)
    assert list(found.fits) == ["2", "10"]
    assert found.fits["10"].model == hmmgui.fit(sequences[::2], 2).model
    assert hmmgui.compare(found.scenario, sequences, [10, 2, 2, 2]).classification.accuracy == 3 / 4
    with pytest.raises(InputError, match="3 classes for 4 sequences"):
        hmmgui.fit_classes(sequences, [1, 2, 3])
    with pytest.raises(Cancelled):
        hmmgui.fit_classes(sequences, [1, 2, 1, 2], progress=Progress(cancelled=True))


def test_cancelling_keeps_the_classes_that_are_done_and_gives_the_others_a_rough_model():
    class Impatient(Progress):
        def check(self):
            self.cancelled = self.fraction > 1 / 12
            super().check()

    random = np.random.default_rng(0)
    sequences = [random.normal(20 * k + 5 * (np.arange(200) // 25 % 2)) for k in range(12)]
    found = hmmgui.fit_classes(sequences, range(12), states=2, progress=Impatient())
    cancelled = [each.search.cancelled for each in found.fits.values()]
    assert not cancelled[0] and cancelled[-1]
    assert next(each.text for each in found.diagnoses if each.kind == "cancelled").endswith("11.")
    for k, each in enumerate(found.fits.values()):
        assert each.model.emission.means == pytest.approx([20 * k, 20 * k + 5], abs=0.5)


def test_renaming_a_model_renames_its_class(models):
    renamed = comparison.rename_model(hmmgui.load(models), 1, "sea")
    assert comparison.compare(renamed).classification.accuracy == 1


@pytest.mark.parametrize("emission", [None, hmmgui.Categorical(np.eye(2))])
@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", "H, H, edge\nH, T\n"), ("a.csv", "id,x\n1,H\n1,edge\n2,H\n2,T\n")]
)
def test_a_symbol_that_only_a_later_model_has_is_merely_impossible_under_the_first(
    run, write, tmp_path, emission, name, text
):
    first = hmmgui.Scenario.of(hmmgui.HMM([0.5, 0.5], np.full((2, 2), 0.5), emission), "HT", "HT" if emission else "")
    second = hmmgui.Scenario.of(hmmgui.HMM([1], [[1]], hmmgui.Categorical([[0.4, 0.4, 0.2]])), "S", ["H", "T", "edge"])
    hmmgui.save(first, tmp_path / "1.json")
    hmmgui.save(second, tmp_path / "2.json")
    found = answer(run("compare", tmp_path / "1.json", tmp_path / "2.json", "--data", write(text, name), "--json"))
    assert [each["best"] for each in found["sequences"]] == [["2"], ["Model 1"]]
    assert found["sequences"][0]["log_likelihoods"][0] is None


def test_cpg_log_odds_build_up_by_the_ratios_of_the_transitions():
    """The two chains of Durbin et al. (1998), section 3.1, whose table gives C→G 1.812 bits and G→C 0.461."""
    island = [[0.180, 0.274, 0.426, 0.120], [0.171, 0.368, 0.274, 0.188], [0.161, 0.339, 0.375, 0.125]]
    sea = [[0.300, 0.205, 0.285, 0.210], [0.322, 0.298, 0.078, 0.302], [0.248, 0.246, 0.298, 0.208]]
    tables = (np.array([*rows, [0.25] * 4]) for rows in (island, sea))
    plus, minus = (hmmgui.Scenario.of(hmmgui.HMM([0.25] * 4, t / t.sum(1)[:, None]), "ACGT") for t in tables)
    scenario = replace(plus, models=(minus,), sequences=(plus.series(list("CGCG")),))
    bits = comparison.running_scores(scenario, 0).log_odds / math.log(2)
    assert bits == pytest.approx(np.cumsum([0, 1.812, 0.461, 1.812]), abs=0.005)


def test_spoken_digits(run, shared, tmp_path):
    training, test = (shared / f"data/digits_{part}.csv.gz" for part in ("train", "test"))
    options = "--by", "digit", "--states", 5, "--family", "gaussian", "--output", tmp_path / "digits.json", "--json"
    answer(run("fit", training, *options))
    found = answer(run("compare", tmp_path / "digits.json", "--data", test, "--by", "digit", "--json"))
    assert found["total"] == 150 and found["accuracy"] >= 0.98


def test_a_wrong_answer_is_set_against_the_true_class():
    means = {"a": 0, "b": 1, "c": 2, "d": 3, "e": 90}
    first, *rivals = (
        replace(hmmgui.Scenario.of(hmmgui.HMM([1], [[1]], hmmgui.Gaussian([mean], [1]))), title=name)
        for name, mean in means.items()
    )
    sequences = tuple(Series(np.zeros(2), label=label) for label in "aee")
    found = comparison.compare(scenario := replace(first, models=tuple(rivals), sequences=sequences))
    assert [comparison.running_scores(scenario, index).pair for index in (0, 1)] == [(0, 1), (0, 4)]
    assert "is of class “e”, but “a”" in found.verdict(1)
    assert [found.classification.sequences_in(row, 0) for row in (0, 1, 4)] == [[0], [], [1, 2]]
    assert found.models_table(1).row(4)[-1] != 0  # It is below the smallest float.


@pytest.mark.parametrize(("steps", "warned"), [(8, True), (40, False)])
def test_each_variable_of_a_step_counts_as_data(steps, warned):
    found = hmmgui.fit(np.random.default_rng(0).normal(size=(steps, 10)), 1, "gaussian")
    assert ("little-data" in [each.kind for each in found.diagnoses]) == warned
