"""The dialogs that put a document together from sections, beside its preview: a hand-in, and a question sheet."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from hmmgui.errors import InputError
from hmmgui.export import exportable
from hmmgui.export.article import Article
from hmmgui.export.hand_in import Page, hand_in, hand_in_sections
from hmmgui.export.report import Section
from hmmgui.export.sheet import Sheet, solution_path
from hmmgui.figures.palette import LIGHT
from hmmgui.gui.exporting import OnScreen
from hmmgui.gui.exporting.delivery import to_clipboard, to_file
from hmmgui.gui.exporting.preview import Preview
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import store
from hmmgui.gui.widgets.controls import button, column, label, row, tell
from hmmgui.gui.widgets.file_names import choose_target, may_replace
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Scenario

_LANE = "preview"
_TYPING_PAUSE = 250  # Milliseconds.
_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


def open_hand_in(session: Session, window: QWidget, shown: OnScreen) -> None:
    if problems := session.scenario.review.problems:
        tell(window, problems[0].message)
    else:
        HandInDialog(session, window, shown).open()


def open_sheet(session: Session, window: QWidget, exercise: Scenario | None = None, seed: int | None = None) -> None:
    """On an exercise that was made from a seed, or else on the open model."""
    scenario, sequence = (exercise, 0) if exercise else (session.scenario, session.sequence_index)
    try:
        sheet = Sheet(scenario, sequence, session.settings.notation, seed)
    except InputError as error:
        tell(window, str(error))
    else:
        SheetDialog(session, window, sheet, scenario.title).open()


class _SectionsDialog(QDialog):
    def __init__(
        self, session: Session, window: QWidget, sections: Sequence[Section], field: str, text: str, *more: QWidget
    ) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._window, self._sections = session, window, sections
        self.field = QLineEdit(text, maxLength=200)
        self.field.setAccessibleName(field)
        self.sections = QListWidget()
        self.sections.setWordWrap(True)
        self.sections.setAccessibleName(_("Sections"))
        self.sections.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sections.setFixedWidth(270)
        for section in sections:
            QListWidgetItem(section.title, self.sections).setCheckState(_CHECKED if section.chosen else _UNCHECKED)
        self.preview, self.pages = Preview(), label(role="muted")
        self.save = button(_("Save…"), self._save, role="primary")
        self.save.setDefault(True)
        self.field.setFixedWidth(270)
        choices = column(label(field, "heading"), self.field, label(_("Sections"), "heading"), self.sections)
        buttons = row(self.pages, None, button(_("Cancel"), self.reject), *more, self.save)
        layout = column(row(choices, self.preview, spacing=12), buttons, spacing=10)
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self.resize(910, max(480, min(860, window.height() - 60)))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._refresh)
        self.field.textChanged.connect(lambda: self._pause.start())
        self.sections.itemChanged.connect(self._refresh)
        self.preview.counted.connect(self._show_count)
        self.finished.connect(self._stop)
        self._pause.start(0)

    def writer(self) -> Callable[[], Article]:
        """For the choices as they stand. What it returns touches no widget, so a worker can call it."""
        raise NotImplementedError

    def _save(self) -> None:
        raise NotImplementedError

    def _chosen(self) -> list[Section]:
        return [each for k, each in enumerate(self._sections) if self.sections.item(k).checkState() == _CHECKED]

    def _refresh(self) -> None:
        self._pause.setInterval(_TYPING_PAUSE)
        self.preview.stop()
        self.pages.setText(_("Computing…"))
        write = self.writer()
        self._session.jobs.run(_LANE, lambda _progress: write(), self.preview.show_article, failed=self.pages.setText)

    def _show_count(self, count: int, whole: bool) -> None:
        text = ngettext("{count} page", "{count} pages", count) if whole else _("The first {count} pages are shown.")
        self.pages.setText(text.format(count=count))

    def _stop(self) -> None:
        self._pause.stop()
        self.preview.stop()
        self._session.jobs.drop(_LANE)


class HandInDialog(_SectionsDialog):
    def __init__(self, session: Session, window: QWidget, shown: OnScreen) -> None:
        figures = {} if shown.trace else {name: draw(LIGHT) for name, draw in shown.own_figures.items()}
        page = Page(shown.title, shown.trace, figures, shown.own_tables, session.step, shown.observed)
        scenario, notation = session.scenario, session.settings.notation
        copy = button(_("Copy as LaTeX"), self._copy, _("The chosen sections without pictures, to paste into yours"))
        sections = hand_in_sections(scenario, session.sequence_index, notation, page)
        super().__init__(session, window, sections, _("Your name"), str(store().value("name", "")), copy)
        self.setWindowTitle(_("Hand-in"))
        self.copy, self._write = copy, partial(hand_in, scenario, notation=notation)
        self._file_name = " ".join(dict.fromkeys([scenario.title, shown.title]))
        self.accepted.connect(lambda: store().setValue("name", self.field.text()))

    def writer(self) -> Callable[[], Article]:
        return partial(self._write, self._chosen(), self.field.text().strip())

    def _copy(self) -> None:
        to_clipboard(self._session, self._window, exportable.latex(self.writer()), ".tex")
        self.accept()

    def _save(self) -> None:
        thing = exportable.article(self._file_name, self.writer())
        if path := choose_target(self, _("Hand-in"), thing.name, _kinds(thing)):
            to_file(self._session, self._window, thing, path)
            self.accept()


class SheetDialog(_SectionsDialog):
    def __init__(self, session: Session, window: QWidget, sheet: Sheet, title: str) -> None:
        super().__init__(session, window, sheet.sections, _("Title"), title)
        self.setWindowTitle(_("Question sheet"))
        self.save.setText(_("Save sheet and solution…"))
        self._sheet = sheet

    def writer(self) -> Callable[[], Article]:
        return partial(self._sheet.questions, self._chosen(), self.field.text().strip())

    def _save(self) -> None:
        title = self.field.text().strip()
        questions = exportable.article(title, self.writer())
        solution = exportable.article(title, partial(self._sheet.solution, self._chosen(), title))
        path = choose_target(self, _("Question sheet"), title, _kinds(questions))
        if path and may_replace(self, solution_path(path)):
            to_file(self._session, self._window, questions, path)
            to_file(self._session, self._window, solution, solution_path(path))
            self.accept()


def _kinds(thing: exportable.Exportable) -> dict[str, str]:
    return {suffix: _(name) for suffix, name in thing.formats.items()}
