"""A word segmenter: counted from a corpus, and judged by the words that it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmgui import limits
from hmmgui.core import HMM
from hmmgui.core.arrays import Array, Floats, normalised
from hmmgui.core.emissions import of_symbols
from hmmgui.core.topology import count_moves
from hmmgui.data import Dataset, attach
from hmmgui.data.dataset import coded, renumbered
from hmmgui.data.summary import observed
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario import characters as text
from hmmgui.scenario.characters import TAGS
from hmmgui.text.numerals import format_share

_BEGINS = np.array([1, 0, 0, 1])  # Whether B, M, E and S begin a word, and whether they end one.
_ENDS = np.array([0, 0, 1, 1])
_PSEUDOCOUNT = 0.5  # For each legal move.
_GUESS_WEIGHT = 1.0  # What the tags of rare characters count for, against a character's own occurrences.
_SIGNS_GUESS = np.array([0.02, 0.02, 0.02, 0.94])  # A sign is nearly always a word of its own.


def counted_segmenter(dataset: Dataset, pseudocount: float = 0.0) -> Scenario:
    """Its zeros and its end state allow only whole words, and any text has a path."""
    sentences = [series for series in dataset.sequences if len(series) and series.states is not None]
    order = [TAGS.index(state) for state in dataset.states]
    tags = np.concatenate([renumbered(np.asarray(series.states), order) for series in sentences]).astype(np.intp)
    starts, moves, ends = count_moves(tags, np.cumsum([0, *map(len, sentences)]), len(TAGS))
    legal = np.column_stack([_ENDS[:, None] == _BEGINS, _ENDS])
    pseudocount = pseudocount or _PSEUDOCOUNT
    rows = (np.column_stack([moves, ends]) + pseudocount) * legal
    rows /= rows.sum(axis=1, keepdims=True)
    start = (starts + pseudocount) * _BEGINS
    symbols, table = _emissions([observed(dataset, series.observations) for series in sentences], tags)
    scenario = Scenario.of(HMM(start / start.sum(), rows[:, :-1], of_symbols(table), rows[:, -1]), TAGS, symbols)
    variables = (replace(scenario.variables[0], open_vocabulary=True),)
    return attach(replace(scenario, variables=variables, title=dataset.title), dataset)


def _emissions(sentences: list[list[str | None]], tags: Array) -> tuple[tuple[str, ...], Floats]:
    """The symbols, and P(symbol | tag). Characters seen once are the guide to those never seen."""
    names = [name for sentence in sentences for name in text.with_runs_marked(sentence)]
    has_runs = sum(name in text.RUN_SYMBOLS for name in names) * 2 < len(names)
    if not has_runs:  # Letters are what this corpus is written in.
        names = [name for sentence in sentences for name in sentence]
    stand_ins = [text.SPACE, text.ANY_SIGN, text.ANY_CHARACTER, *text.RUN_SYMBOLS * has_runs]
    seen = [name for name in dict.fromkeys(names) if name and name not in stand_ins]
    codes, symbols = coded([*seen, *stand_ins, *names])
    limits.SYMBOLS.check(len(symbols))
    codes, counts = codes[len(symbols) :], np.zeros((len(symbols), len(TAGS)))
    known = (codes >= 0) & (tags >= 0)
    np.add.at(counts, (codes[known], tags[known]), 1)
    totals = counts.sum(axis=1, keepdims=True)
    signs = np.array([name == text.ANY_SIGN or (len(name) == 1 and not name.isalnum()) for name in symbols])
    once = counts[(totals[:, 0] == 1) & ~signs].sum(axis=0) + 1
    guesses = np.where(signs[:, None], _SIGNS_GUESS, once / once.sum())
    weights = normalised(counts + _GUESS_WEIGHT * guesses) * np.maximum(totals, 1)
    weights[symbols.index(text.ANY_CHARACTER)] = once
    weights[symbols.index(text.SPACE)] *= _BEGINS * _ENDS
    for later in (text.LATER_DIGIT, text.LATER_LETTER) * has_runs:
        weights[symbols.index(later)] *= 1 - _BEGINS
    return symbols, np.ascontiguousarray((weights / weights.sum(axis=0)).T)


def words_along(scenario: Scenario, series: Series, path: Array) -> list[str]:
    """The words into which a path of a segmenter's states divides a sequence."""
    return text.words_of(scenario.observed(series), scenario.state_alphabet.decode(path))


@dataclass(frozen=True)
class WordScores:
    """A word is right if it starts and stops where a true one does."""

    right: int
    found: int
    true: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.found + self.true, 1)

    def sentence(self) -> str:
        said = _("Words: F1 {f1} (precision {precision}, recall {recall}; {right:,} of {true:,} found).")
        f1, precision, recall = (format_share(each, 3, "f") for each in (self.f1, self.precision, self.recall))
        return said.format(f1=f1, precision=precision, recall=recall, right=self.right, true=self.true)


def word_scores(scenario: Scenario, paths: Sequence[Array]) -> WordScores:
    """Over the sequences whose true states are all known. There is a path for each sequence that is not empty."""
    right = found = true = 0
    for series, path in zip(filter(len, scenario.sequences), paths, strict=True):
        if series.states is not None and (series.states >= 0).all():
            spaces, names = text.spaces_in(scenario.observed(series)), scenario.state_alphabet.decode
            own, gold = (set(text.word_spans(names(tags), spaces)) for tags in (path, series.states))
            right, found, true = right + len(own & gold), found + len(own), true + len(gold)
    return WordScores(right, found, true)
