"""The main window: it assembles the parts, and handles keys, drops and closing."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenuBar, QToolTip

from hmmgui.gui.shell.actions import clicker_actions, menus, stepping_actions
from hmmgui.gui.shell.appearance import apply_language, apply_theme, choose_palette
from hmmgui.gui.shell.documents import Documents
from hmmgui.gui.shell.menus import add_menu
from hmmgui.gui.shell.preload import Preload
from hmmgui.gui.shell.recovery import Autosave, RecoveryOffer
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.shell.warm_up import WarmUp
from hmmgui.gui.shell.workspace import Workspace
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import recall, remember, store
from hmmgui.gui.widgets.controls import action, button, literal
from hmmgui.gui.widgets.editors import Editor
from hmmgui.i18n import _
from hmmgui.paths import RESOURCES
from hmmgui.scenario import Scenario
from hmmgui.scenario.examples import example
from hmmgui.text.numerals import shorten

_SIZE, _FRAME = QSize(1366, 768), QSize(0, 40)


class MainWindow(QMainWindow):
    def __init__(self, scenario: Scenario | None = None, path: Path | None = None) -> None:
        super().__init__()
        self._applied = settings = recall()
        self._qt_texts = QTranslator(self)
        self.closed = False
        apply_language(settings, self._qt_texts)
        self.session = Session(scenario or example().load(), settings, self)
        self.session.path = path
        self.documents = Documents(self.session, self, None if scenario else example())
        self.autosave = Autosave(self.session)
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize(room.boundedTo(_SIZE))
        saved = store().value("geometry")
        restored = isinstance(saved, QByteArray) and self.restoreGeometry(saved)
        if not restored and (room - _FRAME).boundedTo(_SIZE) != _SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.session.undo_stack.cleanChanged.connect(self._show_title)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self._build_panels("forward")
        self.workspace.lesson.start()
        self._preload = Preload(self.session.jobs)
        self.warm_up = WarmUp(self.session.jobs)

    @property
    def scenario(self) -> Scenario:
        return self.session.document

    @property
    def stage(self) -> Stage:
        return self.workspace.stage

    def _build_panels(self, page: str) -> None:
        session = self.session
        # First, so that the panels find the new palette when their own slots run.
        session.restyled.connect(self._restyle)
        self._restyle()
        self.offer = RecoveryOffer(session, self.documents, self.autosave)
        self.workspace = Workspace(session, page, self.offer)
        self.setCentralWidget(self.workspace)
        self._stepping_keys = [
            action(self.workspace, a.title, a.run, *a.keys) for a in stepping_actions(self.workspace)
        ]
        for each in clicker_actions(self.workspace):
            action(self.workspace, each.title, each.run, *each.keys)
        for signal in (self.stage.page_changed, session.restyled):
            signal.connect(self._enable_stepping_keys)
        self._enable_stepping_keys()
        self._title = button("", self.stage.toggle_description, _("Show or hide what to look for"), "quiet")
        bar = QMenuBar()
        for menu in menus(self, session, self.documents, self.workspace):
            # On the workspace too, so that the keys work while a presentation hides the bar.
            self.workspace.addAction(add_menu(bar, menu).menuAction())
        bar.setCornerWidget(self._title)
        self.setMenuBar(bar)
        bar.setVisible(not session.settings.presenting)
        session.changed.connect(self._show_title)
        session.blocked.connect(self._show_title)
        session.open_requested.connect(self.documents.adopt)
        session.settled.connect(self.workspace.lesson.start)
        self._show_title()
        self.stage.setFocus()

    def _enable_stepping_keys(self) -> None:
        """On a page with no steps, lists and check boxes get their usual keys back, except in a presentation."""
        for each in self._stepping_keys:
            is_arrow = each.shortcut().toString() in ("Left", "Right")
            each.setEnabled(self.stage.page.stepped or (is_arrow and self.session.settings.presenting))

    def _restyle(self) -> None:
        session, before = self.session, self._applied
        self._applied = settings = session.settings
        session.palette = choose_palette(settings)
        apply_theme(self, session.palette, settings.text_scale)
        if settings != before:
            remember(settings.updated(session.displaced | {"book": session.own_book}))
        if settings.presenting != before.presenting:
            self.menuBar().setVisible(not settings.presenting)
            state, full = self.windowState(), Qt.WindowState.WindowFullScreen
            self.setWindowState(state | full if settings.presenting else state & ~full)
            if settings.presenting:
                QToolTip.showText(
                    self.geometry().center(), _("Page Down goes on. Esc ends the presentation."), msecShowTime=2500
                )
        if settings.language != before.language:
            QTimer.singleShot(0, self, self._translate)

    def _follow_system(self) -> None:
        if not self.closed and self.session.settings.theme == "system":
            QTimer.singleShot(0, self, self.session.restyled.emit)

    def _translate(self) -> None:
        """Rebuild the panels in the new language. The session, with its document and history, stays."""
        for editor in self.findChildren(Editor):
            if not editor.isHidden():
                editor.commit()
        page, step, stop = self.stage.page.key, self.stage.view.player.index, self.workspace.lesson.index
        typed = self.stage.observations.editor.pending
        self.stage.view.player.pause()
        self.session.dismiss_panels()
        apply_language(self.session.settings, self._qt_texts)
        self.session.undo_stack.retranslate()
        if typed is None:
            self.documents.translate_example()
        self.workspace.hide()
        # A new menu bar would take over the old one's corner widget.
        self.menuBar().setCornerWidget(None)  # type: ignore[arg-type]
        self._title.deleteLater()
        self._build_panels(page)
        if stop is not None and self.workspace.lesson.index is None:
            self.workspace.lesson.go(stop)
        if typed is not None:
            self.stage.observations.field.setText(typed)
        self.stage.view.player.go(step)

    def _show_title(self) -> None:
        session = self.session
        title = shorten(session.scenario.heading or (session.path.stem if session.path else _("Untitled")))
        self.setWindowTitle(title.replace("[*]", "[*][*]") + "[*] — hmmgui")
        self.setWindowModified(session.modified)
        if self._title.text() != literal(title):
            self._title.setText(literal(title))
            self.menuBar().setCornerWidget(self._title)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that no panel wanted. A stepping key counts here whatever modifier is held."""
        if event.key() == Qt.Key.Key_Escape:
            self.session.configure(presenting=False)
            self.stage.setFocus()
        elif found := [each for each in self.workspace.actions() if QKeySequence(event.key()) in each.shortcuts()]:
            found[0].trigger()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and not self.closed:
            focus = self.focusWidget()
            if not isinstance(focus, Editor) or focus is self.stage.observations.field:  # Else an edit has begun.
                self.documents.reload_if_changed()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.take(event.mimeData())
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.closed:
            self.documents.settle(self.shut_down)
        event.setAccepted(self.closed)

    def shut_down(self) -> None:
        """Close without asking."""
        self.closed = True
        if not self.isFullScreen():
            store().setValue("geometry", self.saveGeometry())
        self._preload.stop()
        self.warm_up.stop()
        self.stage.view.player.pause()
        self.session.undo_stack.setClean()
        self.session.jobs.shut_down()
        self.autosave.remove()
        # After a long save or export, the original close event has already been ignored.
        QTimer.singleShot(0, self, self.close)
