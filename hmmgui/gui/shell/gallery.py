"""The examples as thumbnails."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QListView, QListWidget, QListWidgetItem, QWidget

from hmmgui.figures.graph import graph_drawing
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column, label
from hmmgui.i18n import _
from hmmgui.scenario.examples import Example, examples

_THUMBNAIL = QSize(210, 158)


def show_gallery(session: Session, window: QWidget, open_example: Callable[[Example], object]) -> None:
    from hmmgui.export.painting.pictures import to_image

    dialog = QDialog(window)
    dialog.setWindowTitle(_("Examples"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    thumbnails = QListWidget()
    thumbnails.setViewMode(QListView.ViewMode.IconMode)
    thumbnails.setMovement(QListView.Movement.Static)
    thumbnails.setIconSize(_THUMBNAIL)
    thumbnails.setAccessibleName(_("Examples"))
    thumbnails.setResizeMode(QListView.ResizeMode.Adjust)
    thumbnails.setGridSize(_THUMBNAIL + QSize(16, 34))
    shipped = examples()
    for example in shipped:
        scenario = example.load()
        image = to_image(graph_drawing(scenario, session.palette, 400, 300), scale=1.1)
        item = QListWidgetItem(QIcon(QPixmap.fromImage(image)), scenario.title, thumbnails)
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, scenario.description)

    def choose(item: QListWidgetItem) -> None:
        if dialog.isVisible():
            example = shipped[thumbnails.row(item)]
            dialog.accept()
            open_example(example)

    thumbnails.itemClicked.connect(choose)
    thumbnails.itemActivated.connect(choose)
    about = label(_("Point at an example to read about it, and click to open it."), "muted", wrap=True)
    about.setFixedHeight(3 * about.fontMetrics().lineSpacing())
    thumbnails.setMouseTracking(True)

    def describe(item: QListWidgetItem | None) -> None:
        if item:
            about.setText(item.data(Qt.ItemDataRole.AccessibleDescriptionRole))

    thumbnails.itemEntered.connect(describe)
    thumbnails.currentItemChanged.connect(describe)
    layout = column(thumbnails, about)
    layout.setContentsMargins(12, 12, 12, 12)
    dialog.setLayout(layout)
    dialog.resize(4 * thumbnails.gridSize().width() + 50, 3 * thumbnails.gridSize().height() + 96)
    dialog.open()
