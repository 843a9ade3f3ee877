"""One step as a question: what may be shown of it, the marking of answers, and the tally."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from hmmgui.errors import InputError
from hmmgui.i18n import _, ngettext
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.formula.tree import Span
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.practice.mistakes import Mistake, Slip
from hmmgui.steps.practice.numbers import Typed
from hmmgui.steps.practice.rounding import NO_LEEWAY, Leeway
from hmmgui.steps.step import Answer, Step

HINTS = 3


class Verdict(NamedTuple):
    """An "unclear" answer is not counted as wrong: it could not be read, or is right in another form."""

    kind: Literal["right", "wrong", "unclear"]
    text: str
    mistake: Mistake | None = None


def mark_value(
    text: str, answer: Answer, slips: Sequence[Slip], notation: Notation, leeway: Leeway = NO_LEEWAY
) -> Verdict:
    assert answer.log is not None
    log, plain = answer.log, replace(notation, numbers="probability")
    notation = notation if notation.text(log) == answer.text else plain  # Counts are never logarithms.
    try:
        typed = Typed.read(text)
    except InputError as error:
        return Verdict("unclear", str(error))
    distance = typed.distance(log, notation)
    matches = [
        (gap, slip.mistake)
        for slip in slips
        if slip.log is not None
        and (gap := typed.distance(slip.log, notation)) <= 1
        and typed.precise(slip.log, notation)
    ]
    # Where a mistake lands close to the answer, the digits that were typed decide.
    nearest, mistake = min(matches, key=lambda match: round(match[0], 6), default=(2.0, None))
    if distance <= 1 and not (mistake and nearest < distance / 4 and distance > 0.5):
        if typed.precise(log, notation):
            return Verdict("right", _("Right: {value}.").format(value=answer.text))
        return Verdict("unclear", _("That is rounded too far to tell. Give another digit or two."))
    if any(leeway) and typed.between(log + leeway[0], log + leeway[1], notation):
        if not typed.precise(log, notation):
            return Verdict("unclear", _("That is rounded too far to tell. Give another digit or two."))
        wording = _("Right, from the numbers in the table. With its rows scaled to sum to 1, it is {value}.")
        return Verdict("right", wording.format(value=answer.text))
    if mistake:
        return Verdict("wrong", _(mistake.value), mistake)
    for mode in NUMBER_MODES:
        other = replace(notation, numbers=mode)
        if typed.distance(log, other) <= 1 and typed.precise(log, other):
            wording = _("That is right as {typed}, but {wanted} is asked for.")
            return Verdict("unclear", wording.format(typed=_form(other), wanted=_form(notation)))
    if distance <= 3 and typed.precise(log, notation):
        return Verdict("wrong", _("Close, but not quite. Check the arithmetic and the rounding."))
    return Verdict("wrong", _("That is not it. Try again, or take a hint."))


def mark_state(state: int, answer: Answer, slips: Sequence[Slip]) -> Verdict:
    if state in answer.states:
        return Verdict("right", _("Right, and it is one of a tie.") if len(answer.states) > 1 else _("Right."))
    mistake = next((slip.mistake for slip in slips if slip.state == state), None)
    return Verdict("wrong", _(mistake.value) if mistake else _("That is not it. Try again, or take a hint."), mistake)


def _form(notation: Notation) -> str:
    if notation.logarithmic:
        return _("a logarithm ({base})").format(base=NUMBER_MODES[notation.numbers])
    return _("a plain number")


@dataclass
class Question:
    """Asks for the value, and then for the state if the step chooses one."""

    answer: Answer
    hints: int = 0
    value_found: bool = False
    state_found: bool = False
    revealed: bool = False
    mistakes: list[Mistake | None] = field(default_factory=list)
    verdict: Verdict | None = None

    @property
    def wants(self) -> Literal["value", "state", ""]:
        if self.revealed:
            return ""
        if self.answer.log is not None and not self.value_found:
            return "value"
        return "state" if self.answer.states and not self.state_found else ""

    def give_value(self, text: str, slips: Sequence[Slip], notation: Notation, leeway: Leeway = NO_LEEWAY) -> None:
        self.value_found = self._record(mark_value(text, self.answer, slips, notation, leeway))

    def give_state(self, state: int, slips: Sequence[Slip]) -> None:
        self.state_found = self._record(mark_state(state, self.answer, slips))

    def hint(self) -> None:
        self.hints = min(self.hints + 1, HINTS)

    def reveal(self) -> None:
        self.revealed, self.verdict = True, None

    def shown(self, step: Step) -> Step:
        """Hints add the general formula, then light up its parameters, then put its numbers in."""
        if not self.wants:
            return step
        # A later line with a left side of its own is another result, which may contain this one.
        standard = len(step.lines) > 2 and (step.lines[1].left is None or step.lines[1].restates)
        hidden = step.concealed(0 if not self.hints else 2 if self.hints == HINTS and standard else 1)
        if not self.hints and hidden.lines[0].left is None:
            hidden = replace(hidden, lines=(replace(hidden.lines[0], left=step.lines[0].left),))
        marks = replace(hidden.marks, lit=frozenset() if self.answer.states else hidden.marks.lit)
        if self.value_found:  # Only the state is still asked for.
            *lines, last = hidden.lines
            hidden = replace(hidden, lines=(*lines, replace(last, sides=(Span(self.answer.text, bold=True),))))
            marks = replace(marks, value_known=True)
        advice = [
            "",
            _("This is how it is worked out."),
            _("The numbers that you need are lit in the model and the trellis."),
            _("Here are the numbers. Only the arithmetic is left."),
        ][self.hints]
        if self.answer.log is None and self.hints > 1:
            advice = _("Find the path's cell in the next column, and follow the arrow into it backwards.")
        if self.hints < 2:
            marks = replace(marks, arrows=tuple(arrow._replace(label="") for arrow in marks.arrows))
        return replace(
            hidden, sentence=advice, marks=marks, highlight=hidden.highlight if self.hints > 1 else Highlight()
        )

    def _record(self, verdict: Verdict) -> bool:
        self.verdict = verdict
        if verdict.kind == "wrong":
            self.mistakes.append(verdict.mistake)
        return verdict.kind == "right"


def repeats(answer: Answer, earlier: Question | None) -> bool:
    """Whether its value is the one that the student has just given, or been shown."""
    return bool(earlier and earlier.wants != "value" and answer.log is not None and answer.text == earlier.answer.text)


def score(questions: Collection[Question]) -> tuple[int, int, int]:
    """How many were right at once, right after a hint or a wrong answer, and shown."""
    solved = [question for question in questions if not question.wants and not question.revealed]
    unaided = sum(not (question.hints or question.mistakes) for question in solved)
    return unaided, len(solved) - unaided, sum(question.revealed for question in questions)


def tally(questions: Collection[Question]) -> str:
    unaided, aided, shown = score(questions)
    total = unaided + aided + shown
    text = ngettext(
        "Of {total} step: {unaided} right first time, {aided} after a hint or another try, {shown} revealed.",
        "Of {total} steps: {unaided} right first time, {aided} after a hint or another try, {shown} revealed.",
        total,
    ).format(total=total, unaided=unaided, aided=aided, shown=shown)
    named = Counter(mistake for question in questions for mistake in question.mistakes if mistake)
    if not named:
        return text
    mistake, count = named.most_common(1)[0]
    return _("{tally} Commonest mistake ({count}×): {mistake}").format(
        tally=text, count=count, mistake=_(mistake.value)
    )
