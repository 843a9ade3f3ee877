"""The choice of EM's data, which its two pages share through the settings."""

from PySide6.QtWidgets import QWidget

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import label, row
from hmmgui.i18n import _
from hmmgui.scenario.labels import data_name


class LearnFrom(QWidget):
    """Empty while there is only one sequence."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._label = label(_("Learn from"), "muted")
        self.box = choice_box(_("Learn from"), self._choose)
        self.setLayout(row(self._label, self.box, None))
        for signal in (session.changed, session.restyled):
            signal.connect(self._show)
        self._show()

    def _choose(self) -> None:
        self._session.configure(alone=self.box.currentIndex() == 1)

    def _show(self) -> None:
        scenario = self._session.scenario
        for part in (self._label, self.box):
            part.setVisible(len(scenario.sequences) > 1)
        offer(self.box, [data_name(scenario), _("this sequence alone")])
        self.box.setCurrentIndex(int(self._session.settings.alone))
