"""Drawing sequences from the model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QWidget

from hmmgui import limits
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import label
from hmmgui.i18n import _
from hmmgui.scenario import Series
from hmmgui.scenario.edits import sequences

_SMALL = 1_000  # Observations in all.


class SampleDialog(QDialog):
    """Kept between uses: the sizes stay, and the seed moves on, so that each sample is new and can be repeated."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Sample"))
        self._session = session
        self.length = QSpinBox(minimum=1, maximum=limits.OBSERVATIONS.most, value=10)
        self.count = QSpinBox(minimum=1, maximum=limits.SEQUENCES.most, value=1)
        self.seed = QSpinBox(minimum=0, maximum=2**31 - 1, value=1)
        self.seed.setToolTip(_("The same seed gives the same sequences."))
        self._remark = label(role="muted", wrap=True)
        form = QFormLayout(self)
        for name, box in ((_("Length"), self.length), (_("Number of sequences"), self.count), (_("Seed"), self.seed)):
            box.setAccessibleName(name)
            box.setAlignment(Qt.AlignmentFlag.AlignRight)
            form.addRow(name, box)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(self._remark)
        form.addRow(buttons)
        self.setMinimumWidth(300)
        self.accepted.connect(self._draw)

    def ask(self) -> None:
        scenario = self._session.scenario
        if scenario.review.problems:
            self._session.complain(scenario.review.problems[0].message)
            return
        remarks = [_("They are added to your sequences, with their true states.")]
        if scenario.end is not None:
            remarks.append(_("This model can stop, so the length is only the most."))
        self._remark.setText("\n".join(remarks))
        self.length.setFocus()
        self.length.selectAll()
        self.open()

    def _draw(self) -> None:
        session, scenario = self._session, self._session.scenario
        length, count, seed = self.length.value(), self.count.value(), self.seed.value()
        self.seed.setValue(seed + 1)

        def add(drawn: list[Series]) -> None:
            kept = len(session.scenario.sequences)
            session.edit(_("Sample"), lambda now: sequences.add_sequences(now, drawn), sequence=kept)

        session.jobs.run(
            "sample",
            lambda progress: sequences.sampled(scenario, length, count, seed, progress),
            add,
            small=length * count <= _SMALL and len(scenario.states) * len(scenario.alphabet.names) < 100_000,
            label=_("Sampling…"),
        )
