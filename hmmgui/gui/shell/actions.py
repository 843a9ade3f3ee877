"""The window's actions, each declared once. The menus, the shortcuts and the help's list of keys come from here."""

import sys
from collections.abc import Iterable
from functools import partial

from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from hmmgui.gui.pages import TABS
from hmmgui.gui.shell.documents import Documents, recent_files
from hmmgui.gui.shell.gallery import show_gallery
from hmmgui.gui.shell.help import show_about, show_keys, show_manual
from hmmgui.gui.shell.mac import add_editing_items
from hmmgui.gui.shell.menus import Action, Menu
from hmmgui.gui.shell.model_menu import model_items, new_items
from hmmgui.gui.shell.workspace import Workspace
from hmmgui.gui.state.session import Session
from hmmgui.i18n import LANGUAGES, _
from hmmgui.scenario.examples import Example, course, examples

Key = QKeySequence.StandardKey


def stepping_actions(workspace: Workspace) -> list[Action]:
    """These have keys but no menu, and work only on a page that has steps."""
    transport = workspace.stage.transport
    return [
        Action(_("Next step"), partial(workspace.arrow, 1), ["Right"]),
        Action(_("Previous step"), partial(workspace.arrow, -1), ["Left"]),
        Action(_("First step"), transport.first.click, ["Home"]),
        Action(_("Last step"), transport.last.click, ["End"]),
        Action(_("Play or pause"), transport.play.click, ["Space"]),
        Action(_("Faster"), lambda: transport.player.shift_speed(1), ["+", "="]),
        Action(_("Slower"), lambda: transport.player.shift_speed(-1), ["-"]),
    ]


def clicker_actions(workspace: Workspace) -> list[Action]:
    return [
        Action(_("Next step, then a lesson’s next stop"), partial(workspace.click, 1), ["PgDown"]),
        Action(_("Previous step, then the previous stop"), partial(workspace.click, -1), ["PgUp"]),
        Action(_("Next stop"), partial(workspace.lesson.turn, 1), ["Shift+PgDown"]),
        Action(_("Previous stop"), partial(workspace.lesson.turn, -1), ["Shift+PgUp"]),
    ]


def menus(window: QMainWindow, session: Session, documents: Documents, workspace: Workspace) -> list[Menu]:
    lesson, stack, tabs = workspace.lesson, session.undo_stack, workspace.stage.tabs
    on_mac = sys.platform == "darwin"

    def export() -> None:
        from hmmgui.gui.exporting.dialog import export

        if documents.commit_typing():
            export(session, window, workspace.on_screen())

    def hand_in() -> None:
        from hmmgui.gui.exporting.sections import open_hand_in

        if documents.commit_typing():
            open_hand_in(session, window, workspace.on_screen())

    def question_sheet() -> None:
        from hmmgui.gui.exporting.sections import open_sheet

        if documents.commit_typing():
            open_sheet(session, window)

    def add_stop() -> None:
        if documents.commit_typing():
            lesson.add_stop()

    def paste_data() -> None:
        documents.take(QGuiApplication.clipboard().mimeData())

    def editing(menu: QMenu) -> None:
        undo, redo = stack.createUndoAction(menu, _("Undo")), stack.createRedoAction(menu, _("Redo"))
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([undo, redo])
        if on_mac:
            add_editing_items(menu, paste_data)

    def new_exercise() -> None:
        from hmmgui.gui.exporting.exercise import new_exercise

        new_exercise(session, window)

    def opening(listed: Iterable[Example]) -> list[Action]:
        return [Action(example.title, partial(documents.open_example, example)) for example in listed]

    def choices(setting: str, names: dict[str, str]) -> list[Action]:
        now = getattr(session.settings, setting)
        return [
            Action(name, partial(session.configure, **{setting: value}), checked=value == now)
            for value, name in {"system": _("As the system"), **names}.items()
        ]

    file = [
        Menu(_("New"), new_items(window, session, documents.adopt)),
        Action(_("Open…"), documents.choose, [Key.Open]),
        Menu(_("Open Recent"), listing=lambda: [Action(str(p), partial(documents.open, p)) for p in recent_files()]),
        None,
        Action(_("Save"), documents.save, [Key.Save]),
        Action(_("Save As…"), documents.save_as, ["Ctrl+Shift+S"]),
        None,
        Action(_("Export…"), export, ["Ctrl+E"]),
        Action(_("Hand In…"), hand_in, ["Ctrl+P"]),
        None,
        Action(_("Quit"), window.close, ["Ctrl+Q"]),
    ]
    paste = Action(_("Paste Data…"), paste_data, [] if on_mac else [Key.Paste])
    gallery = Action(_("Gallery…"), partial(show_gallery, session, window, documents.open_example), ["Ctrl+G"])
    view = [
        *(Action(_(tab), partial(tabs.choose_tab, tab), [f"Ctrl+{number}"]) for number, tab in enumerate(TABS, 1)),
        None,
        Action(_("Hide or Show the Model"), workspace.toggle_model, ["Ctrl+B"]),
        Action(_("Hide or Show the Description"), workspace.stage.toggle_description),
        Menu(_("Theme"), listing=partial(choices, "theme", {"light": _("Light"), "dark": _("Dark")})),
        # In both languages, so that a reader of either can find it.
        Menu("Language / 语言", listing=partial(choices, "language", LANGUAGES)),
    ]
    teach = [
        Menu(_("Course"), listing=lambda: opening(course())),
        None,
        Action(_("Start This File’s Lesson"), lesson.start, enabled=lambda: bool(session.scenario.lesson)),
        Action(_("Add a Stop Here…"), add_stop, ["Ctrl+L"]),
        Action(_("Present"), lambda: session.configure(presenting=not session.settings.presenting), ["F5"]),
        None,
        Action(_("New Exercise…"), new_exercise),
        Action(_("Question Sheet on This Model…"), question_sheet),
    ]
    stepping = stepping_actions(workspace) + clicker_actions(workspace)
    helping = [
        Action(_("Manual"), partial(show_manual, window)),
        Action(_("Keys and Gestures"), partial(show_keys, window, stepping), ["F1"]),
        Action(_("About hmmgui"), partial(show_about, window)),
    ]
    return [
        Menu(_("&File"), file),
        Menu(_("&Edit"), [None, paste], fill=editing),
        Menu(_("E&xamples"), [gallery, None, *opening(examples())]),
        Menu(_("&Model"), model_items(window, session)),
        Menu(_("&View"), view),
        Menu(_("&Teach"), teach),
        Menu(_("&Help"), helping),
    ]
