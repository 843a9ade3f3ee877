"""What a reader would see as broken in a window: overlaps, cut controls and fine print."""

from itertools import combinations

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontInfo, QFontMetricsF, QTextCharFormat
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QSplitterHandle,
    QTextEdit,
    QWidget,
)

from hmmgui.export.painting.drawings import font
from hmmgui.figures.drawing import SCRIPT_SCALE, Text
from hmmgui.gui.shell.overlay import Overlay
from hmmgui.gui.widgets.canvas import Canvas

LEAST_TEXT = 11


def layout_faults(window):
    shown = [each for each in window.findChildren(QWidget) if each.isVisible() and each.window() is window]
    families = {}
    for widget in shown:
        families.setdefault(widget.parentWidget(), []).append(widget)
        yield from _cut(widget)
        yield from _small_type(widget)
        if isinstance(widget, Canvas):
            yield from _drawn_text(_name(widget), widget.drawing)
        elif isinstance(widget, pg.GraphicsView):
            yield from _plot_text(widget)
    for parent, children in families.items():
        if parent.layout() and not isinstance(parent, QAbstractScrollArea):
            laid_out = [each for each in children if not isinstance(each, Overlay | QSplitterHandle)]
            yield from _overlaps(_name(parent), [(_name(each), QRectF(each.geometry())) for each in laid_out])


def _name(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    return (text or widget.accessibleName() or type(widget).__name__)[:40]


def _overlaps(place, boxes):
    for (one, first), (other, second) in combinations(boxes, 2):
        common = first.intersected(second)
        if min(common.width(), common.height()) > 1:
            yield f"{place}: “{one}” overlaps “{other}”"


def _cut(widget):
    if type(widget) is QLabel and widget.text():  # Its subclasses end in an ellipsis.
        wraps = widget.wordWrap()
        short = widget.heightForWidth(widget.width()) > widget.height() + 2 if wraps else False
        cut = short or (not wraps and widget.sizeHint().width() > widget.width() + 1)
    elif isinstance(widget, QAbstractButton | QComboBox | QAbstractSpinBox):
        needed = widget.minimumSizeHint().boundedTo(widget.maximumSize())
        cut = needed.width() > widget.width() + 1 or needed.height() > widget.height() + 2
    else:
        return
    scrolls = isinstance(widget.parentWidget().parentWidget(), QAbstractScrollArea)
    if cut or not (scrolls or widget.parentWidget().rect().contains(widget.geometry())):
        yield f"“{_name(widget)}” is cut"


def _small_type(widget):
    sizes = {QFontInfo(widget.font()).pixelSize()}
    if isinstance(widget, QTextEdit):
        block = widget.document().begin()
        while block.isValid():
            for part in block.textFormats():
                if part.format.verticalAlignment() == QTextCharFormat.VerticalAlignment.AlignNormal:
                    sizes.add(QFontInfo(part.format.font().resolve(widget.font())).pixelSize())
            block = block.next()
    if min(sizes) < LEAST_TEXT:
        yield f"{_name(widget)}: text of {min(sizes)} pixels"


def _drawn_text(place, drawing):
    boxes = []
    for text in drawing.shapes if drawing else ():
        if isinstance(text, Text) and (words := "".join(run.text for run in text.runs).strip()):
            if round(text.size) < LEAST_TEXT:
                yield f"{place}: “{words}” has {round(text.size)} pixels"
            width = sum(_advance(text, run) for run in text.runs)
            left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
            boxes.append((words, QRectF(left, text.y - 0.45 * text.size, width, 0.9 * text.size)))
    yield from _overlaps(place, boxes)


def _advance(text, run):
    size = round(text.size * (SCRIPT_SCALE if run.script else 1))
    return QFontMetricsF(font(size, text.bold, text.serif)).horizontalAdvance(run.text)


def _plot_text(view):
    """The titles, legends and axis labels of every plot in the view."""
    boxes, place = [], _name(view.parentWidget())
    for plot in view.scene().items():
        if isinstance(plot, pg.PlotItem) and plot.isVisible():
            labels = [plot.titleLabel.item, plot.getAxis("left").label, plot.getAxis("bottom").label]
            for each in labels:
                if each.isVisible() and each.toPlainText().strip():
                    boxes.append((each.toPlainText(), each.sceneBoundingRect().adjusted(4, 4, -4, -4)))
            if plot.keys.size().height():
                boxes.append(("legend", plot.keys.mapRectToScene(plot.keys.rect())))
    yield from _overlaps(place, boxes)
    room = QRectF(view.rect()).adjusted(-3, -3, 3, 3)
    yield from (f"{place}: “{words}” is cut" for words, box in boxes if not room.contains(box))
