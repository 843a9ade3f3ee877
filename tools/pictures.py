"""Remake the pictures of the README and the manual from the real window: `python -m tools.pictures`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import hmmgui
from hmmgui.gui.state.settings import store
from hmmgui.scenario.examples import course, example

IMAGES = Path(__file__).parents[1] / "docs" / "images"


@contextmanager
def window_in(language):
    store().setValue("language", language)
    window = hmmgui.show()
    window.showNormal()
    yield window
    window.shut_down()


def picture(window) -> Image.Image:
    window.resize(1366, 768)
    QTest.qWait(50)
    while window.session.jobs.busy():
        QTest.qWait(50)
    return ImageQt.fromqpixmap(window.grab()).convert("RGB")


def example_picture(window, name, page) -> Image.Image:
    window.documents.open_example(example(name))
    window.stage.open(page)
    return picture(window)


def viterbi_frames(window) -> Iterator[Image.Image]:
    window.stage.open("viterbi")
    window.stage.toggle_description()
    for _step in range(window.stage.view.player.count):
        yield picture(window)
        QTest.keyClick(window, Qt.Key.Key_Right)


def main():
    IMAGES.mkdir(exist_ok=True)
    for language, suffix in (("zh", "-zh"), ("en", "")):
        with window_in(language) as window:
            frames = list(viterbi_frames(window))
            example_picture(window, "nile", "data").save(IMAGES / f"data{suffix}.png")
        # With one palette, each frame stores only what changed.
        palette = frames[7].quantize()
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames[3:])
        first.save(IMAGES / f"viterbi{suffix}.gif", save_all=True, append_images=rest, duration=1300, loop=0)
    frames[7].save(IMAGES / "window.png")
    with window_in("en") as window:
        example_picture(window, "dishonest-casino", "why").save(IMAGES / "why.png")
        window.documents.open_example(course()[4])
        window.session.configure(presenting=True)
        window.showNormal()
        window.workspace.lesson.go(1)
        picture(window).save(IMAGES / "lesson.png")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        main()
