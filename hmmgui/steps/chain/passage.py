"""The fundamental matrix with its working, and the mean first-passage times, as tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmgui.core import ChainAnalysis
from hmmgui.core.arrays import Floats
from hmmgui.core.passage import first_passage_times, fundamental_matrix
from hmmgui.i18n import _
from hmmgui.table import Table


class Passage(NamedTuple):
    q: Floats
    fundamental: Floats
    times: Floats

    @classmethod
    def of(cls, transition: Floats, analysis: ChainAnalysis) -> "Passage":
        q = transition[np.ix_(analysis.transient, analysis.transient)]
        return cls(q, fundamental_matrix(transition, analysis), first_passage_times(transition, analysis))


def fundamental_tables(states: Sequence[str], analysis: ChainAnalysis, passage: Passage) -> list[Table]:
    """Q, I − Q and N. They are empty where no state is transient."""
    names = [states[state] for state in analysis.transient]
    return [
        _square(_("Q: the moves among transient states"), names, passage.q),
        _square("I − Q", names, np.eye(len(names)) - passage.q),
        _square(_("N = (I − Q)⁻¹: the expected visits"), names, passage.fundamental),
    ]


def first_passage_table(states: Sequence[str], passage: Passage) -> Table:
    return _square(_("Mean first-passage times"), states, passage.times)


def _square(title: str, names: Sequence[str], values: Floats) -> Table:
    return Table(title, [_("From"), *names], len(names), lambda i: [names[i], *values[i].tolist()])
