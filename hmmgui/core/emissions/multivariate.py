"""Several real numbers a step, jointly normal in each state."""

import math
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.emissions import covariance
from hmmgui.core.emissions.base import HANDFUL, NO_WEIGHT, Emission, Form, spikes
from hmmgui.core.emissions.covariance import COVARIANCE, variances_of
from hmmgui.core.emissions.evidence import Densities, as_columns
from hmmgui.core.emissions.joint_normal import Gaps, Moments, normal_densities
from hmmgui.core.emissions.parameters import REAL, Parameter
from hmmgui.core.emissions.special import normal_cdf
from hmmgui.core.emissions.support import REALS
from hmmgui.core.emissions.working import AVERAGE, TOTAL, WEIGHT, Sum, Update, Working, numbered, remembering
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _


class MultivariateGaussian(Emission):
    """A variable that is missing is integrated out, and EM puts its conditional expectation in its place.

    The statistics are the weight, the weighted mean, and the weighted products about that mean.
    """

    family = "multivariate-gaussian"
    title = N_("Multivariate Gaussian")
    suits = N_("measurements that vary together")
    law = "N"
    support = REALS
    parameters = (
        Parameter("means", N_("mean"), "μ", REAL, "vector", location=True),
        Parameter("covariances", N_("covariance"), "Σ", COVARIANCE, "symmetric", poolable=True),
    )
    exact = False  # Where variables are missing.
    joint = True
    means: Floats
    covariances: Floats

    @quiet
    def __init__(self, means: Values, covariances: Values) -> None:
        self._set(means, covariances)
        matrices, (n, width) = self.covariances, self.means.shape
        self.check_form(self.form, n)
        if matrices.shape[1:] != (width, width):
            text = _("“means” has {count} variables, so each of “covariances” must be {count} × {count}.")
            raise InputError(text.format(count=width))
        scales = np.sqrt(np.abs(variances_of(matrices)))
        if (np.abs(matrices - matrices.mT) > 1e-6 * scales[:, None] * scales[:, :, None]).any():
            raise InputError(_("Each of “covariances” must be symmetric."))
        vars(self)["covariances"] = matrices = np.triu(matrices) + np.triu(matrices, 1).mT
        matrices.setflags(write=False)
        if not covariance.is_covariance(matrices):
            text = _(
                "Matrix {number} of “covariances” is not positive definite. Its variances must be above 0, and its "
                "correlations must lie strictly between −1 and 1 and agree with one another."
            )
            raise InputError(text.format(number=[*map(covariance.is_covariance, matrices)].index(False) + 1))

    @classmethod
    def check_form(cls, form: Form, n_states: int) -> None:
        limits.VARIABLES.check(form.width)
        limits.COVARIANCE_CELLS.check(n_states * form.width**2)

    @classmethod
    def form_for(cls, values: Array, n_symbols: int = 0) -> Form:
        return Form(cls, values.shape[1] if values.ndim > 1 else 1)

    @cached_property
    def _whitening(self) -> tuple[Floats, Floats]:
        return covariance.whitening(self.covariances)

    @cached_property
    @quiet
    def densities(self) -> Densities:
        return normal_densities(self.means, self.covariances, *self._whitening)

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        return normal_cdf(values, self.means[:, variable], self.covariances[:, variable, variable], above)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        values = random.standard_normal((len(states), self.form.width))
        for state in np.unique(states):
            own = states == state
            values[own] = self.means[state] + values[own] @ np.linalg.cholesky(self.covariances[state]).T
        return values if self.form.width > 1 else values[:, 0]

    def moments(self) -> tuple[Floats, Floats]:
        return self.means, variances_of(self.covariances)

    def placed(self, locations: Floats, scales: Floats) -> Self:
        """Its correlations stay."""
        factors = scales / self.location_scale()[1]
        matrices = self.covariances * (factors[:, None] * factors[:, :, None])
        return self._with(np.broadcast_to(locations, self.means.shape).copy(), matrices)

    def _conditional(self, seen: Mask) -> tuple[Floats, Floats]:
        """The regression of the other variables on those seen, and the covariance that is left of them."""
        white = covariance.whitening(self.covariances[:, seen][:, :, seen])[0]
        cross = white @ self.covariances[:, seen][:, :, ~seen]
        return cross.mT @ white, self.covariances[:, ~seen][:, :, ~seen] - cross.mT @ cross

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 1 + self.form.width + self.form.width**2))

    def _parts(self, statistics: Floats) -> Moments:
        """As views."""
        edge = 1 + self.form.width
        return Moments(statistics[:, 0], statistics[:, 1:edge], statistics[:, edge:].reshape(self.covariances.shape))

    @quiet
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        x, parts = as_columns(values), self._parts(statistics)
        if not np.isnan(x).any():
            parts.join(Moments.of(x, weights))
            return
        present = self.form.present(values)
        x, weights = x[present], weights[present]
        gaps = Gaps(x)
        for state in range(self.n_states if len(x) else 0):
            own, shares = slice(state, state + 1), weights[gaps.steps, state]
            _logs, filled, left = gaps.filled_in(self.means[state], self.covariances[state], shares)
            x[gaps.steps] = np.where(shares[:, None] > 0, filled, 0)
            added = Moments.of(as_columns(x), weights[:, own])
            added.products[0] += left
            Moments(*(part[own] for part in parts)).join(added)

    @quiet
    def merge(self, statistics: Floats, more: Floats) -> None:
        self._parts(statistics).join(self._parts(more))

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        weight, centres, products = self._parts(statistics)
        used, (mean_block, matrix_block) = weight >= NO_WEIGHT, self.form.blocks
        means = np.where(used[:, None], centres, self.means)
        scatter = np.where(
            used[:, None, None], (products + products.mT) / (2 * weight[:, None, None]), self.covariances
        )
        held = np.zeros(self.table.shape, np.bool_) if locked is None else locked & used[:, None]
        for state in np.flatnonzero(held[:, mean_block.slice].any(axis=1)):
            # The free means follow the locked ones, by their regression on them.
            own, old = held[state, mean_block.slice], self.means[state]
            means[state, ~own] += self._conditional(own)[0][state] @ (old - centres[state])[own]
            means[state, own] = old[own]
            scatter[state] += np.outer(means[state] - centres[state], means[state] - centres[state])
        matrices = covariance.floored(scatter, floors)
        if (matrices != scatter).any():  # Lifting a matrix that began below the floor could lower the likelihood.
            used &= covariance.score(matrices, scatter) >= covariance.score(self.covariances, scatter)
        matrices = np.where(used[:, None, None], matrices, self.covariances)
        for state in np.flatnonzero(held[:, matrix_block.slice].any(axis=1)):
            own = matrix_block.unpacked(held[state, None, matrix_block.slice].astype(np.float64))[0] > 0
            matrices[state] = covariance.likeliest_with(self.covariances[state], own, scatter[state], floors)
        return self._with(means, matrices)

    @quiet
    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> Self:
        """A missing variable is taken at its state's mean, and one that a state never sees is as in all the data."""
        values = values.reshape(len(values), -1).astype(np.float64, copy=False)
        means, matrices = self.means.copy(), self.covariances.copy()
        overall = _means(values, self.means[0])
        spread = _means((values - overall) ** 2, variances_of(self.covariances[0]))
        sizes = np.bincount(states)
        used, values = np.flatnonzero(sizes), values[np.argsort(states, kind="stable")]
        sizes, missing = sizes[used], np.isnan(values)
        firsts = sizes.cumsum() - sizes
        counts = np.add.reduceat(~missing, firsts, dtype=np.intp)
        means[used] = np.where(counts > 0, np.add.reduceat(np.where(missing, 0, values), firsts) / counts, overall)
        gaps = np.where(missing, 0, (values - means[used].repeat(sizes, 0)) / np.sqrt(counts).repeat(sizes, 0))
        matrices[used] = np.where(counts > 0, 0, spread)[:, None] * np.eye(len(spread))
        for state, first, last in zip(used.tolist(), firsts.tolist(), sizes.cumsum().tolist(), strict=True):
            matrices[state] += gaps[first:last].T @ gaps[first:last]
        return self._with(means, covariance.floored(matrices, floors))

    @quiet
    def collapsed(self, occupancy: Floats, floors: Floats) -> Mask:
        """A state can also collapse onto a line or a plane, through which any few observations pass."""
        given_the_rest = 1 / (self._whitening[0] ** 2).sum(axis=1)
        spiked = spikes(given_the_rest, occupancy, floors, HANDFUL + self.form.width - 1)
        multiples, axes, _units = covariance.over_floor(self.covariances, floors)
        spiked[np.arange(self.n_states), np.abs(axes[:, :, 0]).argmax(axis=1)] |= (multiples[:, 0] <= 2) & (
            occupancy >= 0.5
        )
        return spiked

    def spike_locations(self, occupancy: Floats, floors: Floats) -> Floats:
        alone = spikes(variances_of(self.covariances), occupancy, floors, HANDFUL + self.form.width - 1)
        return np.where(alone, self.means, np.nan)

    def _gaps(self, values: Floats) -> list[tuple[Indices, Mask, Floats, Floats]]:
        """For each set of steps that lack the same variables: those, and their expected values and covariance."""
        found, gaps = [], Gaps(as_columns(values))
        for first, last in pairwise(gaps.changes):
            slopes, left = self._conditional(seen := ~np.isnan(gaps.values[first]))
            means = self.means[:, ~seen, None] + slopes @ (gaps.values[first:last, seen].T - self.means[:, seen, None])
            found.append((gaps.steps[first:last], ~seen, means, left))
        return found

    def working(self, new: Self) -> Working:
        width, gaps = self.form.width, remembering(self._gaps)

        def expected(values: Floats, state: int, variable: int) -> Floats:
            column = values.reshape(len(values), -1)[:, variable].copy()
            for steps, lacking, means, _left in gaps(values):
                if lacking[variable]:
                    column[steps] = means[state, lacking[:variable].sum()]
            return column

        def product(pair: tuple[int, int], values: Floats, state: int) -> Floats:
            first, second = (expected(values, state, each) - new.means[state, each] for each in pair)
            products: Floats = first * second
            for steps, lacking, _means, left in gaps(values):
                if lacking[pair[0]] and lacking[pair[1]]:
                    products[steps] += left[state, lacking[: pair[0]].sum(), lacking[: pair[1]].sum()]
            return products

        def given(pair: tuple[int, int], values: Floats, state: int) -> dict[str, float]:
            first, second = (float(expected(values, state, each)[0]) for each in pair)
            if np.isnan(values.ravel()[list(pair)]).all():  # The expected product is not the product of those.
                first = math.nan
            return {"o": first, "p": second, "a": new.means[state, pair[0]], "b": new.means[state, pair[1]]}

        def given_one(variable: int, values: Floats, state: int) -> dict[str, float]:
            return dict.fromkeys("op", float(expected(values, state, variable)[0]))

        totals = [
            TOTAL._replace(
                letter=numbered("S", k),
                sentence=N_(
                    "Each observation counts as far as {state} is likely to have given it. A missing one counts as "
                    "what that state expects of it, given the step’s other variables."
                ),
                values=partial(expected, variable=k),
                given=partial(given_one, k),
                variables=(k,),
            )
            for k in range(width)
        ]
        products = [
            Sum(
                numbered("Q", j, k),
                N_("The weighted products about the new means of {state}"),
                N_(
                    "Each product of distances from the new means μ′ counts as far as {state} is likely. Where a "
                    "variable is missing, the product is the one that this state expects."
                ),
                "($o − μ′) · ($p − μ′)",
                partial(product, (j, k)),
                "($o − $a) × ($p − $b)",
                partial(given, (j, k)),
                (j, k),
            )
            for j in range(width)
            for k in range(j, width)
        ]
        sentence = N_("The weighted average of the products of the distances from the new means.")
        updates = [AVERAGE._replace(top=each.letter) for each in totals]
        return Working((WEIGHT, *totals, *products), (*updates, *(Update(sentence, q.letter, "C") for q in products)))


def _means(values: Floats, otherwise: Floats) -> Floats:
    counts = (~np.isnan(values)).sum(axis=0)
    return np.where(counts > 0, np.nansum(values, axis=0) / counts, otherwise)
