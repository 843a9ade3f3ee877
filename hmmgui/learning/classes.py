"""A model for each class of sequences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from hmmgui import limits
from hmmgui.core import HMM, cancellable, log_likelihoods
from hmmgui.core.arrays import Values
from hmmgui.data import Dataset, attach
from hmmgui.data.dataset import class_names
from hmmgui.data.families import Families
from hmmgui.data.summary import summary
from hmmgui.displayed import Displayed
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.learning.arrays import as_dataset, with_classes
from hmmgui.learning.comparison import bare, model_names
from hmmgui.learning.counting import has_states
from hmmgui.learning.diagnosis import Diagnosis
from hmmgui.learning.family_choice import chosen_form
from hmmgui.learning.fitting import Fit, fit
from hmmgui.learning.keeping import with_fit
from hmmgui.learning.processes import in_processes
from hmmgui.learning.training import sequences_of
from hmmgui.progress import Cancelled, Progress, check_cancelled
from hmmgui.scenario import Scenario, Series
from hmmgui.table import Table
from hmmgui.text.names import sentences
from hmmgui.text.numerals import exact_text, shorten

_PSEUDOCOUNT = 0.1
# Many classes share the restarts of a few searches: telling them apart does not hang on the very best optimum.
_FULL_SEARCHES, _LEAST_EFFORT = 2, 0.2


@dataclass(frozen=True, eq=False)
class ClassFits(Displayed):
    scenario: Scenario  # The first class's model, with the others as its rivals, and all the sequences.
    fits: dict[str, Fit]
    diagnoses: tuple[Diagnosis, ...]
    dataset: Dataset

    @property
    def log_likelihood(self) -> float:
        """Of each sequence under its own class's model."""
        return sum(each.log_likelihood for each in self.fits.values())

    @property
    def read(self) -> str:
        return summary(self.dataset)

    def table(self) -> Table:
        header = [_("class"), _("sequences"), _("states"), _("log-likelihood") + " (ln)"]
        rows = [(name, len(f.dataset.sequences), f.model.n_states, f.log_likelihood) for name, f in self.fits.items()]
        return Table.of(_("A model for each class"), header, rows)


def fit_classes(
    data: Dataset | Scenario | Iterable[Values],
    classes: Iterable[object] | None = None,
    states: int | None = None,
    family: Families = None,
    *,
    components: int | None = None,
    like: Scenario | HMM | None = None,
    pseudocount: float = 0.0,
    progress: Progress | None = None,
    **settings: Any,
) -> ClassFits:
    """`fit` for each class, with the same families and symbols in all. `classes` has one for each sequence."""
    progress, like = progress or Progress(), Scenario.of(like) if isinstance(like, HMM) else like
    reasons: tuple[str, ...] = ()
    if like:
        form = like.form
        dataset = as_dataset(data, form.family.family if form.symbolic else None)
        dataset = dataset if isinstance(data, Dataset | Scenario) else replace(dataset, transform=like.transform)
        settings |= {"like": bare(like), "family": family, "components": components}
    else:
        with cancellable(progress):
            dataset, form, reasons = chosen_form(data, family, components, settings.get("shared_variance", False))
        settings |= {"family": form}
    dataset = with_classes(dataset, classes)
    names = class_names(dataset.sequences)
    if len(names) < 2:
        raise InputError(_("A model for each class needs sequences of at least two classes."))
    limits.CLASSES.check(len(names))
    notes = [Diagnosis("family", reason) for reason in reasons if reason]
    if not pseudocount and (has_states(dataset) or form.distributions):
        pseudocount = _PSEUDOCOUNT
        text = _("{value} was added to every count, so that what a class did not show stays possible in it.")
        notes.append(Diagnosis("counted", text.format(value=exact_text(pseudocount))))
    if unclassed := sum(not series.label for series in dataset.sequences):
        notes.append(Diagnosis("unused", _("Sequences with no class, left out: {count:,}.").format(count=unclassed)))
    settings.setdefault("effort", float(np.clip(_FULL_SEARCHES / len(names), _LEAST_EFFORT, 1)))
    fits = _fit_each(dataset, names, progress, settings | {"states": states, "pseudocount": pseudocount})
    fits = fits if like else _without_zeros(fits)
    notes += _warnings(fits)
    first, *others = (replace(bare(found.scenario), title=name) for name, found in fits.items())
    own_states = any(series.states is not None for series in fits[names[0]].scenario.sequences)
    scenario = attach(first, dataset if own_states else replace(dataset, states=()))
    return ClassFits(replace(scenario, models=tuple(others)), fits, tuple(notes), dataset)


def with_class_fits(document: Scenario, found: Scenario) -> Scenario:
    """The classes' models take the place of the document's, and of any rivals that have their names."""
    titles = set(model_names(found))
    others = (rival for rival in with_fit(document, found).models if rival.title not in titles)
    found = replace(found, description=document.description, notation=document.notation, lesson=document.lesson)
    return replace(found, models=(*found.models, *others))


def _without_zeros(fits: dict[str, Fit]) -> dict[str, Fit]:
    """A rate or a share of zeros takes no pseudocount. Where a class left one at 0, it gets a trace of the others'."""
    if next(iter(fits.values())).scenario.symbolic:
        return fits
    usual = np.mean([found.model.emitter.table.mean(axis=0) for found in fits.values()], axis=0)

    def raised(found: Fit) -> Fit:
        model, table = found.model, found.model.emitter.table.copy()
        for block in model.emitter.form.blocks:
            if block.parameter.shape == "number" and block.parameter.constraint.may_vanish:
                own = table[:, block.slice]
                np.maximum(own, usual[block.slice] * _PSEUDOCOUNT / found.dataset.length, out=own)
        if np.array_equal(table, model.emitter.table):
            return found
        scenario = found.scenario.with_model(HMM.on(model.topology, model.emitter.form.emission(table)))
        total = float(log_likelihoods(scenario.model, sequences_of(scenario)).sum())
        return replace(found, scenario=scenario, log_likelihood=total)

    return {name: raised(found) for name, found in fits.items()}


def _warnings(fits: dict[str, Fit]) -> Iterator[Diagnosis]:
    """The first of each kind, since classes tend to share their faults."""
    by_kind: dict[str, dict[str, Diagnosis]] = {}
    for name, found in fits.items():
        # A trend is no fault here: the levels may be just what tells the classes apart.
        for each in (each for each in found.diagnoses if each.warning and each.kind != "trend"):
            by_kind.setdefault(each.kind, {}).setdefault(name, each)
    for (name, first), *others in map(dict.items, by_kind.values()):
        text = _("{place}: {problem}").format(place=_place(name), problem=first.text)
        also = _("Likewise in: {classes}.").format(classes=shorten(", ".join(other for other, _each in others), 80))
        yield first._replace(text=sentences(text, also) if others else text)


def _place(name: str) -> str:
    return _("Class “{name}”").format(name=shorten(name))


def _fit_each(dataset: Dataset, names: list[str], progress: Progress, settings: dict[str, Any]) -> dict[str, Fit]:
    """On all cores. A set with a class missing would mislead, so after a cancel the others get a rough model."""
    members: dict[str, list[Series]] = {name: [] for name in names}
    for series in dataset.sequences:
        if series.label and len(series):
            members[series.label].append(series)
    classes = [(name, replace(dataset, sequences=tuple(own))) for name, own in members.items()]

    def report(done: float) -> None:
        progress.fraction = done / len(names)
        progress.message = _("{done} of {count} classes fitted").format(done=int(done), count=len(names))

    fits = in_processes(partial(_fit_until_cancelled, settings), classes, progress, report)
    if not fits:
        raise Cancelled
    rough = settings | {"restarts": 1, "states": max(found.model.n_states for found in fits.values())}
    for index in set(range(len(names))) - set(fits):
        check_cancelled()
        fits[index] = _fit_class(rough, classes[index], _UntilAnyModel())
    return {name: fits[index] for index, name in enumerate(names)}


def _fit_class(settings: dict[str, Any], named: tuple[str, Dataset], progress: Progress) -> Fit:
    name, dataset = named
    with naming(_place(name)):
        return fit(dataset, progress=progress, **settings)


def _fit_until_cancelled(settings: dict[str, Any], named: tuple[str, Dataset], progress: Progress) -> Fit:
    """A cancel ends the search, but must not interrupt the describing of its best model."""
    with cancellable(Progress()):
        return _fit_class(settings, named, progress)


class _UntilAnyModel(Progress):
    def check(self) -> None:
        self.cancelled = self.partial is not None
        super().check()
