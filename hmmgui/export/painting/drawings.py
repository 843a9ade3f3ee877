"""A Drawing on any QPainter."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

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
    Text,
)
from hmmgui.i18n import language


def paint(painter: QPainter, drawing: Drawing) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRectF(0, 0, drawing.width, drawing.height), _brush(drawing.background))
    for shape in drawing.shapes:
        match shape:
            case Text():
                _paint_text(painter, shape)
            case Curve():
                _paint_curve(painter, shape)
            case Box():
                painter.setPen(_pen(shape.stroke, shape.weight, shape.dashed))
                painter.setBrush(_brush(shape.fill))
                painter.drawRoundedRect(_rectangle(shape), shape.radius, shape.radius)
            case Polyline():
                painter.setPen(_pen(shape.stroke, shape.weight, shape.dashed))
                painter.setBrush(_brush(shape.fill))
                (painter.drawPolygon if shape.fill else painter.drawPolyline)(_points(shape.points))
            case Raster():
                painter.drawImage(_rectangle(shape), raster_image(shape))
    painter.restore()


def raster_image(raster: Raster) -> QImage:
    rows, columns = raster.pixels.shape[:2]
    pixels = np.ascontiguousarray(raster.pixels)
    return QImage(pixels.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()


def font(size: int, bold: bool = False, serif: bool = False) -> QFont:
    return _font(size, bold, serif, language())


@lru_cache(256)
def _font(size: int, bold: bool, serif: bool, language_code: str) -> QFont:
    face = QFont(SERIF if serif else SANS)
    face.setStyleHint(QFont.StyleHint.Serif if serif else QFont.StyleHint.SansSerif)
    face.setPixelSize(max(1, size))
    face.setBold(bold)
    if language_code != "zh":
        face.setFeature(QFont.Tag("pwid"), 1)  # A Chinese face would give each quotation mark a full square.
    return face


def _paint_curve(painter: QPainter, curve: Curve) -> None:
    shaft, head = curve.shaft_and_head()
    painter.setPen(_pen(curve.stroke, curve.weight, curve.dashed))
    if len(shaft) == 2:
        painter.drawLine(QPointF(*shaft[0]), QPointF(*shaft[1]))
    else:
        first, control1, control2, last = _points(shaft)
        path = QPainterPath(first)
        path.cubicTo(control1, control2, last)
        painter.setBrush(_brush(None))
        painter.drawPath(path)
    if head:
        painter.setPen(_pen(None))
        painter.setBrush(_brush(curve.stroke))
        painter.drawConvexPolygon(_points(head))


def _paint_text(painter: QPainter, text: Text) -> None:
    runs = text.runs
    sizes = [round(text.size * (SCRIPT_SCALE if run.script else 1)) for run in runs]
    widths = [
        _advance(run.text, size, text.bold, text.serif, language()) for run, size in zip(runs, sizes, strict=True)
    ]
    x = text.x - sum(widths) * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    if text.backing:
        painter.fillRect(
            QRectF(x - 2, text.y - 0.6 * text.size, sum(widths) + 4, 1.2 * text.size), _brush(text.backing)
        )
    painter.setPen(_pen(text.colour))
    for run, size, width in zip(runs, sizes, widths, strict=True):
        painter.setFont(font(size, text.bold, text.serif))
        painter.drawText(QPointF(x, text.baseline + text.size * SCRIPT_DROP[run.script]), run.text)
        x += width


@lru_cache(4096)
def _advance(text: str, size: int, bold: bool, serif: bool, language_code: str) -> float:
    return QFontMetricsF(_font(size, bold, serif, language_code)).horizontalAdvance(text)


@lru_cache(1024)
def _pen(colour: str | None, weight: float = 1, dashed: bool = False) -> QPen:
    if colour is None:
        return QPen(Qt.PenStyle.NoPen)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(_brush(colour), weight, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)


@lru_cache(1024)
def _brush(colour: str | None) -> QBrush:
    return QBrush() if colour is None else QBrush(QColor(colour))


def _points(points: Sequence[Point]) -> list[QPointF]:
    return [QPointF(x, y) for x, y in points]


def _rectangle(shape: Box | Raster) -> QRectF:
    return QRectF(shape.left, shape.top, shape.width, shape.height)
