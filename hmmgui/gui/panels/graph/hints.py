"""What the canvas adds to the graph to show how it is worked."""

from collections.abc import Iterator

from hmmgui.figures.drawing import Curve, Shape, Text, text_width
from hmmgui.figures.graph.edges import point
from hmmgui.figures.graph.geometry import Frame, Geometry
from hmmgui.figures.graph.marks import State, Symbol
from hmmgui.figures.graph.nodes import circle
from hmmgui.figures.palette import Palette
from hmmgui.i18n import _
from hmmgui.scenario import Cell


def how_to_go_on(geometry: Geometry, palette: Palette) -> Iterator[Shape]:
    """Until the first arrow between two states is drawn."""
    frame = geometry.frame
    if not geometry.n:
        middle = frame.height / 2
        yield _line(
            frame, middle - 16 * frame.unit, _("Double-click here, or press N, to add a state."), palette.ink, 15
        )
        yield _line(frame, middle + 10 * frame.unit, _("Then drag from one state to another."), palette.muted, 13)
    elif geometry.arrows.unlinked and not geometry.arrows.incomplete:
        text = (
            _("Drag from one state to another to add an arrow.")
            if geometry.n > 1
            else _("Double-click to add another state.")
        )
        yield _line(frame, frame.height - geometry.foot / 2, text, palette.muted, 12)


def how_to_work(target: object) -> str:
    """The second line of a tooltip."""
    match target:
        case State():
            return _("Drag to move it, or drag its rim to draw an arrow. Double-click to rename it.")
        case Symbol():
            return _("Double-click to rename it.")
        case Cell():
            return _("Click to type, or drag or scroll to change it.")
    return ""


def rim_handles(geometry: Geometry, state: int, palette: Palette) -> Iterator[Shape]:
    """Arrows that point out of the state under the pointer."""
    centre, radius, colour = geometry.centres[state], geometry.radius_of(state), palette.state(state)
    yield circle(centre, radius + 3.5, None, palette.tint(colour, 0.3), 5)
    for way in (1, 1j, -1, -1j) if radius > 9 else ():
        yield Curve([point(centre + way * radius), point(centre + way * (radius + 9))], colour, 1, arrow=True)


def _line(frame: Frame, y: float, text: str, colour: str, size: float) -> Text:
    return Text(frame.width / 2, y, text, colour, min(size * frame.unit, frame.width / text_width(text, 1)))
