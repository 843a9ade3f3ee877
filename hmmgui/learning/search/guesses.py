"""Models for training to start from."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import HMM, Emission, Form, Sequences
from hmmgui.core.arrays import Array, Floats, Indices, normalised
from hmmgui.core.emissions.coordinates import emission_at, points_of, reach_of, spreads_of
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.search.structure import Structure

_SAMPLE = 100_000
_WINDOW_SAMPLE = 1000  # Observations read from one window, however wide it is.
_NEXT_TO_NOTHING = 1e-30


def blank_model(form: Form, n_states: int) -> HMM:
    """Uniform probabilities, and the same emission in every state."""
    limits.STATES.check(n_states)
    limits.EMISSION_CELLS.check(n_states * form.n_columns)
    if not all(block.columns for block in form.blocks):
        raise InputError(_("There are no observations to learn from."))
    even = np.full((n_states, n_states), 1 / n_states)
    return HMM(even[0], even, form.neutral(n_states))


def doubled(model: HMM, occupancy: Floats, n_states: int) -> HMM:
    """The same model with more states: the most used ones are there twice, and share what leads to them."""
    sources = np.concatenate([np.arange(model.n_states), np.argsort(-occupancy)])[:n_states]
    shares = 1 / np.bincount(sources)[sources]
    emission = model.emitter.of_states(sources)
    return HMM(model.start[sources] * shares, model.transition[np.ix_(sources, sources)] * shares, emission)


def softened(emission: Emission, towards: Floats, share: float) -> Emission:
    """With each parameter that can be 0 moved by a share towards its value in another table."""
    table = emission.table.copy()
    for block in emission.form.blocks:
        if block.parameter.constraint.may_vanish:
            table[:, block.slice] = (1 - share) * table[:, block.slice] + share * towards[:, block.slice]
    return emission.form.emission(table)


class Guesser:
    """Guesses of several kinds, since no one kind finds every optimum. Each has the given structure."""

    def __init__(self, structure: Structure, data: Sequences) -> None:
        self._structure, self._data = structure, data
        self._n, self._floors, self._form = structure.n_states, data.floors, structure.form
        self._spreads, self._values = spreads_of(data.floors), data.values[self._form.present(data.values)]
        if not len(self._values):
            raise InputError(_("There are no observations to learn from."))
        self._neutral = lru_cache(4)(self._form.neutral)
        self._symbolic = all(support.symbolic for support in self._form.supports)
        pooled = self._values if self._symbolic else self._sample()
        self._pooled = self._fitted(pooled, np.zeros(len(pooled), np.intp), 1)

    def pooled(self) -> Emission:
        """Every state emits like the data as a whole."""
        return self._form.emission(self._pooled[[0] * self._n])

    def first(self) -> HMM:
        """Not random: each state takes a band of the numbers by size, or every nth symbol by frequency."""
        if self._symbolic:
            rank = np.argsort(np.argsort(-self._pooled[0], kind="stable"))
            table = self._normalised(self._pooled * (1 + 2 * (rank % self._n == np.arange(self._n)[:, None])))
            table = self._normalised(table * np.random.default_rng(0).uniform(0.9, 1.1, table.shape))
        else:
            values = self._sample()
            ordered = next(k for k, support in enumerate(self._form.supports) if not support.symbolic)
            values = values[np.argsort(values.reshape(len(values), -1)[:, ordered], kind="stable")]
            table = self._blended(self._fitted(values, np.arange(len(values)) * self._n // len(values), self._n), 0.05)
        return self._model(table, 0.6 * np.eye(self._n) + 0.4 / self._n)

    def any(self, number: int, random: Generator) -> HMM:
        """Guess 0 is the drawn model, or else `first`. The others take the kinds in turn."""
        structure = self._structure
        if not number:
            return (
                structure.imposed(structure.like.topology, structure.like.emitter) if structure.drawn else self.first()
            )
        if structure.ordered and number % 3 == 1:
            return self._from_segments(random, even=number == 1)
        if number % 2 and (self._symbolic or number % 4 == 1):
            return self.scattered(random)
        # Widths by the golden ratio cover every time scale evenly, however few guesses are taken.
        widest = max(len(self._values) / (2 * self._n), 2)
        return self._from_windows(1 if number % 2 else round(widest ** (number // 2 * 0.618 % 1)), random)

    def scattered(self, random: Generator) -> HMM:
        """Random transitions, and emissions scattered about those of the data as a whole."""
        n, sharpness = self._n, random.choice([0.5, 1.0, 3.0])
        if self._symbolic:
            table = self._normalised(self._pooled * (0.02 + random.gamma(sharpness, size=(n, self._pooled.shape[1]))))
        else:
            table = self._blended(self._fitted(random.choice(self._values, n), np.arange(n), n), 0.25)
        return self._model(table, normalised(0.02 + random.gamma(sharpness, size=(n, n))))

    @cached_property
    def _order(self) -> Indices:
        """The emitting states, those from which most can be reached first."""
        arrows = (self._structure.like.transition > 0) | np.eye(self._n, dtype=np.bool_)
        return self._structure.like.emitting(
            np.argsort(-np.linalg.matrix_power(arrows, self._n).sum(axis=1), kind="stable")
        )

    def _from_segments(self, random: Generator, even: bool) -> HMM:
        """For a left-to-right model: each sequence is cut into one segment for each state."""
        n, bounds = self._n, self._data.bounds
        steps = np.arange(0, bounds[-1], 1 + bounds[-1] // _SAMPLE)
        steps = steps[self._form.present(self._data.values[steps])]
        sequences = bounds.searchsorted(steps, side="right") - 1
        count = len(self._order)
        cuts = np.arange(1, count) / count if even else np.sort(random.random(count - 1))
        labels = self._order[cuts.searchsorted((steps - bounds[sequences] + 0.5) / np.diff(bounds)[sequences])]
        table = self._blended(self._fitted(self._data.values[steps], labels, n), 0.03)
        leaving = min(n * len(self._data) / bounds[-1], 0.5)
        return self._model(table, (1 - leaving) * np.eye(n) + leaving / n)

    def _from_windows(self, width: int, random: Generator) -> HMM:
        """States that last about `width` steps, from clustering what windows of that width hold."""
        n, look = self._n, min(width, _WINDOW_SAMPLE)
        count = max(min(8000 // look, 200, 1_000_000 // self._pooled.size), 2 * n, 24)
        firsts = random.integers(max(len(self._values) - width, 0) + 1, size=count)
        steps = np.minimum(firsts[:, None] + np.arange(look) * width // look, len(self._values) - 1)
        windows = self._fitted(self._values[steps.ravel()], np.repeat(np.arange(count), look), count)
        labels = _clusters(points_of(self._form.emission(windows), self._spreads), n, random)
        table = self._blended(self._fitted(self._values[steps.ravel()], np.repeat(labels, look), n), 0.03)
        leaving = 1 / width
        moves = normalised(0.5 + random.random((n, n)))
        return self._jittered(self._model(table, (1 - leaving) * np.eye(n) + leaving * moves), random, 0.003)

    def rearranged(self, model: HMM, occupancy: Floats, random: Generator) -> HMM:
        """Merge two states and split another: EM cannot, and it is the way out of most local optima."""
        n = self._n
        if np.count_nonzero(model.emits) < 3 or random.random() < 0.15:
            return self._jittered(self.softened(model, 0.3 * random.random()), random, 0.3 * random.random())
        if self._structure.ordered:
            return self._shifted(model, random)
        points, moves, freed = self._merged(model, occupancy, random.geometric(0.35))
        weights = occupancy + 1e-3
        chances = np.sqrt(weights) * (np.arange(n) != freed)
        split = int(random.choice(n, p=chances / chances.sum()))
        moves[freed] = moves[split]
        inflow = random.uniform(0.2, 0.8, n)
        if random.random() < 0.6:  # The halves rarely move to each other, as with two lasting regimes.
            inflow[[split, freed]] = 0.02, 0.98
        moves[:, freed] = moves[:, split] * inflow
        moves[:, split] *= 1 - inflow
        push = (
            0.4
            * reach_of(self._at(points[[split]]), self._spreads)[0]
            * np.clip(random.standard_normal(points.shape[1]), -2, 2)
        )
        points[freed], points[split] = points[split] + push, points[split] - push
        return self.softened(HMM(model.start, normalised(moves), self._at(points)), 0.03)

    def _merged(self, model: HMM, occupancy: Floats, rank: int) -> tuple[Floats, Floats, int]:
        """Emission points and moves after merging two states, and the state that is freed. Rank 1 loses least."""
        n = self._n
        points, weights = points_of(model.emitter, self._spreads), occupancy + 1e-3
        squares = (points**2).sum(axis=1)
        distances = np.maximum(squares[:, None] + squares - 2 * points @ points.T, 1e-12)
        loss = distances * np.outer(weights, weights) / np.add.outer(weights, weights)
        cheapest = np.argsort(np.where(np.tri(n, dtype=np.bool_), np.inf, loss), axis=None)[: n * (n - 1) // 2]
        kept, freed = divmod(int(cheapest[min(rank, len(cheapest)) - 1]), n)
        share = weights[freed] / (weights[kept] + weights[freed])
        moves = model.transition.copy()
        for rows in (points, moves):
            rows[kept] += share * (rows[freed] - rows[kept])
        moves[:, kept] += moves[:, freed]
        return points, moves, freed

    def with_idle_state(self, model: HMM, occupancy: Floats, rank: int) -> HMM:
        """Two states are merged, and next to nothing leads to the one that is freed."""
        points, moves, freed = self._merged(model, occupancy, rank)
        moves[:, freed] = _NEXT_TO_NOTHING
        start = np.where(np.arange(self._n) == freed, _NEXT_TO_NOTHING, 1)
        return self._model(self._at(points).table, normalised(moves), start)

    def with_new_state(self, model: HMM, occupancy: Floats, values: Array) -> HMM:
        """The least used state is fitted to a window of values, lasts as long, and is entered about once."""
        state, table, moves = occupancy.argmin(), model.emitter.table.copy(), model.transition.copy()
        own = self._form.emission(self._fitted(values, np.zeros(len(values), np.intp), 1))
        table[state] = softened(own, self._pooled, 0.05).table[0]
        moves[:, state] = 1 / len(self._values)
        moves[state] = normalised(occupancy) / len(values)
        moves[state, state] = 1
        return self.softened(self._model(table, normalised(moves)), 0.001)

    def _shifted(self, model: HMM, random: Generator) -> HMM:
        """Where the arrows are fixed, emissions move: two swap, or one is dropped and another moved or doubled."""
        first, second = random.choice(len(self._order), 2, replace=False)
        order, kind = self._order.tolist(), random.integers(3)
        if kind:
            dropped = order.pop(first)
            order.insert(second, dropped if kind == 1 else order[min(second, len(order) - 1)])
        else:
            order[first], order[second] = order[second], order[first]
        table = model.emitter.table.copy()
        table[self._order] = table[order]
        return self._jittered(self.softened(self._model(table, model.transition), 0.3), random, 0.1)

    def softened(self, model: HMM, share: float) -> HMM:
        """With nothing left impossible. Rare moves stay rare, in proportion."""
        leaving = np.maximum(1 - model.transition.diagonal(), 1 / len(self._values))[:, None]
        table = softened(model.emitter, self._pooled, share / 10).table
        return self._model(table, normalised(model.transition + share * leaving / self._n))

    def _jittered(self, model: HMM, random: Generator, amount: float) -> HMM:
        points = points_of(model.emitter, self._spreads)
        points += amount * reach_of(model.emitter, self._spreads) * random.standard_normal(points.shape)
        return self._structure.imposed(model.topology, self._at(points))

    def _at(self, points: Floats) -> Emission:
        return emission_at(points, self._form, self._spreads)

    def _normalised(self, table: Floats) -> Floats:
        return np.hstack([normalised(table[:, block.slice]) for block in self._form.blocks])

    def _sample(self) -> Array:
        return self._values[:: 1 + len(self._values) // _SAMPLE]

    def _fitted(self, values: Array, groups: Indices, count: int) -> Floats:
        """An emission table with a row for each group of values. An empty group gets the row of them all."""
        table = self._neutral(count).fitted(values, groups, self._floors).table.copy()
        if (empty := np.bincount(groups, minlength=count) == 0).any():
            table[empty] = self._pooled
        return table

    def _blended(self, table: Floats, share: float) -> Floats:
        return (1 - share) * table + share * self._pooled

    def _model(self, table: Floats, transition: Floats, start: Floats | None = None) -> HMM:
        stop = len(self._data) / (len(self._data.values) + 1)
        topology = self._structure.like.topology.with_guess(
            np.ones(self._n) if start is None else start, transition, stop
        )
        return self._structure.imposed(topology, self._form.emission(table))


def _clusters(points: Floats, count: int, random: Generator) -> Indices:
    """k-means, seeded with points that lie far apart."""
    centres, gaps = np.empty((count, points.shape[1])), np.full(len(points), 1e300 / len(points))
    points = points - points.mean(axis=0)
    for index in range(count):
        centres[index] = points[random.choice(len(points), p=normalised(gaps))]
        gaps = np.minimum(gaps, ((points - centres[index]) ** 2).sum(axis=1))
    for _round in range(4):
        labels: Indices = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = labels == np.arange(count)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        np.divide(members @ points, sizes, out=centres, where=sizes > 0)
    return labels
