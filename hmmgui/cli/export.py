"""The commands that write documents: `export` and `exercise`."""

import os
from collections.abc import Callable
from pathlib import Path

import click
from click.core import ParameterSource

from hmmgui import learning
from hmmgui.cli.options import FILE, open_scenario, require_sequence, require_sequences, scenario_and_data
from hmmgui.cli.stepping import Stepping, stepping_options
from hmmgui.data.outlook import Outlook, has_numbers
from hmmgui.data.segments import Decoded, decode, decode_possible, segments_table, steps_table
from hmmgui.errors import InputError
from hmmgui.export import exportable
from hmmgui.export.exportable import Exportable
from hmmgui.export.hand_in import Page, hand_in, hand_in_sections
from hmmgui.export.report import lab_report, report
from hmmgui.export.sheet import Sheet, solution_path
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.learning.checks import CheckFigures
from hmmgui.figures.learning.training import training_curve, training_plot
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.series.fan import Fan
from hmmgui.figures.series.histogram import Histograms
from hmmgui.figures.series.pair import Scatter, paired_variables
from hmmgui.figures.series.sequences import AllSequences
from hmmgui.figures.series.stack import Overview
from hmmgui.figures.series.track import Track, has_track
from hmmgui.figures.trellis import trellis_drawing
from hmmgui.files import read_bytes, write_bytes
from hmmgui.i18n import _
from hmmgui.learning.checking.verdict import check
from hmmgui.learning.training import History, TrainSettings, only_sequence
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.writing import save
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.parameter_tables import parameter_tables
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.practice.exercise import make_exercise
from hmmgui.steps.traces import TRACES
from hmmgui.table import Table
from hmmgui.text.numerals import shorten

_BY_EXTENSION = {
    **dict.fromkeys((".svg", ".png", ".pdf", ".tex"), "trellis"),
    **dict.fromkeys((".csv", ".tsv", ".md"), "table"),
    **dict.fromkeys((".py", ".m"), "script"),
    ".gif": "steps",
    ".html": "report",
}


class _Exportables:
    """One method for each value of --what."""

    def __init__(self, scenario: Scenario, algorithm: str, stepping: Stepping, variables: tuple[str, ...]) -> None:
        self._variables = [_variable_index(scenario, name) for name in variables]
        self._scenario, self._algorithm, self._stepping = scenario, algorithm, stepping
        self._notation = stepping.notation

    def trellis(self) -> Exportable:
        trace = self._stepping.trace(self._algorithm, self._scenario)
        return exportable.figure(_("Trellis"), trellis_drawing(trace, self._stepping.steps(trace)[-1], LIGHT))

    def steps(self) -> Exportable:
        trace = self._stepping.trace(self._algorithm, self._scenario)
        return exportable.steps(trace, self._stepping.steps(trace))

    def lesson(self) -> Exportable:
        def record(tick: exportable.Tick) -> bytes:
            from hmmgui.gui.shell.recording import lesson_page

            return lesson_page(self._scenario, self._notation, tick)

        return exportable.recorded(_("The lesson"), record)

    def graph(self) -> Exportable:
        return self._graph("states")

    def network(self) -> Exportable:
        return self._graph("unrolled")

    def likelihood(self) -> Exportable:
        require_sequences(self._scenario)
        scenario, stepping = self._scenario, self._stepping
        if stepping.options.alone:
            require_sequence(scenario, stepping.sequence)
            scenario = only_sequence(scenario, stepping.sequence)
        history = History(scenario, TrainSettings())
        name, curve = training_curve(history, self._notation)
        return exportable.figure(_("Log-likelihood"), training_plot(curve, history.last, LIGHT, name))

    def series(self) -> Exportable:
        overview = Overview(self._chosen(), self._notation.first_time)
        return exportable.figure(_("Decoded sequence"), overview.whole.plot(LIGHT, self._variables))

    def histograms(self) -> Exportable:
        return exportable.figure(_("Distributions"), Histograms(self._all()).plot(LIGHT, self._variables))

    def pair(self) -> Exportable:
        numbers = paired_variables(self._scenario)
        if len(pair := self._variables or numbers[:2]) != 2 or not set(pair) <= set(numbers):
            raise InputError(_("A pair needs two variables of numbers, as in --variable x --variable y."))
        return exportable.figure(_("Two variables"), Scatter.of(self._all()).picture(LIGHT, pair[0], pair[1]))

    def map(self) -> Exportable:
        decoded = self._chosen()
        if not has_track(self._scenario, decoded.index):
            raise InputError(_("A map needs a track: positions read with --transform track, or a length and an angle."))
        return exportable.figure(_("Map"), Track(decoded).picture(LIGHT))

    def sequences(self) -> Exportable:
        return exportable.figure(_("All sequences"), AllSequences(self._all(), self._notation.first_time).plot(LIGHT))

    def forecast(self) -> Exportable:
        scenario, stepping = self._scenario, self._stepping
        require_sequence(scenario, stepping.sequence)
        if not has_numbers(scenario):
            raise InputError(_("Only a forecast of numbers can be drawn as a fan."))
        outlook = Outlook.of(scenario, stepping.sequence, stepping.options.ahead, self._notation.first_time)
        return exportable.figure(_("Forecast"), Fan(outlook).chart(LIGHT))

    def check(self) -> Exportable:
        require_sequences(self._scenario)
        figures = CheckFigures(check(self._scenario), self._variables[0] if self._variables else 0)
        return exportable.figure(_("Check"), figures.chart(LIGHT))

    def table(self) -> Exportable:
        return self._table(self._stepping.trace(self._algorithm, self._scenario).table())

    def start(self) -> Exportable:
        return self._table(parameter_tables(self._scenario)[0])

    def transitions(self) -> Exportable:
        return self._table(parameter_tables(self._scenario)[1])

    def emissions(self) -> Exportable:
        if not self._scenario.hidden:
            raise InputError(_("A visible chain has no emissions."))
        return self._table(parameter_tables(self._scenario)[-1])

    def segments(self) -> Exportable:
        return self._decoded(segments_table)

    def states(self) -> Exportable:
        return self._decoded(steps_table)

    def report(self) -> Exportable:
        if self._stepping.sequence:
            require_sequence(self._scenario, self._stepping.sequence)
        return exportable.article(_("Report"), lambda: report(self._scenario, self._stepping.sequence, self._notation))

    def working(self) -> Exportable:
        scenario, notation, trace = (
            self._scenario,
            self._notation,
            self._stepping.trace(self._algorithm, self._scenario),
        )
        page = Page(_(trace.title), trace, observed=self._algorithm != "sampling")
        chosen = [each for each in hand_in_sections(scenario, self._stepping.sequence, notation, page) if each.chosen]
        return exportable.article(_("Hand-in"), lambda: hand_in(scenario, chosen, "", notation))

    def lab(self) -> Exportable:
        seed = learning.LabSettings.seed if self._stepping.seed is None else self._stepping.seed
        result = learning.run_lab(self._scenario, learning.LabSettings(seed=seed))
        return exportable.article(_("Lab report"), lambda: lab_report(result, self._notation))

    def script(self) -> Exportable:
        require_sequences(self._scenario)
        return exportable.script(self._scenario)

    def _chosen(self) -> Decoded:
        require_sequence(self._scenario, self._stepping.sequence)
        return decode(self._scenario, [self._stepping.sequence])[0]

    def _all(self) -> list[Decoded]:
        require_sequences(self._scenario)
        return decode_possible(self._scenario)

    def _graph(self, mode: str) -> Exportable:
        if self._stepping.sequence:
            require_sequence(self._scenario, self._stepping.sequence)
        drawing = graph_drawing(
            self._scenario, LIGHT, 560, 420, mode, notation=self._notation, sequence=self._stepping.sequence
        )
        return exportable.figure(_("State graph"), drawing)

    def _table(self, table: Table) -> Exportable:
        return exportable.table(table, self._notation.digits)

    def _decoded(self, tabulate: Callable[[list[Decoded], int], Table]) -> Exportable:
        require_sequences(self._scenario)
        return self._table(tabulate(decode(self._scenario), self._notation.first_time))


def _variable_index(scenario: Scenario, name: str) -> int:
    names = [variable_name(scenario, index) for index in range(scenario.form.width)]
    if name not in names:
        text = _("There is no variable “{name}”. The variables are: {known}.")
        raise InputError(text.format(name=shorten(name), known=shorten(", ".join(names), 200)))
    return names.index(name)


@click.command(help=_("Write a figure, a table, a report or a script. The extension picks the format."))
@scenario_and_data(needs_sequences=False)
@click.option("--output", type=FILE, required=True, help=", ".join(_BY_EXTENSION))
@click.option(
    "--what",
    type=click.Choice([name for name in vars(_Exportables) if name[0] != "_"], case_sensitive=False),
    help=_("What to write, if not the usual thing for the extension."),
)
@click.option(
    "--algorithm",
    type=click.Choice(list(TRACES), case_sensitive=False),
    default="forward",
    help=_("Whose trellis, table, steps or working."),
)
@click.option(
    "--variable", "variables", multiple=True, help=_("For series, histograms and pair: one to draw. May be repeated.")
)
@stepping_options
def export(
    scenario: Scenario, output: Path, what: str | None, algorithm: str, variables: tuple[str, ...], stepping: Stepping
) -> None:
    if output.suffix.lower() not in _BY_EXTENSION:
        raise InputError(_("{path} must end in one of: {known}.").format(path=output, known=", ".join(_BY_EXTENSION)))
    thing = getattr(
        _Exportables(scenario, algorithm, stepping, variables), what or _BY_EXTENSION[output.suffix.lower()]
    )()
    made = thing.make(output.suffix, Progress())
    write_bytes(output, made(lambda _share: None) if callable(made) else made)


@click.command(help=_("Write an exercise sheet, and its worked solution beside it."))
@click.option("--output", type=FILE, required=True, help=_("The sheet (.html or .pdf), or the scenario alone (.json)."))
@click.option("--model", type=FILE, help=_("Ask about this scenario and its first sequence, in place of a new one."))
@click.option(
    "--solution", type=click.Path(dir_okay=False), help=_("The solution (.html or .pdf), if not beside the sheet.")
)
@click.option("--seed", type=click.IntRange(0), default=1, help=_("The same seed gives the same exercise."))
@click.option("--states", type=int, default=2, help=_("How many states."))
@click.option("--symbols", type=int, default=3, help=_("How many symbols."))
@click.option("--length", type=int, default=3, help=_("How many observations."))
def exercise(
    output: Path, model: Path | None, solution: str | None, seed: int, states: int, symbols: int, length: int
) -> None:
    sources = map(click.get_current_context().get_parameter_source, ("seed", "states", "symbols", "length"))
    if model and any(source is not ParameterSource.DEFAULT for source in sources):
        raise InputError(
            _("--seed, --states, --symbols and --length make a new model, so they cannot go with --model.")
        )
    scenario = open_scenario(model) if model else make_exercise(seed, states, symbols, length)
    if output.suffix.lower() == ".json":
        if solution:
            raise InputError(_("--solution needs a sheet: --output must end in .html or .pdf."))
        save(scenario, output)
        return
    made = Sheet(scenario, 0, Notation(), None if model else seed)
    chosen, title = [section for section in made.sections if section.chosen], scenario.title
    sheet = _content(exportable.article(_("Question sheet"), lambda: made.questions(chosen, title)), output)
    target = Path(solution) if solution else solution_path(output)
    answers = _content(exportable.article(_("Question sheet"), lambda: made.solution(chosen, title)), target)
    if os.path.realpath(target) == os.path.realpath(output):
        raise InputError(_("The sheet and its solution need different files."))
    if not solution and target.exists() and read_bytes(target) != answers:
        text = _("{path} already exists. To write over it, or to put the solution elsewhere, name it with --solution.")
        raise InputError(text.format(path=target))
    write_bytes(target, answers)  # First, so that a failure leaves no new sheet beside an old solution.
    write_bytes(output, sheet)
    click.echo(f"{output}\n{target}")


def _content(thing: Exportable, output: Path) -> bytes:
    made = thing.make(output.suffix, Progress())
    return made(lambda _share: None) if callable(made) else exportable.whole(made)
