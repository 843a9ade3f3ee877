"""Small parts that the Learn pages share."""

from collections.abc import Iterable, Mapping
from html import escape

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QLabel,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from hmmgui.figures.palette import Palette
from hmmgui.gui.widgets.controls import button, column, label, plain_tip
from hmmgui.i18n import _, retranslated
from hmmgui.learning import Diagnosis
from hmmgui.steps.rendering import raised_exponents

_LEAST_ROOM = 300  # The height below which a drop-down never scrolls.


def whole_field(name: str, least: int, most: int, value: int, tip: str) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, value=value)
    box.setKeyboardTracking(False)
    box.setAccessibleName(name)
    box.setToolTip(plain_tip(tip))
    return box


def seed_field() -> QSpinBox:
    return whole_field(_("Seed"), 0, 999_999, 0, _("The same seed gives the same result."))


def pseudocount_field() -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=4, maximum=1e6, singleStep=0.5)
    box.setKeyboardTracking(False)
    box.setAccessibleName(_("Pseudocount"))
    box.setToolTip(plain_tip(_("Added to every count, so that what the data happens to lack stays possible.")))
    return box


def check_field(name: str, tip: str) -> QCheckBox:
    box = QCheckBox(name)
    box.setToolTip(plain_tip(tip))
    return box


def viterbi_field() -> QCheckBox:
    return check_field(_("Viterbi training"), _("Count along the best path only, instead of weighing all paths."))


class Options(QFrame):
    """Fields that drop down from `button`. Each is labelled with its accessible name."""

    def __init__(self, parent: QWidget, *fields: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("role", "card")
        self._first = fields[0]
        inner = QWidget()
        form = QFormLayout(inner)
        for field in fields:
            if isinstance(field, QCheckBox):
                form.addRow(field)
            else:
                form.addRow(label(field.accessibleName()), field)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(inner)
        inner.setAutoFillBackground(False)
        self.setLayout(column(self._scroll))
        self._form = form
        self.button = button(_("Options ▾"), self._drop_down, role="quiet")

    def _drop_down(self) -> None:
        corner = self.button.mapToGlobal(self.button.rect().bottomRight())
        wanted, edge = self._form.sizeHint(), 2 * (self.frameWidth() + self._scroll.frameWidth())
        room = max(self.button.screen().availableGeometry().bottom() - corner.y(), _LEAST_ROOM)
        bar = self._scroll.verticalScrollBar().sizeHint().width() * (wanted.height() + edge > room)
        self.resize(wanted.width() + edge + bar, min(wanted.height() + edge, room))
        self.move(corner - QPoint(self.width(), 0))
        self.show()
        self._first.setFocus()


class Notes(QScrollArea):
    """Diagnoses, one a paragraph, below a headline."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._label = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWidget(self._label)
        self._label.setAutoFillBackground(False)
        self.setAccessibleName(_("What happened"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text = ""

    def heightForWidth(self, width: int, /) -> int:
        """Qt calls this only if the size policy has setHeightForWidth."""
        return self._label.heightForWidth(width - 2 * self.frameWidth()) + 2 * self.frameWidth()

    def say(self, headline: str, diagnoses: Iterable[Diagnosis], palette: Palette) -> None:
        paragraphs: Mapping[str, str] = {headline: f"color:{palette.ink};font-weight:bold"} | {
            f"{'⚠ ' * each.warning}{retranslated(each.text)}": f"color:{palette.ink if each.warning else palette.muted}"
            for each in diagnoses
        }
        self.text = "\n".join(paragraphs)
        self._label.setText(
            "".join(
                f'<p style="margin:0 0 4px 0;{style}">{raised_exponents(escape(text))}</p>'
                for text, style in paragraphs.items()
            )
        )
        self.updateGeometry()
