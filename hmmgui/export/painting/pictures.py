"""One figure as an image, a PDF or, for a plot, an SVG."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QCoreApplication, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from hmmgui.export.painting.drawings import paint
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Plot

_DPI = 96
_PLOT_SIZE = QSize(720, 400)


def ensure_application() -> None:
    """Qt's fonts need an application object, but no display."""
    if QCoreApplication.instance() is None:
        QApplication(["hmmgui", "-platform", "offscreen"])


def to_image(figure: Drawing | Plot, scale: float = 2) -> QImage:
    image = QImage(_size(figure) * scale, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        _paint_figure(painter, figure)
    return image


def to_png(figure: Drawing | Plot) -> bytes:
    with memory_file() as buffer:
        if not to_image(figure).save(buffer, "PNG"):  # type: ignore[call-overload]
            raise MemoryError
    return contents(buffer)


def to_pdf(figure: Drawing | Plot) -> bytes:
    with memory_file() as buffer:
        writer = pdf_writer(buffer, _size(figure))
        with QPainter(writer) as painter:
            _paint_figure(painter, figure)
    return contents(buffer)


def plot_svg(plot: Plot) -> str:
    with memory_file() as buffer:
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(_DPI)
        generator.setViewBox(QRect(0, 0, _PLOT_SIZE.width(), _PLOT_SIZE.height()))
        generator.setSize(_PLOT_SIZE)
        with QPainter(generator) as painter:
            _paint_figure(painter, plot)
    return contents(buffer).decode()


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


def _size(figure: Drawing | Plot) -> QSize:
    return _PLOT_SIZE if isinstance(figure, Plot) else QSize(round(figure.width), round(figure.height))


def _paint_figure(painter: QPainter, figure: Drawing | Plot) -> None:
    if isinstance(figure, Drawing):
        paint(painter, figure)
        return
    from hmmgui.export.painting.plots import paint_plot

    area = QRectF(0, 0, _PLOT_SIZE.width(), _PLOT_SIZE.height())
    painter.fillRect(area, QColor(LIGHT.paper))
    paint_plot(painter, figure, LIGHT, area)
