"""The examples as thumbnails."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QListView, QListWidget, QListWidgetItem

from hmmgui.export.painting.pictures import to_image
from hmmgui.figures.graph import graph_drawing
from hmmgui.gui.shell.window import MainWindow
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import column, label
from hmmgui.i18n import _
from hmmgui.scenario.examples import examples

_THUMBNAIL = QSize(210, 158)


def show_gallery(session: Session, window: MainWindow) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(_("Examples"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    shelf = QListWidget()
    shelf.setViewMode(QListView.ViewMode.IconMode)
    shelf.setMovement(QListView.Movement.Static)
    shelf.setIconSize(_THUMBNAIL)
    shelf.setAccessibleName(_("Examples"))
    shelf.setResizeMode(QListView.ResizeMode.Adjust)
    shelf.setGridSize(_THUMBNAIL + QSize(16, 34))
    shipped = examples()
    for example in shipped:
        scenario = example.load()
        image = to_image(graph_drawing(scenario, session.palette, 400, 300), scale=1.1)
        item = QListWidgetItem(QIcon(QPixmap.fromImage(image)), scenario.title, shelf)
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, scenario.description)

    def choose(item: QListWidgetItem) -> None:
        if dialog.isVisible():
            example = shipped[shelf.row(item)]
            dialog.accept()
            window.documents.open_example(example)

    shelf.itemClicked.connect(choose)
    shelf.itemActivated.connect(choose)
    about = label(_("Point at an example to read about it, and click to open it."), "muted", wrap=True)
    about.setFixedHeight(3 * about.fontMetrics().lineSpacing())
    shelf.setMouseTracking(True)

    def describe(item: QListWidgetItem | None) -> None:
        if item:
            about.setText(item.data(Qt.ItemDataRole.AccessibleDescriptionRole))

    shelf.itemEntered.connect(describe)
    shelf.currentItemChanged.connect(describe)
    layout = column(shelf, about)
    layout.setContentsMargins(12, 12, 12, 12)
    dialog.setLayout(layout)
    dialog.resize(4 * shelf.gridSize().width() + 50, 3 * shelf.gridSize().height() + 96)
    dialog.open()
