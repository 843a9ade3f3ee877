"""What is about to be exported."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QStackedWidget, QTextBrowser, QWidget

from hmmgui.export.article import Article
from hmmgui.export.exportable import Exportable
from hmmgui.export.painting.pages import slide_image
from hmmgui.export.painting.pictures import to_image
from hmmgui.export.prose import stop_html, title_html
from hmmgui.export.slides import make_slides
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.plot import Chart
from hmmgui.gui.exporting.preview import Preview
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Stop
from hmmgui.steps.trace import Trace
from hmmgui.table import Table
from hmmgui.text.numerals import shorten

T = TypeVar("T")
_LANE = "export preview"
_MOST_LINES = 200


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
        self.picture, self.table, self.pages = _Picture(), TableView(session, _("Preview")), Preview()
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName(_("Preview"))
        self.text.setTabChangesFocus(True)
        for each in (self.picture, self.table, self.pages, self.text):
            self.addWidget(each)

    def stop(self) -> None:
        self._session.jobs.drop(_LANE)
        self.pages.stop()

    def show_figure(self, figure: Drawing | Chart) -> None:
        self._show_image(to_image(figure))

    def show_table(self, table: Table) -> None:
        self.table.show_table(table, self._session.settings.notation.digits)
        self.setCurrentWidget(self.table)

    def show_article(self, write: Callable[[], Article]) -> None:
        def show(article: Article) -> None:
            self.pages.show_article(article)
            self.setCurrentWidget(self.pages)

        self._when_made(lambda _progress: write(), show)

    def show_step(self, trace: Trace, index: int) -> None:
        work = partial(make_slides, trace, range(index, index + 1))
        self._when_made(work, lambda slides: self._show_image(slide_image(slides[0])))

    def show_script(self, script: Exportable, suffix: str) -> None:
        def beginning(progress: Progress) -> str:
            made = script.make(suffix, progress)
            assert isinstance(made, bytes)
            lines = made.decode().split("\n", _MOST_LINES)
            shown = "\n".join(shorten(line, 200) if len(line) > 200 else line for line in lines[:_MOST_LINES])
            return shown + "\n…" * (len(lines) > _MOST_LINES)

        self._when_made(beginning, lambda text: self._show_html(f"<pre>{escape(text)}</pre>"))

    def show_lesson(self, lesson: Sequence[Stop]) -> None:
        about = _("One file to post. It shows each stop with its pictures and steps, and needs only a browser.")
        stops = (f"<h4>{number}. {title_html(stop)}</h4>{stop_html(stop)}" for number, stop in enumerate(lesson, 1))
        self._show_html(f"<p>{about}</p>{''.join(stops)}")

    def _when_made(self, work: Callable[[Progress], T], show: Callable[[T], object]) -> None:
        """A refusal takes the preview's place."""
        if self.currentWidget() is not self.picture:
            self._show_html(_("Working…"))
        self._session.jobs.run(_LANE, work, show, failed=lambda problem: self._show_html(f"<p>{escape(problem)}</p>"))

    def _show_html(self, html: str) -> None:
        self.text.setHtml(html)
        self.setCurrentWidget(self.text)

    def _show_image(self, image: QImage) -> None:
        self.picture.image = image
        self.picture.update()
        self.setCurrentWidget(self.picture)
