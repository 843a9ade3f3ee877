"""A path of states in a row, with each factor on its arrow and the product so far beneath."""

from hmmgui.figures.drawing import Box, Curve, Drawing, Shape, Text, elide
from hmmgui.figures.palette import Palette
from hmmgui.i18n import _
from hmmgui.steps.chain.path import ChainPath
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.writer import Writer


def draw_path(
    chain: ChainPath,
    current: int,
    notation: Notation,
    palette: Palette,
    size: tuple[float, float],
    scale: float = 1,
    *,
    hidden: bool = False,
) -> Drawing:
    """As much of it as fits around the current factor. A click's target is a factor's index."""
    (width, height), writer, type_size = size, Writer(notation), 14 * scale
    margin, middle = 5.5 * type_size, height * 0.45
    count = min(len(chain), max(1, int((width - margin) / (9.5 * type_size))))
    pitch = min(14 * type_size, (width - margin) / count)
    first = max(0, min(current - count // 2, len(chain) - count))
    pill, totals_y = 0.6 * pitch, middle + 3 * type_size
    shapes: list[Shape] = [Text(2, totals_y, _("So far"), palette.muted, type_size - 1, "start")]
    if notation.logarithmic:
        shapes.append(Text(2, totals_y + 1.3 * type_size, f"({notation.base})", palette.muted, type_size - 1, "start"))
    for index in range(first, first + count):
        left = margin + (index - first) * pitch
        centre, reached, now = left + pitch - pill / 2 - 2, index <= current, index == current
        colour = palette.state(int(chain.path[index])) if index < len(chain.path) else palette.muted
        ink = palette.accent if now else palette.ink if reached else palette.line
        name, factor = chain.name(index), chain.factor(index, notation)
        fill = palette.tint(colour, 0.14 if reached else 0)
        outline = palette.accent if now else colour if reached else palette.faint
        shapes += [
            Curve([(left, middle), (centre - pill / 2 - 2, middle)], ink, 2.5 if now else 1.4, arrow=True),
            Box(
                *(centre - pill / 2, middle - 1.3 * type_size, pill, 2.6 * type_size, 1.3 * type_size),
                *(fill, outline, 2.5 if now else 1.5),
                target=index,
                tip=name,
            ),
            Text(
                centre, middle, elide(name, pill - 10, type_size), palette.ink if reached else palette.muted, type_size
            ),
        ]
        if index < len(chain.path):
            time = f"t = {index + notation.first_time:,}"
            shapes.append(Text(centre, middle - 3.6 * type_size, time, palette.muted, type_size - 2))
        if reached and not (hidden and now and index == 0):
            x, y = left + (pitch - pill) / 2 - 2, middle - 1.6 * type_size
            shapes.append(Text(x, y, factor.text, ink, type_size, bold=now, tip=factor.tip, target=index))
        if hidden and now:
            shapes.append(Text(centre, totals_y, "?", palette.accent, type_size, bold=True))
        elif reached:
            total = writer.probability(chain.running[index])
            shapes.append(Text(centre, totals_y, total.text, palette.ink, type_size, bold=now, tip=total.tip))
    return Drawing(width, height, palette.paper, shapes)
