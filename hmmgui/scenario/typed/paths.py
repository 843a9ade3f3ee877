"""A path of states as people type it, and back."""

from contextlib import suppress
from itertools import groupby

import numpy as np

from hmmgui.core.arrays import Indices
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.typed.observations import names_text, parse_names

_LONGEST_SPELLED = 200  # Longer paths are written as runs.


def parse_path(text: str, scenario: Scenario) -> Indices:
    names = parse_names(text, scenario.state_alphabet)
    if not names:
        raise InputError(_("Type the states of a path, one after another."))
    if None in names:
        problem = _("Position {position} is “?”, but a path names a state at every step.")
        raise InputError(problem.format(position=names.index(None) + 1))
    return scenario.state_alphabet.encode(names).astype(np.intp)


def typed_path(path: Indices, scenario: Scenario) -> str:
    """Text that `parse_path` reads back as this path."""
    alphabet = scenario.state_alphabet
    if len(path) > _LONGEST_SPELLED:
        runs = ((scenario.states[state], sum(1 for _step in run)) for state, run in groupby(path.tolist()))
        text = ", ".join(name if count == 1 else f"{name} × {count}" for name, count in runs)
        with suppress(InputError):
            if np.array_equal(parse_path(text, scenario), path):
                return text
    return names_text(alphabet.decode(path), alphabet)
