"""Work that is divided in two, here however small it is."""

import os
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hmmgui import core
from hmmgui.core import sequences
from hmmgui.core.inference import smoothing
from hmmgui.core.kernels import jit
from tests.core.oracle import extreme_case
from tests.core.test_compilation import printed
from tests.core.test_extremes import check_against_textbook
from tests.families.samples import SAMPLES


@pytest.fixture
def dividing(monkeypatch):
    def divide(cores=2):
        monkeypatch.setattr(sequences, "_WORTH_A_THREAD", 0)
        monkeypatch.setattr(jit, "_CORES", cores)

    return divide


@pytest.mark.parametrize("n", [1, 2, 3, 5, 9, 70])
def test_a_sequence_from_both_ends(n, either_way, dividing, monkeypatch):
    dividing()
    monkeypatch.setattr(jit, "CHUNK_CELLS", 7 * n)
    for seed in range(30 if n < 9 else 6):
        check_against_textbook(*extreme_case(seed, n, 23 + seed % 2))


@pytest.mark.parametrize("step", [0, 9, 10, 11, 19, 20])
def test_the_first_impossible_step_is_named_on_either_side_of_the_middle(step, dividing):
    dividing()
    model = core.HMM([1, 0], [[0.5, 0], [0, 0.5]], core.Categorical(np.eye(2)), end=[0.5, 0.5])
    values = np.arange(20) >= step
    if step == 20:
        model = core.HMM([1, 0], [[1, 0], [0, 0.5]], model.emission, end=[0, 0.5])
    assert (core.log_likelihood(model, values), core.impossible_at(model, values)) == (-np.inf, step)
    with pytest.raises(core.ImpossibleSequence) as refusal:
        core.posterior(model, values)
    assert refusal.value.time == step


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("long", [0, 10**6])
def test_every_family_learns_as_it_does_undivided(name, long, either_way, dividing, monkeypatch):
    scenario = SAMPLES[name].scenario()
    model, values = scenario.model, scenario.sequences[0].observations
    data = np.split(values[np.random.default_rng(0).integers(len(values), size=120)], [3, 50, 51, 90])
    monkeypatch.setattr(jit, "CHUNK_CELLS", 40)
    whole, gammas = core.expected_counts(model, data), core.posterior_many(model, data)
    monkeypatch.setattr(smoothing, "_LONG", long)
    answers = []
    for cores in (1, 2):
        dividing(cores)
        answers.append(core.expected_counts(model, data))
    for undivided, on_one, on_two in zip(whole, *answers, strict=True):
        assert_allclose(on_one, undivided, rtol=1e-9, atol=1e-11)
        assert_array_equal(on_one, on_two)
    assert_allclose(np.vstack(core.posterior_many(model, data)), np.vstack(gammas), atol=1e-13)


@pytest.mark.parametrize("layout", ["mixing", "left to right", "extreme"])
@pytest.mark.parametrize("n", [2, 5, 70])
def test_a_path_found_in_halves_is_the_one_that_the_table_gives(layout, n, dividing):
    """Symbols give many ties, which the last bit decides."""
    random = np.random.default_rng(n)
    moves = 0.5 * np.eye(n) + 0.5 / n if layout == "mixing" else 0.999 * np.eye(n) + 0.001 * np.eye(n, k=1)
    model = core.HMM(np.eye(n)[0], moves, core.Categorical(random.dirichlet(np.ones(3), n)), partial=True)
    values = random.integers(3, size=6000)
    if layout == "extreme":
        model, values = extreme_case(4, n, 6000)
    with core.compiled():
        whole = core.viterbi(model, values)
        dividing()
        halves, pointers = core.viterbi(model, values), core.viterbi_table(model, values).backpointers
    assert_array_equal(halves.path, whole.path)
    assert_array_equal(pointers[np.arange(1, 6000), halves.path[1:]], halves.path[:-1])
    assert halves.log_probability == pytest.approx(whole.log_probability, rel=1e-13)


def test_no_thread_is_added_while_every_core_is_at_work(dividing):
    dividing()
    begun, done = threading.Event(), threading.Event()

    def threads_used():
        used = set()
        jit.run_in_threads(lambda: used.add(threading.get_ident()), [(), ()])
        return len(used)

    def other_job():
        with jit.at_work():
            begun.set()
            done.wait(60)

    (other := threading.Thread(target=other_job)).start()
    begun.wait(60)
    beside_it = threads_used()
    done.set()
    other.join()
    assert (beside_it, threads_used()) == (1, 2)


def test_an_error_in_one_part_is_raised_once_the_other_has_ended(dividing):
    dividing()
    failing, ended = threading.Event(), []

    def work(first):
        if first:
            failing.set()
            raise ZeroDivisionError
        failing.wait(60)
        ended.append(sum(range(100_000)))

    with pytest.raises(ZeroDivisionError):
        jit.run_in_threads(work, [(True,), (False,)])
    assert ended


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here.")
def test_a_forked_process_starts_a_thread_of_its_own():
    script = """
import os, signal, warnings
from hmmgui.core.kernels import jit
warnings.simplefilter("ignore")
jit._CORES = 2
jit.run_in_threads(int, [(), ()])
if not os.fork():
    signal.alarm(60)
    jit.run_in_threads(int, [(), ()])
    os._exit(0)
print(os.wait()[1])
"""
    assert printed(script) == ["0"]
