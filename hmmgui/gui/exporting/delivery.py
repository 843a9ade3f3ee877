"""Making an export without holding up the window, and putting it in a file or on the clipboard."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QProgressDialog, QWidget

from hmmgui.errors import InputError
from hmmgui.export.exportable import Exportable, Tick, whole
from hmmgui.files import write_bytes
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import tell
from hmmgui.gui.widgets.file_names import choose_target
from hmmgui.i18n import N_, _
from hmmgui.progress import Cancelled, Progress

T = TypeVar("T")
COPIABLE = (".png", ".svg", ".tex", ".csv", ".tsv", ".md", ".fa", ".py", ".m")


def ask_path(session: Session, parent: QWidget, thing: Exportable, suffixes: list[str]) -> Path | None:
    kinds = {suffix: _(thing.formats[suffix]) for suffix in suffixes}
    subject = re.sub("^[^:：]*[:：]", "", thing.name).strip()  # The extension says “Picture:” or “Table:”.
    name = " ".join(dict.fromkeys([session.scenario.title, subject]))
    # MATLAB runs a script by its file's name, which must be an identifier.
    name = "hmm_check" if suffixes == [".m"] else name
    return choose_target(parent, _("Export"), name, kinds)


def to_file(
    session: Session, parent: QWidget, thing: Exportable, path: Path, then: Callable[[], object] | None = None
) -> None:
    def written(_nothing: None) -> None:
        session.notify(_("Saved as {name}.").format(name=path.name))
        if then:
            then()

    _make(session, parent, thing, path.suffix, f"export {path}", partial(write_bytes, path), written)


def to_clipboard(session: Session, parent: QWidget, thing: Exportable, suffix: str) -> None:
    def store(content: bytes) -> None:
        clipboard = QGuiApplication.clipboard()
        if suffix == ".png":
            clipboard.setImage(QImage.fromData(content))
        elif suffix == ".svg":
            data = QMimeData()
            data.setData("image/svg+xml", content)
            data.setText(content.decode())
            clipboard.setMimeData(data)
        else:
            clipboard.setText(content.decode("utf-8-sig"))
        session.notify(_("Copied."))

    # A spreadsheet splits pasted text at tabs.
    _make(session, parent, thing, ".tsv" if suffix == ".csv" else suffix, "copy", whole, store)


def _make(
    session: Session,
    parent: QWidget,
    thing: Exportable,
    suffix: str,
    lane: str,
    take: Callable[[bytes | Iterable[bytes]], T],
    done: Callable[[T], object],
) -> None:
    """`take` gets the content on a worker, and `done` gets what it returns."""
    run = partial(session.jobs.run, lane, failed=lambda problem: tell(parent, problem), writes=True)

    def make(progress: Progress) -> Callable[[], object]:
        made = thing.make(suffix, progress)
        return partial(paint, made) if callable(made) else partial(done, take(made))

    def paint(painting: Callable[[Tick], bytes]) -> None:
        if (content := _paint(parent, painting)) is not None:
            run(lambda _progress: take(content), done)

    run(make, lambda then: then(), label=N_("Exporting…"))


def _paint(parent: QWidget, painting: Callable[[Tick], bytes]) -> bytes | None:
    dialog = QProgressDialog(_("Exporting…"), _("Cancel"), 0, 1000, parent, minimumDuration=0)
    dialog.setWindowModality(Qt.WindowModality.WindowModal)

    def tick(share: float) -> None:
        dialog.setValue(int(1000 * share))  # A modal one handles the waiting events here.
        if dialog.wasCanceled():
            raise Cancelled

    try:
        return painting(tick)
    except Cancelled:
        return None
    except InputError as error:
        tell(parent, str(error))
        return None
    finally:
        dialog.reset()
        dialog.deleteLater()
