"""Pictures of a profile HMM, in which a state takes the colour of its kind."""

from dataclasses import replace

from hmmgui.core.profile import column_and_kind
from hmmgui.figures.palette import Palette
from hmmgui.scenario import Scenario


def kind_colour(state: int, palette: Palette) -> str:
    return palette.state((0, 2, 1)[column_and_kind(state)[1]])


def states_palette(scenario: Scenario, palette: Palette) -> Palette:
    """That whose `state` gives each of this model's states its colour, be the model a profile or not."""
    if not scenario.profile_length:
        return palette
    return replace(palette, states=tuple(kind_colour(state, palette) for state in range(3)))
