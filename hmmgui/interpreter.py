"""Running one of this package's modules in a Python process of its own."""

import os
import subprocess
import sys
from os import PathLike
from pathlib import Path
from typing import Any

from hmmgui.i18n import language


def start_module(module: str, *arguments: str | PathLike[str], **options: Any) -> subprocess.Popen[bytes]:
    """It imports what this process did, and opens no console. The options are Popen's."""
    # The empty entry follows the working directory, where a file of the user's may have a library's name.
    folders, home = [str(Path(folder).absolute()) for folder in sys.path if folder], str(Path(__file__).parents[1])
    path = os.pathsep.join(folders if home in folders else [home, *folders])
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | options
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | {"PYTHONPATH": path, "LANGUAGE": language()},
        creationflags=options.pop("creationflags", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **options,
    )
