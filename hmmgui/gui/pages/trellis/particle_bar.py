"""The Filtering page's choice between the exact filter and particles. The page places `method` itself."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QSpinBox, QWidget

from hmmgui import limits
from hmmgui.gui.state.kept import Kept, Value, field
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import row
from hmmgui.i18n import _
from hmmgui.scenario.typed.particles import DEFAULT_COUNT
from hmmgui.steps.trace import Options


class ParticleBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.method = choice_box(_("Method"), self._edited, 9)
        offer(self.method, [_("Exact"), _("Particles")])
        self.count = self._spin_box(_("How many particles."), 1, limits.PARTICLES.most, "")
        self.count.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
        self.seed = self._spin_box(_("The random seed."), 0, 9999, _("Seed") + " ")
        self.initial = self._field(
            _("First states"), _("Where the particles are at the first observation, if the question says.")
        )
        self.randoms = self._field(
            _("Random numbers"), _("The question’s own random numbers, used in turn in place of the seed’s.")
        )
        layout = row(self.count, self.initial, self.randoms, self.seed, spacing=4)
        layout.addStretch(0)
        layout.setStretchFactor(self.initial, 2)
        layout.setStretchFactor(self.randoms, 3)
        self.setLayout(layout)
        for each in self.kept().values():
            each.put(None)

    def _spin_box(self, name: str, least: int, most: int, prefix: str) -> QSpinBox:
        box = QSpinBox(minimum=least, maximum=most, prefix=prefix)
        box.setToolTip(name)
        box.setAccessibleName(name)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(self._edited)
        box.lineEdit().returnPressed.connect(box.clearFocus)
        return box

    def _field(self, name: str, tip: str) -> QLineEdit:
        field = QLineEdit(maxLength=limits.FILE_BYTES.most, placeholderText=name)
        field.setToolTip(tip)
        field.setAccessibleName(name)
        field.textEdited.connect(self._edited)
        field.returnPressed.connect(field.clearFocus)
        return field

    @property
    def options(self) -> Options:
        if not self.method.currentIndex():
            return Options()
        initial, randoms = self.initial.text(), self.randoms.text()
        return Options(particles=self.count.value(), seed=self.seed.value(), initial=initial, randoms=randoms)

    def kept(self) -> dict[str, Kept]:
        def put(value: Value | None) -> None:
            self.method.setCurrentIndex(int(bool(value)))
            field(self.count, DEFAULT_COUNT).put(value or None)
            self._arrange()

        return {
            "seed": field(self.seed, Options.seed),
            "initial": field(self.initial),
            "randoms": field(self.randoms),
            "particles": Kept(lambda: self.options.particles or None, put),
        }

    def _edited(self) -> None:
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        chosen = bool(self.method.currentIndex())
        self.count.setVisible(chosen and not self.initial.text().strip())
        self.seed.setVisible(chosen and not self.randoms.text().strip())
        for typed in (self.initial, self.randoms):
            typed.setVisible(chosen)
