"""Whether another family fits a variable better, and by how much."""

import math
from contextlib import suppress

import numpy as np

from hmmgui.core import FAMILIES, HMM, Emission, Form, Sequences, posterior_many, prepare
from hmmgui.core.arrays import normalised
from hmmgui.core.emissions.independent import Independent, columns_of
from hmmgui.core.emissions.support import REALS, Support
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.checking.findings import Finding, Remedy, about
from hmmgui.learning.checking.residuals import column
from hmmgui.learning.search.excerpts import excerpt
from hmmgui.learning.search.guesses import Guesser, blank_model
from hmmgui.learning.search.restarts import Restart, Trainer
from hmmgui.learning.search.structure import Structure
from hmmgui.scenario import Scenario
from hmmgui.scenario.variables import Part
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_number

MOST_STEPS = 20_000  # Of longer data, models are compared on an excerpt.
_PASSES = 45
_DECISIVE = 5.0  # In log-likelihood, after BIC's price for further parameters.


def better_family(scenario: Scenario, data: Sequences, variable: int) -> Finding | None:
    """Each family that can take the values is trained from the model's own states, and so is the present one."""
    part, model = _part(scenario, variable), scenario.model
    support, values = part.form.supports[0], column(data, variable)
    rivals = [
        family
        for family, other in _rivals(part)
        if (other.whole, other.circular) == (support.whole, support.circular) and not other.excludes(values).any()
    ]
    if not rivals:
        return None
    whole = len(data.values)
    emitting = list(scenario.emitting_states)
    blank, moves = (
        blank_model(scenario.form, len(emitting)),
        model.topology.between_emitting()[np.ix_(emitting, emitting)],
    )
    data = excerpt(Structure(blank), data, MOST_STEPS, 20)
    model = Guesser(Structure(blank), data).softened(
        HMM(blank.start, normalised(moves), model.emitter.of_states(emitting)), 0.01
    )
    states = np.vstack(posterior_many(model, data)).argmax(axis=1)
    best: tuple[float, float, type[Emission]] | None = None
    for family in rivals:
        with suppress(InputError):
            gain, price = _gain(model, data, states, part, family)
            if gain - price > (best[0] if best else _DECISIVE):
                best = gain - price, gain, family
    if best is None:
        return None
    _merit, gain, family = best
    if support.whole:
        fault = _("Within a state, the counts vary more than this family allows.")
    elif family.support.least == 0:
        fault = _("Within a state, the values are skewed.")
    elif family is robust_family(scenario, variable):
        fault = _("Within a state, the values have heavy tails.")
    else:
        fault = _("Within a state, the values do not have this family’s shape.")
    text = _("{family} fits better, by about {gain} in ln P(O).")
    text = text.format(family=_(family.title), gain=format_number(float(f"{gain * whole / len(data.values):.2g}"), 9))
    remedy = family_remedy(scenario, variable, family)
    return Finding("wrong-family", about(scenario, variable, sentences(fault, text)), (remedy,), variable)


def robust_family(scenario: Scenario, variable: int) -> type[Emission] | None:
    """For real numbers, a family with a parameter more than the present one, which sets the weight of its tails."""
    part = _part(scenario, variable)
    rivals = (family for family, support in _rivals(part) if support == part.form.supports[0] == REALS)
    return next((family for family in rivals if len(family.parameters) > len(part.form.blocks)), None)


def is_robust(scenario: Scenario, variable: int) -> bool:
    return _part(scenario, variable).form.supports == (REALS,) and not robust_family(scenario, variable)


def family_remedy(scenario: Scenario, variable: int, family: type[Emission]) -> Remedy:
    changed = _part(scenario, variable)
    names = tuple(
        (family if part == changed else part.form.family).family
        for part in scenario.parts
        for _name in part.variable.names
    )
    options = " ".join(f"--family {name}" for name in (names if len(set(names)) > 1 else names[:1]))
    return Remedy(_("Use {family}").format(family=_(family.title)), options, families=names)


def joint_remedies(scenario: Scenario) -> tuple[Remedy, ...]:
    """The families that observe all these variables together."""
    return tuple(
        Remedy(_("Use {family}").format(family=_(family.title)), f"--family {name}", families=(name,))
        for name, family in FAMILIES.items()
        if family.joint
        and not family.children_key
        and set(scenario.form.supports) == {getattr(family, "support", None)}
    )


def _part(scenario: Scenario, variable: int) -> Part:
    return next(part for part in scenario.parts if variable < part.observed.stop)


def _rivals(part: Part) -> list[tuple[type[Emission], Support]]:
    """The other families of one number."""
    if part.form.width > 1 or part.form.children:
        return []
    plain = (each for each in FAMILIES.values() if each.parameters and not each.joint and not each.children_key)
    found = ((family, Form(family).supports[0]) for family in plain if family is not part.form.family)
    return [(family, support) for family, support in found if not support.symbolic]


def _gain(model: HMM, data: Sequences, states: np.ndarray, part: Part, family: type[Emission]) -> tuple[float, float]:
    """In log-likelihood, and BIC's price for it."""
    values, variable = data.values.astype(np.float64), part.observed.start
    own = columns_of(values, part.observed)
    own[:] = column(data, variable)
    for support in (family.support, part.form.supports[0]):
        if not support.whole:  # A probability of exactly 0 cannot be compared with a density.
            own[own == support.least] = np.nan
    data, seen = Sequences(model.emitter, values, data.bounds), ~np.isnan(own)
    guess = family.form_for(own).neutral(model.n_states)
    floors = np.array([family.support.variance_floor(own)])
    guess = guess.fitted(own[seen], np.zeros(seen.sum(), np.intp), floors).of_states([0] * model.n_states)
    guess = guess.fitted(own[seen], states[seen], floors)
    parts = [guess if number == part.number else each for number, each in enumerate(model.emitter.parts)]
    rival = HMM.on(model.topology, Independent(parts) if parts[1:] else guess)
    old, new = _trained(model, data), _trained(rival, prepare(rival, list(data)))
    if new.collapsed > old.collapsed:
        return -math.inf, 0.0
    further = max(rival.emitter.free_parameters - model.emitter.free_parameters, 0)
    return new.log_likelihood - old.log_likelihood, further * math.log(max(seen.sum(), 1)) / 2


def _trained(model: HMM, data: Sequences) -> Restart:
    return Trainer(Structure(blank_model(model.emitter.form, model.n_states)), data).train(model, _PASSES, 0.05)
