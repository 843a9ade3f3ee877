"""Set up whatever is missing, then open hmmgui or run its tests. It needs only Python 3.11 or later.

python3 start.py [FILE | COMMAND ...]    the window, or any command of the command line
python3 start.py test [PYTEST ARGS ...]  the tests
"""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt needs and a bare Debian or Ubuntu lacks, and fonts for formulas and Chinese.
DEBIAN_PACKAGES = """
    libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0
    libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 fonts-dejavu-core fonts-noto-cjk
""".split()  # noqa: SIM905


def install_system_packages() -> None:
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    present = {word.strip(",") for line in lines if line.startswith("installed") for word in line.split()}
    if missing := [name for name in DEBIAN_PACKAGES if name not in present]:
        print("Installing system packages:", *missing, file=sys.stderr)
        apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
        try:
            subprocess.run([*apt, "update"], check=True, stdout=sys.stderr)
            subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], check=True, stdout=sys.stderr)
        except (OSError, subprocess.CalledProcessError):
            print("They could not be installed. The window may need them; the commands do not.", file=sys.stderr)


def make_path_file_relative() -> None:
    """pip writes this folder's path in UTF-8. Python 3.11 reads it in Windows' code page, and may then not start."""
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(ENVIRONMENT)}))
    for file in packages.glob("*hmmgui.pth"):
        file.write_text(os.path.relpath(ROOT, packages), encoding="ascii")


def set_up(*, testing: bool) -> None:
    """Does nothing once it has succeeded for this pyproject.toml."""
    stamp = ENVIRONMENT / ("set-up-to-test" if testing else "set-up-to-run")
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    install_system_packages()
    print(f"Installing Python packages in {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    make_path_file_relative()  # An earlier set-up may have left one that stops Python.
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--prefer-binary",
    ]  # Older systems lack the newest wheels.
    subprocess.run([*install, "pip>=25.1"], check=True)
    subprocess.run([*install, "--editable", ".", *(["--group", "dev"] if testing else [])], check=True, cwd=ROOT)
    make_path_file_relative()
    subprocess.run([str(PYTHON), "-m", "compileall", "-q", str(ROOT / "hmmgui")], check=True)
    stamp.write_bytes(wanted)


def call_ignoring_interrupts(command: list[str]) -> int:
    """The console sends Ctrl+C to both processes, and a KeyboardInterrupt here would kill the command as it saves."""
    signal.signal(signal.SIGINT, lambda *_details: None)  # Not SIG_IGN, which the command could inherit.
    return subprocess.call(command)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("hmmgui needs Python 3.11 or later.")
    testing = words[:1] == ["test"]
    try:
        set_up(testing=testing)
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed; the reason is above.")
    if testing:
        return subprocess.call([str(PYTHON), "-m", "pytest", "--numprocesses=auto", *words[1:]], cwd=ROOT)
    command = [str(PYTHON), "-m", "hmmgui", *words]
    if os.name != "nt":
        os.execv(PYTHON, command)  # Ctrl+C and every other signal then reach hmmgui alone.
    return call_ignoring_interrupts(command)  # On Windows, execv would return to the prompt at once.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
