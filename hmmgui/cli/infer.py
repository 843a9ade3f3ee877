"""Commands that apply a model to its sequences: score, decode, table and forecast."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from hmmgui import core, limits
from hmmgui.cli.options import first_time_option, json_option, scenario_and_data
from hmmgui.cli.output import DIGITS, Exp, print_json, print_lines, print_table, with_commas
from hmmgui.columns import Coded, Column, Probabilities
from hmmgui.core.inference.forecast import summarise_together
from hmmgui.core.inference.paths import path_log_parts, viterbi_and_ties
from hmmgui.core.inference.tables import SequenceTables, log_filtered_shares
from hmmgui.core.inference.viterbi import connected
from hmmgui.data.outlook import Outlook
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.characters import words_of
from hmmgui.scenario.observed import observed_texts
from hmmgui.scenario.profile import aligned_rows, background_logs
from hmmgui.scenario.typed.paths import parse_path
from hmmgui.table import Table
from hmmgui.text.numerals import format_log_probability, format_number

_FAR_FROM_UNDERFLOW = 1e-200
_PATH_KEYS = {
    "path_prior": "P(Q)",
    "path_likelihood": "P(O | Q)",
    "path_probability": "P(O, Q)",
    "path_posterior": "P(Q | O)",
}


def _for_each_sequence(
    scenario: Scenario, work: Callable[[core.HMM, NDArray[Any]], Any], first_time: int = 1
) -> list[Any]:
    """All results are computed before any is printed, so that an error leaves no partial output."""
    results = []
    for index, series in enumerate(scenario.sequences):
        with scenario.naming_impossible([index], first_time):
            results.append(work(scenario.model, series.observations))
    return results


def _print_sequences(scenario: Scenario, entries: Iterable[dict[str, Any]], **head: Any) -> None:
    named = ({"name": scenario.sequence_name(index), **entry} for index, entry in enumerate(entries))
    print_json({**head, "sequences": named})


def _probability_text(log: float) -> str:
    return f"{format_log_probability(log, DIGITS)}  (ln {format_number(log, DIGITS)})"


@click.command(help=_("The probability of each sequence."))
@scenario_and_data()
@click.option("--path", help=_("States, as A,B,C: also the probability of this path with the observations."))
@first_time_option
@json_option
def score(scenario: Scenario, path: str | None, first_time: int, as_json: bool) -> None:
    with scenario.naming_impossible():
        logs = core.log_likelihoods(scenario.model, [series.observations for series in scenario.sequences]).tolist()
    path_logs = [] if path is None else _path_logs(scenario, path)
    entries, lines = [], []
    if scenario.profile_length:
        backgrounds = background_logs(scenario, [series.observations for series in scenario.sequences]).tolist()
    for index, (series, log) in enumerate(zip(scenario.sequences, logs, strict=True)):
        entry: dict[str, Any] = {"log_likelihood": log, "probability": Exp(log)}
        lines.append(f"{scenario.sequence_name(index)}: P(O) = {_probability_text(log)}")
        if scenario.profile_length:
            odds = entry["log_odds"] = log - backgrounds[index]
            nats, bits = (format_number(odds / unit, DIGITS) for unit in (1, math.log(2)))
            lines.append("  " + _("Log-odds: {value} ({bits} bits)").format(value=nats, bits=bits))
        if log == -math.inf and (time := core.impossible_at(scenario.model, series.observations)) is not None:
            entry["impossible_at"] = min(time, len(series) - 1) + first_time
            lines.append("  " + scenario.why_impossible(index, time, first_time))
        if path_logs and (parts := path_logs[index]):
            prior, likelihood = parts
            posterior = min(0.0, prior + likelihood - log) if log > -math.inf else None
            entry["path_log_probability"] = prior + likelihood
            for (key, symbol), value in zip(_PATH_KEYS.items(), (*parts, prior + likelihood, posterior), strict=True):
                entry[key] = None if value is None else Exp(value)
                lines += [] if value is None else [f"  {symbol} = {_probability_text(value)}"]
        elif path_logs:
            entry |= dict.fromkeys(["path_log_probability", *_PATH_KEYS])
            lines.append("  " + _("The path has another length."))
        entries.append(entry)
    total = sum(logs)
    if as_json:
        _print_sequences(scenario, entries, log_likelihood=total)
        return
    if len(logs) > 1:
        lines.append(_("All sequences: ln P = {value}").format(value=format_number(total, DIGITS)))
    print_lines(lines)


def _path_logs(scenario: Scenario, text: str) -> list[tuple[float, float] | None]:
    """log P(Q) and log P(O | Q); None for a sequence of another length."""
    with naming("--path"):
        path, model = parse_path(text, scenario), scenario.model
        lengths, count = sorted({len(series) for series in scenario.sequences}), len(model.emitting(path))
        if count not in lengths:
            problem = _("The path has {count} states, but the observations number {lengths}.")
            if model.silent:
                problem = _("The path has {count} states that emit, but the observations number {lengths}.")
            raise InputError(problem.format(count=count, lengths=", ".join(map(str, lengths[:10]))))
    return _for_each_sequence(
        scenario, lambda model, seen: path_log_parts(model, seen, path) if len(seen) == count else None
    )


@click.command(help=_("The likeliest states behind each sequence."))
@scenario_and_data(blank_lines=True)
@click.option(
    "--method",
    type=click.Choice(["viterbi", "posterior"], case_sensitive=False),
    default="viterbi",
    help=_("The best whole path, or the best state at each step."),
)
@first_time_option
@json_option
def decode(scenario: Scenario, method: str, first_time: int, as_json: bool) -> None:
    def by_step(model: core.HMM, seen: NDArray[Any]) -> core.ViterbiResult:
        path = connected(model, core.posterior_path(model, seen))
        return core.ViterbiResult(path, core.path_log_probability(model, seen, path))

    lines, scenario = scenario, replace(scenario, sequences=tuple(filter(len, scenario.sequences)))
    if method == "viterbi":
        each_best = viterbi_and_ties(scenario.model, [series.observations for series in scenario.sequences])
        found = _for_each_sequence(scenario, lambda _model, _seen: next(each_best), first_time)
        paths, extras = [best for best, _tied in found], [{"tied": tied} for _best, tied in found]
    else:
        paths, extras = _for_each_sequence(scenario, by_step, first_time), [{}] * len(scenario.sequences)
    if scenario.groups:
        grouping = scenario.grouping
        extras = [
            extra | {"groups": Coded(grouping.of_state[scenario.model.emitting(path)], grouping.names)}
            for (path, _log), extra in zip(paths, extras, strict=True)
        ]
    if scenario.profile_length and method == "viterbi":
        rows = aligned_rows(
            scenario, [each.observations for each in scenario.sequences], [path for path, _log in paths]
        )
        extras = [extra | {"alignment": row} for row, extra in zip(rows, extras, strict=True)]
    entries = (
        {"path": Coded(path, scenario.states), "probability": Exp(log), "log_probability": log, **extra}
        for (path, log), extra in zip(paths, extras, strict=True)
    )
    if scenario.is_segmenter:
        _print_words(lines, entries, as_json)
    elif as_json:
        _print_sequences(scenario, entries)
    else:
        print_lines(_decoding_lines(scenario, entries, first_time))


def _print_words(lines: Scenario, entries: Iterator[dict[str, Any]], as_json: bool) -> None:
    """A line for each of the text's. `entries` has none for a blank one."""

    def with_words(series: Series) -> dict[str, Any]:
        if not len(series):
            return {"path": [], "words": []}
        entry = next(entries)
        return entry | {"words": words_of(lines.observed(series), lines.state_alphabet.decode(entry["path"].codes))}

    if as_json:
        _print_sequences(lines, map(with_words, lines.sequences))
    else:
        print_lines(" ".join(with_words(series)["words"]) for series in lines.sequences)


def _decoding_lines(scenario: Scenario, entries: Iterable[dict[str, Any]], first_time: int) -> Iterator[Iterable[str]]:
    for index, entry in enumerate(entries):
        yield f"{scenario.sequence_name(index)}: P(O, Q) = {_probability_text(entry['log_probability'])}"
        yield chain(["  "], _runs(entry["groups"], first_time) if "groups" in entry else with_commas(entry["path"]))
        if "alignment" in entry:
            yield "  " + entry["alignment"]
        if entry.get("tied"):
            yield "  " + _("Another path is just as good.")
        if entry["log_probability"] == -math.inf:
            yield "  " + _("Each state is the likeliest at its step, but together they make an impossible path.")


def _runs(groups: Coded, first_time: int) -> Iterator[str]:
    """Such as “island 5–80”, with commas between."""
    starts = np.append(0, np.flatnonzero(np.diff(groups.codes)) + 1)
    firsts, lasts = starts + first_time, np.append(starts[1:], len(groups.codes)) + first_time - 1
    for code, first, last in zip(groups.codes[starts].tolist(), firsts.tolist(), lasts.tolist(), strict=True):
        yield f"{', ' * (first > first_time)}{groups.entries[code]} {first}" + f"–{last}" * (last > first)


def _log_tables(kind: str, scenario: Scenario, first_time: int) -> list[NDArray[np.float64]]:
    if kind == "posterior" and scenario.sequences[1:]:
        with scenario.naming_impossible(None, first_time):
            found = core.posterior_many(scenario.model, [series.observations for series in scenario.sequences])
        if np.concatenate(found).min() > _FAR_FROM_UNDERFLOW:
            return list(map(np.log, found))
    return _for_each_sequence(scenario, partial(_log_table, kind), first_time)


def _log_table(kind: str, model: core.HMM, seen: NDArray[Any]) -> NDArray[np.float64]:
    if kind == "beta":
        return core.log_beta(model, seen)
    if kind == "delta":
        return core.viterbi_table(model, seen).log_delta
    if kind == "alpha":
        return core.log_alpha(model, seen)
    if kind == "posterior":
        return SequenceTables(model, seen).smoothed(slice(None))
    return log_filtered_shares(model, seen)


@click.command(help=_("A trellis as a table, one row a time step."))
@click.argument("kind", type=click.Choice(["alpha", "beta", "delta", "filtered", "posterior"], case_sensitive=False))
@scenario_and_data()
@click.option("--log", is_flag=True, help=_("Natural logarithms."))
@first_time_option
@json_option
def table(kind: str, scenario: Scenario, log: bool, first_time: int, as_json: bool) -> None:
    limits.TRELLIS_CELLS.check(sum(map(len, scenario.sequences)) * len(scenario.states))
    tables = _log_tables(kind, scenario, first_time)
    if as_json:
        _print_sequences(scenario, [{"values": logs if log else Exp(logs)} for logs in tables], states=scenario.states)
        return
    sequences, logs = scenario.sequences, tables[0] if len(tables) == 1 else np.concatenate(tables)
    starts, series = np.cumsum([0, *map(len, sequences[:-1])]), sequences[0]
    if sequences[1:]:
        words = None
        if any(each.words is not None for each in sequences):
            words = np.array([word for each in sequences for word in scenario.observed(each)], object)
        series = Series(np.concatenate([each.observations for each in sequences]), words=words)

    def columns(first: int, last: int) -> list[Column]:
        rows = np.arange(first, last)
        times = rows - starts[starts.searchsorted(rows, "right") - 1] + first_time
        values = [each if log else Probabilities(each, DIGITS) for each in np.ascontiguousarray(logs[first:last].T)]
        return [times, observed_texts(scenario, series, slice(first, last)), *values]

    sections = [(start, f"{scenario.sequence_name(k)}: {'ln ' * log}{kind}") for k, start in enumerate(starts.tolist())]
    print_table(Table.of_columns("", ["t", _("observed"), *scenario.states], len(logs), columns), sections)


@click.command(help=_("The states and observations to expect after each sequence."))
@scenario_and_data()
@click.option("--steps", type=click.IntRange(1), default=1, help=_("How far ahead."))
@first_time_option
@json_option
def forecast(scenario: Scenario, steps: int, first_time: int, as_json: bool) -> None:
    limits.TRELLIS_CELLS.check(len(scenario.sequences) * steps * max(len(scenario.states), len(scenario.symbols)))
    if scenario.end is not None:  # Refuse a sequence that cannot end where it does; `core.forecast` would not.
        _for_each_sequence(scenario, core.filtered, first_time)
    results = _for_each_sequence(scenario, lambda model, seen: core.forecast(model, seen, steps), first_time)
    summarise_together(results)
    outlooks = [Outlook(scenario, index, each, first_time) for index, each in enumerate(results)]
    if as_json:
        keys = ("states", "symbols", "means", "quantiles")
        entries = (
            {"times": each.times} | {key: rows for key in keys if (rows := getattr(each.forecast, key)) is not None}
            for each in outlooks
        )
        _print_sequences(scenario, entries, states=scenario.states, symbols=scenario.symbols)
        return
    for outlook in outlooks:
        print_table(outlook.table())
