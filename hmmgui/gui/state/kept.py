"""What a lesson's stop keeps of a page or a panel, and putting it back. A file may hold any value under any key."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QSignalBlocker, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QSpinBox,
    QTableView,
)

from hmmgui.gui.state.jobs import Jobs
from hmmgui.gui.state.results import CachedResult

Value = str | int | bool
Field = QSpinBox | QDoubleSpinBox | QLineEdit | QComboBox | QAbstractButton
_LARGEST = 2**31 - 1  # Qt's.


class Kept(NamedTuple):
    """None stands for the usual value, which a stop leaves out."""

    get: Callable[[], Value | None]
    put: Callable[[Value | None], object]
    late: bool = False  # It needs the page's result, as a scroll or a selection does, and `put` redraws by itself.


def values_of(kept: Mapping[str, Kept]) -> dict[str, Value]:
    return {key: value for key, each in kept.items() if (value := each.get()) is not None}


def packed(*numbers: float) -> str:
    return " ".join(f"{number:.12g}" for number in numbers)


def unpacked(value: Value | None, count: int | None = None) -> list[float]:
    """Empty unless the value is so many numbers."""
    with suppress(ValueError):
        numbers = [float(word) for word in str(value).split()]
        if all(map(math.isfinite, numbers)) and count in (None, len(numbers)):
            return numbers
    return []


def integers(value: Value | None, count: int | None = None) -> list[int]:
    return [max(-_LARGEST, min(round(number), _LARGEST)) for number in unpacked(value, count)]


def whole(value: Value | None, usual: int) -> int:
    return next(iter(integers(value, 1)), usual)


def field(widget: Field, usual: Value = 0) -> Kept:
    """Its signals are not sent. `usual` is needed where the field does not begin at 0, empty or unticked."""

    def get() -> Value | None:
        value: Value
        if isinstance(widget, QLineEdit):
            return widget.text() or None
        if isinstance(widget, QDoubleSpinBox):
            return None if widget.value() == usual else packed(widget.value())
        if isinstance(widget, QAbstractButton):
            value = widget.isChecked()
        else:
            value = widget.value() if isinstance(widget, QSpinBox) else max(0, widget.currentIndex())
        return None if value == usual else value

    def put(value: Value | None) -> None:
        with QSignalBlocker(widget):
            if isinstance(widget, QLineEdit):
                widget.setText("" if value is None else str(value))
            elif isinstance(widget, QAbstractButton):
                widget.setChecked(bool(usual if value is None else value))
            elif isinstance(widget, QDoubleSpinBox):
                widget.setValue(next(iter(unpacked(value, 1)), float(usual)))
            elif isinstance(widget, QSpinBox):
                widget.setValue(whole(value, int(usual)))
            else:
                index = whole(value, int(usual))
                widget.setCurrentIndex(index if 0 <= index < widget.count() else 0)

    return Kept(get, put)


def redrawn(kept: Kept, draw: Callable[[], object]) -> Kept:
    """A field that chooses within a result."""
    return Kept(kept.get, lambda value: (kept.put(value), draw()), late=True)


def attribute(owner: object, name: str, usual: Value | None, among: Collection[Value] = ()) -> Kept:
    """One of `among`, or else a whole number from 0."""

    def put(value: Value | None) -> None:
        setattr(owner, name, (value if value in among else usual) if among else max(0, whole(value, int(usual or 0))))

    return Kept(lambda: None if getattr(owner, name) == usual else getattr(owner, name), put)


def bars(*sliders: QAbstractSlider) -> Kept:
    def put(value: Value | None) -> None:
        for slider, place in zip(sliders, integers(value, len(sliders)) or [0] * len(sliders), strict=True):
            slider.setValue(place)

    def get() -> Value | None:
        scrolls = any(slider.maximum() > slider.minimum() for slider in sliders)
        return packed(*(slider.value() for slider in sliders)) if scrolls else None

    return Kept(get, put, late=True)


def scrolled(key: str, area: QAbstractScrollArea) -> dict[str, Kept]:
    """Nothing while it is hidden."""
    kept = bars(area.horizontalScrollBar(), area.verticalScrollBar())
    return {f"{key}_scroll": kept._replace(get=lambda: kept.get() if area.isVisible() else None)}


def selected_row(key: str, view: QTableView) -> dict[str, Kept]:
    """Its selected row, counted from 1, and its scroll."""

    def get() -> Value | None:
        selection = view.selectionModel().selection()
        return selection.first().top() + 1 if view.isVisible() and not selection.isEmpty() else None

    def put(value: Value | None) -> None:
        if value is not None:
            view.selectRow(whole(value, 0) - 1)

    return {f"{key}_row": Kept(get, put, late=True), **scrolled(key, view)}


def selected_cell(key: str, view: QTableView) -> dict[str, Kept]:
    def get() -> Value | None:
        index = view.currentIndex()
        return packed(index.row(), index.column()) if view.selectionModel().hasSelection() else None

    def put(value: Value | None) -> None:
        view.clearSelection()
        if place := integers(value, 2):
            view.setCurrentIndex(view.model().index(place[0], place[1]))

    return {f"{key}_cell": Kept(get, put, late=True), **scrolled(key, view)}


def rerun(run: CachedResult[Any], fields: Mapping[str, Kept], start: Callable[[], object]) -> dict[str, Kept]:
    """For a page that runs when asked. A stop keeps the fields that gave the result, and runs it again."""

    def shown() -> bool:
        return run.busy or run.result is not None

    def as_run(key: str) -> Value | None:
        return run.asked_with.get(key) if shown() else fields[key].get()

    def put(value: Value | None) -> None:
        if value and not (shown() and run.asked_with == values_of(fields)):
            run.clear()
            start()
            run.for_stop = True
        elif not value and run.for_stop:  # A result that the user asked for is not thrown away.
            run.clear()

    kept = {key: each._replace(get=partial(as_run, key)) for key, each in fields.items()}
    return kept | {"run": Kept(lambda: shown() or None, put)}


class Restorer(QTimer):
    """Puts values back in order. Each late one waits for the jobs that were started before it."""

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent, interval=5)
        self._jobs = jobs
        self._left: Iterator[bool] = iter(())
        self.timeout.connect(self._go_on)

    def restore(
        self,
        kept: Mapping[str, Kept],
        values: Mapping[str, Value],
        show: Callable[[], object],
        then: Callable[[], bool],
    ) -> None:
        """`show` brings the page up to date with its fields. `then` says whether to scroll and select too."""

        def places() -> Iterator[bool]:
            if then():
                yield True
                for key, each in kept.items():
                    if each.late and key in values and each.get() != values[key]:
                        each.put(values[key])
                        yield True

        self.stop()
        for key, each in kept.items():
            each.put(None if each.late else values.get(key))
        show()
        for key, each in kept.items():  # A list has its entries only once the page has been shown.
            if not each.late and each.get() != values.get(key):
                each.put(values.get(key))
                show()
        self._left = places()
        self.start()

    def afterwards(self, action: Callable[[], object]) -> None:
        """Run it once the jobs are done and everything is put back, unless this is stopped first."""
        before = self._left if self.isActive() else iter(())

        def left() -> Iterator[bool]:
            yield from before
            QTimer.singleShot(0, self, action)

        self._left = left()
        self.start()

    def _go_on(self) -> None:
        if not self._jobs.busy() and not next(self._left, False):
            self.stop()
