"""The model as a picture: its state graph, with or without emissions, or unrolled in time."""

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.graph import layout
from hmmgui.figures.graph.arrows import choose_arrows
from hmmgui.figures.graph.geometry import Frame, Geometry
from hmmgui.figures.graph.marks import Marks
from hmmgui.figures.graph.profile import ProfileGeometry, profile_arrows, profile_drawing
from hmmgui.figures.graph.states import states_drawing
from hmmgui.figures.graph.unrolled import unrolled_drawing
from hmmgui.figures.palette import Palette
from hmmgui.scenario import Scenario
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.highlight import Highlight


def graph_drawing(
    scenario: Scenario,
    palette: Palette,
    width: float,
    height: float,
    mode: str = "states",
    *,
    notation: Notation | None = None,
    highlight: Highlight | None = None,
    sequence: int = 0,
    places: layout.Places | None = None,
) -> Drawing:
    """`mode` is "states", "emissions" or "unrolled". The model need not be valid."""
    frame, notation = Frame(width, height, with_emissions=mode == "emissions"), notation or Notation()
    if mode == "unrolled":
        series = scenario.sequences[sequence] if scenario.sequences else None
        return unrolled_drawing(scenario, series, frame, palette, notation)
    if places is None:
        places = layout.with_manual_positions(scenario, lambda: layout.automatic(scenario))
    marks = Marks(highlight or Highlight())
    if scenario.profile_length:
        focus = min(marks.highlight.states, default=0)
        columns = ProfileGeometry(scenario, places, profile_arrows(scenario), frame, focus=focus)
        return profile_drawing(scenario, columns, palette, marks, notation.digits)
    geometry = Geometry(scenario, places, choose_arrows(scenario, frame.with_emissions), frame)
    return states_drawing(scenario, geometry, palette, marks, notation.digits)
