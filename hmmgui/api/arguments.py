"""What a caller passes, as the core takes it. A model with plain numbers needs no import beyond the core."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from hmmgui.core import HMM, MISSING, Sequences
from hmmgui.core.arrays import Values
from hmmgui.core.shapes import as_sequences
from hmmgui.errors import InputError
from hmmgui.i18n import _

if TYPE_CHECKING:
    from hmmgui.scenario import Scenario

Model: TypeAlias = "HMM | Scenario"
_PLAIN = (np.ndarray, list, tuple, range)


def model_of(model: Model) -> HMM:
    if isinstance(model, HMM):
        return model
    from hmmgui.scenario import Scenario

    if not isinstance(model, Scenario):
        raise InputError(_("A model or a scenario is needed, not {kind}.").format(kind=type(model).__name__))
    return model.model


def sequences_for(model: Model, data: Values) -> Sequences | list[Values]:
    """One or several, as numbers and indices of symbols."""
    if isinstance(data, Sequences):
        return data
    emitter = model_of(model).emitter
    if not isinstance(model, HMM):
        from hmmgui.api.named import by_name

        return by_name(model, data)
    sequences = as_sequences(data, emitter.form.width)
    if not isinstance(sequences[0], _PLAIN):
        from hmmgui.api.named import without_names

        sequences = without_names(sequences, emitter.form.width)
    if model.minus_one_is_label:
        symbolic = [support.symbolic for support in emitter.form.supports]
        columns = (np.array(each, object).reshape(len(each), -1) for each in sequences if isinstance(each, _PLAIN))
        if any(each.shape[1] == len(symbolic) and (each[:, symbolic] == MISSING).any() for each in columns):
            raise InputError(_("−1 is one of this model's labels, and not an index. Pass its scenario in its place."))
    return sequences


def sequence_for(model: Model, data: Values) -> Values:
    if type(model) is HMM and type(data) is np.ndarray and data.dtype != object and not model.minus_one_is_label:
        return data
    sequences = list(sequences_for(model, data))
    if len(sequences) > 1:
        text = _("This function takes one sequence, and was given {count:,}. For rows of steps, pass an array.")
        raise InputError(text.format(count=len(sequences)))
    return sequences[0]


def states_for(model: Model, states: Values) -> Values:
    """Indices, of which a scenario's names may take the place."""
    if isinstance(model, HMM) or not any(isinstance(state, str) for state in states):
        return states
    return model.state_alphabet.encode(map(str, states))
