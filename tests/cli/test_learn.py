import json
import signal
import time

import pytest

import hmmgui
from hmmgui.learning import fitting, training
from hmmgui.progress import Cancelled
from hmmgui.scenario.examples import example

TRIP, CASINO = example().path, example("dishonest-casino").path


def answer(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_train_prints_and_saves_the_same_model(run, tmp_path):
    tree = answer(run("train", TRIP, "--iterations", 3, "--tolerance", 0, "--output", tmp_path / "a.json", "--json"))
    assert (len(tree["log_likelihoods"]), tree["stop_reason"]) == (4, "iterations")
    assert hmmgui.load(tmp_path / "a.json").model.transition.tolist() == tree["model"]["transition"]
    score = answer(run("score", tmp_path / "a.json", "--json"))
    assert score["log_likelihood"] == pytest.approx(tree["log_likelihoods"][-1])
    assert "Too little data" in run("train", TRIP).stdout


def test_ctrl_c_keeps_the_best_so_far(run, tmp_path, monkeypatch):
    keep = training.History._keep

    def interrupted(history, iteration, *rest):
        keep(history, iteration, *rest)
        if iteration == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(training.History, "_keep", interrupted)
    tree = answer(run("train", TRIP, "--output", tmp_path / "a.json", "--json"))
    assert (len(tree["log_likelihoods"]), tree["stop_reason"]) == (3, "cancelled")
    assert hmmgui.load(tmp_path / "a.json").model.start.tolist() == pytest.approx(tree["model"]["start"])


def test_sample_fit_and_evaluate(run, tmp_path):
    data, model = tmp_path / "rolls.csv", tmp_path / "model.json"
    run("sample", CASINO, "--length", 3000, "--seed", 1, "--output", data)
    best = answer(run("evaluate", CASINO, "--data", data, "--json"))
    counted = answer(run("fit", data, "--json"))
    assert sorted(counted["model"]["states"]) == sorted(best["states"])
    searched = answer(
        run("fit", data, "--state-column", "", "--states", 2, "--restarts", 8, "--output", model, "--json")
    )
    assert searched["log_likelihood"] >= counted["log_likelihood"]
    judged = answer(run("evaluate", model, "--data", data, "--json"))
    assert sum(map(sum, judged["confusion"])) == 3000
    assert judged["accuracy"] > best["accuracy"] - 0.07
    assert "is taken to be" in run("evaluate", model, "--data", data).stdout


def test_fit_chooses_the_number_of_states(run, shared):
    tree = answer(run("fit", shared / "data" / "nile.csv", "--restarts", 10, "--json"))
    assert tree["model"]["emission"]["means"] == pytest.approx([851, 1097], abs=0.5)
    assert min(tree["candidates"], key=lambda candidate: candidate["bic"])["states"] == 2


def test_lab(run):
    words = "lab", CASINO, "--sequences", 10, "--iterations", 5, "--starts", 2
    tree = answer(run(*words, "--json"))
    assert (len(tree["training"]), len(tree["held_out"]), sum(map(sum, tree["confusion"]))) == (6, 6, 200)
    assert f"reaches {tree['true_accuracy']:.1%}" in run(*words).stdout


def test_compare(run, tmp_path):
    run("train", TRIP, "--output", tmp_path / "trained.json")
    tree = answer(run("compare", TRIP, tmp_path / "trained.json", "--json"))
    assert tree["models"] == ["Shanghai trip", "Shanghai trip (2)"]
    assert tree["sequences"][1]["best"] == ["Shanghai trip (2)"]
    assert tree["sequences"][0]["log_likelihoods"][0] == pytest.approx(-2.3082, abs=1e-4)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("evaluate", TRIP), "no true states"),
        (("compare", TRIP), "only one model"),
        (("train", TRIP, "--tolerance", "nan"), "tolerance"),
        (("train", TRIP, "--output", "data.csv"), ".json"),
        (("fit", TRIP, "--output", "no/such/folder.json"), "folder"),
        (("fit", TRIP, "--family", "gaussian"), "not a number"),
        (("fit", "absent.csv"), "absent.csv"),
    ],
)
def test_refusals(run, words, named):
    result = run(*words)
    assert result.exit_code == 2
    assert named in result.stderr


@pytest.mark.parametrize("has_model", [False, True])
def test_ctrl_c_in_the_first_class_keeps_any_model_or_says_that_there_is_none(run, tmp_path, monkeypatch, has_model):
    data, output = tmp_path / "data.csv", tmp_path / "out.json"
    data.write_text("kind,x\n" + "".join(f"{kind},{t * 37 % 11}.5\n" for kind in "ab" for t in range(60)))
    output.write_text("as it was")
    report, first = fitting._report, iter([True])

    def interrupted(*given):
        report(*given)
        if next(first, False):
            signal.raise_signal(signal.SIGINT)
            while not given[2].cancelled:
                time.sleep(0.001)

    def at_once(*_given, **_keys):
        raise Cancelled

    monkeypatch.setattr(fitting, *(("_report", interrupted) if has_model else ("search_sizes", at_once)))
    result = run("fit", data, "--by", "kind", "--states", 2, "--output", output)
    if has_model:
        assert "cancelled" in result.stdout and len(hmmgui.load(output).models) == 1
    else:
        assert result.exit_code == 1 and "Stopped before there was a result." in result.output
        assert output.read_text() == "as it was"
