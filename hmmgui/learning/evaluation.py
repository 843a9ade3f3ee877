"""Decoded states against true ones."""

from dataclasses import dataclass

import numpy as np

from hmmgui.core.arrays import Array, Indices
from hmmgui.core.inference.viterbi import decoded_states
from hmmgui.data import Dataset, attach, true_states
from hmmgui.displayed import Displayed
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.matching import best_pairs
from hmmgui.learning.segmenter import WordScores, word_scores
from hmmgui.learning.training import naming_impossible, sequences_of
from hmmgui.scenario import Scenario
from hmmgui.table import Table
from hmmgui.text.numerals import format_share


class Accuracy:
    """What a confusion table comes to."""

    confusion: Indices

    @property
    def total(self) -> int:
        return int(self.confusion.sum())

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    def sentence(self) -> str:
        text = _("Accuracy: {accuracy} ({correct:,} of {total:,})")
        return text.format(accuracy=format_share(self.accuracy, 2), correct=self.correct, total=self.total)


@dataclass(frozen=True, eq=False)
class Evaluation(Accuracy, Displayed):
    states: tuple[str, ...]
    confusion: Indices  # confusion[i, j] counts the steps in true state i that were decoded as j.
    matching: dict[str, str]  # The true name of each of the model's states, where they had to be matched up.
    words: WordScores | None = None  # For a word segmenter.

    def table(self) -> Table:
        title = _("Confusion: true states in rows, decoded states in columns")
        header = [_("true ↓  decoded →"), *self.states]
        return Table(title, header, len(self.states), lambda i: [self.states[i], *self.confusion[i].tolist()])


def confusion(truth: Array, decoded: Array, size: int) -> Indices:
    known = truth >= 0
    return np.bincount(truth[known].astype(np.intp) * size + decoded[known], minlength=size**2).reshape(size, size)


def evaluate(scenario: Scenario, dataset: Dataset | None = None, *, match: bool | None = None) -> Evaluation:
    """Viterbi decoding of the data set, or of the scenario's own sequences.

    States go by their names. Where no name is shared, or with `match`, they are paired so that most steps agree.
    """
    names, paths = scenario.states, [series.states for series in scenario.sequences]
    if dataset is not None:
        (names, paths), scenario = true_states(scenario, dataset), attach(scenario, dataset)
    pairs = zip(paths, scenario.sequences, strict=True)
    truth = np.concatenate(
        [np.zeros(0, np.intp), *(np.full(len(s), -1) if path is None else path for path, s in pairs)]
    )
    if not (truth >= 0).any():
        raise InputError(_("The sequences have no true states to compare a decoding with."))
    with naming_impossible(scenario):
        found = decoded_states(scenario.model, sequences_of(scenario))
    n, counts = len(scenario.states), confusion(truth, np.concatenate(found), len(names))
    if not (match or (match is None and not counts[:n].any())):
        return Evaluation(names, counts, {}, word_scores(scenario, found) if scenario.is_segmenter else None)
    occurring = np.flatnonzero(counts.any(axis=1))
    places = best_pairs(counts[occurring, :n].T)
    labels = [names[index] for index in occurring]
    matching = {names[state]: labels[place] for state, place in sorted(places.items())}
    for state in range(n):
        if state not in places:
            places[state] = len(labels)
            labels.append(_("{state} (unmatched)").format(state=names[state]))
    square = np.zeros((len(labels), len(labels)), np.intp)
    square[: len(occurring), [places[state] for state in range(n)]] = counts[occurring, :n]
    return Evaluation(tuple(labels), square, matching)
