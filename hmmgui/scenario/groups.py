"""States that are shown and exported as one. No probability of the model depends on this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.numerals import shorten


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups, in the order of their first states. A state in no group is a group under its own name."""

    names: tuple[str, ...]
    of_state: NDArray[np.int16]
    colours: tuple[int, ...]  # A state that stands alone keeps its colour, and the groups take the first that are left.

    @classmethod
    def of(cls, states: Sequence[str], groups: Mapping[str, str]) -> "Grouping":
        numbers: dict[str, int] = {}
        of_state = np.array([numbers.setdefault(groups.get(state, state), len(numbers)) for state in states], np.int16)
        _groups, firsts, sizes = np.unique(of_state, return_index=True, return_counts=True)
        left = iter(np.flatnonzero(sizes[of_state] > 1).tolist())
        colours = (first if size == 1 else next(left) for first, size in zip(firsts.tolist(), sizes, strict=True))
        return cls(tuple(numbers), of_state, tuple(colours))

    @property
    def merges(self) -> bool:
        return len(self.names) < len(self.of_state)

    def summed(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """From a column a state to a column a group."""
        return values @ np.eye(len(self.names))[self.of_state] if self.merges else values


def members(states: Sequence[str], groups: Mapping[str, str]) -> dict[str, list[str]]:
    """Each named group's states, as a file lists them."""
    listed: dict[str, list[str]] = {}
    for state in filter(groups.__contains__, states):
        listed.setdefault(groups[state], []).append(state)
    return listed


def from_members(states: Sequence[str], listed: Mapping[str, Sequence[str]]) -> dict[str, str]:
    groups: dict[str, str] = {}
    known = set(states)
    for group, names in listed.items():
        if not group.strip():
            raise InputError(_("A name cannot be empty."))
        for name in names:
            if name not in known:
                raise InputError(_("“{name}” is not a state.").format(name=shorten(name)))
            if groups.setdefault(name, group) != group:
                raise InputError(_("“{name}” is in two groups.").format(name=shorten(name)))
    return groups
