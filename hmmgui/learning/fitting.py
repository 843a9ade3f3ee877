"""A model from data alone."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Literal

import numpy as np

from hmmgui import limits
from hmmgui.core import HMM, Form, Sequences, Training, cancellable, checks, log_likelihoods
from hmmgui.core.arrays import Floats, Values
from hmmgui.data import Dataset, attach, foreign_states
from hmmgui.data.families import Families
from hmmgui.data.summary import summary
from hmmgui.displayed import Displayed
from hmmgui.errors import InputError
from hmmgui.i18n import _, ngettext
from hmmgui.learning.arrays import as_dataset
from hmmgui.learning.checking.causes import causes
from hmmgui.learning.checking.findings import Finding
from hmmgui.learning.counting import (
    blank_and_data,
    counted_scenario,
    counted_within,
    has_states,
    named_scenario,
    pooled_states,
    scenario_for,
)
from hmmgui.learning.diagnosis import Diagnosis, collapsed_states, diagnose, diagnose_counts, spike_value
from hmmgui.learning.family_choice import chosen_form
from hmmgui.learning.keeping import closest_states, pools_classes
from hmmgui.learning.matching import matched_to, reordered
from hmmgui.learning.search.guesses import Guesser, blank_model
from hmmgui.learning.search.optimum import Search, SearchSettings
from hmmgui.learning.search.restarts import Restart
from hmmgui.learning.search.selection import Candidate, chosen
from hmmgui.learning.search.sizes import search_sizes
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.training import locks_of, naming_impossible, sequences_of
from hmmgui.progress import Cancelled, Progress
from hmmgui.scenario import Scenario
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_number

MOST_STATES = 6  # The choice of the number of states looks this far, unless told otherwise.


@dataclass(frozen=True, eq=False)
class Fit(Displayed):
    scenario: Scenario  # The model with names, and the data as its sequences.
    log_likelihood: float
    diagnoses: tuple[Diagnosis, ...]
    dataset: Dataset
    candidates: tuple[Candidate, ...] = ()  # One for each number of states tried; none if the model was counted.
    search: Search | None = None  # The one that this model came from.
    restart: int = 0
    like: Scenario | None = None  # The model whose structure was kept, with the data.

    @property
    def model(self) -> HMM:
        return self.scenario.model

    @property
    def read(self) -> str:
        """What the data was taken to be."""
        return summary(self.dataset)

    def other(self, search: Search, restart: int) -> "Fit":
        """The model of another restart, or with another number of states."""
        return _described(self.dataset, self.like, self.candidates, search, restart)


@dataclass(frozen=True, eq=False)
class Interim:
    """What a search has so far, as `Progress.partial`."""

    dataset: Dataset
    like: Scenario | None
    candidates: tuple[Candidate, ...]  # The last may still be under way.

    @property
    def best(self) -> Restart:
        return chosen(self.candidates).search.winner

    def scenario(self) -> Scenario:
        if self.like:
            return self.like.with_model(self.best.model)
        model = _pruned(self.best.model, self.dataset.length)
        return scenario_for(_by_size(model, self.best.occupancy), self.dataset)


def fit(
    data: Dataset | Scenario | Values | Iterable[Values],
    states: int | None = None,
    family: Families | Form = None,
    *,
    components: int | None = None,
    like: Scenario | HMM | None = None,
    start: Literal["free", "stationary"] = "free",
    shared_variance: bool = False,
    seed: int = 0,
    restarts: int | None = None,
    pseudocount: float = 0.0,
    viterbi: bool = False,
    most_states: int = MOST_STATES,
    count: bool = True,
    effort: float = 1.0,
    progress: Progress | None = None,
) -> Fit:
    """Count a model where the data has its true states, else search for one. BIC chooses what is not given.

    `data` may be one sequence or a list of them, of numbers or of names. True states are passed over if `count` is
    off or `states` asks for another number. `like` keeps that model's names, families, zeros, locks and end
    state. `components` makes each state a mixture of so many, of `family` if one is named.
    `effort` scales the automatic number of restarts; below 1, no held-out score is found.
    Cancelling `progress` returns the best so far.
    """
    if start not in ("free", "stationary"):
        raise InputError(_("“start” must be “free” or “stationary”."))
    constrained = partial(Structure, stationary=start == "stationary", shared_variance=shared_variance)
    reasons: tuple[str, ...] = ()
    if like is None:
        if isinstance(family, Form):  # Chosen already, for all the classes together.
            dataset, form = as_dataset(data), family
        else:
            with cancellable(progress):
                dataset, form, reasons = chosen_form(data, family, components, shared_variance)
        structure = constrained(blank_model(form, 1))
    else:
        like = Scenario.of(like) if isinstance(like, HMM) else like
        if family or components or states not in (None, len(like.states)):
            raise InputError(_("The model whose structure is kept decides the families and the number of states."))
        structure, states = constrained(like.model, locks_of(like), drawn=True), len(like.states)
        dataset = as_dataset(data, like.form.family.family if like.form.symbolic else None)
        count = count and not foreign_states(like, dataset)
        like = like if data is like else attach(replace(like, lesson=()), dataset)
        if isinstance(data, Dataset):  # It says what it has been through; bare numbers do not.
            like = replace(like, transform=data.transform)
        if pools_classes(like, like):
            like = replace(like, title=dataset.title, models=())
        dataset = Dataset.of(like)
    settings = SearchSettings(
        checks.whole_number(seed, "seed", 0),
        None if restarts is None else checks.whole_number(restarts, "restarts", 1),
        checks.amount(pseudocount, "pseudocount"),
        viterbi,
        max(checks.amount(effort, "effort"), 0.1),
    )
    about_families = [Diagnosis("family", reason) for reason in reasons if reason]
    if count and has_states(dataset) and states in (None, len(dataset.states)):
        found = _counted(dataset, like, structure, pseudocount)
        return replace(found, diagnoses=(*about_families, *found.diagnoses))
    most = checks.whole_number(most_states if states is None else states, "states", 1)
    limits.STATES.check(most)
    sizes = range(1 if states is None else most, most + 1)
    progress = progress or Progress()
    with naming_impossible(like) if like else nullcontext():
        sequences, structures = _sequences(dataset, like, structure.form), [_sized(structure, n) for n in sizes]
        candidates = search_sizes(structures, sequences, settings, progress, partial(_report, dataset, like, progress))
    best = chosen(candidates).search
    found = _described(dataset, like, candidates, best, best.best)
    cancelled = progress.cancelled
    faults: list[Diagnosis] = []
    with suppress(Cancelled), cancellable(progress):
        faults = [] if cancelled else list(map(_as_diagnosis, causes(found.scenario)))
    choice = [each for each in _about_choice(candidates, sizes, cancelled) if not (faults and each.kind == "at-limit")]
    return replace(found, diagnoses=(*faults, *about_families, *choice, *found.diagnoses))


def _as_diagnosis(cause: Finding) -> Diagnosis:
    assert cause.kind in ("trend", "spike", "wrong-family")
    labels = [remedy.label for remedy in cause.remedies] or [""]
    remedies = reduce(lambda first, second: _("{first} / {second}").format(first=first, second=second), labels)
    advice = _("Remedy (see Check): {remedies}.").format(remedies=remedies)
    return Diagnosis(cause.kind, sentences(cause.text, advice) if remedies else cause.text)


def _sequences(dataset: Dataset, like: Scenario | None, form: Form) -> Sequences:
    return sequences_of(like) if like else blank_and_data(dataset, form, 1)[1]


def _sized(structure: Structure, n_states: int) -> Structure:
    return structure if structure.drawn else replace(structure, like=blank_model(structure.form, n_states))


def _counted(dataset: Dataset, like: Scenario | None, structure: Structure, pseudocount: float) -> Fit:
    if like or structure.stationary or structure.shared_variance:
        data, structure = _sequences(dataset, like, structure.form), _sized(structure, len(dataset.states))
        model = counted_within(structure, data, pooled_states(dataset), pseudocount)
        scenario = like.with_model(model) if like else named_scenario(model, dataset)
    else:
        scenario = counted_scenario(dataset, structure.form, pseudocount)
    data = sequences_of(scenario)
    diagnoses = diagnose_counts(scenario, data, pooled_states(dataset))
    return Fit(scenario, float(log_likelihoods(scenario.model, data).sum()), tuple(diagnoses), dataset)


def _report(dataset: Dataset, like: Scenario | None, progress: Progress, candidates: tuple[Candidate, ...]) -> None:
    progress.partial, best = Interim(dataset, like, candidates), chosen(candidates)
    text = ngettext("{count} state: best so far {best}", "{count} states: best so far {best}", best.n_states)
    progress.message = text.format(count=best.n_states, best=format_number(best.log_likelihood, 7))


def _by_size(model: HMM, occupancy: Floats) -> HMM:
    """In an order that does not depend on the seed: symbols' states by use, numbers' by size."""
    key = next((x for x in model.emitter.location_scale()[0].T if not np.isnan(x).any()), -occupancy)
    return reordered(model, np.argsort(key, kind="stable"))


def _described(
    dataset: Dataset, like: Scenario | None, candidates: tuple[Candidate, ...], search: Search, index: int
) -> Fit:
    restart, structure = search.winner if index == search.best else search.restarts[index], search.structure
    model, data = restart.model, _sequences(dataset, like, structure.form)
    if search.excerpt and index != search.best:
        model = Guesser(structure, data).softened(model, 0.01)
    if not structure.drawn and not structure.stationary:  # A new zero would change either.
        model = _pruned(model, len(data.values))
    labelled = has_states(dataset) and len(dataset.states) == model.n_states
    if like:
        matched = (
            matched_to(model, data, pooled_states(dataset))
            if labelled
            else reordered(model, closest_states(like, like.with_model(model)))
        )
        scenario = like.with_model(matched if structure.holds(matched) else model)
    elif labelled:
        scenario = named_scenario(matched_to(model, data, pooled_states(dataset)), dataset)
    else:
        scenario = scenario_for(_by_size(model, restart.occupancy), dataset)
    training = Training(scenario.model, list(restart.curve), "converged" if restart.converged else "iterations")
    ending, *faults = diagnose(training, data, scenario.states, parameters=structure.free_parameters)
    if search.cancelled:
        ending = Diagnosis("cancelled", _("The search was cancelled. This is the best so far."))
    elif not restart.converged and index != search.best:
        ending = Diagnosis("stopped", _("This restart fell behind the others, and was not run to its end."))
    about_search = _about_search(search, data) if index == search.best and not search.cancelled else ()
    log_likelihood = float(log_likelihoods(scenario.model, data).sum())
    return Fit(scenario, log_likelihood, (ending, *faults, *about_search), dataset, candidates, search, index, like)


def _pruned(model: HMM, length: int) -> HMM:
    """With start and transition probabilities that have all but vanished set to 0.

    Emissions are left as they are, so that no new sequence becomes impossible.
    """
    rows = np.vstack([model.start, model.transition])
    rows[rows * length < 1e-7] = 0
    rows /= rows.sum(axis=1, keepdims=True)
    return HMM(rows[0], rows[1:], model.emission)


def _about_search(search: Search, data: Sequences) -> Iterator[Diagnosis]:
    best = search.restarts[search.best]
    spikes = [each for each in search.restarts if each.collapsed and each.log_likelihood > best.log_likelihood]
    if spikes and not best.collapsed:
        worst = max(spikes, key=lambda each: each.log_likelihood)
        spiked = collapsed_states(worst.model, data, worst.occupancy)
        state = int(np.where(spiked, worst.occupancy, 0).argmax())
        text = ngettext(
            "{count} restart scored higher only because a variance collapsed on the value {value}. It was set aside.",
            "{count} restarts scored higher only because a variance collapsed on a value such as {value}. They were "
            "set aside.",
            len(spikes),
        )
        if not (value := spike_value(worst.model, data, worst.occupancy, state)):
            text = ngettext(
                "{count} restart scored higher only because a covariance collapsed onto a line or a plane. It was set "
                "aside.",
                "{count} restarts scored higher only because a covariance collapsed, as onto a line or a plane. They "
                "were set aside.",
                len(spikes),
            )
        yield Diagnosis("set-aside", text.format(count=len(spikes), value=value))
    if best.collapsed:
        yield Diagnosis("no-sound-fit", _("Every restart that found any states at all collapsed."))
    elif len(finished := search.finished()) > 1:
        numbers = {"same": sum(map(search.agrees, finished)), "finished": len(finished), "all": len(search.restarts)}
        if numbers["same"] == len(finished):
            text = _("Of {all} restarts, the {finished} that ran to the end agree.")
            yield Diagnosis("agreement", text.format(**numbers))
        else:
            text = _(
                "The restarts disagree: {same} of the {finished} that ran to the end reached this fit, and the others "
                "stopped at lesser optima."
            )
            yield Diagnosis("disagreement", text.format(**numbers))
    if search.excerpt:
        text = _("The restarts ran on an excerpt of {count:,} observations; the best was then trained on all the data.")
        yield Diagnosis("excerpt", text.format(count=search.excerpt))


def _about_choice(candidates: tuple[Candidate, ...], sizes: range, cancelled: bool) -> Iterator[Diagnosis]:
    if len(sizes) == 1:
        return
    best, last = chosen(candidates), candidates[-1].n_states
    if cancelled:
        text = _("Cancelled before every number of states was tried. Of 1 to {last}, BIC prefers {count}.")
        yield Diagnosis("cancelled", text.format(count=best.n_states, last=last))
    elif best.n_states == last:
        text = _("BIC is still improving at {count} states, the most that were tried. More may fit better.")
        yield Diagnosis("at-limit", text.format(count=last))
    else:
        text = ngettext(
            "Of 1 to {last}, BIC prefers {count} state.", "Of 1 to {last}, BIC prefers {count} states.", best.n_states
        )
        yield Diagnosis("choice", text.format(count=best.n_states, last=last))
    if spiked := [str(each.n_states) for each in candidates if each.collapsed and each is not best]:
        text = _("With {counts} states a variance or a covariance always collapsed, so BIC cannot judge them.")
        yield Diagnosis("no-sound-fit", text.format(counts=", ".join(spiked)))
