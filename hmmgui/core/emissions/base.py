"""What a family declares, and what follows from that. docs/architecture.md says how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet, read_only
from hmmgui.core.emissions.evidence import Densities, Evidence, as_floats, evidence_of
from hmmgui.core.emissions.parameters import Block, Parameter
from hmmgui.core.emissions.support import REALS, Support, all_within
from hmmgui.core.emissions.working import Law, Working
from hmmgui.core.kernels.jit import chunks
from hmmgui.errors import InputError
from hmmgui.i18n import _

NO_WEIGHT = 1e-300  # A state with less keeps its parameters.
HANDFUL = 6  # Observations.
_MOST_REFITS = 500


@dataclass(frozen=True)
class Form:
    """An emission without its numbers: its family, and the columns that its table has."""

    family: type["Emission"]
    width: int = 1  # Columns of the observations.
    size: int = 0  # Entries of its distribution: symbols, or components.
    omitted: frozenset[str] = frozenset()  # Keys of optional parameters.
    children: tuple["Form", ...] = ()  # Of a family that is made of families.

    def __reduce__(self) -> tuple[type["Form"], tuple[Any, ...]]:
        return Form, (self.family, self.width, self.size, self.omitted, self.children)

    @cached_property
    def supports(self) -> tuple[Support, ...]:
        """One for each column of the observations."""
        return self.family.supports_of(self)

    @cached_property
    def own_blocks(self) -> tuple[Block, ...]:
        counts = {"distribution": self.size, "vector": self.width, "symmetric": self.width * (self.width + 1) // 2}
        blocks, first = [], 0
        for parameter in self.family.parameters:
            if parameter.key not in self.omitted:
                blocks.append(Block(parameter, range(first, first + counts.get(parameter.shape, 1)), range(self.width)))
                first = blocks[-1].columns.stop
        return tuple(blocks)

    @cached_property
    def places(self) -> tuple[tuple[slice, slice], ...]:
        """Each child's columns of the table, and of the observations."""
        places, column, variable = [], sum(len(block.columns) for block in self.own_blocks), 0
        for child in self.children:
            places.append((slice(column, column + child.n_columns), slice(variable, variable + child.width)))
            column, variable = column + child.n_columns, variable + child.width * self.family.side_by_side
        return tuple(places)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """Its own, and then its children's."""
        return self.own_blocks + tuple(
            block.shifted(columns.start, variables.start, None if self.family.side_by_side else number)
            for number, (child, (columns, variables)) in enumerate(zip(self.children, self.places, strict=True))
            for block in child.blocks
        )

    @property
    def parts(self) -> tuple["Form", ...]:
        return self.children if self.family.side_by_side else (self,)

    @property
    def distributions(self) -> list[Block]:
        """The blocks whose rows sum to 1."""
        return [block for block in self.blocks if block.parameter.shape == "distribution"]

    @property
    def n_columns(self) -> int:
        return self.blocks[-1].columns.stop if self.blocks else 0

    @property
    def symbolic(self) -> bool:
        """Whether an observation is one symbol."""
        return self.width == 1 and self.supports[0].symbolic

    @property
    def is_density(self) -> bool:
        return not self.family.by_state and not all(support.whole for support in self.supports)

    @cached_property
    def _reals(self) -> bool:
        return set(self.supports) == {REALS}

    def block_at(self, column: int) -> Block:
        return next(block for block in self.blocks if column in block.columns)

    def emission(self, table: Floats) -> "Emission":
        """Raises InputError if the numbers are not valid."""
        arguments: dict[str, Any] = {
            block.parameter.key: block.unpacked(table[:, block.slice]) for block in self.own_blocks
        }
        if self.family.by_state:
            arguments["n_states"] = len(table)
        if self.children:
            places = zip(self.children, self.places, strict=True)
            arguments[self.family.children_key] = [child.emission(table[:, columns]) for child, (columns, _) in places]
        return self.family(**arguments)

    def neutral(self, n_states: int) -> "Emission":
        """Valid, and the same in every state."""
        self.family.check_form(self, n_states)
        return self.emission(self.family.neutral_row(self).repeat(n_states, axis=0))

    def check(self, values: Array) -> None:
        """Refuse observations that no emission of this form can produce, naming the step."""
        if self.width == 1:
            self.supports[0].check(values)
            return
        if self._reals and all_within(values, REALS.least, REALS.most):
            return  # Going through the columns would take longer than scoring them.
        for number, (support, column) in enumerate(zip(self.supports, values.T, strict=True), 1):
            try:
                support.check(column)
            except InputError as error:
                place = _("Variable {number}").format(number=number)
                raise InputError(_("{place}: {problem}").format(place=place, problem=error)) from None
        self.family.check_steps(values)

    def present(self, values: Array) -> Mask:
        """The steps at which anything is observed."""
        if self.width == 1:
            return self.supports[0].present(values)
        if self._reals and not np.isnan(values[:, 0]).any():
            return np.ones(len(values), np.bool_)
        present: Mask = np.any([support.present(x) for support, x in zip(self.supports, values.T, strict=True)], axis=0)
        return present

    def unseen(self, length: int) -> Array:
        """So many missing observations."""
        if self.symbolic:
            return np.full(length, checks.MISSING, np.int32)
        return np.full(length if self.width == 1 else (length, self.width), np.nan)


class Emission(ABC):
    """The distribution of an observation in each state. Frozen.

    Observations are T values, or T × D where a step has several. Moments, and `floors` (each variable's least
    variance), always have a column a variable.
    """

    family: ClassVar[str]  # Its key in files and commands.
    title: ClassVar[str]
    suits: ClassVar[str]  # The kind of data that it is for.
    law: ClassVar[str]  # Its name in formulas.
    support: ClassVar[Support]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    children_key: ClassVar[str] = ""  # The attribute that holds the emissions of which it is made.
    side_by_side: ClassVar[bool] = False  # Whether each of those observes columns of its own.
    joint: ClassVar[bool] = False  # Whether it observes any number of columns together.
    by_state: ClassVar[bool] = False  # Whether its observations have a column a state.
    exact: ClassVar[bool] = True  # Whether one `refit` gives the weighted maximum.

    def _set(self, *arrays: Values) -> None:
        """Check and keep the declared parameters, in their order."""
        for parameter, values in zip(self.parameters, arrays, strict=True):
            array = vars(self)[parameter.key] = (
                None if parameter.optional and values is None else parameter.checked(values)
            )
            if array is not None and len(array) != self.n_states:
                message = _("“{name}” and “{other}” differ in their number of states: {size} and {states}.")
                first = self.parameters[0].key
                raise InputError(message.format(name=parameter.key, other=first, size=len(array), states=self.n_states))

    def _with(self, *arrays: Floats | None) -> Self:
        """The same form with other parameters, unchecked: an M-step's are valid, and a search makes thousands."""
        emission = object.__new__(type(self))
        for parameter, array in zip(self.parameters, arrays, strict=True):
            vars(emission)[parameter.key] = None if array is None else read_only(array)
        vars(emission)["form"] = self.form
        return emission

    @classmethod
    def _combined(cls, emissions: Sequence[Self], combine: Callable[[list[Floats]], Floats]) -> Self:
        """Each parameter made from those of the emissions, which have one form. Unchecked, as `_with` is."""
        arrays = ([getattr(each, parameter.key) for each in emissions] for parameter in cls.parameters)
        return emissions[0]._with(*(None if own[0] is None else combine(own) for own in arrays))

    def _arguments(self) -> dict[str, Any]:
        keys = [*(parameter.key for parameter in self.parameters), self.children_key]
        return {key: getattr(self, key) for key in keys if key}

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self._arguments().items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Emission) and self.form == other.form and np.array_equal(self.table, other.table)

    def __hash__(self) -> int:
        return hash((self.form, self.n_states))

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), tuple(self._arguments().values())

    # Its shape.

    @classmethod
    def supports_of(cls, form: Form) -> tuple[Support, ...]:
        return (cls.support,) * form.width

    @classmethod
    def form_for(cls, values: Array, n_symbols: int = 0) -> Form:
        """The form in which it is fitted to these observations."""
        return Form(cls)

    @classmethod
    def check_form(cls, form: Form, n_states: int) -> None:
        """Refuse a form that it cannot have, or that would be too large, before it is made."""
        for child in set(form.children):
            child.family.check_form(child, n_states * form.children.count(child))

    @classmethod
    def check_steps(cls, values: Array) -> None:
        """Refuse steps of several variables that are wrong as a whole."""
        return

    @classmethod
    def neutral_row(cls, form: Form) -> Floats:
        """One valid row of its table, which says nothing."""
        children = (child.family.neutral_row(child) for child in form.children)
        return np.hstack([np.empty((1, 0)), *(block.neutral() for block in form.own_blocks), *children])

    @property
    def children(self) -> tuple["Emission", ...]:
        return getattr(self, self.children_key) if self.children_key else ()

    @property
    def parts(self) -> tuple["Emission", ...]:
        """The factors of the likelihood, each over columns of its own."""
        return self.children if self.side_by_side else (self,)

    @cached_property
    def form(self) -> Form:
        arrays = {parameter: getattr(self, parameter.key) for parameter in self.parameters}
        lengths = {parameter.shape: array.shape[-1] for parameter, array in arrays.items() if array is not None}
        children = tuple(child.form for child in self.children)
        widths = [child.width for child in children] or [lengths.get("vector", 1)]
        omitted = frozenset(parameter.key for parameter, array in arrays.items() if array is None)
        width = sum(widths) if self.side_by_side else widths[0]
        return Form(type(self), width, lengths.get("distribution", 0), omitted, children)

    @property
    def n_states(self) -> int:
        return len(getattr(self, self.parameters[0].key)) if self.parameters else self.children[0].n_states

    @cached_property
    def table(self) -> Floats:
        """The parameters, one row a state."""
        columns = [block.packed(getattr(self, block.parameter.key)) for block in self.form.own_blocks]
        columns += [child.table for child in self.children]
        return read_only(columns[0] if len(columns) == 1 else np.hstack([np.empty((self.n_states, 0)), *columns]))

    def of_states(self, states: Values) -> "Emission":
        """With these of its states, in this order."""
        return self.form.emission(self.table[states])

    @property
    def free_parameters(self) -> int:
        return self.table.size - self.n_states * len(self.form.distributions)

    # Its distribution.

    def log_likelihoods(self, observations: Values) -> Floats:
        """T × N: log P(observation t | state), and 0 where it is missing."""
        values = checks.series(observations, self.form.width)
        self.form.check(values)
        return self.log_table(values)

    @property
    def densities(self) -> Densities | None:
        """Its log density as a formula that is compiled, if it has one."""
        return None

    @quiet
    def log_table(self, values: Array) -> Floats:
        """The same for checked values."""
        if self.densities:
            return self.densities.table(values)
        if type(self).evidence is not Emission.evidence:
            evidence = self.evidence(values, scaled=False)
            logs: Floats = evidence.logs.take(evidence.rows, axis=0)
            logs += evidence.shifts.take(evidence.rows)[:, None]
            return logs
        present = self.form.present(values)
        if present.all():
            return np.ascontiguousarray(self.log_density(as_floats(values)))
        logs = np.zeros((len(values), self.n_states))
        logs[present] = self.log_density(as_floats(values[present]))
        return logs

    def compact(self, values: Array) -> Array:
        """Checked values in the form that is quickest to use many times."""
        return values

    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        """The likelihoods of checked values. Without `scaled`, that table need not be filled."""
        if densities := self.densities:
            return densities.evidence(values, scaled=scaled)
        return evidence_of(self.log_table(values), scaled=scaled)

    def log_density(self, values: Floats) -> Floats:
        """T × N, for steps that are not missing. A family writes this, `densities`, `log_table` or `evidence`."""
        raise NotImplementedError

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        """T × N: P(X ≤ value | state), for any T numbers and one variable; NaN if that has no order.

        `above` gives P(X > value | state), which keeps its digits in the upper tail.
        """
        return np.full((len(values), self.n_states), np.nan)

    @abstractmethod
    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        """One observation from each of these states."""

    @abstractmethod
    def moments(self) -> tuple[Floats, Floats]:
        """Each state's means and variances; NaN where there are none."""

    def correlations(self, first: int, second: int) -> Floats:
        """Of two different variables, in each state. A symmetric parameter is taken to be their covariance."""
        for parameter in self.parameters:
            if parameter.shape == "symmetric":
                matrices = getattr(self, parameter.key)
                scales = np.sqrt(matrices[:, first, first]) * np.sqrt(matrices[:, second, second])
                return np.asarray(matrices[:, first, second] / scales)
        return np.zeros(self.n_states)

    def location_scale(self) -> tuple[Floats, Floats]:
        """Where each state's values lie, and how widely, in the data's units. Finite unless they are symbols."""
        means, variances = self.moments()
        return means, np.sqrt(variances)

    @abstractmethod
    def placed(self, locations: Floats, scales: Floats) -> "Emission":
        """With these as its `location_scale`, as nearly as the family allows."""

    # Fitting it.

    @abstractmethod
    def empty_statistics(self) -> Floats:
        """The statistics of no data, one row a state."""

    @abstractmethod
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        """Add checked values to the statistics; weights[t, j] is state j's share of value t."""

    def merge(self, statistics: Floats, more: Floats) -> None:
        """Add the statistics of other data. A family whose statistics are not plain sums writes its own."""
        statistics += more

    def _seen(self, values: Array, weights: Floats) -> tuple[Floats, Floats]:
        """The values that are not missing, and their weights with a row a state."""
        present = self.form.present(values)
        if not present.all():
            values, weights = values[present], weights[present]
        return as_floats(values), np.ascontiguousarray(weights.T)

    def accumulate_known(self, statistics: Floats, values: Array, states: Indices) -> None:
        """The same, where each value belongs wholly to one state."""
        certain = np.eye(self.n_states)
        for first, last in chunks(0, len(values), self.n_states):
            self.accumulate(statistics, values[first:last], certain[states[first:last]])

    @abstractmethod
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> "Emission":
        """Parameters that raise the likelihood, from statistics that this emission accumulated.

        A state with no weight keeps its own. `locked` has the shape of the table.
        """

    def likeliest(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> "Emission":
        """The likeliest parameters where each value's state is known."""
        emission = self.fitted(values, states, floors, pseudocount)
        for _round in range(0 if self.exact else _MOST_REFITS):
            before, emission = emission, emission._refitted(values, states, floors, pseudocount)
            if np.allclose(emission.table, before.table, rtol=1e-8, atol=0):
                break
        return emission

    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> "Emission":
        """The same, for first guesses. A family that is not `exact` writes its own, which is rough but quick."""
        return self._refitted(values, states, floors, pseudocount)

    def _refitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float) -> "Emission":
        statistics = self.empty_statistics()
        self.accumulate_known(statistics, values, states)
        return self.refit(statistics, floors, pseudocount, None)

    @quiet
    def collapsed(self, occupancy: Floats, floors: Floats) -> Mask:
        """By state and variable, a spike: on one repeated value, or on a handful that happen to lie close."""
        if not floors.any():
            return np.zeros((self.n_states, len(floors)), np.bool_)
        return spikes(self.location_scale()[1] ** 2, occupancy, floors)

    def spike_locations(self, occupancy: Floats, floors: Floats) -> Floats:
        """By state and variable, the value on which it has collapsed, if it has. NaN for a line or a plane."""
        return self.location_scale()[0]

    # How it is written.

    def laws(self) -> tuple[tuple[Law, ...], ...]:
        """Its density, as a sum of products of these."""
        return ((Law(self.law, range(self.form.n_columns), range(self.form.width)),),)

    def numbers_of(self, state: int) -> dict[str, float]:
        """A state's parameters that are single numbers, by their keys."""
        blocks = (block for block in self.form.own_blocks if len(block.columns) == 1)
        return {block.parameter.key: float(self.table[state, block.columns.start]) for block in blocks}

    def working(self, new: Self) -> Working:
        """How an iteration takes it to `new`. Symbols need none: their update is a share of the counts."""
        raise NotImplementedError


def spikes(variances: Floats, occupancy: Floats, floors: Floats, handful: int = HANDFUL) -> Mask:
    """The variances that are at the floor, or far below the others on the evidence of a handful."""
    usual = np.exp(occupancy @ np.log(variances) / occupancy.sum())
    narrow = (occupancy < handful)[:, None] & (variances < 0.01 * usual)
    spiked: Mask = ((variances <= 2 * floors) | narrow) & (occupancy >= 0.5)[:, None] & (floors > 0)
    return spiked


def kept(weights: Floats, locked: Mask | None, n_columns: int) -> Mask:
    """One row a column of the table: the states in which `refit` leaves it alone."""
    unweighted = (weights < NO_WEIGHT)[None].repeat(n_columns, axis=0)
    return unweighted if locked is None else unweighted | locked.T
