"""Several variables a step, each of its own family, independent given the state."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask
from hmmgui.core.emissions.base import Emission, Form
from hmmgui.core.emissions.evidence import Densities, Evidence, evidence_of
from hmmgui.core.emissions.gaussian import Gaussian
from hmmgui.core.emissions.moments import add_moments, merge_moments
from hmmgui.core.emissions.sums import terms_of
from hmmgui.core.emissions.support import Support
from hmmgui.core.emissions.working import Law, Sum, Working, numbered
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _


class Independent(Emission):
    """An observation holds each part's columns in turn. The statistics are the parts', side by side."""

    family = "independent"
    title = N_("Independent")
    children_key = "variables"
    side_by_side = True
    variables: tuple[Emission, ...]

    def __init__(self, variables: Iterable[Emission]) -> None:
        given = list(variables) if isinstance(variables, Iterable) else []
        if len(given) < 2 or not all(isinstance(emission, Emission) for emission in given):
            raise InputError(_("Independent variables need a list of two emissions or more."))
        if len({emission.n_states for emission in given}) > 1:
            counts = ", ".join(str(emission.n_states) for emission in given)
            raise InputError(_("The variables differ in their number of states: {counts}.").format(counts=counts))
        if any(emission.by_state for emission in given):
            raise InputError(_("Given likelihoods must be the only variable."))
        vars(self)["variables"] = tuple(part for emission in given for part in emission.parts)
        limits.VARIABLES.check(self.form.width)

    @classmethod
    def supports_of(cls, form: Form) -> tuple[Support, ...]:
        return tuple(support for child in form.children for support in child.supports)

    def _each(self, values: Array) -> Iterator[tuple[Emission, Array]]:
        for part, (_columns, observed) in zip(self.variables, self.form.places, strict=True):
            yield part, columns_of(values, observed)

    def _of(self, parts: Iterable[Emission]) -> Self:
        emission = self._with()
        vars(emission)["variables"] = tuple(parts)
        return emission

    @classmethod
    def _combined(cls, emissions: Sequence[Self], combine: Callable[[list[Floats]], Floats]) -> Self:
        each = zip(*(emission.variables for emission in emissions), strict=True)
        return emissions[0]._of(parts[0]._combined(parts, combine) for parts in each)

    @cached_property
    def _gaussians(self) -> Gaussian | None:
        """If every variable is Gaussian, they as one, with a state for each of each variable's."""
        parts = [part for part in self.variables if isinstance(part, Gaussian)]
        if len(parts) < len(self.variables):
            return None
        return parts[0]._with(np.concatenate([p.means for p in parts]), np.concatenate([p.variances for p in parts]))

    @cached_property
    def densities(self) -> Densities | None:
        """Variables of one formula are taken together."""
        if self._gaussians:
            joined, n = self._gaussians.densities, self.n_states
            return joined._replace(parameters=joined.parameters.reshape(-1, n, 3).swapaxes(0, 1).reshape(n, -1).copy())
        each = [own for part in self.variables if (own := part.densities) and not part.joint]
        if len(each) < len(self.variables) or len({own.kernel for own in each}) > 1:
            return None
        return each[0]._replace(parameters=np.hstack([own.parameters for own in each]))

    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        if self.densities:
            return super().evidence(values, scaled=scaled)
        logs, shifts = np.zeros((len(values), self.n_states)), np.zeros(len(values))
        for part, own in self._each(values):
            evidence = part.evidence(own, scaled=False)
            logs += evidence.logs.take(evidence.rows, axis=0)
            shifts += evidence.shifts.take(evidence.rows)
        evidence = evidence_of(logs, scaled=scaled)
        return evidence._replace(shifts=shifts + evidence.shifts)

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        places = zip(self.variables, self.form.places, strict=True)
        part, first = next((part, own.start) for part, (_columns, own) in places if variable < own.stop)
        return part.cdf(values, variable - first, above=above)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return np.column_stack([part.draw(states, random) for part in self.variables]).astype(np.float64)

    def moments(self) -> tuple[Floats, Floats]:
        return _side_by_side([part.moments() for part in self.variables])

    def correlations(self, first: int, second: int) -> Floats:
        for part, (_columns, own) in zip(self.variables, self.form.places, strict=True):
            if own.start <= min(first, second) and max(first, second) < own.stop:
                return part.correlations(first - own.start, second - own.start)
        return super().correlations(first, second)

    def location_scale(self) -> tuple[Floats, Floats]:
        return _side_by_side([part.location_scale() for part in self.variables])

    def placed(self, locations: Floats, scales: Floats) -> Emission:
        places = zip(self.variables, self.form.places, strict=True)
        return self._of(part.placed(locations[:, own], scales[:, own]) for part, (_columns, own) in places)

    @cached_property
    def _statistic_ends(self) -> Indices:
        return np.cumsum([part.empty_statistics().shape[1] for part in self.variables])

    def split_statistics(self, statistics: Floats) -> list[Floats]:
        """Each part's, as a view."""
        return np.split(statistics, self._statistic_ends[:-1], axis=1)

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 3 * len(self.variables) if self._gaussians else self._statistic_ends[-1]))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        if self._gaussians:
            add_moments(statistics, values, weights)
            return
        for (part, own), view in zip(self._each(values), self.split_statistics(statistics), strict=True):
            # A part's kernel counts on the layout of its own statistics.
            (laid_out := part.empty_statistics())[:] = view
            part.accumulate(laid_out, own, weights)
            view[:] = laid_out

    def merge(self, statistics: Floats, more: Floats) -> None:
        if self._gaussians:
            merge_moments(statistics, more)
            return
        for part, own, added in zip(self.variables, *map(self.split_statistics, (statistics, more)), strict=True):
            part.merge(own, added)

    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Emission:
        if self._gaussians:
            n = self.n_states

            def stacked(table: Array) -> Array:
                return table.reshape(n, len(self.variables), -1).swapaxes(0, 1).reshape(n * len(self.variables), -1)

            new = self._gaussians.refit(
                stacked(statistics), floors.repeat(n), pseudocount, None if locked is None else stacked(locked)
            )
            return self._of(map(new._with, new.means.reshape(-1, n), new.variances.reshape(-1, n)))
        parts = zip(self.variables, self.split_statistics(statistics), self.form.places, strict=True)
        return self._of(
            part.refit(own, floors[observed], pseudocount, None if locked is None else locked[:, columns])
            for part, own, (columns, observed) in parts
        )

    def likeliest(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> Emission:
        places = zip(self._each(values), self.form.places, strict=True)
        return self._of(part.likeliest(own, states, floors[at], pseudocount) for (part, own), (_columns, at) in places)

    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> Emission:
        places = zip(self._each(values), self.form.places, strict=True)
        return self._of(part.fitted(own, states, floors[at], pseudocount) for (part, own), (_columns, at) in places)

    def collapsed(self, occupancy: Floats, floors: Floats) -> Mask:
        places = zip(self.variables, self.form.places, strict=True)
        return np.hstack([part.collapsed(occupancy, floors[observed]) for part, (_columns, observed) in places])

    def spike_locations(self, occupancy: Floats, floors: Floats) -> Floats:
        places = zip(self.variables, self.form.places, strict=True)
        return np.hstack([part.spike_locations(occupancy, floors[observed]) for part, (_columns, observed) in places])

    # A document writes each variable by itself, so these two serve the components of a mixture.

    def laws(self) -> tuple[tuple[Law, ...], ...]:
        places = zip(self.variables, self.form.places, strict=True)
        return (tuple(law.shifted(at.start, own.start) for part, (at, own) in places for law in part.laws()[0]),)

    def working(self, new: Self) -> Working:
        sums, updates = [], []
        parts = zip(self.variables, new.variables, self.form.places, strict=True)
        for number, (before, after, (_columns, observed)) in enumerate(parts):
            own = before.working(after)
            sums += [_of_part(each, number, after, observed) for each in own.sums]
            updates += [each.numbered(number)._replace(variables=(observed.start,)) for each in own.updates]
        return Working(tuple(sums), tuple(updates))


def _of_part(summed: Sum, number: int, new: Emission, observed: slice) -> Sum:
    """As it is summed over the columns of all the variables."""

    def given(values: Floats, state: int) -> dict[str, float]:
        return new.numbers_of(state) | (summed.given(columns_of(values, observed), state) if summed.given else {})

    return summed._replace(
        letter=numbered(summed.letter, number),
        values=lambda values, state: terms_of(new, summed, columns_of(values, observed), state),
        given=given,
        variables=tuple(observed.start + each for each in summed.variables or range(new.form.width)),
    )


def joint_form(forms: Sequence[Form]) -> Form:
    """The form of these variables together."""
    return forms[0] if len(forms) == 1 else Form(Independent, sum(f.width for f in forms), children=tuple(forms))


def columns_of(values: Array, columns: slice) -> Array:
    """Some columns of observations, as an emission of that width takes them."""
    if values.ndim == 1:
        return values
    return values[:, columns.start] if columns.stop - columns.start == 1 else values[:, columns]


def _side_by_side(pairs: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    return np.hstack([first for first, _second in pairs]), np.hstack([second for _first, second in pairs])
