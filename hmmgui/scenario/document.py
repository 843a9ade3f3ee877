"""The frozen document. An edit is a function from one Scenario to the next."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.caching import cached_property
from hmmgui.core import HMM, MISSING, ImpossibleSequence
from hmmgui.core.kernels.jit import interpreted
from hmmgui.displayed import Displayed
from hmmgui.errors import InputError
from hmmgui.i18n import _, language
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.groups import Grouping
from hmmgui.scenario.parameters import TABLES, Parameters
from hmmgui.scenario.review import Review, review
from hmmgui.scenario.series import Series, by_step, decoded_columns
from hmmgui.scenario.variables import Variable
from hmmgui.text.numerals import exact_text

Point = tuple[float, float]


def _grids_of(model: HMM) -> dict[str, Any]:
    arrays = model.start, model.transition, model.end, None if model.emission is None else model.emission.table
    return {table: Grid.of(array) for table, array in zip(TABLES, arrays, strict=True) if array is not None}


def _checked(key: str, given: Iterable[str], count: int) -> tuple[str, ...]:
    names = tuple(map(str, given))
    if names and not len(names) == len(set(names) - {""}) == count:
        raise InputError(_("The model needs {count} different names in “{key}”.").format(count=count, key=key))
    return names


@lru_cache(8)
def profile_states(length: int) -> tuple[str, ...]:
    return ("I0", *(f"{kind}{column}" for column in range(1, length + 1) for kind in "MDI"))


@dataclass(frozen=True)
class Transform:
    """What turns the columns of a data file into a model's observations."""

    name: str
    columns: tuple[str, ...] = ()  # Their headings, where these are not the variables' names.


@dataclass(frozen=True)
class Stop:
    """One stop of a lesson: the screen as the teacher left it, and a few sentences."""

    view: str
    text: str
    scenario: "Scenario"  # The model and sequences shown here, with no lesson of their own.
    title: str = ""
    step: int = 0
    sequence: int = 0
    settings: Mapping[str, str | int | bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario(Parameters, Displayed):
    """A model, its sequences and its lesson. The model may be unfinished, as `review` tells."""

    sequences: tuple[Series, ...] = ()
    title: str = ""
    description: str = ""
    notation: str = ""  # The key of the book whose symbols it is shown in; with none, the reader's own.
    positions: Mapping[str, Point] = field(default_factory=dict)  # By state; only those placed by hand.
    groups: Mapping[str, str] = field(default_factory=dict)  # By state; only those that are in one.
    models: tuple["Scenario", ...] = ()  # Rivals of this one, with no sequences of their own.
    lesson: tuple[Stop, ...] = ()
    transform: Transform | None = None  # `sequences` have been through it already.
    alignment: Alignment | None = None  # What a profile was counted from.
    guessed: tuple[Grid, ...] = field(default=(), compare=False)  # The tables as an import made them up.
    estimated: tuple[Grid, ...] = field(default=(), compare=False)  # `_chances` as a fit left them, if it left a 0.

    @classmethod
    def of(cls, model: HMM, states: Iterable[str] = (), symbols: Iterable[str] = ()) -> "Scenario":
        """A core model as a document; what has no name is numbered.

        With several variables, `symbols` are those of the symbolic ones, one variable after another.
        """
        forms = () if model.emission is None else model.emission.form.parts
        sizes = [form.size * form.symbolic for form in forms]
        given, variables = tuple(symbols), []
        for form, size in zip(forms, sizes, strict=True):
            own, given = (given[:size], given[size:]) if len(given) > size and len(forms) > 1 else (given, ())
            names = _checked("symbols", own, size) or tuple(map(str, range(size)))
            variables.append(Variable(form, ("",) * form.width, names))
        _checked("symbols", given, 0)
        names = _checked("states", states, model.n_states) or tuple(f"S{i + 1}" for i in range(model.n_states))
        return cls(
            states=names,
            silent=frozenset(names[state] for state in model.silent),
            variables=tuple(variables) or cls.variables,
            partial=model.partial,
            **_grids_of(model),
        )

    def with_model(self, model: HMM) -> "Scenario":
        """New numbers of the same shape, as after training. Locks stay, and the spelling of what did not move."""
        fresh = _grids_of(model)
        shape = fresh.keys(), model.n_states, model.emitter.form, model.silent
        if shape != (self.grids.keys(), len(self.states), self.form, self.silent_states):
            raise InputError(_("The model must have the same states, symbols and tables as the scenario."))
        grids: dict[str, Any] = {}
        for table, old in self.grids.items():
            values = fresh[table].values
            typed = {index: text for index, text in old.typed.items() if values[index] == old.values[index]}
            grids[table] = Grid(values, typed, old.locked)
        trained = replace(self, **grids, partial=model.partial, start_before=False)
        return trained if self.has_drawn_zeros else trained.as_estimated()

    @property
    def _chances(self) -> tuple[Grid, ...]:
        """The tables in which a 0 forbids something."""
        return (self.transition, self.emission) if self.symbolic and self.emission else (self.transition,)

    def as_estimated(self) -> "Scenario":
        """With its present zeros marked as estimates, which a refit may raise."""
        return replace(self, estimated=() if all(grid.values.all() for grid in self._chances) else self._chances)

    @property
    def has_drawn_zeros(self) -> bool:
        """Whether a move or a symbol is forbidden by a 0 that no fit put there."""
        for grid, fitted in zip_longest(self._chances, self.estimated[: len(self._chances)]):
            same = fitted is not None and fitted.values.shape == grid.values.shape
            if ((grid.values == 0) & (fitted.values != 0 if same else True)).any():
                return True
        return False

    @cached_property
    def is_class(self) -> bool:
        """Whether the model stands for one class of the sequences, beside rivals for others."""
        labels = {series.label for series in self.sequences} - {""} if self.models and self.title else ()
        return self.title in labels

    @property
    def heading(self) -> str:
        """The title, unless that is only the name of a class."""
        if not self.is_class:
            return self.title
        return _("Class “{name}”, one of {count} models").format(name=self.title, count=1 + len(self.models))

    @property
    def first_guess(self) -> bool:
        """Whether the model only holds a place until one is fitted. Any change to its numbers ends that."""
        return self.guessed == tuple(self.grids.values())

    def as_first_guess(self) -> "Scenario":
        return replace(self, guessed=tuple(self.grids.values()))

    @cached_property
    def grouping(self) -> Grouping:
        return Grouping.of(self.states, self.groups)

    @cached_property
    def profile_length(self) -> int:
        """The number of match states if the model is a profile of letters, and otherwise 0."""
        length = len(self.states) // 3
        shaped = self.silent and self.states == profile_states(length) and self.silent == set(self.states[2::3])
        lettered = shaped and self.symbols and all(len(s) == 1 and s.isascii() and s.isalpha() for s in self.symbols)
        return length if lettered and self.end is not None else 0

    @property
    def review(self) -> Review:
        if (code := language()) not in self._reviews:
            self._reviews[code] = review(self)
        return self._reviews[code]

    @cached_property
    def _reviews(self) -> dict[str, Review]:
        """By the language of their messages."""
        return {}

    @cached_property
    def model(self) -> HMM:
        """Raises InputError with the first problem, if there is one."""
        if self.review.problems:
            raise InputError(self.review.problems[0].message)
        values = {table: self.review.scaled(table, grid) for table, grid in self.grids.items()}
        start = values["start"][:, 0]
        model = HMM(
            start @ values["transition"] if self.start_before else start,
            values["transition"],
            self.form.emission(self.with_neutral_silent(values["emission"])) if self.hidden else None,
            end=values["end"][:, 0] if "end" in values else None,
            partial=self.partial,
            silent=self.silent_states,
        )
        vars(model)["minus_one_is_label"] = any("-1" in each.names for each in self.alphabets if each)
        return model

    def series(self, names: list[str | None], **details: Any) -> Series:
        """A sequence from the names of its observations."""
        words = np.array(names, dtype=object) if self.open_vocabulary else None
        return Series(self.alphabet.encode(names), words=words, **details)

    def check_emittable(self, sequences: Iterable[Series]) -> None:
        """Refuse a number that the family cannot emit."""
        with interpreted():  # An edit in the window must not wait for the compiler.
            for series in sequences if self.numeric else ():
                self.form.check(series.observations)

    def observed(self, series: Series) -> list[Any]:
        """Names or numbers, with None for the missing: the inverse of `series`. Several variables make a list."""
        return by_step(self.observed_columns(series.observations)) if series.words is None else list(series.words)

    def observed_columns(self, observations: NDArray[Any]) -> list[list[Any]]:
        """The same, with a list a variable."""
        return decoded_columns(observations, self.alphabets)

    def observation_text(
        self, series: Series, time: int, number: Callable[[float], str] = exact_text, most: int | None = None
    ) -> str:
        """Of several variables, at `most` so many are written."""
        if series.words is not None and series.observations[time] != MISSING:
            return str(series.words[time])
        step = series.observations[time].reshape(1, -1)[:, :most]
        values = (column[0] for column in decoded_columns(step, self.alphabets[:most]))
        texts = ["?" if value is None else value if isinstance(value, str) else number(value) for value in values]
        texts += ["…"] * (len(texts) < self.form.width)
        return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"

    def sequence_name(self, index: int) -> str:
        return self.sequences[index].name or _("Sequence {number}").format(number=index + 1)

    def why_impossible(self, index: int, time: int, first_time: int = 1) -> str:
        series, name = self.sequences[index], self.sequence_name(index)
        if time < len(series):
            text = _("{sequence} is impossible under this model: no path explains “{observation}” at t = {time}.")
        else:
            text = _("{sequence} is impossible under this model: no path can stop after “{observation}” at t = {time}.")
            time -= 1
        return text.format(sequence=name, observation=self.observation_text(series, time), time=time + first_time)

    @contextmanager
    def naming_impossible(self, indices: Sequence[int] | None = None, first_time: int = 1) -> Iterator[None]:
        """Reword the core's refusal with names. Give the indices where the core saw only those sequences."""
        try:
            yield
        except ImpossibleSequence as error:
            index = error.sequence if indices is None else indices[error.sequence]
            raise InputError(self.why_impossible(index, error.time, first_time)) from error
