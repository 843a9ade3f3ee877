"""What differs on Windows: patterns in arguments, code pages and fonts. These run on every system."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from hmmgui.errors import missing_library
from hmmgui.paths import SCENARIOS

ROOT = Path(__file__).parents[1]
TRIP = SCENARIOS / "shanghai-trip.json"


def python(*words, program=sys.executable, cwd=ROOT, **environment):
    command = [str(word) for word in (program, *words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, env=os.environ | environment)


def test_brackets_in_a_name_are_not_a_pattern(tmp_path):
    (tmp_path / "out1.json").write_text("mine")
    as_on_windows = (
        "import click.core, os, types; click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); "
        "from hmmgui.cli import main; main()"
    )
    done = python("-c", as_on_windows, "train", TRIP, "--output", tmp_path / "out[1].json")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out1.json").read_text() == "mine"
    assert json.loads((tmp_path / "out[1].json").read_bytes())["states"]


def test_a_redirected_error_keeps_its_chinese():
    done = python("-m", "hmmgui", "decode", "天气.json", PYTHONIOENCODING="cp1252")
    assert done.returncode == 2
    assert "天气.json" in done.stderr


def test_a_command_draws_letters_and_not_boxes():
    script = (
        "from hmmgui.export.painting.pictures import ensure_application; ensure_application(); "
        "from hmmgui.export.painting.drawings import SANS; from PySide6.QtGui import QFont, QFontMetrics; "
        "print(*map(QFontMetrics(QFont(SANS)).horizontalAdvance, 'iW'))"
    )
    narrow, wide = map(int, python("-c", script).stdout.split())
    assert narrow < wide


def test_a_failure_to_load_qt_gives_this_systems_advice(monkeypatch):
    error = ImportError("DLL load failed while importing QtCore: The specified module could not be found.")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        text = str(missing_library(error))
    assert "module could not be found" in text and "pip install" in text and "Debian" not in text


def test_the_environment_finds_a_folder_with_a_chinese_name(tmp_path):
    folder = tmp_path / "隐马尔可夫 坏"
    folder.mkdir()
    (folder / "installed.py").write_text("print('found')")
    start = runpy.run_path(shutil.copy(ROOT / "start.py", folder))
    venv.create(start["ENVIRONMENT"], symlinks=os.name != "nt")
    file = next(start["ENVIRONMENT"].rglob("site-packages")) / "_editable_impl_hmmgui.pth"
    file.write_text(str(folder), encoding="utf-8")
    start["make_path_file_relative"]()
    assert file.read_bytes().isascii()
    assert python("-c", "import installed", program=start["PYTHON"], cwd=tmp_path).stdout == "found\n"
