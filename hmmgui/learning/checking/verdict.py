"""A check of a document's model against its sequences. A cause comes first, and hides its symptoms."""

from dataclasses import dataclass

import numpy as np

from hmmgui.core import log_likelihoods
from hmmgui.core.inference.path_draws import draw_paths
from hmmgui.i18n import _
from hmmgui.learning.checking.causes import spikes_and_families
from hmmgui.learning.checking.dependence import between_variables, dependence
from hmmgui.learning.checking.families import MOST_STEPS
from hmmgui.learning.checking.findings import LEVEL, MOST_OF_A_KIND, Finding, Remedy, about
from hmmgui.learning.checking.remedies import remedied
from hmmgui.learning.checking.residuals import Residuals, first_steps, seeded
from hmmgui.learning.checking.shape import shape_p
from hmmgui.learning.checking.spikes import spikes
from hmmgui.learning.checking.stays import Stays, odd_stays, stays_along
from hmmgui.learning.checking.structure import is_recurrent, structure_of
from hmmgui.learning.checking.trend import trend
from hmmgui.learning.keeping import has_true_states
from hmmgui.learning.search.guesses import Guesser
from hmmgui.learning.search.restarts import Trainer
from hmmgui.learning.training import own_class
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.labels import variable_name
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_number, shorten

_FEW = 50  # Observations.


@dataclass(frozen=True, eq=False)
class Check:
    findings: tuple[Finding, ...]
    joined: Residuals
    stays: list[Stays]
    document: Scenario  # With the sequences of other classes too.

    @property
    def scenario(self) -> Scenario:
        return self.joined.scenario

    @property
    def residuals(self) -> list[np.ndarray]:
        """For each sequence, laid out as its observations; NaN for a symbol or a missing value."""
        return self.joined.by_sequence()

    def table(self) -> Table:
        """The residuals, a row a step."""
        scenario, joined = self.scenario, self.joined
        indices = [index for index, series in enumerate(scenario.sequences) if len(series)]

        def row(step: int) -> list[Entry]:
            values = (float(joined.midpoints(variable)[step]) for variable in joined.ordered)
            name = scenario.sequence_name(indices[joined.data.containing(step)])
            return [name, int(joined.positions[step]) + 1, *(value if value == value else None for value in values)]

        header = [_("sequence"), "t", *(variable_name(scenario, variable) for variable in joined.ordered)]
        return Table(_("Pseudo-residuals"), header, len(joined.data.values), row)

    def remedied(self, remedy: Remedy, progress: Progress | None = None) -> Scenario:
        """The scenario after one of the findings' remedies, fitted again."""
        return remedied(self.document, remedy, progress)

    @property
    def passed(self) -> bool:
        return not any(finding.warning for finding in self.findings)

    @property
    def verdict(self) -> str:
        if not self.document.is_class:
            return self._verdict
        place = _("Class “{name}”").format(name=shorten(self.document.title))
        return _("{place}: {problem}").format(place=place, problem=self._verdict)

    @property
    def _verdict(self) -> str:
        count = int(self.joined.emission.form.present(self.joined.data.values).sum())
        if not self.passed:
            return _("The model does not describe this data well.")
        if count < _FEW:
            return _("No fault was found, but so few observations could show only a gross one.")
        return _("No fault was found in {count:,} observations.").format(count=count)


def check(document: Scenario) -> Check:
    """Raises InputError for an impossible sequence."""
    scenario = own_class(document)
    residuals = Residuals(scenario)
    model, data = residuals.model, residuals.data
    path = draw_paths(model, data, seeded(0))
    stays = stays_along(model, data, path)
    if first := trend(residuals) or _unfitted(residuals):
        return Check((first,), residuals, stays, document)
    outlying = spikes(residuals)
    found = spikes_and_families(residuals, outlying)
    if not found:
        variables, found = range(len(residuals.supports)), [spike.finding for spike in outlying[:MOST_OF_A_KIND]]
        odd = [k for k in residuals.ordered if shape_p(residuals, k) * len(residuals.ordered) < LEVEL]
        text = _("The residuals are not normal, and no other family mends that. More states may.")
        found = found or [Finding("shape", about(scenario, k, text), (), k) for k in odd[:MOST_OF_A_KIND]]
        found += filter(None, [between_variables(residuals, path)])
        found += list(filter(None, (dependence(residuals, k) for k in variables)))[:MOST_OF_A_KIND]
        found += filter(None, [odd_stays(scenario, stays)])
    return Check((*found, *_certain_start(residuals)), residuals, stays, document)


def _unfitted(residuals: Residuals) -> Finding | None:
    """By the likelihood ratio. A model that was counted from true states need not be the likeliest without them."""
    from scipy.special import chdtri

    scenario, model = residuals.scenario, residuals.model
    if model.partial or scenario.open_vocabulary or (has_true_states(scenario) and not scenario.first_guess):
        return None
    structure = structure_of(scenario)
    # Pieces from within a sequence would not begin as the model does.
    data = first_steps(residuals.data, model, 5 * MOST_STEPS)
    if not model.emitter.form.present(data.values).any():
        return None
    # Training never leaves a zero, such as those of a start that was learned from one sequence.
    run = Trainer(structure, data).train(Guesser(structure, data).softened(model, 0.01), 9, 0.1)
    gain = run.log_likelihood - float(log_likelihoods(model, data).sum())
    chance = chdtri(max(structure.free_parameters, 1), LEVEL / 2) / 2
    chance *= 1 + 10 * model.n_states / len(data.values)  # Short data gains more than the χ² limit says.
    if run.collapsed or gain <= max(chance, 0.002 * len(data.values)):
        return None
    if len(data.values) < len(residuals.data.values):  # The rest may differ.
        gain = float(log_likelihoods(run.model, residuals.data).sum() - log_likelihoods(model, residuals.data).sum())
        if not gain > chance:
            return None
    text = _("The model is not fitted to this data: a little training raises ln P(O) by {gain}.")
    return Finding("unfitted", text.format(gain=format_number(round(gain, 1), 9)), (Remedy(_("Fit it")),))


def _certain_start(residuals: Residuals) -> list[Finding]:
    scenario, model = residuals.scenario, residuals.model
    if len(residuals.data) > 1 or model.start.max() < 0.999 or scenario.start.locked or not is_recurrent(model):
        return []
    text = _(
        "The model is certain to start in “{state}”, which one sequence cannot show. That matters if it is used on "
        "other data."
    )
    remedy = Remedy(_("Use a stationary start"), "--start stationary", stationary=True)
    return [Finding("start", text.format(state=shorten(scenario.states[model.start.argmax()], 40)), (remedy,))]
