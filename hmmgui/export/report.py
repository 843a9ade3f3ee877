"""What a report says, and an exercise sheet with its solution."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.export.article import Article, Block, Heading
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.learning.lab import lab_figures
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import natural_size, trellis_drawing
from hmmgui.i18n import _
from hmmgui.learning import LabResult
from hmmgui.scenario import Scenario
from hmmgui.scenario.parameter_tables import tables_by_variable
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.trace import Trace
from hmmgui.steps.traces import build_trace
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_exp

_ALGORITHMS = ("forward", "backward", "posterior", "viterbi")
_MOST_STEPS = 48  # Enough for the whole of any exercise.
_MOST_OBSERVATIONS = 400
_PAGE_WIDTH = 1000


def report(scenario: Scenario, sequence: int, notation: Notation) -> Article:
    blocks: list[Block] = [scenario.description, *_model(scenario, notation)]
    if any(map(len, scenario.sequences)):
        blocks += [Heading(_("Data")), _sequences(scenario, notation)]
    if scenario.sequences and len(scenario.sequences[sequence]):
        blocks.append(_("The steps below are for {sequence}:").format(sequence=scenario.sequence_name(sequence)))
        blocks += [_observations(scenario, sequence), *_worked_algorithms(scenario, sequence, notation)]
    return Article(scenario.title or _("Report"), blocks, notation.digits)


def lab_report(lab: LabResult, notation: Notation) -> Article:
    title = _("{title}: lab report").format(title=lab.truth.title or _("Untitled"))
    return Article(title, [*_model(lab.truth, notation), *_lab(lab, notation)], notation.digits)


def exercise_sheet(scenario: Scenario, notation: Notation) -> Article:
    length = len(scenario.sequences[0])

    def blank(title: str) -> Table:
        times = [f"t = {time + notation.first_time}" for time in range(length)]
        return Table.of(title, ["", *times], [[state, *["_" * 10] * length] for state in scenario.states])

    questions: list[Block] = [
        Heading(_("Questions")),
        _("You observe: {observations}.").format(observations=_observations(scenario, 0)),
        blank(_("1. Fill in the forward probabilities. How likely are these observations?")),
        blank(_("2. Fill in the backward probabilities.")),
        blank(_("3. Given all the observations, how likely is each state at each step?")),
        blank(_("4. Fill in the Viterbi values and their backpointers. Which path is the likeliest?")),
    ]
    return Article(scenario.title, [scenario.description, *_model(scenario, notation), *questions], notation.digits)


def exercise_solution(scenario: Scenario, notation: Notation) -> Article:
    title = _("{exercise}: worked solution").format(exercise=scenario.title)
    return Article(title, list(_worked_algorithms(scenario, 0, notation)), notation.digits)


def solution_path(sheet: Path) -> Path:
    return sheet.with_stem(_("{name}-solution").format(name=sheet.stem))


def _model(scenario: Scenario, notation: Notation) -> Iterator[Block]:
    yield Heading(_("Model"))
    yield _graph(scenario, notation)
    yield from tables_by_variable(scenario)
    yield from (notice.message for notice in scenario.review.notices[:10])
    if scenario.start_before:
        yield _("The start is for the step before the first observation.")


def _graph(scenario: Scenario, notation: Notation) -> Block:
    return graph_drawing(scenario, LIGHT, 480, 170 if len(scenario.states) <= 2 else 340, notation=notation)


def _sequences(scenario: Scenario, notation: Notation) -> Table:
    filled = [index for index, series in enumerate(scenario.sequences) if len(series)]
    logs = core.log_likelihoods(scenario.model, [scenario.sequences[index].observations for index in filled]).tolist()

    def row(k: int) -> list[Entry]:
        index = filled[k]
        numbers = format_exp(logs[k], notation.digits), notation.logs.text(logs[k])
        return [
            scenario.sequence_name(index),
            len(scenario.sequences[index]),
            *numbers,
            _observations(scenario, index, 12),
        ]

    header = [_("sequence"), _("length"), "P(O)", f"{notation.base} P(O)", _("observed")]
    return Table(_("Sequences"), header, len(filled), row)


def _observations(scenario: Scenario, index: int, most: int = _MOST_OBSERVATIONS) -> str:
    series = scenario.sequences[index]
    shown = [scenario.observation_text(series, time) for time in range(min(len(series), most))]
    return ", ".join(shown + ["…"] * (len(series) > most))


def _worked_algorithms(scenario: Scenario, sequence: int, notation: Notation) -> Iterator[Block]:
    for key in _ALGORITHMS:
        try:
            trace = build_trace(key, scenario, sequence, notation)
        except InputError as refusal:
            yield str(refusal)
        else:
            yield from (Heading(_(trace.title)), *_trellis(trace), *_steps(trace))


def _trellis(trace: Trace) -> Iterator[Block]:
    """Of a trellis wider than the page, the last columns are drawn and all are given as a table."""
    width = natural_size(trace.board())[0]
    yield trellis_drawing(trace, -1, LIGHT, min(width, _PAGE_WIDTH))
    if width > _PAGE_WIDTH:
        yield replace(trace.table(), title="")


def _steps(trace: Trace) -> Iterator[Block]:
    if len(trace) <= _MOST_STEPS:
        yield from trace
        return
    first, last = 6, 3
    yield from (trace[index] for index in range(first))
    yield _("The next {count:,} steps are left out.").format(count=len(trace) - first - last)
    yield from (trace[index] for index in range(-last, 0))


def _lab(lab: LabResult, notation: Notation) -> Iterator[Block]:
    yield Heading(_("Lab"))
    yield from (lab.verdict(), *(diagnosis.text for diagnosis in lab.diagnoses))
    for name, figure in lab_figures(lab, first_time=notation.first_time).items():
        yield Heading(name)
        yield figure(LIGHT)
    yield Heading(_("Results"))
    yield from lab.tables()
    yield Heading(_("The learned model"))
    yield _graph(lab.learned, notation)
    first_test = lab.settings.training_sequences
    trace = build_trace("viterbi", lab.truth, first_test, notation)
    yield Heading(_("Decoding the first test sequence with the true model"))
    yield _observations(lab.truth, first_test)
    yield trellis_drawing(trace, -1, LIGHT, _PAGE_WIDTH)
    yield from _steps(trace)
