"""One explained step, as data. The window, `hmmgui explain`, practice and the exports all render this."""

from dataclasses import dataclass, field, replace

from hmmgui.scenario import Series
from hmmgui.steps.formula.tree import Formula, Group, Span, mapped, spans
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.text.names import listed, sentences


@dataclass(frozen=True)
class Line:
    """`left = side = side …`, aligned with its neighbours at the first equals sign.

    With no left it continues the line above; with no sides it is `left` alone, unaligned.
    """

    left: Formula | None
    sides: tuple[Formula, ...] = ()
    note: Formula | None = None  # Set apart at the end of the line.
    restates: bool = False  # Its left is that of the line above, with the states named.

    @property
    def right(self) -> Formula:
        """Everything from the first equals sign on."""
        parts: list[Formula] = []
        for side in self.sides:
            sign = "" if isinstance(side, Span) and side.text.startswith("≈") else "= "
            parts += [Span(" " * bool(parts) + sign), side]
        return Group((*parts, Span("      "), self.note) if self.note else tuple(parts))


def equation(left: Formula | None, *sides: Formula, note: Formula | None = None) -> Line:
    return Line(left, sides, note)


def restated(named: Formula, numbers: Formula) -> Line:
    """The general formula above, for this state and in numbers."""
    return Line(named, (numbers,), restates=True)


@dataclass(frozen=True)
class Answer:
    """What a step works out, for checking a student's attempt."""

    log: float | None = None  # The natural log of the value; in the scaled mode, of the scaled value.
    text: str = ""  # The value as it is shown.
    states: tuple[int, ...] = ()  # The backpointer, or the state chosen; more than one if they tie.


@dataclass(frozen=True)
class Step:
    """`Step(title, sentence)` is enough. Title, sentence and phase are translated plain text.

    By custom the first line is the general formula, the second has its numbers put in, and the rest give the result.
    """

    title: str
    sentence: str = ""  # A newline starts another paragraph.
    lines: tuple[Line, ...] = ()
    phase: str = ""  # A word or two for the transport, such as "recursion".
    highlight: Highlight = field(default_factory=Highlight)
    marks: Marks = field(default_factory=Marks)
    answer: Answer | None = None
    series: Series | None = None  # What its times refer to. A sample or a continuation is not the document's.
    hint: str = ""  # What to do in the window. Exports and `explain` leave it out.

    @property
    def prose(self) -> str:
        """The sentence, and then why any parameter in the formula is not as the table shows it."""
        changes: dict[str, dict[str, None]] = {}
        for span in spans(Group(tuple(line.right for line in self.lines))):
            if span.adjusted:
                changes.setdefault(span.adjusted[0], {})[span.adjusted[1]] = None
        return sentences(self.sentence, *(reason.format(values=listed(each)) for reason, each in changes.items()))

    def concealed(self, lines: int = 1) -> "Step":
        """For practice: only so many lines, and nothing that gives the answer away in panel, graph or trellis."""

        def even(formula: Formula) -> Formula:
            return mapped(formula, lambda span: replace(span, bold=False, accent=False))

        kept = tuple(Line(line.left, tuple(map(even, line.sides[:1]))) for line in self.lines[:-1][:lines])
        named = next((line.left for line in self.lines[len(kept) :] if line.restates), None)
        touched = self.highlight.parameters | self.highlight.rivals
        chooses = self.answer is not None and self.answer.log is None
        states = self.highlight.states if self.marks.cell else frozenset()
        return replace(
            self,
            sentence="",
            hint="",
            lines=(*kept, equation(named, Span("?", bold=True))),
            highlight=Highlight() if chooses else Highlight(touched, states=states),
            marks=self.marks.concealed(chooses),
        )
