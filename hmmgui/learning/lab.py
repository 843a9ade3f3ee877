"""The standard assignment: sample from a known model, learn it back from part, and test on the rest."""

from dataclasses import dataclass, replace

import numpy as np

from hmmgui.core import HMM, Sequences, Training, baum_welch, log_likelihoods, prepare, sample_many
from hmmgui.core.arrays import Indices, normalised
from hmmgui.core.inference.viterbi import decoded_states
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.diagnosis import Diagnosis, diagnose
from hmmgui.learning.evaluation import Evaluation, confusion
from hmmgui.learning.matching import matched_to
from hmmgui.learning.search.guesses import Guesser, softened
from hmmgui.learning.search.optimum import pass_cost
from hmmgui.learning.search.restarts import Restart, best_restart
from hmmgui.learning.search.structure import Structure
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.labels import parameter_name
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_number, format_share

_LONGEST = 10_000  # For a model that decides for itself when to stop.
_LONG_SECONDS, _FEWEST_FIRST = 20, 5  # In a longer job, the starts are compared after a few iterations.


@dataclass(frozen=True)
class LabSettings:
    sequences: int = 100
    length: int = 100  # Unless the model has an end state.
    training_percent: int = 80
    iterations: int = 50
    starts: int = 8  # Fresh starts; the one that fits the training part best is reported.
    seed: int = 0

    @property
    def training_sequences(self) -> int:
        return min(max(round(self.sequences * self.training_percent / 100), 1), self.sequences - 1)


@dataclass(frozen=True, eq=False)
class LabResult:
    """Log-likelihoods are per observation, so that the two parts can share a plot."""

    settings: LabSettings
    truth: Scenario  # With the generated sequences, the training part first.
    learned: Scenario  # Its states are matched with the true ones, and have their names.
    training_curve: tuple[float, ...]
    held_out_curve: tuple[float, ...]
    true_training: float
    true_held_out: float
    decoded: tuple[Indices, ...]  # The test part, by the learned model.
    evaluation: Evaluation
    true_evaluation: Evaluation  # The same decoding by the true model.
    diagnoses: tuple[Diagnosis, ...]

    @property
    def test_sequences(self) -> tuple[Series, ...]:
        return self.truth.sequences[self.settings.training_sequences :]

    def verdict(self) -> str:
        text = _(
            "The learned model decodes {learned} of the {count:,} test steps correctly. The true model itself "
            "reaches {true}, and always naming the commonest state would reach {commonest}."
        )
        evaluation = self.evaluation
        commonest = evaluation.confusion.sum(axis=1).max() / evaluation.total
        numbers = {"learned": evaluation.accuracy, "true": self.true_evaluation.accuracy, "commonest": commonest}
        return text.format(count=evaluation.total, **{key: format_share(x, 1) for key, x in numbers.items()})

    def settings_table(self) -> Table:
        settings = self.settings
        rows: list[tuple[Entry, Entry]] = [
            (_("Training sequences"), settings.training_sequences),
            (_("Test sequences"), len(self.test_sequences)),
            (_("Observations"), sum(map(len, self.truth.sequences))),
            (_("Iterations"), len(self.training_curve) - 1),
            (_("Fresh starts"), settings.starts),
            (_("Seed"), settings.seed),
        ]
        return Table.of(_("Settings"), [_("setting"), _("value")], rows)

    def scores_table(self) -> Table:
        rows = [
            (_("Training log-likelihood per observation") + " (ln)", self.true_training, self.training_curve[-1]),
            (_("Held-out log-likelihood per observation") + " (ln)", self.true_held_out, self.held_out_curve[-1]),
            (_("Accuracy on the test part"), self.true_evaluation.accuracy, self.evaluation.accuracy),
        ]
        return Table.of(_("Scores"), [_("measure"), _("true"), _("learned")], rows)

    def parameters_table(self) -> Table:
        """One row a parameter."""
        truth = self.truth.with_model(self.truth.model)

        def row(index: int) -> list[Entry]:
            cell = truth.nth_cell(index)
            true, learned = truth.value(cell), self.learned.value(cell)
            return [parameter_name(truth, cell), true, learned, learned - true]

        header = [_("parameter"), _("true"), _("learned"), _("difference")]
        return Table(_("True and learned parameters"), header, truth.n_cells, row)

    def curves_table(self) -> Table:
        rows = [(i, *pair) for i, pair in enumerate(zip(self.training_curve, self.held_out_curve, strict=True))]
        title = _("Log-likelihood per observation") + " (ln)"
        return Table.of(title, [_("iteration"), _("training"), _("held-out")], rows)

    def tables(self) -> list[Table]:
        return [self.settings_table(), self.scores_table(), self.parameters_table(), self.evaluation.table()]


def run_lab(scenario: Scenario, settings: LabSettings, progress: Progress | None = None) -> LabResult:
    """Cancelling `progress` reports on the best start so far."""
    if settings.sequences < 2:
        raise InputError(_("The lab needs at least two sequences: one to learn from and one to test on."))
    true = scenario.model
    samples = sample_many(true, settings.length if true.end is None else _LONGEST, settings.sequences, settings.seed)
    if true.end is not None and max(len(sample.states) for sample in samples) == _LONGEST:
        text = _("A sequence had not stopped after {count:,} steps. Raise the end probabilities, or remove the end.")
        raise InputError(text.format(count=_LONGEST))
    parts = samples[: settings.training_sequences], samples[settings.training_sequences :]
    train, test = (prepare(true, [sample.observations for sample in part]) for part in parts)
    train_states, test_states = (np.concatenate([sample.states for sample in part]) for part in parts)
    # The fresh starts take nothing from the true model but its shape, which for a profile includes its arrows.
    profile = true if scenario.profile_length and not true.partial else None
    structure = Structure(_smoothed(true, profile), drawn=profile is not None)
    first = settings.iterations
    if settings.starts > 1 and pass_cost(structure.like, train) * first * settings.starts > _LONG_SECONDS:
        first = min(max(first // 10, _FEWEST_FIRST), first)
    training, held_out, starts = _attempts(structure, train, test, settings, first, progress or Progress())
    learned = training.model if profile else matched_to(training.model, train, train_states)
    diagnoses = diagnose(training._replace(model=learned), train, scenario.states, parameters=structure.free_parameters)
    if first < settings.iterations:
        text = _("The job is large, so each start ran {count} iterations, and only the best went on.")
        diagnoses.append(Diagnosis("excerpt", text.format(count=first)))
    decoder = learned
    if held_out[-1] == -np.inf:
        text = _("The test part holds something that training never saw, so it was decoded with the zeros smoothed.")
        diagnoses.append(Diagnosis("little-data", text))
        decoder = _smoothed(learned, profile)
    if (shortfall := _per_observation(true, train) - _per_observation(learned, train)) > 1e-9:
        text = _("The true model fits the training part better, by {gap} per observation. Try more iterations.")
        diagnoses.append(Diagnosis("stopped", text.format(gap=format_number(shortfall, 2))))
    decoded, by_truth = (decoded_states(model, test) for model in (decoder, true))
    evaluation, true_evaluation = (
        Evaluation(scenario.states, confusion(test_states, np.concatenate(paths), true.n_states), {})
        for paths in (decoded, by_truth)
    )
    if shortfall <= 1e-9 and true_evaluation.accuracy - evaluation.accuracy > 0.05:
        text = _(
            "The learned model fits the training part as well as the true one, yet decodes worse: these observations "
            "cannot tell the two apart. More data, or states that emit more differently, would."
        )
        diagnoses.append(Diagnosis("ambiguous", text))
    sequences = tuple(Series(sample.observations, states=sample.states) for sample in samples)
    truth = replace(scenario, sequences=sequences, lesson=(), models=())
    return LabResult(
        settings=replace(settings, starts=starts),
        truth=truth,
        learned=truth.with_model(learned),
        training_curve=tuple(value / len(train.values) for value in training.log_likelihoods),
        held_out_curve=tuple(held_out),
        true_training=_per_observation(true, train),
        true_held_out=_per_observation(true, test),
        decoded=tuple(decoded),
        evaluation=evaluation,
        true_evaluation=true_evaluation,
        diagnoses=tuple(diagnoses),
    )


def _per_observation(model: HMM, data: Sequences) -> float:
    return float(log_likelihoods(model, data).sum()) / len(data.values)


def _attempts(
    structure: Structure, train: Sequences, test: Sequences, settings: LabSettings, first: int, progress: Progress
) -> tuple[Training, list[float], int]:
    """The best start's training and held-out curve, which plays no part in the choice; and how many starts were run.

    Each is trained for `first` iterations, and the best for the rest.
    """
    guesser, rest = Guesser(structure, train), settings.iterations - first

    def trained(start: HMM, iterations: int, done: int) -> tuple[Training, list[float]]:
        held_out: list[float] = []

        def watch(iteration: int, model: HMM, log_likelihood: float) -> None:
            held_out.append(_per_observation(model, test))
            progress.fraction = (done + iteration) / max(first * settings.starts + rest, 1)

        return baum_welch(start, train, iterations, 1e-9, progress=progress, on_iteration=watch), held_out

    attempts = [
        trained(guesser.any(number + 1, np.random.default_rng([settings.seed, number])), first, number * first)
        for number in range(settings.starts)
        if not (number and progress.cancelled)
    ]
    best, held_out = attempts[best_restart([Restart.of(run, train) for run, _curve in attempts], structure, train)]
    if rest and best.stop_reason == "iterations":
        further, later = trained(best.model, rest, first * settings.starts)
        best = further._replace(log_likelihoods=best.log_likelihoods[:-1] + further.log_likelihoods)
        held_out[-1:] = later
    return best, held_out, len(attempts)


def _smoothed(model: HMM, profile: HMM | None) -> HMM:
    """With no 0 left, except off a profile's arrows, and between silent states, where that could close a loop."""
    emission, little = model.emission, 1e-9
    if emission is not None:
        emission = softened(emission, emission.form.neutral(1).table, little)
    start, moves = normalised(model.start + little), normalised(model.topology.moves + little)
    if profile is not None:
        start, moves = start * (profile.start > 0), moves * profile.topology.arrows
        start, moves = start / start.sum(), moves / moves.sum(axis=1, keepdims=True)
    between_silent = np.ix_(model.silent, model.silent)
    moves[between_silent] *= model.transition[between_silent] > 0
    return HMM.on(model.topology._replace(start=start, moves=moves), emission)
