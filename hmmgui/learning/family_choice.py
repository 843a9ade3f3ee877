"""Which emission families suit a data set, by the BIC of quick fits to an excerpt."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import HMM, Form, Mixture, Sequences, compiled, posterior_many, prepare
from hmmgui.core.arrays import Floats, Values
from hmmgui.core.emissions.support import COUNTS
from hmmgui.data import Dataset, for_families
from hmmgui.data.families import Families, one_each, with_components
from hmmgui.i18n import N_, _, keeping_sources
from hmmgui.learning.arrays import as_dataset
from hmmgui.learning.processes import in_processes
from hmmgui.learning.search.excerpts import evenly_spread
from hmmgui.learning.search.guesses import Guesser, blank_model
from hmmgui.learning.search.restarts import Restart, Trainer
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.workers import one_blas_thread
from hmmgui.progress import Progress, check_cancelled
from hmmgui.scenario import Scenario, Series
from hmmgui.text.names import sentences

_STEPS, _PIECES = 3000, 30  # The excerpt.
_SIZES = (1, 2, 3, 4, 6, 8)
_GUESSES = (0, 1, 2, 4)  # One of each kind that `Guesser.any` makes, and a second width of window.
_WIDE = 20  # Columns.
_CLOSE = 0.05  # A gain in log-likelihood that no choice turns on.
_PACES = 15  # The passes that remain may gain so many times what the last two did.
_STRONG = 6.0  # The lead in BIC that displaces a simpler family: "strong" evidence in Kass and Raftery (1995).
_FEW = 7  # Distinct values. On so few, Gaussian states collapse.
_NARROW = 0.45  # A standard deviation, in gaps between possible values, below which a state holds just one.
_OUTLIERS = 0.02  # The share of the data that narrow states may hold.

_REASONS = {
    "categorical": N_("Categorical, because by BIC the whole numbers behave as codes, not as counts or measurements."),
    "poisson": N_("Poisson, because by BIC no other family explains the whole numbers clearly better."),
    "negative-binomial": N_(
        "Negative binomial, because by BIC the counts vary more within a state than Poisson counts do."
    ),
    "gaussian": N_(
        "Gaussian, because by BIC the whole numbers behave as rounded measurements, not as counts or codes."
    ),
}


def chosen_form(
    data: Dataset | Scenario | Values, family: Families, components: int | None, shared_variance: bool
) -> tuple[Dataset, Form, tuple[str, ...]]:
    """As `with_families`, for any data that `fit` takes. A document's own families stand where none are given."""
    if not isinstance(family, str) and family and len(family) == 1 and family[0]:
        family = family[0]
    if isinstance(data, Scenario):
        family = family or [each.form.family.family for each in data.variables if data.hidden for _name in each.names]
    if components is not None and not family:
        family = Mixture.family
    dataset, form, reasons = with_families(as_dataset(data, family), family, shared_variance)
    chosen, form = form, with_components(form, components, data.form if isinstance(data, Scenario) else None)
    reasons = reasons if components is None and len(form.parts) == len(chosen.parts) else ("",) * len(form.parts)
    if isinstance(data, Scenario) and data.first_guess and form == data.form:
        reasons = tuple(new or old.reason for new, old in zip(reasons, data.variables, strict=True))
    return dataset, form, reasons


@keeping_sources()  # A document holds the reasons.
def with_families(
    dataset: Dataset, given: Families, shared_variance: bool = False
) -> tuple[Dataset, Form, tuple[str, ...]]:
    """As `for_families`, choosing those that are not given; and for each part of the form, why, or "".

    With `shared_variance` numbers are Gaussian, since only that family can share one.
    """
    singles = [dataset.variable(index) for index in range(len(dataset.variables))]
    fixed = [name or each.family for name, each in zip(one_each(given, len(singles)), dataset.variables, strict=True)]
    families, reasons = [], [""] * len(singles)
    whole = []
    for index, (single, family) in enumerate(zip(singles, fixed, strict=True)):
        symbolic = single.variables[0].symbols is not None
        families.append(family or ("categorical" if symbolic else "gaussian"))
        if not (family or symbolic or shared_variance) and len(values := _values(single)) and not (values % 1).any():
            whole.append(index)
    choices = in_processes(
        _for_whole_numbers, [singles[index] for index in whole], Progress(), lambda _done: check_cancelled()
    )
    for index, (family, reason) in zip(whole, choices.values(), strict=True):
        families[index], name = family, singles[index].variables[0].name
        named = _("{place}: {problem}").format(place=f"“{name}”", problem=reason)
        reasons[index] = named if name and len(singles) > 1 else reason
    # A multivariate family observes columns that stand side by side.
    real = [family == "gaussian" and not name for family, name in zip(families, fixed, strict=True)]
    for is_real, run in groupby(range(len(singles)), real.__getitem__):
        if is_real and len(columns := list(run)) > 1:
            family, reason = _for_real_columns(Dataset.joined([singles[index] for index in columns]))
            families[columns[0] : columns[-1] + 1] = [family] * len(columns)
            reasons[columns[-1]] = sentences(reasons[columns[-1]], reason)
    dataset, form = for_families(dataset, families)
    remaining = iter(reasons)
    return dataset, form, tuple(sentences(*islice(remaining, part.width)) for part in form.parts)


def _values(single: Dataset) -> Floats:
    values: Floats = single.pooled()[~np.isnan(single.pooled())]
    return values


def _for_whole_numbers(dataset: Dataset, _own: Progress) -> tuple[str, str]:
    distinct, count = np.unique(values := _values(dataset)), len(values)
    if len(distinct) <= 2 < count:
        return "categorical", _("Categorical, because there are no more than two different values.")
    few = len(distinct) <= min(_FEW, count / 2)
    gap = float(np.gcd.reduce(np.diff(distinct).astype(np.int64))) if np.abs(distinct).max() <= COUNTS.most else 0
    sample = _excerpt(dataset)
    bics: dict[str, float] = {}  # The simplest first.
    if distinct[0] >= 0 and distinct[-1] <= COUNTS.most:
        bics["poisson"] = _quick_fits(sample, "poisson").bic
    if not few:
        bics["gaussian"] = _quick_fits(sample, "gaussian", partial(_rounded, gap=gap or 1)).bic
    if "poisson" in bics:
        bics["negative-binomial"] = _quick_fits(sample, "negative-binomial").bic
    if len(distinct) <= min(count / 2, limits.SYMBOLS.most):
        # The others allow any value, while this one is told which occur. It pays for that list.
        seen, possible = len(np.unique(_values(sample))), np.ptp(distinct) + 1
        listing = np.log((possible - np.arange(seen)) / np.arange(1, seen + 1)).sum()
        categorical = {"categorical": _quick_fits(sample, "categorical").bic + 2 * listing}
        # A few values from 1 are usually faces or ratings, which a short sample cannot prove.
        bics = categorical | bics if few and distinct[0] == 1 else bics | categorical
    family = _simplest(bics)
    return family, _(_REASONS[family])


def _for_real_columns(dataset: Dataset) -> tuple[str, str]:
    sample = _excerpt(dataset)
    with one_blas_thread():
        apart = _quick_fits(sample, "gaussian")
        # Among so many columns the states stand out either way, and each pass with a full covariance is slow.
        together = _quick_fits(sample, "multivariate-gaussian", guides=apart.models if sample.variables[_WIDE:] else ())
    family = _simplest({"gaussian": apart.bic, "multivariate-gaussian": together.bic})
    if family == "gaussian":
        return family, _("Independent Gaussians, because by BIC a full covariance explains the columns no better.")
    return family, _("Multivariate Gaussian, because by BIC the columns are correlated within a state.")


def _simplest(bics: dict[str, float]) -> str:
    return next(family for family, bic in bics.items() if bic <= min(bics.values()) + _STRONG)


def _excerpt(dataset: Dataset) -> Dataset:
    """Evenly spread pieces of the steps at which something is observed."""
    pooled = dataset.pooled()
    steps = np.flatnonzero(~np.isnan(pooled.reshape(len(pooled), -1)).all(axis=1))
    sequences = np.cumsum([len(series) for series in dataset.sequences]).searchsorted(steps, side="right")
    kept = evenly_spread(len(steps), _STEPS, _PIECES)
    cuts = np.flatnonzero((np.diff(kept) > 1) | (np.diff(sequences[kept]) > 0)) + 1
    return Dataset(tuple(map(Series, np.split(pooled[steps[kept]], cuts))), dataset.variables)


class _Fits(NamedTuple):
    bic: float  # The lowest.
    models: list[HMM]  # One for each number of states that was tried.


def _unless_collapsed(restart: Restart) -> float:
    return -math.inf if restart.collapsed else restart.log_likelihood


def _quick_fits(
    dataset: Dataset, family: str, score: Callable[[Restart], float] = _unless_collapsed, guides: Sequence[HMM] = ()
) -> _Fits:
    """The number of states rises for as long as BIC falls. With `guides`, the only guesses are those models' states."""
    dataset, form = for_families(dataset, family)
    data = prepare(blank_model(form, 1), [series.observations for series in dataset.sequences])
    lowest, models = math.inf, []
    for index, size in enumerate(_SIZES[: len(guides) or None]):
        structure = Structure(blank_model(form, size))
        trainer, price = Trainer(structure, data), structure.free_parameters * math.log(len(data.values))
        with compiled():
            check_cancelled()
            if guides:
                leader = trainer.train(_with_states_of(guides[index], structure, data), 1, _CLOSE)
            else:
                guesser, numbers = Guesser(structure, data), _GUESSES[: 1 if size == 1 else None]
                guesses = [guesser.any(number, np.random.default_rng(number)) for number in numbers]
                leader = max(trainer.train_all(guesses, 8, _CLOSE), key=score)
                pace = leader.curve[-1] - leader.curve[-3]
                # More passes pay only if they change BIC, and could make it the lowest.
                if pace > _CLOSE and price - 2 * (leader.log_likelihood + _PACES * pace) < lowest:
                    leader = max(leader, *trainer.resume([leader], 30, _CLOSE), key=score)
        models.append(leader.model)
        if (bic := price - 2 * score(leader)) >= lowest:
            break
        lowest = bic
    return _Fits(lowest, models)


def _with_states_of(guide: HMM, structure: Structure, data: Sequences) -> HMM:
    states = np.vstack(posterior_many(guide, data)).argmax(axis=1)
    return HMM.on(guide.topology, structure.like.emitter.fitted(data.values, states, data.floors))


def _rounded(restart: Restart, gap: float) -> float:
    """A Gaussian fit's log-likelihood with probabilities in place of densities, for values that lie `gap` apart.

    Each state's density is divided by its sum over the possible values. For a broad state that sum is 1 / gap.
    """
    deviations = restart.model.emitter.location_scale()[1][:, 0] / gap
    if restart.occupancy[deviations < _NARROW].sum() > _OUTLIERS * restart.occupancy.sum():
        return -math.inf
    # The sum is greatest where the mean is a possible value, so this never flatters the fit.
    sums = np.exp(-0.5 * (np.arange(-6, 7)[:, None] / deviations) ** 2).sum(axis=0) / (deviations * math.sqrt(math.tau))
    return restart.log_likelihood - float(restart.occupancy @ np.log(np.maximum(sums, 1) / gap))
