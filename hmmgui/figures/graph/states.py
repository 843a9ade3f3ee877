"""The state graph, put together."""

from hmmgui.figures.drawing import Drawing, Text, elide
from hmmgui.figures.graph.edges import Edges
from hmmgui.figures.graph.geometry import Geometry
from hmmgui.figures.graph.marks import Marks
from hmmgui.figures.graph.nodes import Nodes
from hmmgui.figures.palette import Palette
from hmmgui.i18n import _
from hmmgui.scenario import Scenario


def states_drawing(scenario: Scenario, geometry: Geometry, palette: Palette, marks: Marks, digits: int) -> Drawing:
    frame, arrows = geometry.frame, geometry.arrows
    edges, nodes = Edges(scenario, geometry, palette, marks, digits), Nodes(scenario, geometry, palette, marks, digits)
    names, labels = nodes.names_beside(edges), edges.texts()
    # Where a name and a number meet, the number gives way, unless it is being pointed at or edited.
    asked = [label for label in labels if label.target in (marks.pointed, marks.chosen)]
    names = [name for name in names if not any(_meet(name, label) for label in asked)]
    labels = [label for label in labels if not any(_meet(name, label) for name in names)]
    shapes = [
        *edges.behind(),
        *nodes.states(),
        *nodes.outputs(),
        *edges.in_front(),
        *names,
        *labels,
        *nodes.notes(edges, names),
    ]
    if arrows.incomplete:
        size = 11 * frame.unit
        note = _("The strongest of {count:,} arrows").format(count=arrows.total)
        y, note = frame.height - geometry.foot / 2, elide(note, frame.width, size)
        tip = _("Select a state to see its own arrows.")
        shapes.append(Text(frame.width / 2, y, note, palette.muted, size, backing=palette.paper, tip=tip))
    return Drawing(frame.width, frame.height, palette.paper, shapes)


def _meet(one: Text, other: Text) -> bool:
    across = (one.bounds.width + other.bounds.width) / 2 - 2
    return abs(one.x - other.x) < across and abs(one.y - other.y) < (one.size + other.size) / 2
