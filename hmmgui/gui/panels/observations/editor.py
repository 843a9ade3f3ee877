"""Keeps the field's text and the chosen sequence in step, in both directions."""

import re
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from hmmgui.core import MISSING
from hmmgui.errors import InputError
from hmmgui.gui.panels.observations.field import LONGEST_TEXT, ObservationField
from hmmgui.gui.panels.observations.rounded import Rounded
from hmmgui.gui.state.session import Session
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.edits import sequences, structure
from hmmgui.scenario.edits.variables import edit_variable
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.typed.observations import UnreadableText, parse_series, series_text
from hmmgui.scenario.typed.steps import UnknownSymbols
from hmmgui.text.numerals import shorten

_MOST_SHOWN = 3_000  # Values, of all variables together.
_START_SHOWN = 150
_MOST_ADDED = 100
_LANE = "observations"


class SequenceEditor(QObject):
    """Only text that reads from end to end reaches the document, so half-typed text costs nothing."""

    moved = Signal()  # `unknown`, `abridged` or `stuck` may have changed.

    def __init__(self, session: Session, field: ObservationField) -> None:
        super().__init__(field)
        self._session, self._field = session, field
        self.unknown: tuple[str, ...] = ()  # Names in the text that could be added to the model.
        self.abridged = False  # The sequence is too long for the field, which shows its start as a hint.
        self.stuck = False  # The text cannot be read, and that has been pointed out.
        self.pending: str | None = None  # Text that has not reached the document.
        self._reader = session.scenario  # Kept while the alphabet stays, with its look-up tables.
        self._shown: tuple[int, Series | None] = (0, None)
        self._origin: Series | None = None  # As it was before this burst of typing.
        self._rounded = Rounded(None)  # Of the text that was last written.
        self._burst = object()
        self._writing = False
        self._error: InputError | None = None
        self._patience = QTimer(self, singleShot=True, interval=1200)
        self._patience.timeout.connect(self.point_out)
        field.left.connect(self.point_out)
        field.textChanged.connect(self._typed)
        field.flooded.connect(self._read)
        field.left.connect(self._end_burst)
        session.opened.connect(self.rewrite)
        session.changed.connect(self._follow)
        self.rewrite()

    def rewrite(self) -> None:
        """Show the document's sequence, whatever was typed."""
        session, series = self._session, self._session.series
        session.jobs.drop(_LANE)
        if not _same_alphabet(self._reader, session.scenario):
            self._reader = session.scenario
        self._shown = session.sequence_index, series
        self._end_burst()
        self._rounded = Rounded(series if series and series.observations.size <= _MOST_SHOWN else None)
        text = series_text(self._rounded.shown, self._reader) if self._rounded.shown else ""
        self.abridged = bool(series) and not 0 < len(text) <= LONGEST_TEXT
        if series and self.abridged:
            self._rounded, start = Rounded(None), _cut(series, -(-_START_SHOWN // session.scenario.form.width))
            self._write("", series_text(Rounded(start).shown or start, self._reader) + " …")
        else:
            self._write(text, self._hint())
        self._settle(None)

    def append(self, codes: Sequence[int] | None) -> None:
        """One more observation, by the index of each variable's symbol; None takes the last one away."""
        scenario = self._session.scenario
        old = self._session.series or Series(scenario.form.unseen(0))
        if codes is None:
            new = _cut(old, max(0, len(old) - 1))
        elif scenario.numeric:
            new = Series(np.vstack([old.observations, np.where(np.equal(codes, MISSING), np.nan, codes)]))
        elif scenario.open_vocabulary:
            code = codes[0]
            new = scenario.series([*scenario.observed(old), None if code == MISSING else scenario.symbols[code]])
        else:
            new = Series(np.append(old.observations.astype(np.int32), np.int32(codes[0])))
        self._put(sequences.retyped(self._session.series, new), None)
        self._field.end(False)

    def add_unknown(self) -> None:
        """The names and the text that uses them are one undo step."""
        names, text = self.unknown, self.pending
        columns = self._error.columns if isinstance(self._error, UnknownSymbols) else (0,) * len(names)

        def add(scenario: Scenario) -> Scenario:
            if not scenario.hidden:
                return reduce(structure.add_state, names, scenario)
            for part in scenario.parts:
                if own := [name for name, column in zip(names, columns, strict=True) if column == part.observed.start]:
                    scenario = edit_variable(scenario, part.number, partial(reduce, structure.add_symbol, own))
            return scenario

        self._writing = True
        added = self._session.edit(_("Edit observations"), add, gesture=self._burst)
        self._writing = False
        if added and text is not None:
            self._read(text)

    def _hint(self) -> str:
        scenario = self._reader
        if scenario.form.width > 1:
            names = shorten(", ".join(variable_name(scenario, index) for index in range(scenario.form.width)), 60)
            return _("Type each step as ({names}), or paste rows; ? is a missing value").format(names=names)
        if scenario.numeric:
            return _("Type or paste numbers; ? is a missing one")
        if scenario.open_vocabulary:
            return _("Type a sentence")
        names = ", ".join(scenario.alphabet.names[:3])
        return _("Type or paste observations, such as {names}").format(names=names) if names else _("Type observations")

    def _write(self, text: str, hint: str) -> None:
        self._writing = True
        if text != self._field.text():
            self._field.setText(text)
            self._field.home(False)
        self._field.setPlaceholderText(hint)
        self._writing = False

    def _end_burst(self) -> None:
        if self.pending is None or self._shown[1] is not self._session.series:
            self._burst = object()
        self._origin = self._origin if self.abridged and self._field.text() else self._session.series

    def _follow(self) -> None:
        session = self._session
        if self._writing:
            return
        index, series = self._shown
        same_alphabet = _same_alphabet(self._reader, session.scenario)
        if (
            index != session.sequence_index
            or series is not session.series
            or (self.pending is None and not same_alphabet)
        ):
            self.rewrite()
        elif not same_alphabet:  # The text may read now; but we are inside an edit, so the next must wait.
            QTimer.singleShot(0, self, self._read_again)

    def _read_again(self) -> None:
        if self.pending is not None:
            self._read(self.pending)

    def _typed(self, text: str) -> None:
        if self._writing:
            return
        if not text and self.abridged and self._origin is not None:  # A stray key must not cost a long sequence.
            self._apply(self._origin)
            self.rewrite()
        else:
            self._read(text)

    def _read(self, text: str) -> None:
        if not _same_alphabet(self._reader, self._session.scenario):
            self._reader = self._session.scenario
        reader, origin, rounded, long = self._reader, self._origin, self._rounded, len(text) > LONGEST_TEXT

        def work(progress: Progress) -> Series | InputError:
            try:
                return sequences.retyped(origin, rounded.restored(parse_series(text, reader, progress)))
            except InputError as error:
                return error

        def done(result: Series | InputError) -> None:
            if isinstance(result, InputError):
                self._settle(text, result)
            elif self._apply(result) and not long:
                self._settle(None)
            else:
                self.rewrite()

        if long:
            self._write("", " ".join(text[:400].split()) + " …")
            self._settle(text)
            self._session.block(_("Reading the observations…"))
        self._session.jobs.run(
            _LANE,
            work,
            done,
            small=not long,
            failed=lambda _cancelled: self.rewrite(),
            label=_("Reading the observations…"),
            follows_document=False,
        )

    def _apply(self, series: Series) -> bool:
        session = self._session
        if session.series is None and not series:
            return True
        self._writing = True
        applied = self._put(series, self._burst)
        self._writing = False
        self._shown = session.sequence_index, session.series
        return applied

    def _put(self, typed: Series, gesture: object) -> bool:
        session, before = self._session, self._session.sequence_index
        index, series = sequences.typed_over(session.scenario, before, typed)
        put = partial(sequences.put_sequence, index=index, series=series)
        applied = session.edit(_("Edit observations"), put, gesture=gesture, sequence=index)
        if applied and index != before:
            self._origin = None
            session.notify(_("Your sentence is a new sequence. The tagged one is unchanged."))
        return applied

    def point_out(self) -> None:
        """Mark what is wrong with the text, if anything is."""
        self._patience.stop()
        if self._error:
            self._show(self._error, str(self._error))

    def _settle(self, pending: str | None, error: InputError | None = None) -> None:
        self.pending, self._error = pending, error
        self._patience.stop()
        if begun := self._begun_name(error):
            self._patience.start()
            self._show(None, _("Finish typing “{text}” to see the results.").format(text=begun))
        else:
            self._show(error, str(error or ""))

    def _begun_name(self, error: InputError | None) -> str:
        """The start of a name, just typed, is no mistake yet."""
        if not isinstance(error, UnreadableText):
            return ""
        if self._reader.form.width > 1:  # Nor is a step whose bracket is still open.
            typed = self._field.text()[: self._field.cursorPosition()]
            opened = re.search(r"[(（][^()（）]*$", typed)
            at_fault = opened and opened.start() <= error.span[0] and self._field.hasFocus()
            return shorten(opened[0]) if opened and at_fault else ""
        if len(error.unknown) != 1:
            return ""
        begun = error.unknown[0].casefold()
        typing = self._field.hasFocus() and 0 <= self._field.cursorPosition() - error.span[1] <= 1
        fits = typing and any(name.casefold().startswith(begun) for name in self._reader.alphabet.names)
        return error.unknown[0] if fits else ""

    def _show(self, error: InputError | None, reason: str) -> None:
        located = error if isinstance(error, UnreadableText) else None
        self.stuck = error is not None
        self.unknown = located.unknown if located and len(located.unknown) <= _MOST_ADDED else ()
        self._field.set_mark(located.span if located and self.pending == self._field.text() else None, bad=self.stuck)
        self._session.block(reason)
        self.moved.emit()


def _same_alphabet(one: Scenario, other: Scenario) -> bool:
    names = [scenario.symbols if scenario.hidden else scenario.states for scenario in (one, other)]
    kinds = [
        (scenario.hidden, scenario.numeric and scenario.variables, scenario.open_vocabulary)
        for scenario in (one, other)
    ]
    return kinds[0] == kinds[1] and (names[0] is names[1] or names[0] == names[1])


def _cut(series: Series, length: int) -> Series:
    words = None if series.words is None else series.words[:length]
    return Series(series.observations[:length], series.name, words=words)
