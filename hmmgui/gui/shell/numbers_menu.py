"""The menu that makes the screen match the reader's book."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action
from hmmgui.i18n import N_, _, ngettext
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES

_MODES = {
    "probability": N_("Probabilities"),
    "scaled": N_("Scaled: each column sums to 1"),
    "ln": N_("Natural logarithms (ln)"),
    "log2": N_("Logarithms to base 2 (log₂)"),
    "log10": N_("Logarithms to base 10 (log₁₀)"),
}
_DIGITS = (2, 3, 4, 5, 6, 8, 10)


class NumbersButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__(autoDefault=True)
        self.setProperty("role", "quiet")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(_("Logarithms, precision, and the notation of your book"))
        self._session = session
        self._menu = QMenu(self, toolTipsVisible=True)
        self._precision, self._books = QMenu(_("Precision"), self), QMenu(_("Notation"), self)
        self._menu.aboutToShow.connect(self._fill)
        self._menu.aboutToHide.connect(self._clear_hover)
        self.setMenu(self._menu)
        session.restyled.connect(self._label)
        self._label()

    def _label(self) -> None:
        numbers = self._session.settings.notation.numbers
        text = _("Numbers, notation ▾") if numbers == "probability" else _("Numbers: {mode} ▾")
        self.setText(text.format(mode=_(NUMBER_MODES.get(numbers, numbers))))

    def _clear_hover(self) -> None:
        """The menu grabs the mouse, so the button gets no leave event and would stay shaded."""
        self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        self.update()

    def _fill(self) -> None:
        menu, notation, scenario = self._menu, self._session.settings.notation, self._session.scenario
        for each in (menu, self._precision, self._books):
            each.clear()
        for mode, text in _MODES.items():
            self._choice(menu, _(text), "numbers", mode)
        menu.addSeparator()
        for digits in _DIGITS:
            text = ngettext("{count} significant digit", "{count} significant digits", digits).format(count=digits)
            self._choice(self._precision, text, "digits", digits)
        for key, book in BOOKS.items():
            action(self._books, _(book.title), partial(self._choose_book, key), checked=key == notation.book)
        menu.addMenu(self._precision)
        menu.addMenu(self._books)
        menu.addSeparator()
        recount = partial(self._session.configure, first_time=1 - notation.first_time)
        action(menu, _("Count time from 0"), recount, checked=notation.first_time == 0)
        before = action(menu, _("Start before the first observation"), self._move_start, checked=scenario.start_before)
        before.setEnabled((scenario.end is None and not scenario.silent) or scenario.start_before)
        before.setToolTip(
            _("As in MATLAB, and Russell and Norvig: one transition comes before the first observation.")
            if before.isEnabled()
            else _("A start before the first observation cannot be combined with silent states.")
            if scenario.silent
            else _("A start before the first observation cannot be combined with an end state.")
        )

    def _choice(self, menu: QMenu, text: str, setting: str, value: str | int) -> None:
        chosen = getattr(self._session.settings.notation, setting) == value
        action(menu, text, partial(self._session.configure, **{setting: value}), checked=chosen)

    def _choose_book(self, key: str) -> None:
        self._session.configure(book=key)
        self._session.edit(_("Notation"), lambda scenario: replace(scenario, notation=key))

    def _move_start(self) -> None:
        self._session.edit(
            _("Change when the start is"), lambda scenario: replace(scenario, start_before=not scenario.start_before)
        )
