"""The values that one column of observations can take."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Mask, quiet
from hmmgui.core.emissions.evidence import as_floats
from hmmgui.core.kernels.jit import Kernel
from hmmgui.core.kernels.rows import Truth, rowwise
from hmmgui.i18n import N_, _

FLOOR_SHARE = 1e-6  # Of the data's squared spread.
_SPREAD_SAMPLE = 20_000
_SCANNED = 1 << 20  # Values at once, which bounds the memory of copies.


@dataclass(frozen=True)
class Support:
    least: float
    most: float
    refusal: str  # With {time}, {value} and {most}.
    whole: bool = False  # So a likelihood is a probability, and not a density.
    symbolic: bool = False  # The values are indices of symbols, and have no order.
    circular: bool = False

    def check(self, values: Array) -> None:
        checks.require_range(values, self.least, self.most, whole=self.whole, message=lambda: _(self.refusal))

    def excludes(self, values: Array) -> Mask:
        """A missing value is not excluded."""
        return checks.out_of_range(values, self.least, self.most, whole=self.whole)

    def present(self, values: Array) -> Mask:
        present: Mask = values >= 0 if self.whole else ~np.isnan(values)
        return present

    @quiet
    def variance_floor(self, values: Array) -> float:
        """The least variance that training gives a state. It is 0 for whole numbers, whose likelihood is bounded.

        The data's spread is measured where the distinct values lie densest, so that no outlier, wide gap or broad
        regime lifts the floor above the real variance of a narrow one.
        """
        if self.whole:
            return 0.0
        for sample in (values[:: 1 + len(values) // _SPREAD_SAMPLE], values):
            distinct = _distinct(sample)
            if len(distinct) > 1:
                span = max(len(distinct) // 50, min(len(distinct) // 4, 5), 1)
                spread = (distinct[span:] - distinct[:-span]).min() * len(distinct) / span / 3
                break
        else:
            spread = np.abs(distinct).sum() or 1.0
        return max(FLOOR_SHARE * float(spread) ** 2, 1e-305)


@rowwise
def _any_outside(cells: Floats, least: float, most: float) -> Truth:
    return ((cells < least) | (cells > most)).any()


@Kernel
def _scan(cells: Floats, least: float, most: float) -> bool:
    return bool(_any_outside(cells, least, most))


def all_within(values: Array, least: float, most: float) -> bool:
    """Of a table of any shape, in one pass. NaN passes."""
    cells = values.ravel("K")
    scan = _scan.for_job(cells.size * 5e-10)
    return not any(scan(as_floats(cells[k : k + _SCANNED]), least, most) for k in range(0, len(cells), _SCANNED))


def _distinct(values: Array) -> Floats:
    """In rising order, without NaN. With many variables np.unique's copies take as long as an iteration of training."""
    ordered = values.astype(np.float64)
    ordered.sort()
    ordered = ordered[: ordered.searchsorted(np.nan)]
    rises = ordered[1:] > ordered[:-1]
    return ordered if rises.all() else ordered[np.append(True, rises)]


# Floats hold whole numbers exactly up to 1e15, and the squares of values past 1e150 overflow.
COUNTS = Support(0, 10**15, N_("Step {time} is {value}, but a count is a whole number from 0 to 1e15."), whole=True)
REALS = Support(-1e150, 1e150, N_("Step {time} is {value}, but a finite number no larger than {most} is needed."))
POSITIVES = Support(0, 1e150, N_("Step {time} is {value}, but a number from 0 to {most} is needed."))
# A little past a full turn each way, for angles that were rounded.
ANGLES = Support(
    -2.01 * math.pi,
    2.01 * math.pi,
    N_("Step {time} is {value}, but an angle in radians, from −2π to 2π, is needed."),
    circular=True,
)


@lru_cache(64)
def symbols(count: int) -> Support:
    refusal = N_("Step {time} is {value}, but an index from 0 to {most} is needed (or -1 for missing).")
    return Support(checks.MISSING, count - 1, refusal, whole=True, symbolic=True)
