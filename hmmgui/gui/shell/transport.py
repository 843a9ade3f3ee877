"""First, back, next, last, play, the slider and the speed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QMenu, QPushButton, QSlider, QWidget

from hmmgui.gui.state.player import SPEEDS, Player
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, button, label, row
from hmmgui.i18n import _


class _Arrow(QPushButton):
    """Painted, because fonts turn ◀ and ▶ into emoji."""

    def __init__(self, name: str, direction: int, to_the_end: bool, clicked: Callable[[], None]) -> None:
        super().__init__("  ", autoDefault=True)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setMinimumWidth(34)
        self._direction, self._to_the_end = direction, to_the_end
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoRepeat(not to_the_end)
        self.clicked.connect(lambda: clicked())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(self._direction * self.height() / 28, self.height() / 28)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().brush(QPalette.ColorRole.ButtonText))
            painter.drawConvexPolygon([QPointF(-5, -5), QPointF(5, 0), QPointF(-5, 5)])
            if self._to_the_end:
                painter.drawRect(5, -5, 2, 10)


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.player = Player(self)
        self.first = _Arrow(_("First step (Home)"), -1, True, lambda: self.player.jump(0))
        self.back = _Arrow(_("Back (←)"), -1, False, lambda: self.player.step(-1))
        self.next = _Arrow(_("Next (→)"), 1, False, lambda: self.player.step(1))
        self.last = _Arrow(_("Last step (End)"), 1, True, lambda: self.player.jump(self.player.count - 1))
        self.play = button("", lambda: self.player.toggle(), _("Play or pause (Space)"), "primary")
        self.play.setMinimumWidth(76)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimumWidth(44)
        self.slider.setAccessibleName(_("Step"))
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self._slide)
        self.caption = label(role="muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.caption.setMinimumWidth(190)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.speed = button("", self._menu, _("Speed (+ and −), and how far one step goes"), "quiet")
        layout = row(
            self.first, self.back, self.next, self.last, self.play, self.slider, self.caption, self.speed, spacing=6
        )
        layout.setStretchFactor(self.slider, 1)
        self.setLayout(layout)
        self.player.changed.connect(self._show)
        session.explained.connect(self._show)

    def follow(self, player: Player) -> None:
        self.player.pause()
        self.player.changed.disconnect(self._show)
        player.set_speed(self.player.speed)
        self.player = player
        player.changed.connect(self._show)
        self._show()

    def _slide(self, index: int) -> None:
        self.player.jump(index)

    def _show(self) -> None:
        player, step = self.player, self._session.step
        # The caption's width must not move the slider under a drag.
        if self.slider.isSliderDown():
            self.caption.setFixedWidth(self.caption.width())
        else:
            self.caption.setMinimumWidth(190)
            self.caption.setMaximumWidth(2000)
        self.slider.blockSignals(True)
        self.slider.setRange(0, max(0, player.count - 1))
        self.slider.setPageStep(max(1, player.count // 10))
        self.slider.setValue(player.index)
        self.slider.blockSignals(False)
        place = player.caption or _("Step {step:,} of {count:,}").format(step=player.index + 1, count=player.count)
        settings = self._session.settings
        crowded = settings.presenting and settings.narrow and player.count > 999
        phase = step.phase if step and not crowded else ""
        self.caption.setText(" · ".join(filter(None, (place, phase))) if player.count else "")
        self.play.setText(_("Pause") if player.playing else _("Play"))
        self.speed.setText(_("Speed {speed:g}× ▾").format(speed=player.speed))

    def _fill_menu(self) -> None:
        self._menu.clear()
        for speed in SPEEDS:
            action(self._menu, f"{speed:g}×", partial(self.player.set_speed, speed), checked=speed == self.player.speed)
        self._menu.addSeparator()
        for stride, text in (
            ("cell", _("Step by cell")),
            ("column", _("Step by column")),
            ("phase", _("Step by phase")),
        ):
            chosen = stride == self._session.settings.stride
            action(self._menu, text, partial(self._session.configure, stride=stride), checked=chosen)
