"""A position among numbered steps, and playing through them."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)


class Player(QObject):
    moved = Signal()  # The user or the clock changed the index.
    changed = Signal()  # Anything that the transport shows.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.count = 0
        self.speed: float = 1
        self.held = False  # While the page lacks what it needs, a step is remembered but not shown.
        self.caption = ""  # Replaces "Step 3 of 12" where the steps have a better name.
        # A view may take longer strides: (index, +1 or −1) → index.
        self.neighbour: Callable[[int, int], int] = lambda index, direction: index + direction
        self._wanted = 0
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._tick)

    @property
    def index(self) -> int:
        """Clamped to the trace. The step asked for is remembered, and comes back if the trace grows again."""
        return max(0, min(self._wanted, self.count - 1))

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    def reset(self, count: int, index: int | None = None) -> None:
        """Set the number of steps. This does not emit `moved`, so the caller must redraw."""
        self.count = count
        self._wanted = self._wanted if index is None else index
        self.changed.emit()

    def go(self, index: int) -> None:
        self._wanted = max(0, index if not self.count else min(index, self.count - 1))
        if self.count and not self.held:
            self.moved.emit()
        self.changed.emit()

    def step(self, direction: int) -> None:
        self.pause()
        self.go(self.neighbour(self.index, direction) if self.count else 0)

    def jump(self, index: int) -> None:
        self.pause()
        self.go(index)

    def toggle(self) -> None:
        if self.playing or not self.count:
            self.pause()
            return
        self._clock.start(self._interval())
        self.go(0 if self.index == self.count - 1 else self.index)

    def pause(self) -> None:
        if self.playing:
            self._clock.stop()
            self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._clock.setInterval(self._interval())
        self.changed.emit()

    def shift_speed(self, notches: int) -> None:
        self.set_speed(SPEEDS[max(0, min(SPEEDS.index(self.speed) + notches, len(SPEEDS) - 1))])

    def _interval(self) -> int:
        return round(900 / self.speed)

    def _tick(self) -> None:
        if self.count:
            self.go(self.neighbour(self.index, 1))
        if self.index >= self.count - 1:
            self.pause()
