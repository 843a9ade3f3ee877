"""A Drawing as a TeX document whose picture can be pasted into another."""

from collections.abc import Iterator
from itertools import groupby

from hmmgui.export.tex import font_preamble, needs_xelatex, tex_text
from hmmgui.figures.drawing import Box, Curve, Drawing, Point, Polyline, Raster, Shape, Text

_POINTS_PER_PIXEL = 0.6
_MOST_RASTER_CELLS = 4_000  # TeX's memory holds little more.

_CLASS = r"\documentclass[tikz,border=4pt]{standalone}"
SCALABLE_FONTS = r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{\usepackage{fix-cm}}"


def to_tikz(drawing: Drawing) -> str:
    picture = tikz_picture(drawing)
    head = ["% !TEX program = xelatex", _CLASS] if needs_xelatex(picture) else [_CLASS, SCALABLE_FONTS]
    return "\n".join([*head, *font_preamble(picture), r"\begin{document}", picture, "\\end{document}\n"])


def tikz_picture(drawing: Drawing) -> str:
    picture = _Picture()
    body = [line for shape in drawing.shapes for line in picture.lines(shape)]
    return "\n".join(
        [
            rf"\begin{{tikzpicture}}[x={_POINTS_PER_PIXEL}pt, y=-{_POINTS_PER_PIXEL}pt, inner sep=1pt]",
            *(rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}" for colour, name in picture.colours.items()),
            rf"\clip (0,0) rectangle {_at((drawing.width, drawing.height))};",
            *body,
            r"\end{tikzpicture}",
        ]
    )


class _Picture:
    def __init__(self) -> None:
        self.colours: dict[str, str] = {}

    def lines(self, shape: Shape) -> Iterator[str]:
        match shape:
            case Box():
                radius = min(shape.radius, shape.width / 2, shape.height / 2) * _POINTS_PER_PIXEL
                style = self._style(shape.fill, shape.stroke, shape.weight, shape.dashed)
                near, far = (shape.left, shape.top), (shape.left + shape.width, shape.top + shape.height)
                yield rf"\path[{style}, rounded corners={radius:.1f}pt] {_at(near)} rectangle {_at(far)};"
            case Curve():
                shaft, head = shape.shaft_and_head()
                route = ("{} -- {}" if len(shaft) == 2 else "{} .. controls {} and {} .. {}").format(*map(_at, shaft))
                yield rf"\path[{self._style(None, shape.stroke, shape.weight, shape.dashed)}] {route};"
                if head:
                    yield from self.lines(Polyline(head, None, fill=shape.stroke))
            case Polyline():
                corners = " -- ".join([*map(_at, shape.points), *(["cycle"] if shape.fill else [])])
                yield rf"\path[{self._style(shape.fill, shape.stroke, shape.weight, shape.dashed)}] {corners};"
            case Text():
                yield self._node(shape)
            case Raster():
                for box in _raster_boxes(shape):
                    yield from self.lines(box)

    def _node(self, text: Text) -> str:
        wrappers = {"": "{}", "sub": r"\textsubscript{{{}}}", "sup": r"\textsuperscript{{{}}}"}
        content = "".join(wrappers[run.script].format(tex_text(run.text)) for run in text.runs)
        size = text.size * _POINTS_PER_PIXEL
        font = (
            rf"\fontsize{{{size:.1f}}}{{{size:.1f}}}"
            + (r"\rmfamily" if text.serif else r"\sffamily")
            + r"\bfseries" * text.bold
        )
        anchor = {"start": "mid west", "middle": "mid", "end": "mid east"}[text.anchor]
        backing = f", fill={self._colour(text.backing)}" if text.backing else ""
        style = f"anchor={anchor}, text={self._colour(text.colour)}, font={font}{backing}"
        return rf"\node[{style}] at {_at((text.x, text.y + 1))} {{{content}}};"

    def _style(self, fill: str | None, stroke: str | None, weight: float, dashed: bool) -> str:
        parts = [f"fill={self._colour(fill)}"] if fill else []
        if stroke:
            parts += [
                f"draw={self._colour(stroke)}",
                f"line width={weight * _POINTS_PER_PIXEL:.2f}pt",
                *(["dashed"] * dashed),
            ]
        return ", ".join(parts)

    def _colour(self, colour: str) -> str:
        return self.colours.setdefault(colour, f"hmm{len(self.colours)}")


def _raster_boxes(raster: Raster) -> Iterator[Box]:
    rows, columns = raster.pixels.shape[:2]
    pixels = raster.pixels[:: -(-rows // 40), :: -(-columns * min(rows, 40) // _MOST_RASTER_CELLS)]
    height, width = raster.height / pixels.shape[0], raster.width / pixels.shape[1]
    for row, colours in enumerate(pixels.tolist()):
        column = 0
        for colour, run in groupby(colours):
            count = len(list(run))
            yield Box(
                raster.left + column * width,
                raster.top + row * height,
                count * width,
                height,
                fill="#" + bytes(colour).hex(),
            )
            column += count


def _at(point: Point) -> str:
    return f"({point[0]:.1f},{point[1]:.1f})"
