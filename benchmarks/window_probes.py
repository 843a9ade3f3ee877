"""One measurement inside a real window, printed as JSON. window.py runs each in a process of its own."""

import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTableView

import hmmgui
from hmmgui.gui.importing.opening import import_file
from hmmgui.gui.pages import PAGES
from hmmgui.paths import SCENARIOS
from hmmgui.scenario import Cell, Scenario, Series, Stop
from hmmgui.scenario.edits.values import drag_value

clock = time.process_time if os.environ.get("PROCESSOR_TIME") else time.perf_counter
LEFT, PLAIN, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


def wait(until: Callable[[], object]) -> None:
    """In Qt's own loop, as when a user waits."""
    loop, timer = QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: until() and loop.quit())
    timer.start()
    loop.exec()


def settle(window) -> None:
    for _round in range(3):
        wait(lambda: not window.session.jobs.busy())


def opened(what=None, warm: bool = True):
    """A window that has been on screen for a second or, if `warm`, until it has loaded its kernels."""
    window, ready = hmmgui.show(what), time.perf_counter() + 1
    window.warm_up.start()
    wait(lambda: time.perf_counter() > ready and not (warm and window.warm_up.isActive()))
    settle(window)
    return window


def median_frame(action: Callable[[int], object]) -> float:
    times = []
    for number in range(60):
        began = clock()
        action(number)
        QApplication.processEvents()
        times.append(clock() - began)
    return statistics.median(times)


def longest_stall(work: Callable[[], object]) -> float:
    beats, timer = [clock()], QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(clock()))
    timer.start()
    work()
    beats.append(clock())
    return max(after - before for before, after in itertools.pairwise(beats))


def casino(length: int) -> Scenario:
    scenario = hmmgui.load(SCENARIOS / "dishonest-casino.json")
    return replace(scenario, sequences=(Series(np.resize(scenario.sequences[0].observations, length)),))


def measurements(length: int) -> Scenario:
    model = hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], hmmgui.Gaussian([0, 2], [1, 1]))
    times = np.datetime64("2000-01-01T00:00") + np.arange(length)
    return replace(Scenario.of(model), sequences=(Series(hmmgui.sample(model, length, 0).observations, times=times),))


def sequences(count: int) -> Scenario:
    scenario = casino(20 * count)
    return replace(scenario, sequences=tuple(map(Series, scenario.sequences[0].observations.reshape(count, -1))))


def dense(n: int) -> Scenario:
    random = np.random.default_rng(0)
    start, transition, emission = (random.dirichlet(np.ones(k), rows) for rows, k in ((1, n), (n, n), (n, 20)))
    scenario = Scenario.of(hmmgui.HMM(start[0], transition, hmmgui.Categorical(emission)))
    return replace(scenario, sequences=(Series(random.integers(20, size=200)),))


def profile(columns: int) -> Scenario:
    random, shape = np.random.default_rng(0), (4, columns)
    letters = np.where(random.random(shape) < 0.1, "-", random.choice(list("ACDEFGHIKLMNPQRSTVWY"), shape))
    return hmmgui.profile(["".join(row) for row in letters])


def lesson(stops: int) -> Scenario:
    """On 100,000 steps. Every other stop has numbers of its own."""
    scene = replace(casino(100_000), lesson=())
    scenes = (drag_value(scene, Cell("transition", 0, 1), k / stops) if k % 2 else scene for k in range(stops))
    return replace(scene, lesson=tuple(Stop("viterbi", "Look.", each, step=k) for k, each in enumerate(scenes)))


def drag_a_cell(window, then: Callable[[], object] = lambda: None) -> float:
    table = next(each for each in window.findChildren(QTableView) if each.accessibleName() == "Transitions")
    centre = table.visualRect(table.model().index(0, 1)).center()
    QTest.mousePress(table.viewport(), LEFT, PLAIN, centre)
    before = window.session.revision
    direction = -1 if window.scenario.transition.values[0, 0] > 0.5 else 1

    def move(number: int) -> None:
        QTest.mouseMove(table.viewport(), centre + QPoint(direction * (12 + number % 10 * 4), 0))
        then()

    seconds = median_frame(move)
    QTest.mouseRelease(table.viewport(), LEFT, PLAIN, centre)
    assert window.session.revision > before + 40, "the drag changed nothing"
    return seconds


def steps(length: str) -> dict[str, float]:
    window = opened(casino(int(length)))
    window.stage.open("viterbi")
    settle(window)
    canvas, player = window.stage.view.panel.canvas, window.stage.view.player

    def wheel(number: int, keys: Qt.KeyboardModifier, run: int) -> None:
        turn, at = QPoint(0, 120 if number // run % 2 else -120), QPointF(400, 100)
        QApplication.sendEvent(
            canvas,
            QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False),
        )

    times = {
        "jump": median_frame(
            lambda number: window.stage.transport.slider.setValue(number * 37 % 60 * player.count // 60)
        )
    }
    player.jump(player.count // 5)
    times["step"] = median_frame(lambda _number: QTest.keyClick(window, Qt.Key.Key_Right))
    times["scroll"] = median_frame(lambda number: wheel(number + 10, PLAIN, 10))
    times["zoom"] = median_frame(lambda number: wheel(number, CTRL, 3))
    return times


def edit(name: str) -> float:
    window = opened(SCENARIOS / f"{name}.json")
    window.stage.open("viterbi")
    settle(window)
    QTest.keyClick(window, Qt.Key.Key_End)
    return drag_a_cell(window, lambda: window.session.jobs.busy(window.stage.view.lane) and settle(window))


def import_data(window, file: str) -> None:
    import_file(window.session, window, Path(file))
    wait(lambda: QApplication.activeModalWidget() or not window.session.jobs.busy())
    if dialog := QApplication.activeModalWidget():
        QTest.mouseClick(dialog.go, LEFT)
    settle(window)
    assert len(window.session.series) == 1_000_000 and window.stage.current


def fasta(file: str) -> float:
    window = opened(SCENARIOS / "dna.json")
    began = clock()
    import_data(window, file)
    assert window.stage.page.key == "data"
    return clock() - began


def stall_warming(_folder: str) -> float:
    window = hmmgui.show()
    settle(window)
    window.warm_up.start()
    return longest_stall(lambda: wait(lambda: not window.warm_up.isActive()))


def stall_import(file: str) -> float:
    window = opened(SCENARIOS / "dna.json", warm=False)
    return longest_stall(lambda: import_data(window, file))


def stall_opening(scenario: Scenario, folder: str, then: Callable[..., object]) -> float:
    hmmgui.save(scenario, Path(folder, "large.json"))
    window = opened()
    return longest_stall(lambda: (window.documents.open(Path(folder, "large.json")), settle(window), then(window)))


def visit_pages(window) -> None:
    for page in [key for key in PAGES if key != "em"]:
        window.stage.open(page)
        settle(window)


def stall_pages(folder: str) -> float:
    return stall_opening(casino(1_000_000), folder, visit_pages)


def stall_variables(folder: str) -> float:
    def visit(window) -> None:
        for page in ("forward", "paths", "viterbi"):
            window.stage.open(page)
            for _step in range(5):
                settle(window)
                QTest.keyClick(window, Qt.Key.Key_Right)
        window.stage.open("data")
        for row in range(0, 500, 100):
            settle(window)
            window.stage.view.series.bar.setValue(row)

    parts = [hmmgui.Gaussian(means, np.ones(3)) for means in np.random.default_rng(0).normal(size=(500, 3))]
    model = hmmgui.HMM(np.full(3, 1 / 3), 0.9 * np.eye(3) + 0.1 / 3, hmmgui.Independent(parts))
    series = Series(hmmgui.sample(model, 300, 0).observations)
    return stall_opening(replace(Scenario.of(model), sequences=(series,)), folder, visit)


def stall_profile(folder: str) -> float:
    return stall_opening(profile(150), folder, visit_pages)


def stall_train(folder: str) -> float:
    def train(window) -> None:
        window.stage.open("em")
        settle(window)
        window.stage.open("fit")
        settle(window)
        QTest.mouseClick(window.stage.view.go, LEFT)
        enough = time.perf_counter() + 5
        wait(lambda: time.perf_counter() > enough)
        QTest.mouseClick(window.workspace.status.cancel, LEFT)
        settle(window)

    return stall_opening(casino(1_000_000), folder, train)


def stall_wide(folder: str) -> float:
    return stall_opening(dense(1000), folder, lambda window: (drag_a_cell(window), settle(window)))


def document(folder: str, kind: str, size: str) -> dict[str, tuple[float, float]]:
    """For each action, the time until all is drawn, and the longest stall."""
    hmmgui.save(globals()[kind](int(size)), path := Path(folder, "large.json"))
    window, times = opened(), {}
    session = window.session

    def measure(name: str, action: Callable[[], object]) -> None:
        began = clock()
        stall = longest_stall(lambda: (action(), settle(window)))
        times[name] = clock() - began, stall

    measure("open", lambda: window.documents.open(path))
    measure("edit", lambda: session.edit("", lambda old: drag_value(old, Cell("transition", 0, 1), 0.3)))
    wait(lambda: session.jobs.busy("autosave") or window.autosave.path.exists())
    measure("autosave", lambda: None)
    measure("save", window.documents.save)
    assert not session.modified
    measure("undo", session.undo_stack.undo)
    measure("redo", session.undo_stack.redo)
    return times


if __name__ == "__main__":
    application = QApplication([])
    application.setStyle("Fusion")
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])), flush=True)
    for window in application.topLevelWidgets():
        if hasattr(window, "warm_up"):
            window.warm_up.stop()
    os._exit(0)  # Closing would ask about the unsaved edits.
