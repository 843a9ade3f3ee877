"""What a document observes: its variables, each with a name and a family."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from hmmgui.caching import cached_property
from hmmgui.core.emissions import Form, symbols_form
from hmmgui.core.emissions.independent import columns_of
from hmmgui.scenario.series import Alphabet


@dataclass(frozen=True)
class Variable:
    """One factor of the emission. A multivariate family observes several columns, and has a name for each."""

    form: Form
    names: tuple[str, ...] = ("",)
    symbols: tuple[str, ...] = ()
    open_vocabulary: bool = False
    reason: str = field(default="", compare=False)  # Why an import chose its family. It is not saved.

    @classmethod
    def of_symbols(cls, symbols: Iterable[str] = (), name: str = "") -> "Variable":
        return cls(symbols_form(0), (name,)).with_symbols(symbols)

    def with_symbols(self, symbols: Iterable[str]) -> "Variable":
        symbols = tuple(symbols)
        return replace(self, form=replace(self.form, size=len(symbols)), symbols=symbols)

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.symbols, self.open_vocabulary)


class Part(NamedTuple):
    """A variable in its place among a document's others."""

    number: int
    variable: Variable
    columns: range  # Of the emission table.
    observed: slice  # Of the observations.

    @property
    def form(self) -> Form:
        return self.variable.form

    def values(self, observations: NDArray[Any]) -> NDArray[Any]:
        return columns_of(observations, self.observed)
