"""Commands that learn a model or judge one: train, fit, evaluate and lab."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from hmmgui import learning
from hmmgui.cli.data_options import data_options, read_and_report
from hmmgui.cli.options import FILE, json_option, open_scenario, require_sequence, require_sequences, scenario_and_data
from hmmgui.cli.output import print_json, print_table
from hmmgui.cli.waiting import waiting
from hmmgui.core import FAMILIES
from hmmgui.data import ReadOptions
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.learning import Diagnosis, LabSettings
from hmmgui.learning.checking.bootstrap import intervals_of_fit
from hmmgui.learning.classes import ClassFits, fit_classes
from hmmgui.learning.fitting import MOST_STATES
from hmmgui.learning.search.selection import candidates_table
from hmmgui.learning.training import History, TrainSettings, only_sequence
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.reading import is_scenario_file
from hmmgui.scenario.file.writing import model_tree, save
from hmmgui.scenario.labels import data_name
from hmmgui.scenario.parameter_tables import parameter_tables
from hmmgui.table import Table
from hmmgui.text.numerals import format_number

F = TypeVar("F", bound=Callable[..., Any])

_WIDEST_TABLE = 60
_NON_NEGATIVE = click.FloatRange(0)


def _checked_output(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a bad name before the work, which may be long."""
    if path is not None and path.suffix.lower() != ".json":
        raise InputError(_("{path} must end in one of: {known}.").format(path=path, known=".json"))
    if path is not None and not path.parent.is_dir():
        raise InputError(_("{path} cannot be written: its folder does not exist.").format(path=path))
    return path


_output = click.option("--output", type=FILE, callback=_checked_output, help=_("Save the result as a scenario."))
_pseudocount = click.option("--pseudocount", type=_NON_NEGATIVE, default=0.0, help=_("Added to every count."))
_viterbi = click.option("--viterbi", is_flag=True, help=_("Viterbi training: count along the best path only."))
_seed = click.option("--seed", type=click.IntRange(0), default=0, help=_("The same seed gives the same result."))


def _integer_option(name: str, least: int, default: int | None, tip: str, most: int | None = None) -> Callable[[F], F]:
    return click.option(name, type=click.IntRange(least, most), default=default, show_default=True, help=tip)


@click.command(help=_("Baum-Welch, starting from the file’s model. Locked parameters stay."))
@scenario_and_data()
@_integer_option("--sequence", 1, None, _("Learn from this sequence alone, counted from 1."))
@_integer_option("--iterations", 0, TrainSettings.iterations, _("The most iterations."))
@click.option("--tolerance", type=_NON_NEGATIVE, default=TrainSettings.tolerance, help=_("0 runs every iteration."))
@_pseudocount
@_viterbi
@_output
@json_option
def train(scenario: Scenario, sequence: int | None, output: Path | None, as_json: bool, **settings: Any) -> None:
    if sequence:
        require_sequence(scenario, sequence - 1)
    data = only_sequence(scenario, sequence - 1) if sequence else scenario
    with waiting() as progress:
        history = History(data, TrainSettings(**settings), progress)
    curve, trained = history.log_likelihoods, replace(history.trained, sequences=scenario.sequences)
    headline = _("Log-likelihood: {before} before, {after} after (ln, of {data}).").format(
        before=format_number(curve[0], 9), after=format_number(curve[-1], 9), data=data_name(data)
    )
    tree = {"log_likelihoods": curve, "stop_reason": history.stop_reason}
    _save_and_print(trained, history.diagnoses, tree if as_json else None, headline, output)


@click.command(help=_("A model from data alone: counted where the data has its states, else searched for."))
@click.argument("data", type=FILE)
@_integer_option("--states", 1, None, _("How many states. Without it, BIC chooses."))
@click.option(
    "--family",
    type=click.Choice(list(FAMILIES), case_sensitive=False),
    multiple=True,
    help=_("The kind of emission: once for all columns, or once for each. Without it, the data decides."),
)
@_integer_option("--components", 1, None, _("Each state emits a mixture of so many: Gaussian, or of --family."))
@click.option("--like", type=FILE, help=_("Keep this model’s names, families, zeros, locks and end state."))
@click.option(
    "--start",
    type=click.Choice(["free", "stationary"]),
    default="free",
    help=_("A stationary start is the long-run distribution of the transitions."),
)
@click.option("--shared-variance", is_flag=True, help=_("All states have the same variance."))
@click.option("--intervals", is_flag=True, help=_("A 95% interval for each parameter, by parametric bootstrap."))
@click.option("--segment", is_flag=True, help=_("Learn to divide text into words, from text that is divided."))
@data_options
@_seed
@_integer_option(
    "--restarts", 1, None, _("How many initial guesses. Without it, as many as the data’s size allows."), 10_000
)
@_integer_option("--most-states", 2, MOST_STATES, _("How far BIC looks."))
@click.option("--count/--search", default=True, help=_("--search passes over the data’s true states."))
@_pseudocount
@_viterbi
@_output
@json_option
def fit(
    data: Path,
    read_options: ReadOptions,
    like: Path | None,
    intervals: bool,
    segment: bool,
    output: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    counted = settings["count"] and settings["start"] == "free" and settings["states"] in (None, 4) and not like
    if segment and not (counted and read_options.unit in (None, "segment")):
        raise InputError(
            _("--segment counts B, M, E and S by character. Leave out the options that ask for another model.")
        )
    if intervals and read_options.by:
        raise InputError(_("{option} does not apply to {kind}.").format(option="--intervals", kind="--by"))
    read_options = replace(read_options, unit="segment") if segment else read_options
    drawn = open_scenario(like) if like else None
    source = (
        open_scenario(data)
        if is_scenario_file(data) and not read_options.given
        else read_and_report(data, read_options, drawn)
    )
    if read_options.by:
        with naming(data), waiting() as progress:
            fits = fit_classes(source, like=drawn, progress=progress, **settings)
        _print_classes(fits, as_json, output)
        return
    with naming(data), waiting() as progress:
        found = learning.fit(source, like=drawn, progress=progress, **settings)
    keys = ("log_likelihood", "parameters", "bic", "aic", "held_out")
    tree = {
        "log_likelihood": found.log_likelihood,
        "candidates": [{"states": c.n_states, **{key: getattr(c, key) for key in keys}} for c in found.candidates],
    }
    if len(found.candidates) > 1 and not as_json:
        print_table(candidates_table(found.candidates))
    try:
        if intervals and not progress.cancelled:
            with waiting() as progress:
                bounds = intervals_of_fit(found, seed=settings["seed"], progress=progress)
            if as_json:
                tree["intervals"] = bounds.tree()
            else:
                print_table(bounds.table())
    finally:  # The fit is not lost with its intervals.
        _print_fit(found, tree if as_json else None, output)


def _print_classes(found: ClassFits, as_json: bool, output: Path | None) -> None:
    classes = [
        {"name": name, "log_likelihood": each.log_likelihood, "model": model_tree(each.scenario, spelled=False)}
        for name, each in found.fits.items()
    ]
    tree = {"log_likelihood": found.log_likelihood, "classes": classes}
    headline = _("Log-likelihood: {value} (ln, of each sequence under its class’s model)")
    headline = headline.format(value=format_number(found.log_likelihood, 9))
    _save_and_print(found.scenario, found.diagnoses, tree if as_json else None, headline, output, [found.table()])


def _print_fit(found: learning.Fit, tree: dict[str, Any] | None, output: Path | None) -> None:
    headline = _("Log-likelihood: {value} (ln, of {data})").format(
        value=format_number(found.log_likelihood, 9), data=data_name(found.scenario)
    )
    _save_and_print(found.scenario, found.diagnoses, tree, headline, output)


@click.command(help=_("Decode, and compare with the true states."))
@click.argument("file", type=FILE)
@click.option("--data", type=FILE, help=_("Use this file’s sequences in place of the scenario’s."))
@data_options
@click.option("--match/--no-match", default=None, help=_("Pair the states by agreement, whatever their names."))
@json_option
def evaluate(file: Path, data: Path | None, read_options: ReadOptions, match: bool | None, as_json: bool) -> None:
    scenario = open_scenario(file)
    if not data and read_options != ReadOptions():
        raise InputError(_("Options for reading data, such as --column, need --data."))
    if scenario.is_segmenter and not (data and is_scenario_file(data)):  # The data's spaces are the answer.
        read_options = replace(read_options, unit="segment")
    dataset = read_and_report(data, read_options, scenario) if data else None
    with naming(data or file):
        if dataset is None:
            require_sequences(scenario)
        result = learning.evaluate(scenario, dataset, match=match)
    if as_json:
        keys = ("accuracy", "correct", "total", "states", "confusion", "matching")
        words = {key: getattr(result.words, key) for key in ("f1", "precision", "recall") if result.words}
        print_json({key: getattr(result, key) for key in keys} | words)
        return
    print_table(result.table())
    for state, true in result.matching.items():
        click.echo(_("“{state}” is taken to be “{true}”.").format(state=state, true=true))
    click.echo(result.sentence())
    if result.words:
        click.echo(result.words.sentence())


@click.command(help=_("Sample from the model, learn it back from one part, and test on the other."))
@click.argument("file", type=FILE)
@_integer_option("--sequences", 2, LabSettings.sequences, _("How many sequences."))
@_integer_option("--length", 1, LabSettings.length, _("Steps in each, unless the model has an end state."))
@_integer_option("--training-percent", 1, LabSettings.training_percent, _("The share of sequences to learn from."), 99)
@_integer_option("--iterations", 1, LabSettings.iterations, _("The most iterations."))
@_integer_option("--starts", 1, LabSettings.starts, _("Fresh starts; the best on the training part is reported."))
@_seed
@_output
@json_option
def lab(file: Path, output: Path | None, as_json: bool, **settings: int) -> None:
    scenario = open_scenario(file)
    with naming(file), waiting() as progress:
        result = learning.run_lab(scenario, LabSettings(**settings), progress)
    tree = {
        "settings": settings,
        "training": result.training_curve,
        "held_out": result.held_out_curve,
        "true_training": result.true_training,
        "true_held_out": result.true_held_out,
        "accuracy": result.evaluation.accuracy,
        "true_accuracy": result.true_evaluation.accuracy,
        "confusion": result.evaluation.confusion,
    }
    for table in () if as_json else result.tables():
        print_table(table)
    _save_and_print(result.learned, result.diagnoses, tree if as_json else None, result.verdict(), output, tables=())


def _save_and_print(
    scenario: Scenario,
    diagnoses: Iterable[Diagnosis],
    tree: dict[str, Any] | None,
    headline: str,
    output: Path | None,
    tables: Iterable[Table] | None = None,
) -> None:
    """The file is saved first, as a closed pipe ends the printing; but a failed save still leaves the printed model."""
    try:
        if output:
            save(scenario, output)
    finally:
        if tree is not None:
            notes = [diagnosis._asdict() for diagnosis in diagnoses]
            print_json(tree | {"diagnoses": notes, "model": model_tree(scenario, spelled=False)})
        else:
            for table in parameter_tables(scenario) if tables is None else tables:
                if len(table.header) <= _WIDEST_TABLE:
                    print_table(table)
                else:
                    text = _("{table}: {count:,} columns, too many to print. See --output or --json.")
                    click.echo(text.format(table=table.title, count=len(table.header) - 1) + "\n")
            click.echo("\n".join([headline, *(diagnosis.text for diagnosis in diagnoses)]))
