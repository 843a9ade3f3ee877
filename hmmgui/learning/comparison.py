"""Several models for the same observations, and which explains each sequence best."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.columns import probability_entry
from hmmgui.core import log_alpha, log_likelihoods
from hmmgui.core.arrays import Array, Floats, Indices, Mask
from hmmgui.data import Dataset, attach
from hmmgui.data.dataset import class_names, renumbered, split
from hmmgui.displayed import Displayed
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.evaluation import Accuracy, confusion
from hmmgui.scenario import Scenario
from hmmgui.scenario.series import Alphabet
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_log_probability

_TIE = 1e-10
_SHARE_DIGITS = 6


def model_names(scenario: Scenario) -> list[str]:
    """The document's own model first, then its rivals."""
    rivals = (rival.title or _("Model {number}").format(number=n) for n, rival in enumerate(scenario.models, 2))
    return [scenario.title or _("Model {number}").format(number=1), *rivals]


def add_rival(scenario: Scenario, rival: Scenario, untitled: str = "") -> Scenario:
    """It goes by its title, or else by `untitled`, with a number if that name is taken."""
    if rival.review.problems:
        raise InputError(rival.review.problems[0].message)
    if rival.form.width != scenario.form.width:
        raise InputError(_("Models with different numbers of variables cannot be compared on the same observations."))
    if not _comparable(rival, Dataset.of(bare(scenario))):
        raise InputError(_("A model of numbers and a model of symbols cannot be compared on the same observations."))
    stem = rival.title or untitled
    taken, title, number = model_names(scenario), stem, 1
    while title in taken:
        number += 1
        title = f"{stem} ({number})"
    return replace(scenario, models=(*scenario.models, replace(bare(rival), title=title)))


def remove_rival(scenario: Scenario, index: int) -> Scenario:
    return replace(scenario, models=scenario.models[:index] + scenario.models[index + 1 :])


def rename_model(scenario: Scenario, position: int, title: str) -> Scenario:
    """Position 0 is the document's own model. The class that it stands for is renamed with it."""
    old = model_names(scenario)[position]
    if title and any(series.label == old for series in scenario.sequences):
        sequences = tuple(replace(s, label=title) if s.label == old else s for s in scenario.sequences)
        scenario = replace(scenario, sequences=sequences)
    if not position:
        return replace(scenario, title=title)
    models = (replace(rival, title=title) if n == position else rival for n, rival in enumerate(scenario.models, 1))
    return replace(scenario, models=tuple(models))


def swap_in(scenario: Scenario, index: int) -> Scenario:
    """A rival becomes the document's model, which takes its place among the rivals."""
    names = model_names(scenario)
    models = (*scenario.models[:index], replace(bare(scenario), title=names[0]), *scenario.models[index + 1 :])
    swapped = replace(scenario.models[index], title=names[index + 1], models=models, lesson=scenario.lesson)
    return attach(replace(swapped, notation=scenario.notation), Dataset.of(scenario))


def bare(scenario: Scenario) -> Scenario:
    """The model alone."""
    return replace(scenario, sequences=(), models=(), lesson=())


@dataclass(frozen=True, eq=False)
class Classification(Accuracy):
    """The best model of each sequence against its true class."""

    classes: tuple[str, ...]  # The models' names, then any class that has no model.
    confusion: Indices  # confusion[i, j] counts the sequences of class i that model j alone explains best.
    undecided: Indices  # For each class, its sequences on which models tie, or that none explains.
    cells: Indices  # For each sequence, its row and column in the table of counts; the row is −1 if it has no class.

    @property
    def total(self) -> int:
        return int(self.confusion.sum() + self.undecided.sum())

    def sequences_in(self, row: int, column: int) -> list[int]:
        return np.flatnonzero((self.cells == (row, column)).all(axis=1)).tolist()

    def table(self) -> Table:
        extra = bool(self.undecided.any())

        def row(index: int) -> list[Entry]:
            return [self.classes[index], *self.confusion[index].tolist(), *[int(self.undecided[index])] * extra]

        header = [_("true ↓  best →"), *self.classes, *[_("undecided")] * extra]
        return Table(_("Confusion: true classes in rows, best models in columns"), header, len(self.classes), row)


@dataclass(frozen=True, eq=False)
class Running:
    """One sequence's log-likelihood after each of its steps."""

    names: list[str]
    logs: Floats  # One row a step, one column a model. The last row includes any end.
    true: int | None = None  # The model of the sequence's class.

    @property
    def ranking(self) -> list[int]:
        return _ranking(self.logs[-1], self.true)

    @property
    def pair(self) -> tuple[int, int]:
        """Of two models, the first and the second; of more, the first two of the ranking."""
        first, second = (0, 1) if len(self.names) == 2 else self.ranking[:2]
        return first, second

    @property
    @np.errstate(invalid="ignore")
    def log_odds(self) -> Floats:
        first, second = self.pair
        return self.logs[:, first] - self.logs[:, second]

    def table(self, first_time: int = 1) -> Table:
        odds = self.log_odds

        def row(time: int) -> list[Entry]:
            return [time + first_time, *self.logs[time].tolist(), _unless_nan(odds[time])]

        return Table(_("Log-likelihood so far"), ["t", *self.names, _("log-odds")], len(self.logs), row)


def _ranking(logs: Floats, true: int | None) -> list[int]:
    """The models from best to worst, except that the true class's comes second if it is not the best."""
    best, *others = np.argsort(-logs, kind="stable").tolist()
    return [best, *sorted(others, key=lambda model: model != true)]


def _true_model(scenario: Scenario, sequence: int) -> int | None:
    label = scenario.sequences[sequence].label
    return Alphabet(model_names(scenario)).find(label) if label else None


def _unless_nan(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    scenario: Scenario
    log_likelihoods: Floats  # One row a sequence, one column a model.

    def winners(self, sequence: int) -> list[int]:
        """More than one if they tie; none if the sequence is impossible under all."""
        logs = self.log_likelihoods[sequence]
        return np.flatnonzero(_are_best(logs)).tolist()

    @cached_property
    def classification(self) -> Classification | None:
        """None unless some sequence's class is the name of a model."""
        names, labels = model_names(self.scenario), class_names(self.scenario.sequences)
        places = dict(zip(labels, map(Alphabet(names).find, labels), strict=True))
        strays = [label for label, place in places.items() if place is None]
        if len(strays) == len(labels) or len(names) < 2 or len(strays) > limits.CLASSES.most:
            return None
        places |= {label: len(names) + number for number, label in enumerate(strays)}
        truth = np.array([places[s.label] if s.label and len(s) else -1 for s in self.scenario.sequences])
        best, size = _are_best(self.log_likelihoods), len(names) + len(strays)
        decided = best.sum(axis=1) == 1
        counts = confusion(truth[decided], best[decided].argmax(axis=1), size)
        undecided = np.bincount(truth[~decided & (truth >= 0)], minlength=size)
        cells = np.column_stack([truth, np.where(decided, best.argmax(axis=1), size)])
        return Classification((*names, *strays), counts, undecided, cells) if (truth >= 0).any() else None

    def shares(self, sequence: int) -> Floats:
        """P(model | sequence), where all were equally likely beforehand."""
        return np.exp(self._log_shares(sequence))

    def _log_shares(self, sequence: int) -> Floats:
        logs: Floats = self.log_likelihoods[sequence]
        return logs - float(np.logaddexp.reduce(logs)) if self.winners(sequence) else logs

    def verdict(self, sequence: int) -> str:
        winners, names = self.winners(sequence), model_names(self.scenario)
        words = {"sequence": self.scenario.sequence_name(sequence)}
        if not winners:
            return _("“{sequence}” is impossible under every model.").format(**words)
        if len(winners) > 1:
            text = _("“{first}” and “{second}” explain “{sequence}” equally well.")
            return text.format(first=names[winners[0]], second=names[winners[1]], **words)
        logs, words["best"] = self.log_likelihoods[sequence], names[winners[0]]
        if np.isfinite(logs).sum() == 1:
            return _("Only “{best}” can explain “{sequence}”.").format(**words)
        true = _true_model(self.scenario, sequence)
        second = _ranking(logs, true if true is not None and logs[true] > -np.inf else None)[1]
        text = _("“{best}” explains “{sequence}” best: it makes it {ratio} times as likely as “{second}” does.")
        if second == true:
            text = _("“{sequence}” is of class “{second}”, but “{best}” makes it {ratio} times as likely.")
        return text.format(ratio=format_log_probability(logs[winners[0]] - logs[second]), second=names[second], **words)

    def models_table(self, sequence: int) -> Table:
        """The models on one sequence."""
        names, models = model_names(self.scenario), (self.scenario, *self.scenario.models)
        names[0] = _("{name} (current)").format(name=names[0])
        shares = [probability_entry(log, _SHARE_DIGITS) for log in self._log_shares(sequence).tolist()]
        columns = self.log_likelihoods[sequence].tolist(), shares
        rows = list(zip(names, (len(model.states) for model in models), *columns, strict=True))
        header = [_("model"), _("states"), _("log-likelihood"), _("P(model | sequence), from even odds")]
        return Table.of(self.scenario.sequence_name(sequence), header, rows)

    def table(self) -> Table:
        """Its last columns are the models'."""
        names, classed = model_names(self.scenario), any(series.label for series in self.scenario.sequences)

        def row(index: int) -> list[Entry]:
            best = " = ".join(names[winner] for winner in self.winners(index))
            true = [self.scenario.sequences[index].label] * classed
            return [self.scenario.sequence_name(index), *true, best, *self.log_likelihoods[index].tolist()]

        header = [_("sequence"), *[_("class")] * classed, _("best model"), *names]
        return Table(_("Log-likelihood under each model"), header, len(self.log_likelihoods), row)


def compare(scenario: Scenario) -> Comparison:
    dataset = Dataset.of(scenario)
    return Comparison(scenario, np.column_stack([_scores(each, dataset) for each in (scenario, *scenario.models)]))


def _are_best(logs: Floats) -> Mask:
    """Along the last axis."""
    best = logs.max(axis=-1, keepdims=True)
    return np.asarray((logs >= best - _TIE * np.maximum(abs(best), 1)) & (best > -np.inf))


def running_scores(scenario: Scenario, index: int) -> Running:
    dataset = Dataset.of(replace(scenario, sequences=(scenario.sequences[index],)))
    logs = np.full((dataset.length, 1 + len(scenario.models)), -np.inf)
    for column, candidate in zip(logs.T, (scenario, *scenario.models), strict=True):
        observations, foreign = _as_read_by(candidate, dataset)
        if readable := int(np.append(foreign, True).argmax()):
            alpha = log_alpha(candidate.model, observations[:readable])
            column[:readable] = np.logaddexp.reduce(alpha[:, candidate.model.emits], axis=1)
        column[-1:] = _scores(candidate, dataset)
    return Running(model_names(scenario), logs, _true_model(scenario, index))


def _scores(candidate: Scenario, dataset: Dataset) -> Floats:
    """A sequence that holds something the model cannot emit at all is impossible under it."""
    lengths = [len(series) for series in dataset.sequences]
    pooled, foreign = _as_read_by(candidate, dataset)
    sequences, readable = split(pooled, lengths), [not each.any() for each in split(foreign, lengths)]
    scores = np.array([-np.inf if len(each) else 0.0 for each in sequences])
    if wanted := [index for index, each in enumerate(sequences) if len(each) and readable[index]]:
        scores[wanted] = log_likelihoods(candidate.model, [sequences[index] for index in wanted])
    return scores


def _as_read_by(candidate: Scenario, dataset: Dataset) -> tuple[Array, Mask]:
    """All observations in the model's own coding, and the steps that hold something which it cannot emit."""
    if not _comparable(candidate, dataset):
        return dataset.pooled(), np.ones(dataset.length, np.bool_)
    if candidate.alphabet.by_character and all(len(symbol) == 1 for symbol in dataset.symbols or ()):
        return Dataset(attach(candidate, dataset).sequences).pooled(), np.zeros(dataset.length, np.bool_)
    columns = []
    for index, alphabet in enumerate(candidate.alphabets):
        single = dataset.variable(index)
        codes = (
            [-2 if (code := alphabet.find(name)) is None else code for name in single.symbols or ()] if alphabet else []
        )
        columns.append(renumbered(single.pooled(), codes) if alphabet else single.pooled())
    foreign = [support.excludes(column) for support, column in zip(candidate.form.supports, columns, strict=True)]
    return np.column_stack(columns), np.any(foreign, axis=0)


def _comparable(model: Scenario, dataset: Dataset) -> bool:
    """Whether both have the same kinds of variable, symbols or numbers, in the same order."""
    return [each is None for each in model.alphabets] == [each.symbols is None for each in dataset.variables]
