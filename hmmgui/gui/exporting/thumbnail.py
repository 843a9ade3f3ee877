"""The picture or the table that is about to be exported."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from hmmgui.export.painting.pictures import to_png
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.plot import Chart
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import label
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _
from hmmgui.table import Table


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, keep = self.devicePixelRatio(), Qt.AspectRatioMode.KeepAspectRatio
        small = self.image.scaled(self.size() * ratio, keep, Qt.TransformationMode.SmoothTransformation)
        box = QRectF(0, 0, small.width() / ratio, small.height() / ratio)
        box.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.drawImage(box, small)


class ExportPreview(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.picture, self.table = _Picture(), TableView(session, _("Preview"))
        self._nothing = label(_("Only pictures and tables have a preview."), "muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for each in (self.picture, self.table, self._nothing):
            self.addWidget(each)

    def show_thing(self, thing: Drawing | Chart | Table | None) -> None:
        if thing is None:
            self.setCurrentWidget(self._nothing)
        elif isinstance(thing, Table):
            self.table.show_table(thing, self._session.settings.notation.digits)
            self.setCurrentWidget(self.table)
        else:
            self.picture.image = QImage.fromData(to_png(thing))
            self.picture.update()
            self.setCurrentWidget(self.picture)
