"""The row under the observations in which a path is named."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hmmgui import limits
from hmmgui.core.arrays import Indices
from hmmgui.core.inference.viterbi import connected
from hmmgui.gui.state.kept import Kept, Value, field
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import button, label, row, set_role
from hmmgui.i18n import _
from hmmgui.scenario.edits.sequences import put_sequence
from hmmgui.scenario.typed.paths import typed_path
from hmmgui.steps.board import Board
from hmmgui.steps.formula.tree import Place

RANKED = (0, 10, 50, 200)  # 0 lists all the paths, where they are few enough.


class PathBar(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._states: Indices | None = None
        self.field = QLineEdit(maxLength=limits.FILE_BYTES.most)
        self.field.setAccessibleName(_("Path"))
        self.field.setPlaceholderText(_("Type the states of one path, or click its cells"))
        self.field.textEdited.connect(lambda: self.changed.emit())
        self.field.returnPressed.connect(self.field.clearFocus)
        self.listed = choice_box(_("Paths to list"), self.changed.emit, 11)
        offer(self.listed, [_("The best {count}").format(count=k) if k else _("All paths") for k in RANKED])
        self.clear = button(_("Clear"), lambda: self.name(""), _("Back to the list of paths"), "quiet")
        tip = _("Label the observations with this path. Learn → Inside one iteration can then count a model from them.")
        self.keep = button(_("Keep as true states"), self._keep, tip, "quiet")
        layout = row(label(_("Path"), "muted"), self.field, self.listed, self.keep, self.clear)
        layout.setStretchFactor(self.field, 1)
        self.setLayout(layout)

    def kept(self) -> dict[str, Kept]:
        def put(best: Value | None) -> None:
            self.listed.setCurrentIndex(RANKED.index(best) if best in RANKED else 0)

        return {"path": field(self.field), "best": Kept(lambda: RANKED[self.listed.currentIndex()] or None, put)}

    def name(self, text: str) -> None:
        self.field.setText(text)
        self.field.setCursorPosition(0)
        self.changed.emit()

    def reroute(self, board: Board, place: Place) -> None:
        """Name the path on show, but through this cell."""
        scenario, path = self._session.scenario, board.path if board.rival is None else board.rival
        if not scenario.emits(place.state):
            self._session.notify(_("Click a state that emits. The likeliest silent states are filled in for you."))
            return
        if path is None:
            path = np.full(board.solution.length, place.state)
        emitting = scenario.model.emitting(path).copy()
        emitting[place.time] = place.state
        self.name(typed_path(connected(scenario.model, emitting), scenario))

    def show_state(self, states: Indices | None, *, refused: bool = False) -> None:
        """`states` are those that emit, if the named path could label the sequence on show."""
        self._states, series, named = states, self._session.series, bool(self.field.text().strip())
        known = None if series is None else series.states
        kept = known is not None and states is not None and np.array_equal(known, states)
        self.keep.setVisible(states is not None and not kept and self._session.scenario.hidden)
        self.clear.setVisible(named)
        self.listed.setVisible(not named and not refused)
        set_role(self.field, "error" if refused and named else "")

    def _keep(self) -> None:
        session = self._session
        if session.series is not None and self._states is not None:
            labelled = replace(session.series, states=self._states.copy())
            session.edit(
                _("Keep as true states"), lambda scenario: put_sequence(scenario, session.sequence_index, labelled)
            )
