"""An article's pages, as the PDF will have them."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from hmmgui.export.article import Article
from hmmgui.export.painting.pages import article_images
from hmmgui.gui.widgets.controls import column
from hmmgui.i18n import _

_PAGE_WIDTH = 560
MOST_PAGES = 20


class Preview(QScrollArea):
    """One page is painted in each turn of the event loop, so that a long article does not hold up the window."""

    counted = Signal(int, bool)  # The pages shown, and whether they are all.

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(_("Preview"))
        self.setMinimumWidth(_PAGE_WIDTH + 32)
        self.setStyleSheet("QScrollArea, QScrollArea > QWidget > QWidget { background: #8a8f98; border: none }")
        self._pages: list[QLabel] = []
        self._count = 0
        self._coming: Iterator[QImage] = iter(())
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._add_page)
        self._column = column(None, spacing=8)
        self._column.setContentsMargins(8, 8, 8, 8)
        sheets = QWidget()
        sheets.setLayout(self._column)
        self.setWidget(sheets)

    def show_article(self, article: Article) -> None:
        self._coming, self._count = article_images(article, round(_PAGE_WIDTH * self.devicePixelRatio())), 0
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._coming = iter(())

    def _add_page(self) -> None:
        image = next(self._coming, None)
        if image is None or self._count == MOST_PAGES:
            self.stop()
            while len(self._pages) > self._count:
                self._pages.pop().deleteLater()
            self.counted.emit(self._count, image is None)
            return
        if self._count == len(self._pages):
            self._pages.append(QLabel(alignment=Qt.AlignmentFlag.AlignHCenter))
            self._column.insertWidget(self._count, self._pages[-1])
        image.setDevicePixelRatio(self.devicePixelRatio())
        self._pages[self._count].setPixmap(QPixmap.fromImage(image))
        self._count += 1
