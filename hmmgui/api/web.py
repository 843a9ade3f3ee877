"""A lesson or an algorithm as a web page."""

import subprocess
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from hmmgui.errors import InputError
from hmmgui.export.web import trace_page
from hmmgui.files import read_bytes, write_bytes
from hmmgui.i18n import _
from hmmgui.interpreter import start_module
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.writing import save
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.traces import TRACES, build_trace
from hmmgui.text.numerals import shorten


def save_web_page(
    scenario: Scenario,
    path: str | PathLike[str],
    algorithm: str | None = None,
    *,
    sequence: int = 0,
    steps: slice = slice(None),
    numbers: str = "probability",
) -> None:
    """Write the scenario's lesson, or else some steps of an algorithm, as one HTML file that steps by itself."""
    if not isinstance(scenario, Scenario):
        raise InputError(_("A web page is made from a Scenario, which has the sequences."))
    if algorithm is None:
        if not scenario.lesson:
            raise InputError(_("This scenario has no lesson. Name an algorithm, such as “forward”."))
        if (sequence, steps, numbers) != (0, slice(None), "probability"):
            raise InputError(_("A lesson’s stops choose their own sequence, steps and numbers."))
        write_bytes(Path(path), _lesson_page(scenario))
        return
    for name, known in ((algorithm, TRACES), (numbers, NUMBER_MODES)):
        if name not in known:
            raise InputError(
                _("“{name}” is not one of: {known}.").format(name=shorten(str(name)), known=", ".join(known))
            )
    if algorithm != "sampling" and not (0 <= sequence < len(scenario.sequences) and len(scenario.sequences[sequence])):
        raise InputError(_("The scenario has no observations in sequences[{index}].").format(index=sequence))
    notation = Notation(numbers, book=scenario.notation if scenario.notation in BOOKS else Notation.book)
    trace = build_trace(algorithm, scenario, sequence, notation)
    if not (chosen := range(len(trace))[steps]):
        raise InputError(_("That chooses none of the {count:,} steps.").format(count=len(trace)))
    write_bytes(Path(path), trace_page(trace, chosen, Progress()))


def _lesson_page(scenario: Scenario) -> bytes:
    """In another process: it needs a hidden QApplication, and Qt allows only one, on the main thread."""
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "lesson.json"), Path(folder, "lesson.html")
        save(scenario, source)
        command = "export", source, "--what", "lesson", "--output", target
        with start_module("hmmgui", *command, stderr=subprocess.PIPE) as child:
            errors = child.communicate()[1].decode("utf-8", "replace")
        if child.returncode:
            raise InputError(errors.rpartition("hmmgui: ")[2].strip())
        return read_bytes(target)
