"""Someone who clicks, drags and types at random. Events enter by the window, as the desktop's would."""

import random
from collections import Counter, deque

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QThread, QTimer
from PySide6.QtGui import QHelpEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSplitterHandle,
    QWidget,
)

from hmmgui.gui.pages import PAGES, TABS
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from tests.gui.odd_files import NUMBERS, PASTES, WORDS

LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier
MODIFIERS = [PLAIN] * 4 + [Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier]
STEPPING = ["Right", "Right", "Right", "Left", "End", "Home", "Space", "+", "-", "PgDown", "PgUp"]
EDITING = ["Return", "Esc", "Tab", "Shift+Tab", "Del", "Backspace", "F2", "Ins", "Up", "Down", "Ctrl+A", "Ctrl+C"]
SHORTCUTS = ["Ctrl+Z"] * 6 + ["Ctrl+Y"] * 3 + ["Ctrl+S", "Ctrl+Shift+S", "Ctrl+E", "Ctrl+L", "Ctrl+G", "F5", "F1"]
WEIGHTS = {
    "press_button": 20,
    "click": 16,
    "drag": 7,
    "wheel": 4,
    "hover": 3,
    "step": 10,
    "key": 6,
    "shortcut": 7,
    "fill_in": 9,
    "paste": 2,
    "use_menu": 6,
    "turn_page": 9,
    "open_file": 3,
    "resize": 1,
}


class HastyUser:
    def __init__(self, window, seed, files):
        self.window, self.random, self.files = window, random.Random(seed), files
        self.counts, self.trail = Counter(), deque(maxlen=12)
        self._answering = 1  # The walk has an event loop around it, as the program has.
        self._watch()

    def act(self):
        front = self.front()
        if front is self.window:
            self.window.activateWindow()
            self.window.windowHandle().resize(self.window.size())  # Offscreen, a full screen may be too small for it.
            name = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
        elif isinstance(front, QMenu):
            name = "pick"
        else:
            name = self.random.choice(["press_button"] * 4 + ["click", "fill_in", "fill_in", "key", "answer"])
        self.counts[name] += 1
        self.trail.append(f"{name} in {type(front).__name__}, on {self.window.stage.page.key}")
        getattr(self, name)()
        QApplication.processEvents()

    def front(self):
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window

    def _watch(self):
        """A dialog with its own event loop holds up the action that opened it, so it is answered from a timer."""
        QTimer.singleShot(5, self.window, self._watch)
        if QThread.currentThread().loopLevel() > self._answering and self.front() is not self.window:
            self._answering += 1
            try:
                self.act()
            finally:
                self._answering -= 1

    def _any(self, *kinds):
        front = self.front()
        # The page's own controls are few beside the window's, and would seldom get their turn.
        parts = [self.window.stage.view] * 2 + [self.window.workspace] * 3
        within = self.random.choice(parts) if front is self.window else front
        found = [
            widget
            for widget in within.findChildren(QWidget)
            if isinstance(widget, kinds) and widget.isEnabled() and widget.window() is front
        ]
        found = [widget for widget in found if not widget.visibleRegion().isEmpty()]
        if not found:
            return None
        widget = self.random.choice(found)
        text = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
        self.trail.append(f"  {type(widget).__name__} {text}")
        return widget

    def _spot(self, widget):
        """In the widget's window; on a drawing, more often than not on something that answers."""
        x, y = self.random.random() ** 1.5 * widget.width(), self.random.random() ** 1.5 * widget.height()
        if isinstance(widget, Canvas):
            for _attempt in range(self.random.choice([0, 20, 20])):
                if widget.target_at(QPointF(x, y)) is None:
                    x, y = self.random.random() * widget.width(), self.random.random() * widget.height()
        return widget.mapTo(widget.window(), QPoint(int(x), int(y)))

    def _surface(self):
        return self._any(Canvas, PlotCanvas, QAbstractScrollArea, QComboBox, QAbstractSpinBox, QSplitterHandle)

    def _click_on(self, widget, point=None):
        top = widget.window()
        self._click_at(top.windowHandle(), widget.mapTo(top, point or widget.rect().center()))

    def _click_at(self, handle, spot, button=LEFT, modifier=PLAIN, times=1):
        """QTest's own clicks would go on to a window that their first half has closed."""
        for number, send in enumerate([QTest.mousePress, QTest.mouseRelease] * times, 1):
            if handle in QApplication.topLevelWindows():
                send(handle, button, modifier, spot, 1 if number < 2 * times else -1)

    def _press(self, keys):
        self.trail.append(f"  {keys}")
        combination = QKeySequence(keys)[0]
        handle = self.front().windowHandle()
        for send in (QTest.keyPress, QTest.keyRelease):
            if handle in QApplication.topLevelWindows():
                send(handle, combination.key(), combination.keyboardModifiers())

    def _type(self, text):
        self.trail.append(f"  {text[:30]!r}")
        for piece in text if len(text) < 6 else [text[:3], text[3:]]:
            if focus := QApplication.focusWidget():
                QApplication.sendEvent(focus, QKeyEvent(QEvent.Type.KeyPress, 0, PLAIN, piece))

    def _text(self):
        scenario = self.window.scenario
        names = [*scenario.states[:5], *scenario.symbols[:5]] or WORDS
        sequence = ", ".join(self.random.choices(scenario.symbols or scenario.states or WORDS, k=4))
        return self.random.choice(self.random.choice([NUMBERS, NUMBERS, WORDS, names, [sequence]]))

    def press_button(self):
        if widget := self._any(QAbstractButton):
            top, times = widget.window(), self.random.choice([1, 1, 1, 2])
            self._click_at(top.windowHandle(), widget.mapTo(top, QPoint(8, widget.height() // 2)), times=times)

    def click(self):
        if widget := self._surface():
            handle, spot, how = widget.window().windowHandle(), self._spot(widget), self.random.random()
            self._click_at(handle, spot, RIGHT if how > 0.8 else LEFT, self.random.choice(MODIFIERS), 1 + (how < 0.25))
            if how < 0.4 and not isinstance(QApplication.focusWidget(), QAbstractSpinBox):
                self._type(self._text())
                if self.random.random() < 0.7:
                    self._press("Return")

    def drag(self):
        if widget := self._surface():
            handle, modifier = widget.window().windowHandle(), self.random.choice(MODIFIERS)
            start, *way = (self._spot(widget) for _point in range(3))
            QTest.mousePress(handle, LEFT, modifier, start)
            for point in way:
                if self.random.random() < 0.1 and self.front() is self.window:
                    self._press(self.random.choice(["Esc", "Ctrl+Z", "Del", "Right", "Ctrl+6"]))
                if handle in QApplication.topLevelWindows():
                    QTest.mouseMove(handle, point)
            if handle in QApplication.topLevelWindows():
                QTest.mouseRelease(handle, LEFT, modifier, way[-1])

    def wheel(self):
        if widget := self._surface():
            turn, keys = QPoint(0, 120 * self.random.choice([-9, -1, 1, 9])), self.random.choice(MODIFIERS[3:])
            QTest.wheelEvent(widget.window().windowHandle(), QPointF(self._spot(widget)), turn, QPoint(), keys)

    def hover(self):
        if widget := self._surface():
            top, spot = widget.window(), self._spot(widget)
            QTest.mouseMove(top.windowHandle(), spot)
            if under := top.childAt(spot):
                tip = QHelpEvent(QEvent.Type.ToolTip, under.mapFrom(top, spot), top.mapToGlobal(spot))
                QApplication.sendEvent(under, tip)

    def step(self):
        self._press(self.random.choice(STEPPING))

    def key(self):
        self._press(self.random.choice(EDITING))

    def shortcut(self):
        self._press(self.random.choice(SHORTCUTS))

    def fill_in(self):
        if widget := self._any(QLineEdit, QPlainTextEdit):
            counts = isinstance(widget.parent(), QAbstractSpinBox)
            self._click_on(widget)
            self._press(self.random.choice(["Ctrl+A", "Ctrl+A", "Ctrl+A" if counts else "End"]))
            self._type(self.random.choice(["0", "1", "2", "3", "12", "x"]) if counts else self._text())
            if self.random.random() < 0.7:
                self._press(self.random.choice(["Return", "Return", "Tab", "Esc"]))

    def paste(self):
        QApplication.clipboard().setText(self.random.choice([*PASTES, self._text()]))
        if widget := self._any(QAbstractItemView, QLineEdit, Canvas):
            self._click_on(widget)
        self._press("Ctrl+V")

    def use_menu(self):
        bar = self.window.menuBar()
        if bar.isVisible():
            menus = [bar.actionGeometry(menu).center() for menu in bar.actions()]
            title = QPoint(bar.width() - 20, bar.height() // 2)
            self._click_on(bar, self.random.choice([*menus, menus[3], title]))
        else:
            self._press("Esc")

    def pick(self):
        menu = self.front()
        actions = [
            action
            for action in menu.actions()
            if action.isEnabled() and action.isVisible() and not action.isSeparator()
            if action.shortcut() != QKeySequence("Ctrl+Q")
        ]
        if not actions or self.random.random() < 0.1:
            menu.close()
        elif not (action := self.random.choice(actions)).text():
            self.random.choice([self.press_button, self.click, self.fill_in])()
        else:
            self.trail.append(f"  {action.text()}")
            menu.setActiveAction(action)
            if not action.menu():
                self._press("Return")

    def answer(self):
        self._press(self.random.choice(["Return", "Esc"]) if isinstance(self.front(), QDialog) else "Esc")

    def turn_page(self):
        tabs, key = self.window.stage.tabs, self.random.choice([*PAGES, "fit", "fit", "em", "why"])
        for number in range(1, len(tabs.tab_buttons) + 1):
            if any(page.key == key for page in list(TABS.values())[number - 1]):
                self._press(f"Ctrl+{number}")
        if tabs.page_buttons[key].isVisible():
            self._click_on(tabs.page_buttons[key])
        if self.window.stage.page.key in ("fit", "lab"):
            self._click_on(self.window.stage.view.go)

    def open_file(self):
        self._press("Ctrl+O")

    def resize(self):
        self.window.resize(*self.random.choice([(1366, 768), (1366, 768), (300, 200), (1000, 600), (1920, 1080)]))
