"""The row above the trellis."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QWidget

from hmmgui.gui.panels.observations.chooser import MOST_LISTED, SequenceMenu
from hmmgui.gui.panels.observations.editor import SequenceEditor
from hmmgui.gui.panels.observations.field import ObservationField
from hmmgui.gui.panels.observations.keypad import Keypad, has_keypad
from hmmgui.gui.panels.observations.sampling import SampleDialog
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, label, literal, plain_tip, row
from hmmgui.gui.widgets.editors import NameEditor
from hmmgui.gui.widgets.folding import FoldingButtons
from hmmgui.i18n import _, ngettext
from hmmgui.scenario.edits import sequences
from hmmgui.text.numerals import shorten

_LEAST_FIELD = 230  # Pixels. The buttons fold before the field grows narrower.


class ObservationBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.field = ObservationField(session)
        self.editor = SequenceEditor(session, self.field)
        menu = SequenceMenu(session, self)
        self.chooser = button("", menu, _("Choose, add, rename or delete a sequence"), "quiet")
        self.add = button("", self._add_unknown, role="primary")
        self.discard = button(
            _("Discard"), self.editor.rewrite, _("Go back to the last text that could be read (Esc)"), "quiet"
        )
        self.keypad = button(
            _("Append ▾"), Keypad(session, self.editor.append, self), _("Click symbols to append them"), "quiet"
        )
        self.sample = button(_("Sample…"), self._sample, _("Draw sequences from this model"), "quiet")
        self.importer = button(_("Import…"), self._import, _("Read observations from a file"), "quiet")
        self.tools = FoldingButtons(self.keypad, self.sample, self.importer)
        tools = (self.add, self.discard, self.tools)
        layout = row(label(_("Observed"), "muted"), self.chooser, self.field, *tools, spacing=4)
        layout.setStretchFactor(self.field, 1)
        self.setLayout(layout)
        menu.added.connect(self.field.setFocus)
        menu.rename_requested.connect(self._rename)
        self.field.entered.connect(self._enter)
        self.field.escaped.connect(self._escape)
        self.editor.moved.connect(self._refresh)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, editor = self._session, self.editor
        scenario, series, stuck = session.scenario, session.series, editor.stuck
        name = scenario.sequence_name(session.sequence_index) if series is not None else ""
        if len(scenario.sequences) > MOST_LISTED:  # So many names are seldom told apart by how they begin.
            self.chooser.setText(f"{session.sequence_index + 1:,} / {len(scenario.sequences):,} ▾")
        elif len(scenario.sequences) > 1 or (series is not None and series.name):
            self.chooser.setText(literal(shorten(name, 18)) + " ▾")
        else:
            self.chooser.setText("▾")
        self.chooser.setAccessibleName(_("Sequence: {name}").format(name=name))
        self._offer(editor.unknown)
        self.discard.setVisible(stuck)
        self.keypad.setVisible(has_keypad(scenario))
        self.tools.setVisible(not stuck)
        self.tools.updateGeometry()
        self.field.setMinimumWidth(0 if stuck else _LEAST_FIELD)
        self.field.setToolTip(plain_tip(session.typing_problem or self._advice()))

    def _advice(self) -> str:
        if self.editor.abridged:
            return _("This sequence is too long to edit here. What you type or paste takes its place.")
        if self._session.scenario.form.width > 1:
            return _("Put each step in brackets, with a value for each variable. ? is a missing one, and × 10 repeats.")
        if self._session.scenario.open_vocabulary:
            return _("Type a sentence as you would write it.")
        return _("Separate observations with commas or spaces. ? is a missing one, and × 10 repeats.")

    def _offer(self, names: tuple[str, ...]) -> None:
        self.add.setVisible(bool(names))
        if not names:
            return
        count, chain = len(names), not self._session.scenario.hidden
        if chain:
            text = ngettext("Add the state “{name}”", "Add {count} states", count)
        else:
            text = ngettext("Add the symbol “{name}”", "Add {count} symbols", count)
        self.add.setText(literal(text.format(name=shorten(names[0], 16), count=count)))
        self.add.setToolTip(plain_tip(shorten(", ".join(names), 300)))

    def _add_unknown(self) -> None:
        self.editor.add_unknown()
        self.field.setFocus()

    def _enter(self) -> None:
        if self.editor.unknown and not self._session.scenario.alphabet.names:  # There is nothing to have misspelt.
            self.editor.add_unknown()
        if self.editor.pending is None:
            self._escape()
        else:
            self.editor.point_out()
            self.field.select_mark()
            self._session.complain(self._session.typing_problem)

    def _escape(self) -> None:
        """The keys go back to stepping."""
        self.editor.rewrite()
        taker = self.parentWidget()
        while taker and taker.focusPolicy() == Qt.FocusPolicy.NoFocus:
            taker = taker.parentWidget()
        (taker or self).setFocus()

    def _rename(self) -> None:
        session, index = self._session, self._session.sequence_index

        def accept(name: str) -> bool:
            return session.edit(_("Rename sequence"), lambda scenario: sequences.rename_sequence(scenario, index, name))

        box = QRect(self.chooser.x(), 0, 240, self.height())
        editor = NameEditor(session, self, box, session.scenario.sequence_name(index), accept)
        editor.setAccessibleName(_("Rename sequence"))

    def _sample(self) -> None:
        (self.findChild(SampleDialog) or SampleDialog(self._session, self)).ask()

    def _import(self) -> None:
        from hmmgui.gui.importing.opening import choose_and_import

        choose_and_import(self._session, self.window())
