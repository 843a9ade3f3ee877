"""How many states the data supports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmgui.core import MISSING, Sequences, baum_welch, cancellable, log_likelihoods
from hmmgui.i18n import _
from hmmgui.learning.search.excerpts import excerpt
from hmmgui.learning.search.guesses import Guesser
from hmmgui.learning.search.optimum import Search, SearchSettings, search
from hmmgui.learning.search.restarts import Trainer
from hmmgui.progress import Progress
from hmmgui.table import Entry, Table

_HIDDEN_EVERY = 5
_HELD_OUT_EFFORT = 0.35
_PLENTY = 100  # Observations for each parameter, past which a fit is not shaped by any fifth of them.
_RETRAINING = 15  # Passes.


@dataclass(frozen=True, eq=False)
class Candidate:
    """The best fit with one number of states."""

    search: Search
    observations: int
    held_out: float = math.nan  # The mean log-probability of an observation that training did not see.
    own_spikes: int = 0  # How many collapsed states the data itself forces on every fit.

    @property
    def n_states(self) -> int:
        return self.search.winner.model.n_states

    @property
    def log_likelihood(self) -> float:
        return self.search.winner.log_likelihood

    @property
    def parameters(self) -> int:
        return self.search.structure.free_parameters

    @property
    def aic(self) -> float:
        return self._penalised(2)

    @property
    def bic(self) -> float:
        return self._penalised(math.log(self.observations))

    @property
    def collapsed(self) -> bool:
        """Whether more states collapsed than the data forces. Fits that share a spike can be compared."""
        return self.search.winner.collapsed > self.own_spikes

    def _penalised(self, price: float) -> float:
        """NaN for a collapsed fit, whose likelihood means nothing."""
        return math.nan if self.collapsed else price * self.parameters - 2 * self.log_likelihood


def chosen(candidates: Sequence[Candidate]) -> Candidate:
    """The lowest BIC among the fits that have not collapsed."""
    return min(candidates, key=lambda candidate: math.inf if candidate.collapsed else candidate.bic)


def held_out(fitted: Search, data: Sequences, settings: SearchSettings, progress: Progress) -> float:
    """Blank a random fifth of the observations, fit to the rest, and score those given the rest.

    Blanking works for one sequence as for many, and unlike cutting off the end it leaves out no regime.
    Scarce data is searched afresh, since the fit has seen what is blanked; with plenty, retraining it is enough.
    """
    structure, like = fitted.structure, fitted.structure.like
    data = excerpt(structure, data)
    present = np.flatnonzero(like.emitter.form.present(data.values))
    hidden = np.random.default_rng(settings.seed).permutation(present)[: len(present) // _HIDDEN_EVERY]
    if not len(hidden):
        return math.nan
    symbolic = like.emitter.form.symbolic
    values = data.values.astype(np.intp if symbolic else np.float64)
    values[hidden] = MISSING if symbolic else np.nan
    rest = Sequences(like.emitter, values, data.bounds)
    if len(present) >= _PLENTY * structure.free_parameters:
        with cancellable(progress):
            start = Guesser(structure, rest).softened(fitted.winner.model, 0.01)
            found = Trainer(structure, rest, settings.pseudocount, settings.viterbi).train(start, _RETRAINING, 1e-3)
    else:
        found = search(structure, rest, replace(settings, effort=_HELD_OUT_EFFORT, rival=math.inf), progress).winner
    progress.check()
    if found.collapsed:
        return math.nan
    # A little smoothing, or one symbol that training never saw would make every model impossible.
    model = baum_welch(Guesser(structure, data).softened(found.model, 0.01), rest, 1, pseudocount=0.1).model
    return float(log_likelihoods(model, data).sum() - log_likelihoods(model, rest).sum()) / len(hidden)


def candidates_table(candidates: tuple[Candidate, ...]) -> Table:
    header = [_("states"), "ln P(O)", _("parameters"), "BIC", "AIC", _("held-out")]
    rows: list[list[Entry]] = [
        [
            each.n_states,
            _("collapsed") if each.collapsed else each.log_likelihood,
            each.parameters,
            *(value if math.isfinite(value) else None for value in (each.bic, each.aic, each.held_out)),
        ]
        for each in candidates
    ]
    width = len(header) - (len(candidates) == 1)  # With nothing to compare, nothing was held out.
    return Table.of(_("Number of states"), header[:width], [row[:width] for row in rows])
