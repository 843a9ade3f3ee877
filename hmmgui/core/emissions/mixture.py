"""In each state, a weighted choice among several emissions of one form."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Self

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, log, normalised, quiet, read_only, reestimate_rows
from hmmgui.core.draws import cumulative, draw_from_rows
from hmmgui.core.emissions.base import Emission, Form, spikes
from hmmgui.core.emissions.evidence import NO_WEIGHTS, Densities
from hmmgui.core.emissions.gaussian import Gaussian
from hmmgui.core.emissions.independent import joint_form
from hmmgui.core.emissions.moments import totals
from hmmgui.core.emissions.parameters import DISTRIBUTION, Parameter
from hmmgui.core.emissions.support import REALS, Support
from hmmgui.core.emissions.working import WEIGHT, Law, Sum, Update, Working, numbered, remembering
from hmmgui.core.kernels.jit import chunks
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _

USUAL_COMPONENTS = 2
_BLEND = 0.1  # The share of its whole state in a component's first guess, which keeps it from starting as a spike.


class Mixture(Emission):
    """weights[i, k] is P(component k | state i), and each component is an emission with an entry a state.

    The statistics are each component's weight, and then the components' own, side by side.
    """

    family = "mixture"
    title = N_("Mixture")
    suits = N_("states with several peaks")
    support = REALS
    parameters = (Parameter("weights", N_("weight"), "w", DISTRIBUTION, "distribution"),)
    children_key = "components"
    exact = False
    joint = True
    weights: Floats
    components: tuple[Emission, ...]

    def __init__(self, weights: Values, components: Iterable[Emission]) -> None:
        self._set(weights)
        given = vars(self)["components"] = tuple(components) if isinstance(components, Iterable) else ()
        if len(given) != self.weights.shape[1] or not all(isinstance(each, Emission) for each in given):
            text = _("“weights” has {count} columns, so “components” must be a list of {count} emissions.")
            raise InputError(text.format(count=self.weights.shape[1]))
        if {(each.form, each.n_states) for each in given} != {(given[0].form, self.n_states)}:
            raise InputError(_("The components must be of one family, with the same keys and an entry for each state."))
        self.check_form(self.form, self.n_states)

    @classmethod
    def check_form(cls, form: Form, n_states: int) -> None:
        limits.COMPONENTS.check(form.size)
        if any(part.distributions or not part.blocks for child in form.children[:1] for part in child.parts):
            raise InputError(_("A component must emit numbers, and cannot be a mixture itself."))
        super().check_form(form, n_states)

    @classmethod
    def supports_of(cls, form: Form) -> tuple[Support, ...]:
        return form.children[0].supports if form.children else super().supports_of(form)

    @classmethod
    def form_for(cls, values: Array, n_symbols: int = 0) -> Form:
        return mixture_form(joint_form([Form(Gaussian)] * (values.shape[1] if values.ndim > 1 else 1)))

    def _of(self, weights: Floats, components: Iterable[Emission]) -> Self:
        emission = self._with(weights)
        vars(emission)["components"] = tuple(components)
        return emission

    @cached_property
    def _together(self) -> Emission:
        """One emission, whose state i K + k is component k of state i."""
        return self.components[0]._combined(self.components, _interleaved)

    @cached_property
    def _log_weights(self) -> Floats:
        return read_only(log(np.ascontiguousarray(self.weights)))

    @cached_property
    def densities(self) -> Densities | None:
        own = self._together.densities
        return own and own._replace(log_weights=self._log_weights)

    def _weighed(self, values: Array, weights: Floats = NO_WEIGHTS) -> Floats:
        """T × N, the log density; or with weights T × N K, each component's share of them."""
        if self.densities:
            return self.densities.table(values, weights)
        given = Densities.given(self.weights.size, self._log_weights)
        return given.table(self._together.log_table(values), weights)

    def _shares(self, values: Array) -> Floats:
        """T × N × K: P(component | observation, state)."""
        return self._weighed(values, np.ones((len(values), self.n_states))).reshape(-1, *self.weights.shape)

    def _pieces(self, length: int) -> Iterable[slice]:
        return (slice(*piece) for piece in chunks(0, length, 1 + self.weights.size // 4))

    def log_density(self, values: Floats) -> Floats:
        logs = np.empty((len(values), self.n_states))
        for piece in self._pieces(len(values)):
            logs[piece] = self._weighed(values[piece])
        return logs

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        pairs = zip(self.weights.T, self.components, strict=True)
        return np.asarray(sum(weights * each.cdf(values, variable, above=above) for weights, each in pairs))

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        chosen = draw_from_rows(cumulative(self.weights), states, random)
        drawn = np.concatenate([each.draw(states[chosen == k], random) for k, each in enumerate(self.components)])
        return drawn[np.argsort(np.argsort(chosen, kind="stable"))]

    @quiet
    def _pooled(self, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """From the components', which are K × N × D."""
        weights = self.weights.T[:, :, None]
        mean = np.where(weights > 0, weights * means, 0).sum(axis=0)
        return mean, np.where(weights > 0, weights * (variances + (means - mean) ** 2), 0).sum(axis=0)

    def moments(self) -> tuple[Floats, Floats]:
        return self._pooled(*np.stack([each.moments() for each in self.components], axis=1))

    def correlations(self, first: int, second: int) -> Floats:
        """What the components have within them, and what lies between their centres."""
        (locations, scales), (location, scale) = self._locations_scales(), self.location_scale()
        spreads, offsets = scales / scale, (locations - location) / scale
        within = [each.correlations(first, second) for each in self.components] * spreads[..., first]
        shares = within * spreads[..., second] + offsets[..., first] * offsets[..., second]
        return np.asarray((self.weights.T * shares).sum(axis=0))

    def _locations_scales(self) -> Floats:
        return np.stack([each.location_scale() for each in self.components], axis=1)

    def location_scale(self) -> tuple[Floats, Floats]:
        locations, scales = self._locations_scales()
        location, variance = self._pooled(locations, scales**2)
        return location, np.sqrt(variance)

    def placed(self, locations: Floats, scales: Floats) -> Self:
        """The components keep their places within the state. If they are all alike, they are set apart."""
        own, widths = self._locations_scales()
        if (own == own[0]).all() and (widths == widths[0]).all():
            own = own + widths * np.linspace(-1, 1, len(own))[:, None, None]
        centre, variance = self._pooled(own, widths**2)
        stretch = scales / np.sqrt(np.where(variance > 0, variance, 1))
        places = zip(self.components, locations + (own - centre) * stretch, widths * stretch, strict=True)
        return self._of(self.weights, (each.placed(location, scale) for each, location, scale in places))

    def empty_statistics(self) -> Floats:
        size = 1 + self.components[0].empty_statistics().shape[1]
        return np.zeros((self.n_states, len(self.components) * size))

    def _split(self, statistics: Floats) -> tuple[Floats, Floats]:
        """A view of the weights, and a copy of the rest as the statistics of `_together`."""
        count = len(self.components)
        return statistics[:, :count], statistics[:, count:].copy().reshape(self.weights.size, -1)

    @quiet
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        if not (present := self.form.present(values)).all():
            values, weights = values[present], weights[present]
        counts, own = self._split(statistics)
        for piece in self._pieces(len(values)):
            shares = self._weighed(values[piece], weights[piece])
            counts += totals(np.zeros(len(shares)), shares)[0].reshape(counts.shape)
            self._together.accumulate(own, values[piece], shares)
        statistics[:, len(self.components) :] = own.reshape(self.n_states, -1)

    def merge(self, statistics: Floats, more: Floats) -> None:
        (counts, own), (more_counts, more_own) = self._split(statistics), self._split(more)
        counts += more_counts
        self._together.merge(own, more_own)
        statistics[:, len(self.components) :] = own.reshape(self.n_states, -1)

    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        (counts, own), count = self._split(statistics), len(self.components)
        held, locks = (None, None) if locked is None else (locked[:, :count], locked[:, count:].reshape(len(own), -1))
        together = self._together.refit(own, floors, pseudocount, locks)
        components = (together._combined([together], partial(_every, k, count)) for k in range(count))
        mixture = self._of(reestimate_rows(self.weights, counts, pseudocount, held), components)
        vars(mixture)["_together"] = together
        return mixture

    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> Self:
        """Each state's values are cut into bands along their main axis, a band for each component."""
        present, n, count = self.form.present(values), self.n_states, len(self.components)
        values, states = values[present], states[present]
        whole, bands, components = self.components[0].fitted(values, states, floors), _bands(values, states, count), []
        for band in range(count):
            own = bands == band
            table = whole.fitted(values[own], states[own], floors).table if own.any() else whole.table
            used = np.bincount(states[own], minlength=n)[:, None] > 0
            components.append(whole.form.emission(np.where(used, table + _BLEND * (whole.table - table), whole.table)))
        return self._of(normalised(np.ones((n, count))), components)

    def _occupancies(self, occupancy: Floats) -> Floats:
        """K × N. Several components may divide one observation among them, and none is then unused."""
        shares = self.weights.T * occupancy
        return np.where(shares * len(shares) >= 0.5, np.maximum(shares, 0.5), shares)

    def _spiked(self, occupancy: Floats, floors: Floats) -> Mask:
        """K × N × D. A component is held against the others of its own state too."""
        shares = self._occupancies(occupancy)
        among_all = _narrow(self._locations_scales()[1], shares, floors)
        among_all |= [each.collapsed(own, floors) for each, own in zip(self.components, shares, strict=True)]
        return among_all

    @quiet
    def collapsed(self, occupancy: Floats, floors: Floats) -> Mask:
        return np.asarray(self._spiked(occupancy, floors).any(axis=0))

    @quiet
    def spike_locations(self, occupancy: Floats, floors: Floats) -> Floats:
        heaviest = (self._spiked(occupancy, floors) * self.weights.T[:, :, None]).argmax(axis=0)
        shares, (locations, scales) = self._occupancies(occupancy), self._locations_scales()
        own = [each.spike_locations(share, floors) for each, share in zip(self.components, shares, strict=True)]
        locations = np.where(_narrow(scales, shares, floors), locations, own)
        return np.asarray(np.take_along_axis(locations, heaviest[None], axis=0)[0])

    def laws(self) -> tuple[tuple[Law, ...], ...]:
        places = enumerate(zip(self.components, self.form.places, strict=True))
        return tuple(
            (Law("", range(k, k + 1)), *(law.shifted(columns.start, 0) for law in each.laws()[0]))
            for k, (each, (columns, _observed)) in places
        )

    def working(self, new: Self) -> Working:
        shares = remembering(self._shares)
        sums, weights, updates = [WEIGHT], [], []
        for k, (before, after) in enumerate(zip(self.components, new.components, strict=True)):
            own = before.working(after)
            share = WEIGHT._replace(
                sentence=N_(
                    "At each time, ρ is this component’s share of the density of {state}. The component learns from "
                    "every observation in that proportion."
                )
            )
            # The component's own weight is its share, unless it leaves some observations out.
            letter = "C" if WEIGHT in own.sums else "W"
            listed = [share._replace(letter=letter), *(each for each in own.sums if each != WEIGHT)]
            sums += [_of_component(each, k, shares, after) for each in listed]
            sentence = N_("The share of this state’s observations that this component is expected to have given.")
            weights.append(Update(sentence, numbered(letter, k), "C"))
            updates += [each.numbered(k) for each in own.updates]
        updates = [each._replace(formula=each.formula.replace("$gamma", "$gamma · ρ_{$t}")) for each in updates]
        return Working(tuple(sums), (*weights, *updates))


def _interleaved(arrays: list[Floats]) -> Floats:
    return np.stack(arrays, axis=1).reshape(-1, *arrays[0].shape[1:])


def _every(first: int, step: int, arrays: list[Floats]) -> Floats:
    return arrays[0][first::step].copy()


def mixture_form(component: Form, count: int = USUAL_COMPONENTS) -> Form:
    limits.COMPONENTS.check(count)
    return Form(Mixture, component.width, count, children=(component,) * count)


def _narrow(scales: Floats, occupancies: Floats, floors: Floats) -> Mask:
    """K × N × D: the spikes among the components of all the states."""
    return spikes(scales.reshape(-1, len(floors)) ** 2, occupancies.ravel(), floors).reshape(scales.shape)


def _of_component(summed: Sum, k: int, shares: Callable[[Floats], Floats], new: Emission) -> Sum:
    """With each term weighed by the component's share."""

    def given(values: Floats, state: int) -> dict[str, float]:
        own = new.numbers_of(state) | (summed.given(values, state) if summed.given else {})
        return own | {"share": float(shares(values)[0, state, k])}

    return summed._replace(
        letter=numbered(summed.letter, k),
        term=f"ρ_{{$t}} · {summed.term}" if summed.term else "ρ_{$t}",
        values=lambda values, state: shares(values)[:, state, k] * summed.values(values, state),
        numbers=summed.numbers and f"$share × {summed.numbers}",
        given=given,
        component=k,
    )


@quiet
def _bands(values: Array, groups: Indices, count: int) -> Indices:
    """Equal bands within each group, along the axis on which the values of a group differ most."""
    if not len(values):
        return groups
    x = values.reshape(len(values), -1).astype(np.float64)
    ranks = np.where(np.isnan(x), np.nan, x.argsort(axis=0).argsort(axis=0))  # They have no unit and no outlier.
    seen, sizes = ~np.isnan(ranks), np.bincount(groups)
    centres = [
        np.bincount(groups, np.where(s, r, 0)) / np.bincount(groups, s) for r, s in zip(ranks.T, seen.T, strict=True)
    ]
    gaps = np.nan_to_num(ranks - np.transpose(centres)[groups])
    order = np.lexsort((gaps @ np.linalg.eigh(gaps.T @ gaps)[1][:, -1], groups))
    places = np.argsort(order) - (np.cumsum(sizes) - sizes)[groups]
    return np.asarray(places * count // sizes[groups])
