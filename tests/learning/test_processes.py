import os
import pickle
import subprocess
import sys
import time

import numpy as np
import pytest

import hmmgui
from hmmgui import i18n
from hmmgui.errors import InputError
from hmmgui.learning import processes
from hmmgui.learning.processes import in_processes
from hmmgui.progress import Progress
from tests.families.samples import SAMPLES


def use_cores(monkeypatch, count):
    monkeypatch.setattr("hmmgui.core.kernels.jit._CORES", count)


@pytest.fixture
def elsewhere(monkeypatch):
    """Another process starts at once, and this one waits until that has done a job."""
    use_cores(monkeypatch, 2)
    monkeypatch.setattr(processes, "_START_SECONDS", 0)
    work_here = processes._Jobs.work_here

    def later(jobs):
        deadline = time.monotonic() + 40
        while not jobs.results and len(jobs._items) > 1:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        work_here(jobs)

    monkeypatch.setattr(processes._Jobs, "work_here", later)


def process_of(item, own):
    home, fault = item
    if os.getpid() != home and fault == "crash":
        os._exit(1)
    if fault == "refuse":
        raise InputError("Refused.")
    while fault == "endless":
        own.check()
        time.sleep(0.01)
    return os.getpid()


def run(*faults, report=lambda _done: None, progress=None):
    return in_processes(process_of, [(os.getpid(), fault) for fault in faults], progress or Progress(), report)


def test_a_job_whose_process_dies_is_done_here(elsewhere):
    found = run("", "crash", "")
    assert list(found) == [0, 1, 2] and found[0] != found[1] == os.getpid()


def test_an_error_elsewhere_is_raised_here(elsewhere):
    with pytest.raises(InputError, match="Refused"):
        run("", "refuse")


def test_cancelling_ends_every_process_and_keeps_what_is_done(elsewhere, monkeypatch):
    progress, children, start = Progress(), [], processes._start
    monkeypatch.setattr(processes, "_start", lambda: children.append(start()) or children[-1])
    found = run("", "endless", "endless", report=lambda done: setattr(progress, "cancelled", done), progress=progress)
    assert list(found) == [0] and children[0].poll() is not None


def test_quick_jobs_start_no_process(monkeypatch):
    use_cores(monkeypatch, 8)
    assert set(run(*[""] * 50).values()) == {os.getpid()}


@pytest.mark.parametrize("name", ["categorical", "track"])
def test_results_do_not_depend_on_where_they_are_found(name, elsewhere, monkeypatch):
    scenario = SAMPLES[name].scenario()
    sequences = [each.observations for each in hmmgui.core.sample_many(scenario.model, 60, 3, 0)]

    def results():
        classes = hmmgui.fit_classes(sequences, "abc", like=scenario.model, restarts=2)
        bounds = hmmgui.intervals(classes.fits["a"], samples=40).bounds
        return [each.model for each in classes.fits.values()], np.nan_to_num(bounds["emission"]).tolist()

    shared = results()
    monkeypatch.undo()
    use_cores(monkeypatch, 1)
    assert results() == shared


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    lines = [
        "import os",
        "from hmmgui.learning import processes",
        "from tests.learning.test_processes import process_of",
        f"open({str(tmp_path / 'runs')!r}, 'a').write('run ')",
        "with processes._start() as child:",
        "    jobs = processes._Jobs(process_of, [(0, '')])",
        "    jobs.work_in(child)",
        "assert jobs.results[0] != os.getpid()",
    ]
    (tmp_path / "script.py").write_text("\n".join(lines), encoding="utf-8")
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    subprocess.run([sys.executable, tmp_path / "script.py"], check=True, env=os.environ | {"PYTHONPATH": path})
    assert (tmp_path / "runs").read_text(encoding="utf-8") == "run "


def test_a_job_ends_when_nobody_waits_for_it():
    with processes._start() as child:
        try:
            for message in ((process_of, 1), (0, "endless")):
                pickle.dump(message, child.stdin)
                child.stdin.flush()
                pickle.load(child.stdout)
            child.stdout.close()  # As when this process is killed.
            assert child.wait(30) == 0
        finally:
            child.kill()


def test_files_in_a_later_working_directory_are_not_imported(elsewhere, tmp_path, monkeypatch):
    for name in ("random", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit", encoding="utf-8")
    monkeypatch.setattr(sys, "path", ["", *map(os.path.abspath, sys.path)])
    monkeypatch.chdir(tmp_path)
    assert run("", "")[0] != os.getpid()


def language_of(_item, _own):
    return os.getpid(), i18n.language()


def test_another_process_speaks_the_same_language(elsewhere):
    i18n.set_language("zh")
    try:
        process, language = in_processes(language_of, [0, 1], Progress(), lambda _done: None)[0]
    finally:
        i18n.set_language("en")
    assert process != os.getpid() and language == "zh"
