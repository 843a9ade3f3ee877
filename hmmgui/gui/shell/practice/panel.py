"""Asks for the value or the state that the current step works out."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from hmmgui.gui.pages.trellis.view import TrellisView
from hmmgui.gui.pages.view import View
from hmmgui.gui.shell.practice.subjects import (
    Concealing,
    already_on_screen,
    covering_result,
    current_leeway,
    current_slips,
    stay_close,
)
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, literal, plain_tip, row, set_role
from hmmgui.i18n import _
from hmmgui.steps.formula.notation import NUMBER_MODES
from hmmgui.steps.practice.question import HINTS, Question, Verdict, repeats, score, tally
from hmmgui.steps.step import Step
from hmmgui.text.names import sentences
from hmmgui.text.numerals import shorten

_MOST_BUTTONS = 4  # With more states, the name is typed.


class PracticePanel(QWidget):
    def __init__(self, session: Session, view: View) -> None:
        super().__init__()
        self._session, self._view = session, view
        self._concealing: Concealing | None = None
        self._questions: dict[str, dict[int, Question]] = {}  # By page and step.
        self._revision = session.revision
        self._step: Step | None = None  # In full.
        self._repeated = False  # Its value is that of the last question.
        self._asked: object = None
        self.question: Question | None = None
        self._build()
        session.explained.connect(self._show)
        session.restyled.connect(self._attach)
        self._attach()

    def follow(self, view: View) -> None:
        self._view = view
        self._attach()

    def _build(self) -> None:
        self.prompt = label()
        self.field = QLineEdit()
        self.field.setAccessibleName(_("Your answer"))
        self.field.setToolTip(_("A number or arithmetic, such as 0.036, 9/250 or 0.3*0.12. Enter checks it."))
        self.field.setMaximumWidth(240)
        self.field.returnPressed.connect(self._check)
        self.states = [button("", partial(self._choose, state)) for state in range(_MOST_BUTTONS)]
        self.check = button(_("Check"), self._check, role="primary")
        self.next = button(_("Next"), self._advance, _("On to the next step (Enter)"), "primary")
        self.again = button(_("Start again"), self._start_again, _("Clear the tally, and go back to the first step"))
        self.hint = button(_("Hint"), self._give_hint, _("Each of the three hints tells a little more"), "quiet")
        self.reveal = button(_("Reveal"), self._reveal, _("Show the answer and its working"), "quiet")
        self.score = label(role="muted")
        self.exercise = button(
            _("New exercise…"),
            self._new_exercise,
            _("A fresh model with friendly numbers, to try or to print"),
            "quiet",
        )
        self.feedback = label(wrap=True)
        answering = self.field, *self.states, self.check, self.next, self.again, self.hint, self.reveal
        controls = row(self.prompt, *answering, None, self.score, self.exercise, spacing=6)
        controls.setStretchFactor(self.field, 10)
        self.setLayout(column(controls, self.feedback, spacing=3))

    def showEvent(self, event: QShowEvent) -> None:
        self._take_focus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        state = event.key() - Qt.Key.Key_1
        if 0 <= state < _MOST_BUTTONS and self.states[state].isVisible():
            self._choose(state)
        else:
            super().keyPressEvent(event)

    def _attach(self) -> None:
        view = self._view
        wanted = view if self._session.settings.practising and isinstance(view, Concealing) else None
        before, self._concealing = self._concealing, wanted
        if isinstance(view, TrellisView):
            view.panel.canvas.moved.connect(self._stay_close, Qt.ConnectionType.UniqueConnection)
        if before is not wanted:
            self.question = None
            for each in filter(None, (before, wanted)):
                each.conceal = self._conceal if each is wanted else None
                each.show_step()
        self._show()

    def _stay_close(self) -> None:
        if isinstance(view := self._view, TrellisView):
            stay_close(view.panel.canvas)

    def _conceal(self, step: Step) -> Step:
        if self._revision != self._session.revision:
            self._questions, self._revision = {}, self._session.revision
        view, self._step, self.question, self._repeated = self._view, step, None, False
        if step.answer is None or already_on_screen(view, step):
            return step
        questions = self._questions.setdefault(view.page, {})
        question = questions.get(view.player.index)
        if question is None or (question.answer.log, question.answer.states) != (step.answer.log, step.answer.states):
            earlier = max((index for index in questions if index < view.player.index), default=-1)
            question = Question(step.answer, value_found=repeats(step.answer, questions.get(earlier)))
            if not question.wants:
                self._repeated = True
                return step
            questions[view.player.index] = question
        self.question, question.answer = question, step.answer
        return covering_result(view, question.shown(step))

    def _show(self) -> None:
        session, player = self._session, self._view.player
        stepping = self._concealing is not None and session.step is not None
        question = self.question if stepping else None
        wants, names = question.wants if question else "", session.scenario.states
        buttons = wants == "state" and len(names) <= _MOST_BUTTONS
        finished = stepping and not wants and player.index == player.count - 1
        questions = self._questions.get(self._view.page, {}).values() if stepping else ()
        had_focus = self.isAncestorOf(QApplication.focusWidget() or self._view)
        for state, choice in enumerate(self.states):
            choice.setVisible(buttons and state < len(names))
            if buttons and state < len(names):
                choice.setText(literal(shorten(names[state], 14)))
                choice.setToolTip(plain_tip(_("{state} (press {key})").format(state=names[state], key=state + 1)))
        for widget in (self.field, self.check):
            widget.setVisible(bool(wants) and not buttons)
        for widget in (self.hint, self.reveal):
            widget.setVisible(bool(wants))
        self.hint.setEnabled(question is not None and question.hints < HINTS)
        self.next.setVisible(stepping and not wants and not finished)
        self.again.setVisible(finished)
        self.prompt.setText(self._prompt(question, stepping))
        self.prompt.setVisible(bool(self.prompt.text()))
        unaided, aided, shown = score(questions)
        total = unaided + aided + shown
        running = _("{right} of {total} right first time").format(right=unaided, total=total)
        self.score.setText(running if total and not finished else "")
        verdict = question.verdict if question else None
        self._say(verdict, tally(questions) if finished and total else "")
        asked, self._asked = self._asked, (self._view.page, player.index, wants)
        if asked != self._asked:
            self.field.clear()
            if had_focus:
                self._take_focus()

    def _prompt(self, question: Question | None, stepping: bool) -> str:
        if self._concealing is None:
            return _("This page has nothing to work out. Try Forward, Backward or Viterbi.")
        if self._repeated and stepping:
            return _("The same number again.")
        if question is None or not question.wants or self._step is None:
            return _("Nothing to work out in this step.") if stepping and question is None else ""
        if question.wants == "state":
            pointer = question.answer.log is not None and self._step.marks.cell is not None
            return _("Where does its backpointer lead?") if pointer else _("Which state?")
        notation, answer = self._session.settings.notation, question.answer
        if notation.logarithmic and answer.log is not None and notation.text(answer.log) == answer.text:
            return _("Your answer, as {base}").format(base=NUMBER_MODES[notation.numbers])
        return _("Your answer")

    def _say(self, verdict: Verdict | None, closing: str = "") -> None:
        self.feedback.setText(sentences(verdict.text if verdict else "", closing))
        self.feedback.setVisible(bool(self.feedback.text()))
        set_role(self.feedback, "error" if verdict and verdict.kind == "wrong" else "")

    def _take_focus(self) -> None:
        """So that a whole algorithm can be worked through with digits and Enter, though Enter picks no state."""
        for widget in (self.field, self.states[0], self.next, self.again):
            if not widget.isHidden():
                (self.prompt if widget is self.states[0] else widget).setFocus()
                return

    def _redraw(self) -> None:
        self._view.player.pause()
        if self._concealing:
            self._concealing.show_step()
        self._take_focus()

    def _check(self) -> None:
        question, text, scenario = self.question, self.field.text().strip(), self._session.scenario
        if question is None or not text:
            return
        if question.wants == "value":
            notation = self._session.settings.notation
            question.give_value(text, current_slips(self._view), notation, current_leeway(self._view))
        elif (state := scenario.state_alphabet.find(text)) is not None:
            question.give_state(state, current_slips(self._view))
        else:
            question.verdict = Verdict("unclear", _("No state is called “{name}”.").format(name=shorten(text)))
        self._redraw()
        self.field.selectAll()

    def _choose(self, state: int) -> None:
        if self.question:
            self.question.give_state(state, current_slips(self._view))
            self._redraw()

    def _give_hint(self) -> None:
        if self.question:
            self.question.hint()
            self._redraw()

    def _reveal(self) -> None:
        if self.question:
            self.question.reveal()
            self._redraw()

    def _advance(self) -> None:
        player = self._view.player
        player.jump(player.index + 1)
        self._take_focus()

    def _start_again(self) -> None:
        self._questions.pop(self._view.page, None)
        self._view.player.jump(0)
        self._take_focus()

    def _new_exercise(self) -> None:
        from hmmgui.gui.exporting.exercise import new_exercise

        new_exercise(self._session, self)
