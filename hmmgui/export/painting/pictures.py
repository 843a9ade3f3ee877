"""One figure as an image, a PDF or, for a plot, an SVG."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QBuffer, QCoreApplication, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from hmmgui.export.painting.drawings import paint
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Chart, Plot, PlotGrid

_DPI = 96
_PLOT_SIZE = QSize(720, 400)


def ensure_application() -> None:
    """Qt's fonts need an application object, but no display. On Windows, the offscreen platform has no fonts."""
    if QCoreApplication.instance() is None:
        QApplication(["hmmgui", "-platform", "windows" if sys.platform == "win32" else "offscreen"])


def to_image(figure: Drawing | Chart, scale: float = 2) -> QImage:
    image = QImage(_size(figure) * scale, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.paper))  # At a fractional scale, the figure may not cover the last pixels.
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        _paint_figure(painter, figure)
    return image


def to_png(figure: Drawing | Chart) -> bytes:
    with memory_file() as buffer:
        if not to_image(figure).save(buffer, "PNG"):  # type: ignore[call-overload]
            raise MemoryError
    return contents(buffer)


def to_pdf(figure: Drawing | Chart) -> bytes:
    with memory_file() as buffer:
        writer = pdf_writer(buffer, _size(figure))
        with QPainter(writer) as painter:
            _paint_figure(painter, figure)
    return contents(buffer)


def plot_svg(plot: Chart, room: tuple[int, int] | None = None) -> str:
    """In less room it is laid out anew, so that its type keeps its size. A grid takes the height that it needs."""
    if room and isinstance(plot, PlotGrid):
        plot = replace(plot, columns=max(1, min(plot.columns, room[0] // 250)))
        room = room[0], _size(plot).height()
    size = QSize(*room) if room else _size(plot)
    with memory_file() as buffer:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default cannot clip lines to the axes.
        generator.setOutputDevice(buffer)
        generator.setResolution(_DPI)
        generator.setViewBox(QRect(QPoint(), size))
        generator.setSize(size)
        with QPainter(generator) as painter:
            _paint_figure(painter, plot, size)
    # The reader may lack the font, and one that is wider must not be cut.
    svg = re.sub(r'(font-family="[^"]*)"', r'\1,sans-serif"', contents(buffer).decode())
    return re.sub(r'<g clip-path="[^"]*">(?=<g [^>]*>\s*<text)', "<g>", svg)


def pdf_writer(buffer: QBuffer, pixels: QSize) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setCreator("hmmgui")
    writer.setResolution(_DPI)
    writer.setPageSize(QPageSize(QSizeF(pixels) / _DPI, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    return writer


@contextmanager
def memory_file() -> Iterator[QBuffer]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    yield buffer
    buffer.close()


def contents(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())


def _size(figure: Drawing | Chart) -> QSize:
    if isinstance(figure, Drawing):
        return QSize(round(figure.width), round(figure.height))
    if isinstance(figure, Plot):
        return QSize(720, 620) if figure.equal else _PLOT_SIZE
    if figure.stacked:
        return QSize(_PLOT_SIZE.width(), max(_PLOT_SIZE.height(), 600 if figure.heights else 120 + 70 * figure.rows))
    return QSize(max(_PLOT_SIZE.width(), 320 * figure.columns), max(_PLOT_SIZE.height(), 60 + 240 * figure.rows))


def _paint_figure(painter: QPainter, figure: Drawing | Chart, size: QSize | None = None) -> None:
    if isinstance(figure, Drawing):
        paint(painter, figure)
        return
    from hmmgui.export.painting.grids import paint_chart

    area = QRectF(QRect(QPoint(), size or _size(figure)))
    painter.fillRect(area, QColor(LIGHT.paper))
    paint_chart(painter, figure, LIGHT, area)
