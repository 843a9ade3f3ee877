"""When Numba is loaded, where its cache goes, and running on threads."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from hmmgui import core
from hmmgui.progress import Cancelled, Progress
from tests.core.oracle import extreme_case

PACKAGE = Path(core.__file__).parents[1]
PRELUDE = """
import sys
from hmmgui.core import *
model = HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], Categorical([[0.7, 0.3], [0.1, 0.9]]))
"""


def printed(script, folder=PACKAGE.parent, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-W", "error", "-c", PRELUDE + script]
    return subprocess.check_output(command, cwd=folder, env=inherited | environment, text=True).split()


def test_only_enough_work_loads_numba():
    script = """
days = sample(model, 33, 0).observations
viterbi_tied(model, days), posterior(model, days), baum_welch(model, [days], 100, 0), analyse_chain(model.transition)
with interpreted():
    log_likelihood(model, [0] * 70_000)
print("numba" in sys.modules, "networkx" in sys.modules)
for _call in range(3000):
    log_likelihood(model, days)
print("numba" in sys.modules)
"""
    assert printed(script) == ["False", "False", "True"]


def test_the_cache_of_an_unwritable_install_follows_a_helper_in_another_file(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "hmmgui", ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in the directory's place does.
    (tmp_path / "hmmgui/core/__pycache__").touch()
    (tmp_path / "blocked").touch()
    script = "with compiled(): print(sample(HMM([1, 0], [[1, 0], [0, 1]]), 1).states[0])"

    def run(home):
        return printed(script, tmp_path, HOME=str(tmp_path / home), XDG_CACHE_HOME=str(tmp_path / home))

    assert run("home") == ["0"]
    assert sys.platform == "win32" or list((tmp_path / "home").rglob("*.nbi"))
    helper = tmp_path / "hmmgui/core/draws.py"
    helper.write_text(helper.read_text("utf-8").replace("return low", "return 1 - low"), "utf-8")
    assert run("home") == run("blocked") == ["1"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_job_runs_though_the_disk_has_no_room_for_the_cache(tmp_path):
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    script += "with compiled(): print(len(sample(model, 5).states))"
    assert printed(script, NUMBA_CACHE_DIR=str(tmp_path)) == ["5"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_file_is_replaced(tmp_path, suffix):
    def run(**environment):
        script = "with compiled(): print(*sample(model, 20, 0).states)"
        return printed(script, NUMBA_CACHE_DIR=str(tmp_path), **environment)

    expected = run()
    for share_kept in (0, 0.5):
        files = list(tmp_path.rglob(f"*.{suffix}"))
        assert files
        for file in files:
            os.truncate(file, int(share_kept * file.stat().st_size))
        assert run() == expected
    report = run(NUMBA_DEBUG_CACHE="1")
    assert "loaded" in report and "saved" not in report


def test_the_rows_of_a_step_do_not_pile_up_on_a_small_stack():
    script = """
import threading, numpy as np
transition = 0.999 * np.eye(9) + 0.001 * np.eye(9, k=1)
model = HMM(np.eye(9)[1], transition, Categorical([[0.9, 0.1], [0.1, 0.9], [0.5, 0.5]] * 3), partial=True)
def smooth():
    with compiled():
        print(round(posterior(model, [0] * 20_000).sum()))
smooth()
threading.stack_size(1 << 18)
thread = threading.Thread(target=smooth)
thread.start()
thread.join()
"""
    assert printed(script) == ["20000", "20000"]


def test_threads_get_their_own_answers():
    def train(seed):
        model, values = extreme_case(3 * seed + 1, 3 + 2 * seed, 2000)
        with core.compiled():
            return core.baum_welch(model, [values], 3, 0).log_likelihoods

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(train, range(6))) == [train(seed) for seed in range(6)]


def test_many_sequences_on_two_threads_get_the_answers_of_one():
    emission = core.Categorical([[0.7, 0.3, 0], [0.1, 0.9, 0]])
    model, random = core.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], emission), np.random.default_rng(0)
    sequences = [random.integers(2, size=length) for length in random.integers(1, 20_000, 40)]
    assert len(core.prepare(model, sequences).halves(model)) == 2
    assert core.log_likelihoods(model, sequences) == pytest.approx([core.log_likelihood(model, s) for s in sequences])
    for together, alone in zip(core.posterior_many(model, sequences), sequences, strict=True):
        assert np.allclose(together, core.posterior(model, alone))
    for spoiled in (35, 3):
        sequences[spoiled][0] = 2
        with pytest.raises(core.ImpossibleSequence) as refusal:
            core.posterior_many(model, sequences)
        assert refusal.value.sequence == spoiled


def test_a_long_call_can_be_cancelled_midway():
    class CancelledAtThirdLook(Progress):
        def check(self):
            self.fraction += 1
            self.cancelled = self.fraction >= 3
            super().check()

    model, values = extreme_case(1, 4, 100_000)
    for job in (
        core.log_likelihood,
        core.viterbi,
        core.posterior,
        lambda model, values: core.baum_welch(model, [values]),
    ):
        with pytest.raises(Cancelled), core.cancellable(CancelledAtThirdLook()):
            job(model, values)


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_needs_no_memory_beyond_its_input(seed):
    model, values = extreme_case(seed, 2, 1_000_000)
    core.log_likelihood(model, values)
    tracemalloc.start()
    core.log_likelihood(model, values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4


def test_the_callers_floating_point_settings_do_not_matter(either_way):
    for seed in range(12):
        model, values = extreme_case(seed, 3, 20)
        if core.impossible_at(model, values) is None:
            with np.errstate(all="raise"):
                model = core.baum_welch(model, [values], 20).model
                core.log_beta(model, values), core.filtered(model, values), core.best_paths(model, values, 3)
                core.viterbi_tied(model, values), core.sample(model, 5, 0), core.analyse_chain(model.transition)
                assert np.isfinite(core.posterior(model, values)).all()


def test_a_thread_that_will_not_wait_never_compiles(tmp_path):
    script = """
import os
from pathlib import Path
from hmmgui.core.kernels.waiting import NotCompiled, from_cache, without_waiting
import numpy as np
from hmmgui.core.inference.sparse.viterbi import backtrack
def run(kind):
    path = np.zeros(2, kind)
    return backtrack.for_job(1)(np.array([[0], [1]]), np.ones(1, bool), 1, 0, path)
def cached():
    return len(list(Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbc")))
with without_waiting():
    print(run(np.int64), "numba" in sys.modules)
try:
    with from_cache():
        run(np.int64)
except NotCompiled:
    print("missing", cached())
run(np.int64)
with without_waiting():
    print(run(np.int64), run(np.int16), cached())
"""
    assert printed(script, NUMBA_CACHE_DIR=str(tmp_path)) == ["1", "False", "missing", "0", "1", "1", "1"]


def test_a_cached_kernel_is_loaded_without_what_compiling_needs(tmp_path):
    script = "with compiled(): print(viterbi(model, [0, 0, 1, 1, 1]).path.sum(), 'numba.np.linalg' in sys.modules)"
    assert [printed(script, NUMBA_CACHE_DIR=str(tmp_path)) for _run in range(2)] == [["3", "True"], ["3", "False"]]
