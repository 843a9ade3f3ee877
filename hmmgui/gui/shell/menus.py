"""The menu bar, and the keys that go with it."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from hmmgui.gui.pages import TABS
from hmmgui.gui.shell.documents import recent_files
from hmmgui.gui.shell.model_menu import fill_model_menu, fill_new_menu
from hmmgui.gui.widgets.controls import action
from hmmgui.i18n import LANGUAGES, _
from hmmgui.scenario.examples import course, examples

if TYPE_CHECKING:
    from hmmgui.gui.shell.window import MainWindow

Key = QKeySequence.StandardKey


def build_menus(window: "MainWindow") -> QMenuBar:
    bar = QMenuBar()
    for title, fill in (
        (_("&File"), _file),
        (_("&Edit"), _edit),
        (_("E&xamples"), _examples),
        (_("&Model"), lambda menu, window: fill_model_menu(menu, window.session)),
        (_("&View"), _view),
        (_("&Teach"), _teach),
        (_("&Help"), _help),
    ):
        menu = bar.addMenu(title)
        fill(menu, window)
        # The keys must work while a presentation hides the bar.
        window.workspace.addAction(menu.menuAction())
    return bar


def _later(module: str, function: str, window: "MainWindow") -> Callable[[], object]:
    """A dialog's module is imported when it is asked for."""
    return lambda: getattr(import_module(f"hmmgui.gui.{module}"), function)(window.session, window)


def _refilled(menu: QMenu, fill: Callable[[QMenu], object]) -> None:
    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)


def _file(menu: QMenu, window: "MainWindow") -> None:
    documents = window.documents

    def recent(submenu: QMenu) -> None:
        for path in recent_files():
            action(submenu, str(path), partial(documents.open, path))
        if submenu.isEmpty():
            submenu.addAction(_("None yet")).setEnabled(False)

    fill_new_menu(menu.addMenu(_("New")), documents.adopt)
    action(menu, _("Open…"), documents.choose, Key.Open)
    _refilled(menu.addMenu(_("Open Recent")), recent)
    menu.addSeparator()
    action(menu, _("Save"), documents.save, Key.Save)
    action(menu, _("Save As…"), documents.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    action(menu, _("Export…"), _later("exporting", "export", window), "Ctrl+E")
    menu.addSeparator()
    action(menu, _("Quit"), window.close, "Ctrl+Q")


def _edit(menu: QMenu, window: "MainWindow") -> None:
    stack = window.session.undo_stack
    undo, redo = stack.createUndoAction(menu, _("Undo")), stack.createRedoAction(menu, _("Redo"))
    undo.setShortcuts(Key.Undo)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    menu.addActions([undo, redo])
    menu.addSeparator()
    action(menu, _("Paste Data…"), lambda: window.take(QGuiApplication.clipboard().mimeData()), Key.Paste)


def _examples(menu: QMenu, window: "MainWindow") -> None:
    action(menu, _("Gallery…"), _later("shell.gallery", "show_gallery", window), "Ctrl+G")
    menu.addSeparator()
    for example in examples():
        action(menu, example.title, partial(window.documents.open_example, example))


def _view(menu: QMenu, window: "MainWindow") -> None:
    session, stage = window.session, window.workspace.stage

    def choices(setting: str, names: dict[str, str], submenu: QMenu) -> None:
        for value, name in {"system": _("As the system"), **names}.items():
            chosen = getattr(session.settings, setting) == value
            action(submenu, name, partial(session.configure, **{setting: value}), checked=chosen)

    for number, tab in enumerate(TABS, 1):
        action(menu, _(tab), partial(stage.tabs.choose_tab, tab), f"Ctrl+{number}")
    menu.addSeparator()
    _refilled(menu.addMenu(_("Theme")), partial(choices, "theme", {"light": _("Light"), "dark": _("Dark")}))
    # In both languages, so that a reader of either can find it.
    _refilled(menu.addMenu("Language / 语言"), partial(choices, "language", LANGUAGES))


def _teach(menu: QMenu, window: "MainWindow") -> None:
    session, lesson = window.session, window.workspace.lesson

    def lessons(submenu: QMenu) -> None:
        for example in course():
            action(submenu, example.title, partial(window.documents.open_example, example))

    _refilled(menu.addMenu(_("Course")), lessons)
    menu.addSeparator()
    start = action(menu, _("Start This File’s Lesson"), lesson.start)
    menu.aboutToShow.connect(lambda: start.setEnabled(bool(session.scenario.lesson)))
    action(menu, _("Add a Stop Here…"), lesson.add_stop, "Ctrl+L")
    action(menu, _("Present"), lambda: session.configure(presenting=not session.settings.presenting), "F5")
    menu.addSeparator()
    action(menu, _("New Exercise…"), _later("exporting", "new_exercise", window))


def _help(menu: QMenu, window: "MainWindow") -> None:
    action(menu, _("Manual"), _later("shell.help", "show_manual", window))
    action(menu, _("Keys and Gestures"), _later("shell.help", "show_keys", window), "F1")
    action(menu, _("About hmmgui"), _later("shell.help", "show_about", window))
