"""How long the states last. A Markov chain is as likely to leave a state after one step as after a hundred."""

from dataclasses import dataclass

import numpy as np

from hmmgui.core import HMM, Sequences
from hmmgui.core.arrays import Floats, Indices, Mask, quiet
from hmmgui.i18n import _, ngettext
from hmmgui.learning.checking.findings import LEVEL, Finding, binomial_p
from hmmgui.scenario import Scenario
from hmmgui.text.names import sentences
from hmmgui.text.numerals import shorten

_CUTS = np.array([0.8, 0.5, 0.15])  # Shares of the stays that outlast each span of ages.
_NOTICEABLE = 0.2
_MOST_STATES = 20  # The most visited are tested.


@dataclass(frozen=True, eq=False)
class Stays:
    """Those in one state, along a path drawn from the posterior. The best path would leave out the short ones."""

    state: int
    staying: float  # The model's probability of one more step.
    lengths: Indices
    ended: Mask  # False where the data stopped first.

    def counts(self) -> tuple[Floats, Floats]:
        """After 1, 2, … steps: how many stays could have ended, and how many did."""
        size = self.lengths.max() + 1
        ended = np.bincount(self.lengths[self.ended], minlength=size)[1:]
        at_risk = np.bincount(self.lengths - ~self.ended, minlength=size)[:0:-1].cumsum()[::-1]
        return at_risk.astype(np.float64), ended.astype(np.float64)

    def survival(self) -> Floats:
        """The share that lasts at least 1, 2, … steps (Kaplan and Meier)."""
        at_risk, ended = self.counts()
        return np.append(1.0, np.cumprod(1 - ended / np.maximum(at_risk, 1)))


def stays_along(model: HMM, data: Sequences, path: Indices) -> list[Stays]:
    lasts, closing = np.append(np.diff(path) != 0, True), np.zeros(len(path), np.bool_)
    closing[data.bounds[1:] - 1] = True
    ends = np.flatnonzero(lasts | closing)
    states, lengths, ended = path[ends], np.diff(ends, prepend=-1), ~closing[ends] | model.topology.stops
    visits, staying = np.bincount(states), model.topology.between_emitting().diagonal()
    return [
        Stays(state, float(staying[state]), lengths[states == state], ended[states == state])
        for state in sorted(np.argsort(-visits, kind="stable")[:_MOST_STATES].tolist())
        if visits[state]
    ]


@quiet
def odd_stays(scenario: Scenario, stays: list[Stays]) -> Finding | None:
    tests: list[tuple[float, int, tuple[int, int], float, float]] = []
    for each in stays if not scenario.partial else ():
        at_risk, ended = each.counts()
        cuts = np.ceil(np.log(_CUTS) / np.log(each.staying)) if 0 < each.staying < 1 else np.empty(0)
        firsts = np.unique(np.append(0, cuts[cuts < len(ended)])).astype(np.intp)
        trials, seen = np.add.reduceat(at_risk, firsts), np.add.reduceat(ended, firsts)
        expected = trials * (1 - each.staying)
        chances = np.where(np.abs(seen - expected) > _NOTICEABLE * expected, binomial_p(seen, expected, trials), 1)
        spans = zip(firsts + 1, np.append(firsts[1:], len(ended)), strict=True)
        tests += zip(chances, [each.state] * len(firsts), spans, seen, expected, strict=True)
    if not tests or min(tests)[0] * len(tests) >= LEVEL:
        return None
    _chance, state, (first, last), count, wanted = min(tests)
    text = ngettext(
        "Stays in “{state}” differ from the model’s: {count:,} ends at length {span}, where it expects {expected}.",
        "Stays in “{state}” differ from the model’s: {count:,} end at length {span}, where it expects {expected}.",
        int(count),
    ).format(
        state=shorten(scenario.states[state], 40),
        count=int(count),
        span=first if first == last else f"{first}–{last}",
        expected=f"{wanted:,.{int(wanted < 10)}f}",
    )
    return Finding("stays", sentences(text, _("Two states that emit alike can give stays of other lengths.")))
