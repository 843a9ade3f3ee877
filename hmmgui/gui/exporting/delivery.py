"""Making an export without holding up the window, and putting it in a file or on the clipboard."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QProgressDialog, QWidget

from hmmgui.export.exportable import Exportable, Made, Tick
from hmmgui.files import write_bytes
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import tell
from hmmgui.gui.widgets.file_names import choose_target
from hmmgui.i18n import _
from hmmgui.progress import Cancelled

COPIABLE = (".png", ".svg", ".tex", ".csv", ".tsv", ".md", ".py", ".m")


def ask_path(session: Session, parent: QWidget, thing: Exportable, suffixes: list[str]) -> Path | None:
    kinds = {suffix: _(thing.formats[suffix]) for suffix in suffixes}
    name = " ".join(dict.fromkeys([session.scenario.title, thing.name]))
    # MATLAB runs a script by its file's name, which must be an identifier.
    name = "hmm_check" if suffixes == [".m"] else name
    return choose_target(parent, _("Export"), name, kinds)


def to_file(
    session: Session, parent: QWidget, thing: Exportable, path: Path, then: Callable[[], object] | None = None
) -> None:
    lane = f"export {path}"

    def written(_nothing: None) -> None:
        session.notify(_("Saved as {name}.").format(name=path.name))
        if then:
            then()

    def store(content: bytes) -> None:
        session.jobs.run(
            lane,
            lambda _progress: write_bytes(path, content),
            written,
            failed=lambda problem: tell(parent, problem),
            writes=True,
        )

    _make(session, parent, thing, path.suffix, lane, store)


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
    _make(session, parent, thing, ".tsv" if suffix == ".csv" else suffix, "copy", store)


def _make(
    session: Session, parent: QWidget, thing: Exportable, suffix: str, lane: str, store: Callable[[bytes], None]
) -> None:
    def finish(made: Made) -> None:
        if (content := made if isinstance(made, bytes) else _paint(parent, made)) is not None:
            store(content)

    session.jobs.run(
        lane,
        lambda progress: thing.make(suffix, progress),
        finish,
        failed=lambda problem: tell(parent, problem),
        label=_("Exporting…"),
        writes=True,
    )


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
    finally:
        dialog.reset()
        dialog.deleteLater()
