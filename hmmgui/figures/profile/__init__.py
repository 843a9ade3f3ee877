"""Pictures of a profile HMM, in which a state takes the colour of its kind."""

from hmmgui.core.profile import column_and_kind
from hmmgui.figures.palette import Palette


def kind_colour(state: int, palette: Palette) -> str:
    return palette.state((0, 2, 1)[column_and_kind(state)[1]])
