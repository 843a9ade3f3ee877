"""The keys that step, wherever the focus is. A field that is being typed in keeps them for itself."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut

from hmmgui.gui.shell.workspace import Workspace
from hmmgui.gui.state.session import Session

Key = Qt.Key


class SteppingKeys(QObject):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._session, self._workspace = session, workspace
        transport = workspace.stage.transport
        self._keys: dict[int, Callable[[], object]] = {
            Key.Key_Right: transport.next.click,
            Key.Key_Left: transport.back.click,
            Key.Key_Home: transport.first.click,
            Key.Key_End: transport.last.click,
            Key.Key_Space: transport.play.click,
            Key.Key_Plus: lambda: transport.player.shift_speed(1),
            Key.Key_Equal: lambda: transport.player.shift_speed(1),
            Key.Key_Minus: lambda: transport.player.shift_speed(-1),
            Key.Key_PageDown: partial(self._turn, 1),
            Key.Key_PageUp: partial(self._turn, -1),
        }
        self._shortcuts = [QShortcut(QKeySequence(key), workspace, act) for key, act in self._keys.items()]
        workspace.stage.page_changed.connect(self._enable)

    def press(self, event: QKeyEvent) -> bool:
        """For a key that reaches the window itself, as Escape does when no panel wants it."""
        if event.key() == Key.Key_Escape:
            self._session.configure(presenting=False)
            self._workspace.stage.setFocus()
        elif event.key() in self._keys and self._workspace.stage.page.stepped:
            self._keys[event.key()]()
        else:
            return False
        return True

    def _enable(self) -> None:
        """On a page with no steps, lists and check boxes get their usual keys back."""
        for key, shortcut in zip(self._keys, self._shortcuts, strict=True):
            shortcut.setEnabled(self._workspace.stage.page.stepped or key in (Key.Key_PageDown, Key.Key_PageUp))

    def _turn(self, direction: int) -> None:
        """A clicker has only these two keys: they turn a lesson's stops, or else step."""
        if self._workspace.lesson.index is None:
            self._keys[Key.Key_Right if direction > 0 else Key.Key_Left]()
        else:
            self._workspace.lesson.turn(direction)
