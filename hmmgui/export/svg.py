"""A Drawing as SVG in which text stays text."""

import base64
import io
import re
from collections.abc import Sequence
from html import escape

from hmmgui.figures.drawing import (
    SANS,
    SCRIPT_DROP,
    SCRIPT_SCALE,
    SERIF,
    Box,
    Curve,
    Drawing,
    Point,
    Polyline,
    Raster,
    Shape,
    Text,
)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_svg(drawing: Drawing) -> str:
    width, height = round(drawing.width), round(drawing.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' font-family="{_families(SANS)}, sans-serif">',
            *map(_element, [Box(0, 0, width, height, fill=drawing.background), *drawing.shapes]),
            "</svg>\n",
        ]
    )


def _element(shape: Shape) -> str:
    match shape:
        case Box():
            return f'<rect {_place(shape)} rx="{shape.radius:.1f}" {_paint(shape.fill, shape)}/>'
        case Curve():
            shaft, head = shape.shaft_and_head()
            route = f"M{_points(shaft[:1])} {'L' if len(shaft) == 2 else 'C'}{_points(shaft[1:])}"
            tip = _element(Polyline(head, None, fill=shape.stroke)) if head else ""
            return f'<path d="{route}" {_paint(None, shape)}/>{tip}'
        case Polyline():
            tag = "polygon" if shape.fill else "polyline"
            return f'<{tag} points="{_points(shape.points)}" {_paint(shape.fill, shape)}/>'
        case Text():
            return _text(shape)
        case Raster():
            from PIL import Image

            Image.fromarray(shape.pixels).save(png := io.BytesIO(), "PNG")
            source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
            return (
                f'<image {_place(shape)} preserveAspectRatio="none" style="image-rendering:pixelated" href="{source}"/>'
            )


def _text(text: Text) -> str:
    spans, drop = [], 0.0
    for run in text.runs:
        content = escape(_NOT_XML.sub(" ", run.text), quote=False)
        if run.script or drop:
            size = text.size * (SCRIPT_SCALE if run.script else 1)
            shift = (SCRIPT_DROP[run.script] - drop) * text.size
            content = f'<tspan dy="{shift:.1f}" font-size="{size:.1f}">{content}</tspan>'
        spans.append(content)
        drop = SCRIPT_DROP[run.script]
    style = ' font-weight="bold"' * text.bold + f' font-family="{_families(SERIF)}, serif"' * text.serif
    backing = f'<rect {_place(text.bounds)} fill="{text.backing}"/>' if text.backing else ""
    return (
        f'{backing}<text x="{text.x:.1f}" y="{text.baseline:.1f}" font-size="{text.size:.1f}" fill="{text.colour}"'
        f' text-anchor="{text.anchor}"{style}>{"".join(spans)}</text>'
    )


def _paint(fill: str | None, shape: Box | Curve | Polyline) -> str:
    stroke = f' stroke="{shape.stroke}" stroke-width="{shape.weight:.2f}"' if shape.stroke else ""
    dashes = f' stroke-dasharray="{4 * shape.weight:.1f} {2 * shape.weight:.1f}"' * shape.dashed
    return f'fill="{fill or "none"}"{stroke}{dashes}'


def _place(shape: Box | Raster) -> str:
    return f'x="{shape.left:.1f}" y="{shape.top:.1f}" width="{shape.width:.1f}" height="{shape.height:.1f}"'


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _families(names: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
