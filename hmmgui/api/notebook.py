"""Models and results as HTML and as data frames, for notebooks. No Qt is needed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from hmmgui.api.decoding import Decoding
from hmmgui.api.named import named_dataset
from hmmgui.core import HMM, posterior, prepare
from hmmgui.data import attach
from hmmgui.errors import InputError
from hmmgui.export.article import Article, Block
from hmmgui.export.svg import to_svg
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Plot
from hmmgui.figures.trellis import natural_size, trellis_drawing
from hmmgui.i18n import _
from hmmgui.learning import Fit
from hmmgui.learning.classes import ClassFits
from hmmgui.learning.comparison import Comparison, model_names
from hmmgui.learning.evaluation import Evaluation
from hmmgui.learning.search.selection import candidates_table
from hmmgui.learning.segmenter import words_along
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.parameter_tables import parameter_tables, tables_by_variable
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import build_trace
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_log_probability, format_number, shorten

Result = HMM | Scenario | Fit | ClassFits | Decoding | Comparison | Evaluation

_NOTATION = Notation(first_time=0)  # As Python counts.
_MOST_ROWS = 20
_MOST_STATES_DRAWN = 60
_MOST_STEPS_DRAWN = 2_000
_WIDTH = 900


def html(result: Result) -> str:
    return Article("", list(_blocks(result)), most_rows=_MOST_ROWS).fragment(_svg)


def frame(result: Result, library: str) -> Any:
    if library not in ("pandas", "polars"):
        raise InputError(_("A data frame is of “pandas” or of “polars”."))
    table = _table(result)
    columns: dict[str, list[Entry]] = {}
    for heading, *entries in zip(table.header, *table, strict=True):
        name, number = str(heading), 1
        while name in columns:  # A state and a symbol may have the same name.
            name = f"{heading} ({(number := number + 1)})"
        columns[name] = entries
    return import_module(library).DataFrame(columns, **{"strict": False} if library == "polars" else {})


def _svg(figure: Drawing | Plot) -> str:
    assert isinstance(figure, Drawing)
    return to_svg(figure)


def _blocks(result: Result) -> Iterator[Block]:
    match result:
        case HMM():
            yield from _blocks(Scenario.of(result))
        case Scenario():
            yield from (result.title, result.description, *(each.message for each in result.review.problems[:3]))
            if len(result.states) <= _MOST_STATES_DRAWN:
                yield graph_drawing(result, LIGHT, 480, 170 if len(result.states) <= 2 else 340, notation=_NOTATION)
            yield from tables_by_variable(result)
            if result.models:
                yield _("Its rivals: {names}.").format(names=shorten(", ".join(model_names(result)[1:]), 200))
        case Fit():
            yield from (result.read, f"ln P = {format_number(result.log_likelihood, 9)}")
            yield from (each.text for each in result.diagnoses)
            yield from _blocks(replace(result.scenario, title=""))
            yield from [candidates_table(result.candidates)] if len(result.candidates) > 1 else []
        case ClassFits():
            yield from (result.read, *(each.text for each in result.diagnoses))
            yield result.table()
        case Decoding():
            yield from _decoding_blocks(result)
        case Comparison():
            if result.classification:
                yield from (result.classification.sentence(), result.classification.table())
            yield replace(table := result.table(), title=f"{table.title} (ln)")
        case Evaluation():
            yield from (result.words.sentence() if result.words else "", result.table())


def _decoding_blocks(decoding: Decoding) -> Iterator[Block]:
    scenario = _with_sequence(decoding)
    (series,), log = scenario.sequences, decoding.log_probability
    yield f"P(O, Q) = {format_log_probability(log, 4)}  (ln {format_number(log, 6)})"
    if scenario.is_segmenter:
        yield shorten(" / ".join(words_along(scenario, series, decoding.path)), 2000)
    if len(series) <= _MOST_STEPS_DRAWN and len(scenario.states) <= _MOST_STATES_DRAWN:
        with suppress(InputError):  # A visible chain has no trellis.
            trace = build_trace("viterbi", scenario, 0, _NOTATION)
            if np.array_equal(trace.solution.best.path, decoding.path):  # With pins it may be another.
                yield trellis_drawing(trace, -1, LIGHT, min(natural_size(trace.board())[0], _WIDTH))
    yield _steps(scenario, decoding)


def _table(result: Result) -> Table:
    match result:
        case HMM():
            return _table(Scenario.of(result))
        case Fit():
            return _table(result.scenario)
        case Scenario():
            tables = parameter_tables(result)
            start, moves, *emissions = (table.header[1:] for table in tables)
            header = [_("state"), *start, *(f"→ {name}" for name in moves), *(x for each in emissions for x in each)]

            def row(state: int) -> list[Entry]:
                return [result.states[state], *(entry for table in tables for entry in table.row(state)[1:])]

            return Table("", header, len(result.states), row)
        case Decoding():
            return _steps(_with_sequence(result), result)
    return result.table()


def _with_sequence(decoding: Decoding) -> Scenario:
    scenario = decoding.model if isinstance(decoding.model, Scenario) else Scenario.of(decoding.model)
    if scenario is decoding.model and not isinstance(decoding.given, Iterator):
        return attach(scenario, named_dataset(scenario, decoding.given))
    values = prepare(scenario.model, [decoding.observations]).values
    return replace(scenario, sequences=(Series(np.array(values, np.float64 if scenario.numeric else np.int32)),))


def _steps(scenario: Scenario, decoding: Decoding) -> Table:
    """A row for each observation, with its state on the path and the probability of every state."""
    (series,), model = scenario.sequences, scenario.model
    observed = scenario.observed_columns(series.observations) if series.words is None else [series.words]
    states, shares = model.emitting(decoding.path), posterior(model, series.observations)
    times = [] if series.times is None else [series.times.tolist()]

    def row(step: int) -> list[Entry]:
        seen = (column[step] for column in (*times, *observed))
        return [step, *seen, scenario.states[states[step]], *shares[step].tolist()]

    names = (name or _("observed") for name in scenario.variable_names)
    header = ["t", *[_("time")] * len(times), *names, _("state"), *(f"P({state})" for state in scenario.states)]
    return Table(_("Steps"), header, len(series), row)
