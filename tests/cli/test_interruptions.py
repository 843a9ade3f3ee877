"""Ctrl+C during a long job, and a kill during a save."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import hmmgui
from hmmgui.files import write_bytes
from hmmgui.paths import SCENARIOS

ROOT = Path(__file__).parents[2]
CASINO = SCENARIOS / "dishonest-casino.json"

# Stands in for the environment's Python. It says when the job has begun, and saves as slowly as a large model does.
PYTHON = f"""#!{sys.executable}
import os, sys, time
from hmmgui import cli, core

def slowly(descriptor, fsync=os.fsync):
    time.sleep(0.5)
    fsync(descriptor)

def watch(frame, event, argument):
    if getattr(frame.f_locals.get("progress"), "fraction", 0) > 0:
        sys.setprofile(None)
        print("working", flush=True)

os.fsync = slowly
del sys.argv[1:3]
sys.setprofile(watch)
with core.interpreted():
    cli.main()
"""
LAUNCH = "import start, sys; start.set_up = lambda testing: None; start.PYTHON, *words = sys.argv[1:]; sys.exit({})"


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
@pytest.mark.parametrize(
    "launch",
    ["start.main(words)", "start.call_ignoring_interrupts([start.PYTHON, '-m', 'hmmgui', *words])"],
    ids=["here", "as on Windows"],
)
def test_ctrl_c_through_the_start_script_keeps_the_best_model(tmp_path, launch):
    python, output = tmp_path / "python", tmp_path / "best.json"
    python.write_text(PYTHON)
    python.chmod(0o755)
    words = ["train", CASINO, "--iterations", "100000", "--tolerance", "0", "--output", output]
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCH.format(launch), python, *words],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"working\n"
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        process.communicate()
    assert process.returncode == 0
    assert hmmgui.load(output).transition != hmmgui.load(CASINO).transition


@pytest.mark.skipif(sys.platform != "linux", reason="needs files without a name")
def test_a_kill_during_a_save_leaves_the_old_file_and_nothing_else(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("needs files without a name")
    (tmp_path / "work.json").write_text("old")
    script = (
        "import hmmgui, os, sys; os.fsync = lambda _: os.kill(os.getpid(), 9);"
        "hmmgui.save(hmmgui.load(sys.argv[1]), sys.argv[2])"
    )
    assert subprocess.run([sys.executable, "-c", script, CASINO, tmp_path / "work.json"]).returncode == -9
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("work.json", "old")]


def test_a_save_removes_what_a_killed_one_left_but_not_one_in_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    old, recent, foreign = (tmp_path / f".hmmgui-{name}.tmp" for name in ("a" * 32, "b" * 32, "notes"))
    for path in (old, recent, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    write_bytes(tmp_path / "work.json", b"new")
    assert set(tmp_path.iterdir()) == {recent, foreign, tmp_path / "work.json"}
    assert (tmp_path / "work.json").read_bytes() == b"new"
