"""The probability of a path of states, factor by factor."""

import numpy as np

from hmmgui.core import MISSING, interpreted, sample
from hmmgui.core.arrays import Indices
from hmmgui.core.inference.factors import Path
from hmmgui.core.inference.viterbi import connected
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.typed.observations import names_text, parse_names
from hmmgui.steps.formula.factors import move_cell, move_factor
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Formula, Span, bold, symbolic
from hmmgui.steps.formula.writer import Writer
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.table import Table

_MOST_FACTORS = 8
_LONGEST_SUGGESTED = 200


class ChainPath:
    """Factor k is the move into step k: the start, a transition or, after the last state, the end."""

    def __init__(self, scenario: Scenario, path: Indices) -> None:
        self.scenario, self.path = scenario, path
        self._solution = Solution(scenario, 0, Series(path))
        self.logs = Path(scenario.model, path).arrow_logs(np.arange(len(path) + scenario.model.topology.stops))
        self.running = self.logs.cumsum()
        self._after_start = float(self.logs[1:].sum())

    @classmethod
    def typed(cls, scenario: Scenario, text: str, progress: Progress | None = None) -> "ChainPath":
        names = parse_names(text, scenario.state_alphabet, progress)
        if not names:
            raise InputError(_("Type the states of a path, one after another."))
        if None in names:
            problem = _("Position {position} is “?”, but a path names a state at every step.")
            raise InputError(problem.format(position=names.index(None) + 1))
        return cls(scenario, scenario.state_alphabet.encode(names).astype(np.intp))

    def __len__(self) -> int:
        return len(self.logs)

    def name(self, index: int) -> str:
        return self.scenario.states[self.path[index]] if index < len(self.path) else _("end")

    def factor(self, index: int, notation: Notation, *, accent: bool = False) -> Span:
        return move_factor(Terms(self._solution, notation), move_cell(self.path, index), accent=accent)

    def step(self, index: int, notation: Notation) -> Step:
        writer, log = Writer(notation), float(self.running[index])
        folded = index + 1 - _MOST_FACTORS if index >= _MOST_FACTORS else -1
        factors: list[Formula] = [self.factor(k, notation, accent=k == index) for k in range(folded + 1, index + 1)]
        symbols = [self._symbol(k, writer) for k in range(max(0, index - 1), index + 1)]
        if folded >= 0:
            name = _("The first {count:,} factors").format(count=folded + 1)
            factors.insert(0, writer.probability(self.running[folded], name=name))
        if index:
            symbols[0] = writer.logged(Span(_("P(path before)")))
        lines = (
            equation(writer.logged(Span(_("P(path)"))), writer.product(*symbols, sign=" · ")),
            *([equation(None, writer.product(*factors))] if index else []),
            equation(None, bold(writer.probability(log) if index else factors[0])),
        )
        states = frozenset({int(self.path[min(index, len(self.path) - 1)])})
        highlight = Highlight(frozenset({move_cell(self.path, index)}), states=states)
        answer = Answer(log, notation.text(log))
        return Step(self._title(index), self._sentence(index, notation), lines, highlight=highlight, answer=answer)

    def table(self, notation: Notation) -> Table:
        return Table(
            _("Probability of a path"),
            ["t", _("State"), *map(notation.labelled, (_("Factor"), _("Product so far")))],
            len(self),
            lambda k: [k + notation.first_time, self.name(k), *map(notation.entry, (self.logs[k], self.running[k]))],
        )

    def _symbol(self, index: int, writer: Writer) -> Formula:
        if index == 0:
            return writer.logged(symbolic("P($state)", state=self.name(0)))
        return writer.logged(symbolic("P($state | $origin)", state=self.name(index), origin=self.name(index - 1)))

    def _title(self, index: int) -> str:
        if index == 0:
            return _("The path begins at {state}").format(state=self.name(0))
        if index == len(self.path):
            return _("The path stops after {state}").format(state=self.name(index - 1))
        return _("The path goes on from {origin} to {state}").format(
            origin=self.name(index - 1), state=self.name(index)
        )

    def _sentence(self, index: int, notation: Notation) -> str:
        if self.logs[index] == -np.inf:
            return _("The model never does this, so the whole path is impossible.")
        if self.running[index] == -np.inf:
            return _("An earlier factor was zero, and nothing can make up for it.")
        if index == 0:
            return _("The first factor comes from the start distribution.")
        if index < len(self) - 1:
            return _("Each factor depends on the state just before and on nothing earlier: the Markov property.")
        text = _("That is the whole path. Given that it begins at {state}, leave out the first factor: {value}.")
        return text.format(state=self.name(0), value=notation.spoken(self._after_start))


def suggested_path(scenario: Scenario, series: Series | None) -> str:
    """The field's first text: the sequence's known states, or else a short path that the model can take."""
    known = None if series is None else series.states if scenario.hidden else series.observations
    if known is not None and 0 < len(known) <= _LONGEST_SUGGESTED and MISSING not in known:
        with interpreted():
            path = connected(scenario.model, known) if all(map(scenario.emits, known)) else known
    elif scenario.partial or scenario.form.family.by_state:  # These cannot be sampled.
        path = np.arange(min(4, len(scenario.states)))
    else:
        with interpreted():
            path = sample(scenario.model, 4, seed=0, silent=True).states
    return names_text(scenario.state_alphabet.decode(path), scenario.state_alphabet)
