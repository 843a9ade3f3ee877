"""What a report says, and the parts that it shares with hand-ins and question sheets."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.export.article import Article, Block, Heading
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.learning.lab import lab_figures
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import Layout, Viewport, natural_size, trellis_drawing
from hmmgui.i18n import _
from hmmgui.learning import LabResult
from hmmgui.scenario import Grid, Scenario
from hmmgui.scenario.parameter_tables import tables_by_variable
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Options, Trace
from hmmgui.steps.traces import build_trace, trace_class
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_log_probability, typed_or_rounded

ALGORITHMS = ("forward", "backward", "posterior", "viterbi")
_MOST_STEPS = 48
_MOST_OBSERVATIONS = 400
_PAGE_WIDTH, _MOST_STRIPS = 1000, 3
_TYPED_DIGITS = 7  # A parameter with no more digits than this was typed, and is printed in full.


class Section(NamedTuple):
    """A part of a document that the user may leave out."""

    title: str  # In the list of choices.
    heading: str  # On the page, where neighbours may share one.
    blocks: Callable[[], Iterable[Block]]
    chosen: bool = True  # At first.


def gathered(sections: Iterable[Section]) -> list[Block]:
    blocks: list[Block] = []
    for heading, group in groupby(sections, lambda section: section.heading):
        blocks += [Heading(heading)] if heading else []
        blocks += [block for section in group for block in section.blocks()]
    return blocks


def report(scenario: Scenario, sequence: int, notation: Notation) -> Article:
    blocks: list[Block] = [scenario.description, *_model(scenario, notation)]
    if any(map(len, scenario.sequences)):
        blocks += [Heading(_("Data")), sequences(scenario, notation)]
    if scenario.sequences and len(scenario.sequences[sequence]):
        blocks.append(_("The steps below are for {sequence}:").format(sequence=scenario.sequence_name(sequence)))
        blocks.append(_observations(scenario, sequence))
        for key in ALGORITHMS:
            blocks += [Heading(algorithm_title(key)), *worked(key, scenario, sequence, notation, steps)]
    return Article(scenario.title or _("Report"), blocks, notation.digits)


def lab_report(lab: LabResult, notation: Notation) -> Article:
    title = _("{title}: lab report").format(title=lab.truth.title or _("Untitled"))
    return Article(title, [*_model(lab.truth, notation), *_lab(lab, notation)], notation.digits)


def _model(scenario: Scenario, notation: Notation) -> list[Block]:
    return [Heading(_("Model")), graph(scenario, notation), *model_tables(scenario)]


def model_tables(scenario: Scenario) -> Iterator[Block]:
    """As the window has them: the start beside the transitions, and the numbers as they were typed."""
    _start, moves, *emissions = tables_by_variable(scenario)
    grid = Grid.side_by_side([scenario.start, scenario.moves])

    def row(state: int) -> list[Entry]:
        return [scenario.states[state], *grid.values[state].tolist()]

    header = [moves.header[0], _("start"), *moves.header[1:]]
    yield _as_typed(Table(_("Start and transitions"), header, moves.length, row), grid, 0)
    firsts = [part.columns.start for part in scenario.parts if part.columns]
    for table, first in zip(emissions, firsts, strict=False):
        yield _as_typed(table, scenario.grids["emission"], first)
    yield from (notice.message for notice in scenario.review.notices[:10])
    if scenario.partial:
        yield _("The numbers are used as they are, so a row need not sum to 1.")
    if scenario.start_before:
        yield _("The start is for the step before the first observation.")


def _as_typed(table: Table, grid: Grid, first: int) -> Table:
    def entry(value: Entry, state: int, column: int) -> Entry:
        typed = isinstance(value, float) and (
            (state, column) in grid.typed or float(f"{value:.{_TYPED_DIGITS}g}") == value
        )
        return grid.label(state, column, _TYPED_DIGITS) if typed else value

    def row(state: int) -> list[Entry]:
        name, *values = table.row(state)
        return [name, *(entry(value, state, column) for column, value in enumerate(values, first))]

    return replace(table, row=row)


def observed(scenario: Scenario, sequence: int) -> str:
    return _("Observed: {observations}").format(observations=_observations(scenario, sequence))


def graph(scenario: Scenario, notation: Notation) -> Block:
    return graph_drawing(scenario, LIGHT, 480, 170 if len(scenario.states) <= 2 else 340, notation=notation)


def sequences(scenario: Scenario, notation: Notation) -> Table:
    filled = [index for index, series in enumerate(scenario.sequences) if len(series)]
    logs = core.log_likelihoods(scenario.model, [scenario.sequences[index].observations for index in filled]).tolist()

    def row(k: int) -> list[Entry]:
        index = filled[k]
        numbers = format_log_probability(logs[k], notation.digits), notation.logs.text(logs[k])
        return [
            scenario.sequence_name(index),
            len(scenario.sequences[index]),
            *numbers,
            _observations(scenario, index, 12),
        ]

    header = [_("sequence"), _("length"), "P(O)", f"{notation.base} P(O)", _("observed")]
    return Table(_("Sequences"), header, len(filled), row)


def _observations(scenario: Scenario, index: int, most: int = _MOST_OBSERVATIONS) -> str:
    def number(value: float) -> str:
        return typed_or_rounded(value).replace("-", "−")  # A line may break after a hyphen.

    series = scenario.sequences[index]
    shown = [scenario.observation_text(series, time, number) for time in range(min(len(series), most))]
    return ", ".join(shown + ["…"] * (len(series) > most))


def algorithm_title(key: str) -> str:
    return _(trace_class(key, Options()).title)


def worked(
    key: str, scenario: Scenario, sequence: int, notation: Notation, working: Callable[[Trace], Iterable[Block]]
) -> list[Block]:
    try:
        trace = build_trace(key, scenario, sequence, notation)
    except InputError as refusal:
        return [str(refusal)]
    return [*trellis(trace), *working(trace)]


def trellis(trace: Trace) -> Iterator[Block]:
    """A trellis wider than the page goes on below. Of a long one, a part is drawn and all is given as a table."""
    board = trace.board()
    width, height = natural_size(board)
    layout = Layout(board, Viewport(), min(width, _PAGE_WIDTH), height)
    firsts = layout.span[: -1 : max(1, len(layout.times) - 1)] or layout.span  # Neighbours share a column.
    if len(firsts) <= _MOST_STRIPS and len(layout.states) == board.solution.n_states:
        yield from (trellis_drawing(trace, -1, LIGHT, layout.width, viewport=Viewport(first)) for first in firsts)
    else:
        yield trellis_drawing(trace, -1, LIGHT, layout.width)
        yield trace.table()


def steps(
    trace: Trace, most: int = _MOST_STEPS, written: Callable[[Iterable[Step]], Iterable[Step]] = iter
) -> Iterator[Block]:
    """Of more than `most`, the first and the last few."""
    if len(trace) <= most:
        yield from written(trace)
        return
    first, last = most // 8, 3
    yield from written(trace[index] for index in range(first))
    yield _("The next {count:,} steps are left out.").format(count=len(trace) - first - last)
    yield from written(trace[index] for index in range(-last, 0))


def _lab(lab: LabResult, notation: Notation) -> Iterator[Block]:
    yield Heading(_("Lab"))
    yield from (lab.verdict(), *(diagnosis.text for diagnosis in lab.diagnoses))
    for name, figure in lab_figures(lab, first_time=notation.first_time).items():
        yield Heading(name)
        yield figure(LIGHT)
    yield Heading(_("Results"))
    yield from lab.tables()
    yield Heading(_("The learned model"))
    yield graph(lab.learned, notation)
    first_test = lab.settings.training_sequences
    trace = build_trace("viterbi", lab.truth, first_test, notation)
    yield Heading(_("Decoding the first test sequence with the true model"))
    yield _observations(lab.truth, first_test)
    yield trellis_drawing(trace, -1, LIGHT, _PAGE_WIDTH)
    yield from steps(trace)
