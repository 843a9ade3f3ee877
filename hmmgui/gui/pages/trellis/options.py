"""The few controls that some algorithms need: how far to forecast, what continuation, what sample, what data."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSizePolicy, QSpinBox, QWidget

from hmmgui.gui.state.kept import Kept, attribute, field
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, label, row
from hmmgui.gui.widgets.learn_from import LearnFrom
from hmmgui.i18n import _
from hmmgui.steps.trace import Options

_MOST_STEPS = 10_000


class OptionsBar(QWidget):
    changed = Signal()
    keep_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.learn_from = LearnFrom(session)
        self._seed = Options().seed
        self.ahead = self._spin_box(_("Steps ahead"), Options().ahead)
        self.draws = self._spin_box(_("Length"), Options().draws)
        self.continuation = QLineEdit()
        self.continuation.setAccessibleName(_("Continuation"))
        self.continuation.setFixedWidth(280)
        self.continuation.setPlaceholderText(_("The last observation, once more"))
        self.continuation.setToolTip(_("What might come next, typed like the observations. “x × 10” repeats x."))
        self.continuation.textEdited.connect(lambda: self.changed.emit())
        self.continuation.returnPressed.connect(self.continuation.clearFocus)
        self.again = button(_("Draw again"), self._draw_again, _("Another sample from the same model"))
        self.labelled = QCheckBox(_("Count the true states"))
        self.labelled.clicked.connect(lambda: self.changed.emit())
        self.pseudocount = QDoubleSpinBox(decimals=2, maximum=99, prefix="k = ")
        self.pseudocount.setToolTip(_("Pseudocount"))
        self.pseudocount.setAccessibleName(_("Pseudocount"))
        self.pseudocount.setKeyboardTracking(False)
        self.pseudocount.valueChanged.connect(lambda: self.changed.emit())
        self.keep = button(_("Keep this model"), self.keep_requested.emit, role="quiet")
        self.counting = QWidget()  # The view gives it a row of its own.
        self.counting.setLayout(row(self.labelled, self.pseudocount, self.keep, None))
        self._parts: dict[str, list[QWidget]] = {
            "forecast": [label(_("Steps ahead"), "muted"), self.ahead],
            "continuation": [label(_("Followed by"), "muted"), self.continuation],
            "sampling": [label(_("Length"), "muted"), self.draws, self.again],
            "baum-welch": [self.learn_from],
        }
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(*(part for parts in self._parts.values() for part in parts)))

    def _spin_box(self, name: str, value: int) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=_MOST_STEPS, value=value)
        box.setAccessibleName(name)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda: self.changed.emit())
        box.lineEdit().returnPressed.connect(box.clearFocus)
        return box

    def _draw_again(self) -> None:
        self._seed += 1
        self.changed.emit()

    def kept(self, page: str) -> dict[str, Kept]:
        return {
            "forecast": {"ahead": field(self.ahead, Options.ahead)},
            "continuation": {"then": field(self.continuation)},
            "sampling": {"length": field(self.draws, Options.draws), "seed": attribute(self, "_seed", Options.seed)},
            "baum-welch": {"labelled": field(self.labelled), "pseudocount": field(self.pseudocount)},
        }.get(page, {})

    def show_for(self, page: str) -> None:
        self.setVisible(page in self._parts)
        for key, parts in self._parts.items():
            for part in parts:
                part.setVisible(key == page)
        counting, sequences = self.labelled.isChecked(), self._session.scenario.sequences
        self.counting.setVisible(page == "baum-welch" and (counting or any(s.states is not None for s in sequences)))
        self.pseudocount.setVisible(counting)
        self.keep.setVisible(counting)

    @property
    def options(self) -> Options:
        alone = self._session.settings.alone
        options = Options(self.ahead.value(), self.continuation.text(), self.draws.value(), self._seed, alone)
        return replace(options, labelled=self.labelled.isChecked(), pseudocount=self.pseudocount.value())
