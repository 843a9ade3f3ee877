"""Dependence that the states leave unexplained: on earlier observations, and between the variables of a step."""

import math
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Floats, Indices, quiet
from hmmgui.data.transforms import quantity_name
from hmmgui.i18n import _, ngettext
from hmmgui.learning.checking.families import joint_remedies
from hmmgui.learning.checking.findings import LEVEL, Finding, about, binomial_p, normal_p
from hmmgui.learning.checking.residuals import Residuals, normal_scores, symbol_chances
from hmmgui.progress import check_cancelled
from hmmgui.text.names import sentences, visible
from hmmgui.text.numerals import format_number

LAGS = 20
_SYMBOL_LAGS = 3
_MOST_SYMBOLS = 12  # The commonest are tested.
_MOST_STEPS = 200_000  # So many show any correlation that is worth a word.
_NOTICEABLE = 0.05


class Autocorrelation(NamedTuple):
    """At lags 1, 2, …, within sequences; NaN where there is no pair."""

    values: Floats
    pairs: Floats
    scores: Floats  # Each in its own standard errors.

    @classmethod
    @quiet
    def of(cls, series: Floats, positions: Indices) -> "Autocorrelation":
        """Of a series with a column for each component, and NaN for the missing."""
        series, positions = series[:_MOST_STEPS], positions[:_MOST_STEPS]
        seen = ~np.isnan(series[:, 0])
        centred = np.nan_to_num(series - series[seen].sum(axis=0) / seen.sum())
        found = np.full((3, LAGS), np.nan)
        for lag in range(1, min(LAGS + 1, len(series))):
            check_cancelled()
            paired = seen[lag:] & seen[:-lag] & (positions[lag:] >= lag)
            products = np.einsum("tk,tk->t", centred[lag:], centred[:-lag]) * paired
            total, pairs = products.sum(), paired.sum()
            found[:, lag - 1] = total / pairs, pairs, total / np.sqrt(products @ products)
        return cls((found[0] * seen.sum() / np.square(centred).sum()).clip(-1, 1), found[1], found[2])

    def worst(self) -> tuple[float, int]:
        """The least p-value, allowing for all the lags, and its lag. The nearer lags count for more."""
        weights = 1 / np.arange(1, LAGS + 1) ** 1.5
        chances = np.array([normal_p(score) for score in self.scores]) * weights.sum() / weights
        chances[~(np.abs(self.values) > _NOTICEABLE) | np.isnan(chances)] = 1
        return float(chances.min()), int(chances.argmin()) + 1


def autocorrelation(residuals: Residuals, variable: int) -> Autocorrelation:
    """Of the residuals; for symbols, of whether each came, less its predicted probability."""
    if not residuals.supports[variable].symbolic:
        return Autocorrelation.of(residuals.scores(variable).clip(-4, 4)[:, None], residuals.positions)
    _symbols, came, expected = _commonest(residuals, variable)
    return Autocorrelation.of(came - expected, residuals.positions)


def dependence(residuals: Residuals, variable: int) -> Finding | None:
    level = LEVEL / len(residuals.supports)
    text = (_of_symbols if residuals.supports[variable].symbolic else _of_numbers)(residuals, variable, level)
    return Finding("dependence", about(residuals.scenario, variable, text), (), variable) if text else None


def _of_numbers(residuals: Residuals, variable: int, level: float) -> str:
    sizes = np.abs(residuals.scores(variable)).clip(0, 4)[:, None]
    texts = (
        _("Dependence remains: the residuals have a correlation of {value} at lag {lag}."),
        _("Dependence remains: the sizes of the residuals have a correlation of {value} at lag {lag}."),
    )
    both = autocorrelation(residuals, variable), Autocorrelation.of(sizes, residuals.positions)
    for text, found in zip(texts, both, strict=True):
        chance, lag = found.worst()
        if chance < level / 2:
            return sentences(text.format(value=format_number(found.values[lag - 1], 2), lag=lag), _more_states())
    return ""


def _more_states() -> str:
    return _("More states may absorb it; until then, forecasts and intervals are less certain than they look.")


def _commonest(residuals: Residuals, variable: int) -> tuple[Indices, Floats, Floats]:
    """Some symbols; by step, whether each came (NaN if nothing did), and its predicted probability."""
    values = residuals.values(variable)[:_MOST_STEPS]
    counts = np.bincount(values[~np.isnan(values)].astype(np.intp), minlength=1)
    symbols = np.argsort(-counts, kind="stable")[:_MOST_SYMBOLS]
    expected = residuals.beliefs[:_MOST_STEPS] @ symbol_chances(residuals.model, variable, symbols)
    return symbols, np.where(np.isnan(values)[:, None], np.nan, values[:, None] == symbols), expected


def _of_symbols(residuals: Residuals, variable: int, level: float) -> str:
    if residuals.model.partial:
        return ""
    symbols, came, expected = _commonest(residuals, variable)
    seen, came, positions = ~np.isnan(came[:, 0]), np.nan_to_num(came), residuals.positions[: len(came)]
    for lag in range(1, min(_SYMBOL_LAGS + 1, len(came))):
        before = (came[:-lag] * (seen[lag:] & (positions[lag:] >= lag))[:, None]).T
        counts, wanted, trials = before @ came[lag:], before @ expected[lag:], before.sum(axis=1, keepdims=True)
        chances = np.where(np.abs(counts - wanted) > 2 * _NOTICEABLE * wanted, binomial_p(counts, wanted, trials), 1)
        if chances.min() * chances.size * _SYMBOL_LAGS < level:
            surprise = np.where(chances == chances.min(), np.abs(counts - wanted), -1)
            pair = np.unravel_index(surprise.argmax(), chances.shape)
            alphabet = residuals.scenario.alphabets[variable]
            assert alphabet is not None
            first, second = (visible(alphabet.names[symbols[each]], 40) for each in pair)
            text = ngettext(
                "Dependence remains: “{second}” comes {lag} step after “{first}” {seen:,} times, where the model "
                "expects {expected}.",
                "Dependence remains: “{second}” comes {lag} steps after “{first}” {seen:,} times, where the model "
                "expects {expected}.",
                lag,
            )
            numbers = {"seen": int(counts[pair]), "expected": f"{wanted[pair]:,.{int(wanted[pair] < 10)}f}"}
            return sentences(text.format(first=first, second=second, lag=lag, **numbers), _more_states())
    return ""


@quiet
def between_variables(residuals: Residuals, path: Indices) -> Finding | None:
    """Variables that the model takes to be independent, given a drawn path of states."""
    scenario, ordered = residuals.scenario, np.array(residuals.ordered)
    if len(ordered) < 2 or len(scenario.parts) < 2:
        return None
    steps = slice(None, None, 1 + len(path) * len(ordered) // _MOST_STEPS)
    certain = (path[steps, None] == np.arange(residuals.model.n_states)).astype(np.float64)
    columns = [normal_scores(residuals.emission, certain, residuals.values(k)[steps], k)[1] for k in ordered]
    scores = np.nan_to_num(np.array(columns).clip(-4, 4))
    sums, squares, seen = scores @ scores.T, scores**2, (scores != 0).astype(np.float64)
    correlations = sums / np.sqrt((squares @ seen.T) * (seen @ squares.T))
    parts = np.searchsorted([part.observed.stop for part in scenario.parts], ordered, side="right")
    apart = (parts[:, None] < parts) & (np.abs(correlations) > 2 * _NOTICEABLE)
    errors = np.where(apart, np.abs(sums) / np.sqrt(squares @ squares.T), 0)
    pair = np.unravel_index(errors.argmax(), errors.shape)
    if normal_p(errors[pair]) * math.comb(len(ordered), 2) >= LEVEL:
        return None
    first, second = (quantity_name(scenario, ordered[each], 40) for each in pair)
    text = _(
        "Within a state, “{first}” and “{second}” have a correlation of {value}. The model takes them to have none."
    )
    text = text.format(first=first, second=second, value=format_number(correlations[pair], 2))
    return Finding("dependence", text, joint_remedies(scenario))
