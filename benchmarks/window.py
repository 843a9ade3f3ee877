"""Time the window and the command line, through real events and real processes, and print Markdown.

uv run --group peers python benchmarks/window.py [--processor] [launch|score|steps|edits|stalls|fasta|documents ...]

On a busy machine, --processor counts the processor time of all threads in place of the clock's.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hmmgui.paths import SCENARIOS

Row = tuple[str, str, str, str]

_BARE_WINDOW = """
import os, networkx, pyqtgraph
from PySide6.QtWidgets import QApplication, QLabel
class Bare(QLabel):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
application = QApplication([])
window = Bare("hmmgui")
window.resize(1366, 768)
window.show()
application.exec()
"""
_OUR_WINDOW = """
import os
from hmmgui.cli import main
from hmmgui.gui import launch
def run_loop(window, run=launch._run_loop):
    from hmmgui.gui.widgets.trellis.canvas import TrellisCanvas
    paint = TrellisCanvas.paintEvent
    TrellisCanvas.paintEvent = lambda canvas, event: (paint(canvas, event), canvas.drawing and os._exit(0))
    run(window)
launch._run_loop = run_loop
main()
"""
_HMMLEARN_MODEL = """
import json, sys
from fractions import Fraction
import numpy as np
from hmmlearn.hmm import CategoricalHMM
file = json.load(open(sys.argv[1], encoding="utf-8"))
symbols = file["emission"]["symbols"]
model = CategoricalHMM(len(file["states"]))
model.startprob_ = np.array([float(Fraction(str(p))) for p in file["start"]])
model.transmat_, model.emissionprob_ = np.array(file["transition"]), np.array(file["emission"]["probabilities"])
"""
_HMMLEARN_SCORE = """
for sequence in file["sequences"]:
    print(model.score([[symbols.index(seen)] for seen in sequence["observations"]]))
"""
_HMMLEARN_FASTA = """
codes = np.zeros(256, int)
codes[[ord(symbol) for symbol in symbols]] = range(len(symbols))
bases = b"".join(open(sys.argv[2], "rb").read().split(b"\\n")[1:])
model.predict(codes[np.frombuffer(bases, np.uint8)].reshape(-1, 1))
"""


def race(ours: list[Any], theirs: list[Any], rounds: int = 7) -> list[float]:
    """The best time of each whole process, run in turns."""
    times = [[process_seconds(words) for words in (ours, theirs)] for _round in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def process_seconds(words: list[Any]) -> float:
    clock = (lambda: sum(os.times()[2:4])) if os.environ.get("PROCESSOR_TIME") else time.perf_counter
    began = clock()
    subprocess.run([sys.executable, *words], check=True, capture_output=True, timeout=60)
    return clock() - began


def probe(name: str, *words: Any, **environment: str) -> Any:
    """In a fresh process, so that each pays for its own imports."""
    command = [sys.executable, Path(__file__).with_name("window_probes.py"), name, *map(str, words)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | environment).stdout)


def compared(measure: str, ours: float, theirs: float, other: str, target: str) -> Row:
    return measure, f"{ours / theirs:.2f}× {other}", f"{milliseconds(ours)} against {milliseconds(theirs)}", target


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.02)}f} ms"


def launch(_folder: Path) -> Iterator[Row]:
    yield compared(
        "Launch to the first trellis", *race(["-c", _OUR_WINDOW], ["-c", _BARE_WINDOW]), "a bare window", "1.25×"
    )


def score(_folder: Path) -> Iterator[Row]:
    trip = SCENARIOS / "shanghai-trip.json"
    times = race(["-m", "hmmgui", "score", trip], ["-c", _HMMLEARN_MODEL + _HMMLEARN_SCORE, trip])
    yield compared("`hmmgui score`, whole process", *times, "hmmlearn", "0.5×")


def steps(_folder: Path) -> Iterator[Row]:
    short, long = probe("steps", 33), probe("steps", 1_000_000)
    for action in short:
        yield compared(
            f"A {action} on 1,000,000 observations", long[action], short[action], "the same on 33", "1.5×, 16.7 ms"
        )


def edits(_folder: Path) -> Iterator[Row]:
    for name in ("shanghai-trip", "ice-cream", "dishonest-casino"):
        yield f"An edit to {name}, until redrawn", "", milliseconds(probe("edit", name)), "16.7 ms"


def stalls(folder: Path) -> Iterator[Row]:
    for measure, name, file in (
        ("after launch, while the kernels load", "warming", ""),
        ("importing a million bases, and the first compilation", "import", fasta_file(folder)),
        ("importing a million CSV rows", "import", csv_file(folder)),
        ("opening a scenario of a million steps, and each page", "pages", ""),
        ("EM and Fit on a million steps", "train", ""),
        ("opening and editing 1,000 states", "wide", ""),
        ("a profile of 150 columns, and each page", "profile", ""),
        ("stepping and scrolling through 500 variables", "variables", ""),
    ):
        cache = {"NUMBA_CACHE_DIR": str(folder / "empty")} if "compilation" in measure else {}
        yield f"Longest stall: {measure}", "", milliseconds(probe(f"stall_{name}", file or folder, **cache)), "100 ms"


def fasta(folder: Path) -> Iterator[Row]:
    file = fasta_file(folder)
    script = ["-c", _HMMLEARN_MODEL + _HMMLEARN_FASTA, SCENARIOS / "dna.json", file]
    times = [(probe("fasta", file), process_seconds(script)) for _round in range(4)]
    yield compared(
        "A million bases, from open to drawn", *map(min, zip(*times, strict=True)), "hmmlearn's script", "1×"
    )


def documents(folder: Path) -> Iterator[Row]:
    for measure, kind, size in (
        ("33 symbols", "casino", 33),
        ("a million symbols", "casino", 1_000_000),
        ("a million dated measurements", "measurements", 1_000_000),
        ("10,000 sequences", "sequences", 10_000),
        ("1,000 states", "dense", 1000),
        ("a profile of 1,900 states", "profile", 666),
        ("100 stops on 100,000 steps", "lesson", 100),
    ):
        for action, (seconds, stall) in probe("document", folder, kind, size).items():
            yield f"{measure}: {action}", "", f"{milliseconds(seconds)}, stalling {milliseconds(stall)}", "100 ms"


def fasta_file(folder: Path) -> Path:
    bases = np.random.default_rng(0).choice(list(b"ACGT"), (12_500, 81)).astype(np.uint8)
    bases[:, -1] = ord("\n")
    (folder / "million.fa").write_bytes(b">million\n" + bases.tobytes())
    return folder / "million.fa"


def csv_file(folder: Path) -> Path:
    rows = enumerate(np.random.default_rng(0).normal(size=1_000_000).round(4).tolist())
    (folder / "million.csv").write_text("time,value\n" + "".join(f"{time},{value}\n" for time, value in rows))
    return folder / "million.csv"


def main(names: list[str]) -> None:
    measures = {measure.__name__: measure for measure in (launch, score, steps, edits, stalls, fasta, documents)}
    if "--processor" in names:
        names.remove("--processor")
        os.environ["PROCESSOR_TIME"] = "1"
    if not os.environ.get("DISPLAY") and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print("| Measure | Ratio | Time | At most |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder, "LANGUAGE": "en"}
        for name in names or measures:
            for row in measures[name](Path(folder)):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
