"""A profile being built, step by step: the columns, the paths, the counts, the pseudocounts, the probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.core.profile import GAP, successors
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.document import profile_states
from hmmgui.steps.formula.path_text import PathText
from hmmgui.steps.formula.tree import Formula, Span, joined, over, plus
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.profile.tables import Stage, emits, numbers, summary
from hmmgui.steps.step import Line, Step, equation
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_number, shorten

_MOST_LISTED = 6
_MOST_SPELLED = 60


@dataclass(frozen=True)
class Focus:
    """What a step shows of the alignment, and of the table beside it."""

    decided: int  # How many columns are known to be matches or inserts.
    traced: int = 0  # How many rows have their path.
    column: int | None = None
    row: int | None = None
    state: int | None = None  # −1 is the beginning.
    stage: Stage | None = None


class Building:
    def __init__(self, alignment: Alignment, digits: int = 4) -> None:
        self.alignment, self.counts, self._digits = alignment, alignment.counts, digits
        self._states, n = profile_states(self.counts.length), self.counts.n_states
        self._weights = numbers(alignment, "pseudocounts")
        self._phases = [
            (_("columns"), alignment.width, self._column),
            (_("paths"), len(alignment.rows), self._path),
            (_("counts"), n + 1, self._counted),
            (_("pseudocounts"), 1, self._pseudocounts),
            (_("probabilities"), n + 1, self._divided),
            (_("result"), 1, self._result),
        ]
        self.firsts = [0, *accumulate(length for _name, length, _make in self._phases)]

    def __len__(self) -> int:
        return self.firsts[-1]

    def __getitem__(self, index: int) -> tuple[Step, Focus]:
        for (name, length, make), first in zip(self._phases, self.firsts, strict=False):
            if 0 <= index - first < length:
                step, focus = make(index - first)
                return replace(step, phase=name), focus
        raise IndexError(index)

    def __iter__(self) -> Iterator[tuple[Step, Focus]]:
        return map(self.__getitem__, range(len(self)))

    def _number(self, value: float, cell: Cell | None = None) -> Span:
        return Span(f"{value:.0f}" if value % 1 == 0 else format_number(value, self._digits), source=cell)

    def _name(self, state: int) -> str:
        return _("Begin") if state < 0 else _("End") if state == len(self._states) else self._states[state]

    def _move(self, origin: int, target: int) -> Cell:
        return Cell("start", target) if origin < 0 else Cell.move(origin, target, len(self._states))

    def _whole(self, **more: object) -> Focus:
        return Focus(self.alignment.width, len(self.alignment.rows), **more)  # type: ignore[arg-type]

    def _column(self, column: int) -> tuple[Step, Focus]:
        gaps, rows = int((self.counts.codes[:, column] == GAP).sum()), len(self.alignment.rows)
        k, match = int(self.counts.matches[: column + 1].sum()), bool(self.counts.matches[column])
        if match:
            title = _("Column {column} is a match")
            text = _("Its share of gaps is below the threshold. A letter here is emitted by M{k}, and a gap is D{k}.")
        else:
            title = _("Column {column} is an insert")
            text = _(
                "Its share of gaps is not below the threshold. A letter here is emitted by I{k}; a gap is nothing."
            )
        compared = Span(f"{'<' if match else '≥'} {self.alignment.threshold:g}")
        share = joined(" ", [self._number(gaps / rows), compared])
        line = equation(Span(_("share of gaps")), over(Span(str(gaps)), Span(str(rows))), share)
        lit = Highlight(states=frozenset({3 * k - 2, 3 * k - 1} if match else {3 * k}))
        step = Step(title.format(column=column + 1), text.format(k=k), (line,), highlight=lit)
        return step, Focus(column + 1, column=column)

    def _path(self, row: int) -> tuple[Step, Focus]:
        path = self.counts.path(row)
        moves = frozenset(self._move(*pair) for pair in pairwise([-1, *path.tolist(), len(self._states)]))
        step = Step(
            _("The path of “{name}”").format(name=shorten(self.alignment.names[row])),
            _("The alignment fixes every state, so nothing is hidden: {path}").format(
                path=PathText(path).text(self._name, whole_up_to=_MOST_SPELLED)
            ),
            highlight=Highlight(moves, states=frozenset(path.tolist())),
        )
        return step, Focus(self.alignment.width, row + 1, row=row)

    def _seen(self, state: int) -> list[int]:
        return np.flatnonzero(self.counts.emissions[state]).tolist() if emits(state) else []

    def _about(self, state: int) -> Highlight:
        cells = [self._move(state, target) for target in successors(state, len(self._states))]
        cells += [Cell("emission", state, symbol) for symbol in self._seen(state)]
        return Highlight(frozenset(cells), states=frozenset({max(state, 0)}))

    def _counted(self, number: int) -> tuple[Step, Focus]:
        state, counts = number - 1, self.counts

        def tally(items: list[tuple[str, float]]) -> Formula:
            return joined(",   ", [Span(f"{name} × {count:.0f}") for name, count in items])

        targets = successors(state, len(self._states))
        lines = [equation(Span(_("moves")), tally([(self._name(j), counts.moves[state, j]) for j in targets]))]
        if seen := self._seen(state):
            letters = [(self.alignment.letters[v], counts.emissions[state, v]) for v in seen]
            lines.append(equation(Span(_("letters")), tally(letters)))
        if not counts.moves[state].any():
            text = _("No path passes {state}, so all its counts are 0.")
        elif emits(state):
            text = _("Count where the paths go from {state}, and the letters that it emits.")
        else:
            text = _("Count where the paths go from {state}. It emits nothing.")
        title, name = _("The counts of {state}"), self._name(state)
        step = Step(title.format(state=name), text.format(state=name), tuple(lines), highlight=self._about(state))
        return step, self._whole(state=state, stage="counts")

    def _pseudocounts(self, _number: int) -> tuple[Step, Focus]:
        if not self.alignment.pseudocount:
            text = _("Nothing is added, so whatever the alignment does not show is impossible.")
        elif self.alignment.to_shares:
            text = _("Divide each state’s counts by their sum. Then add {value} to every transition and emission.")
        else:
            text = _("A count of 0 would rule out a new sequence. Add {value} to every transition and emission.")
        step = Step(_("Pseudocounts"), text.format(value=f"{self.alignment.pseudocount:g}"))
        return step, self._whole(stage="pseudocounts")

    def _division(self, name: str, counts: Floats, weights: Floats, column: int, cell: Cell) -> Line:
        added, total = self.alignment.pseudocount, float(weights.sum())
        top: Formula = self._number(counts[column])
        if self.alignment.to_shares and counts.any():
            top = over(top, self._number(counts.sum()))
        top = plus(top, self._number(added)) if added else top
        result = replace(self._number(weights[column] / total, cell), bold=True)
        return equation(Span(name), over(top, self._number(total)), result)

    def _divided(self, number: int) -> tuple[Step, Focus]:
        state, counts, (moves, emissions) = number - 1, self.counts, self._weights
        name, lines = self._name(state), []
        text = _("No path passes {state}, and nothing is added. Its probabilities stay 0.").format(state=name)
        if moves[state].any():
            text = _("Divide each number by the sum of its row: the moves, and the letters.")
            for j in successors(state, len(self._states)):
                label = f"P({name} → {self._name(j)})"
                lines.append(self._division(label, counts.moves[state], moves[state], j, self._move(state, j)))
        if emits(state) and emissions[state].any():
            seen = sorted(self._seen(state), key=lambda v: -counts.emissions[state, v])[:_MOST_LISTED]
            for v in [*seen, *np.flatnonzero(counts.emissions[state] == 0)[:1].tolist()]:
                label, cell = f"P({self.alignment.letters[v]} | {name})", Cell("emission", state, v)
                lines.append(self._division(label, counts.emissions[state], emissions[state], v, cell))
        title = _("The probabilities of {state}").format(state=name)
        step = Step(title, text, tuple(lines), highlight=self._about(state))
        return step, self._whole(state=state, stage="probabilities")

    def _result(self, _number: int) -> tuple[Step, Focus]:
        onward = _("Viterbi aligns a sequence to this profile, and Forward scores it against the background.")
        return Step(_("The profile"), sentences(summary(self.alignment), onward)), self._whole(stage="probabilities")
