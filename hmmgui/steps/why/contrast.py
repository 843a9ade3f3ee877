"""Another path set against the best: the factors in which they differ, and where the other loses."""

import math
from dataclasses import dataclass

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.factors import Path, differences, factor_pairs, stretches
from hmmgui.i18n import _
from hmmgui.steps.formula.factors import move_cell
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Group, Span, joined
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Line, Step, equation
from hmmgui.steps.why.product import WRITTEN_IN_FULL, Product
from hmmgui.steps.why.words import stretches_text
from hmmgui.table import Entry, Table
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_log_probability


class Contrast:
    """A lead is the log of the best path's factors over the rival's: infinite where the rival has a zero."""

    def __init__(self, solution: Solution, rival: Indices) -> None:
        self.solution, self.best, self.rival = solution, solution.best.path, rival
        self.moves, self.states = differences(solution.model, self.best, rival)
        self.paths = solution.best_path, Path(solution.model, rival)
        self.stretches = stretches(self.states)
        moved, emitted = factor_pairs(solution.model, solution.observations, self.best, rival)
        self.move_leads, self.emission_leads = moved[0] - moved[1], emitted[0] - emitted[1]
        self.leads = self.move_leads.copy()  # One for each of `moves`.
        self.leads[self.moves.searchsorted(self.states)] += self.emission_leads
        self._running = np.append(0, self.leads.cumsum())
        self.lead = float(self.leads.sum())
        factors = np.concatenate([*moved, *emitted])
        self.rounding = 4 * float(np.finfo(float).eps * (np.abs(factors[np.isfinite(factors)]) + 1).sum())
        self.log_probability = solution.best.log_probability - self.lead

    def running(self, until: Indices) -> Floats:
        """The lead after each of these steps."""
        return self._running[self.moves.searchsorted(until, "right")]

    def table(self, name: str, notation: Notation) -> Table:
        solution, states, last = self.solution, self.solution.scenario.states, self.solution.length - 1

        def row(time: int) -> list[Entry]:
            entries: list[Entry] = [
                time + notation.first_time,
                solution.scenario.observation_text(solution.series, time),
            ]
            moves = np.arange(time, time + 1 + (time == last))
            for path in self.paths:
                logs = path.move_logs(moves).sum(), solution.log_emissions(time)[path.emitting[time]]
                passed = path.states[path.arrows_of(time).start : path.arrows_of(moves[-1]).stop]
                entries += [" → ".join(states[state] for state in passed), *map(notation.entry, logs)]
            return [*entries, notation.entry(-self.running(moves)[-1])]

        *factors, ratio = map(notation.labelled, (_("Move"), _("Emission"), _("ratio so far")))
        header = [notation.symbols.t, _("Observed"), _("best path"), *factors, name, *factors, ratio]
        return Table(solution.titled(_("Two paths, factor by factor")), header, solution.length, row)


@dataclass(frozen=True)
class Comparison:
    """One stop of the player. Without a focus the rival is the best path itself."""

    contrast: Contrast
    name: str  # What the rival is called.
    title: str
    remark: str = ""
    focus: tuple[int, int] | None = None  # The first and last of the steps whose differences are explained.
    count: int = 1  # How many stops there are, and which this is.
    index: int = 0
    hint: str = ""

    def step(self, notation: Notation) -> Step:
        contrast, terms = self.contrast, Terms(self.contrast.solution, notation)
        length, write = contrast.solution.length, terms.write
        whole = self.focus is None or length <= WRITTEN_IN_FULL
        first, last = self.focus or (0, length - 1)
        moved = slice(*contrast.moves.searchsorted([first, last + 2]))
        emitted = slice(*contrast.states.searchsorted([first, last + 1]))
        moves = np.arange(length + 1) if whole else contrast.moves[moved]
        states = np.arange(length) if whole else contrast.states[emitted]
        ours, theirs = (Product(terms, path, moves, states) for path in contrast.paths)
        where = "" if whole else self._where(terms, states)

        def line(name: Span, product: Product) -> Line:
            return equation(write.logged(Group((name, Span(where)))), product.formula, terms.result(product.log))

        lines = [line(Span(_("best path"), accent=True, bold=True), ours)]
        if self.focus is None:
            return Step(self.title, self.remark, tuple(lines), highlight=Highlight(ours.cells), hint=self.hint)
        leads = float(contrast.move_leads[moved].sum()), float(contrast.emission_leads[emitted].sum())
        lead = sum(leads) if abs(sum(leads)) > contrast.rounding else 0.0
        ratio = write.ratio(write.probability(theirs.log), write.probability(ours.log))
        lines.append(line(Span(self.name, bold=True), theirs))
        lines.append(
            equation(
                write.logged(Span(_("ratio") + where * (len(states) < len(contrast.states)))),
                ratio,
                terms.result(-lead),
            )
        )
        if not whole:
            totals = (_("best path"), contrast.solution.best.log_probability), (self.name, contrast.log_probability)
            named = (Group((write.probability(total), Span(f" ({name})"))) for name, total in totals)
            lines.append(equation(write.logged(Span(_("P(whole path, O)"))), joined(",  ", named)))
        if lead == math.inf:
            verdict = self._zero(terms, moved)
        elif lead:
            verdict = sentences(self._balance(leads), self._worst(terms, moved, emitted))
        else:
            verdict = _("It is a tie: here the two paths are equally likely.")
        return Step(
            self.title,
            sentences(verdict, self.remark),
            tuple(lines),
            highlight=Highlight(ours.cells, theirs.cells - ours.cells),
            marks=Marks(first),
        )

    @staticmethod
    def _where(terms: Terms, states: Indices) -> str:
        """Which factors a line multiplies, when it is not all of them."""
        found = stretches(states)
        if len(found) > 1:
            return _(", where they differ")
        return _(" ({times})").format(times=terms.book.lettered(stretches_text(found, len(states), terms.notation)))

    def _zero(self, terms: Terms, moved: slice) -> str:
        contrast = self.contrast
        place = moved.start + int(contrast.leads[moved].argmax())
        time, path = int(contrast.moves[place]), contrast.paths[1]
        if contrast.move_leads[place] < math.inf:
            text = _("The dashed path is impossible: {state} cannot give the “{observation}” at t = {time}.")
            return text.format(
                state=terms.name(path.emitting[time]), observation=terms.observed(time), time=terms.time(time)
            )
        arrows = np.array(path.arrows_of(time))
        cell = move_cell(path.states, int(arrows[path.arrow_logs(arrows).argmin()]))
        text = {
            "start": _("The dashed path is impossible: the model never starts at {origin}."),
            "transition": _(
                "The dashed path is impossible: at t = {time} it goes from {origin} to {state}, which never happens."
            ),
            "end": _("The dashed path is impossible: the model never stops after {origin}."),
        }[cell.table]
        return text.format(origin=terms.name(cell.row), state=terms.name(cell.column), time=terms.time(time))

    def _balance(self, leads: tuple[float, float]) -> str:
        on_moves, on_emissions = (each if abs(each) > self.contrast.rounding else 0 for each in leads)
        if on_moves < 0:
            text = _(
                "The dashed path gains a factor of {moves} on its moves, but loses {emissions} on the observations."
            )
        elif on_emissions < 0:
            text = _(
                "The dashed path gains a factor of {emissions} on the observations, but loses {moves} on its moves."
            )
        elif on_moves and on_emissions:
            text = _("The dashed path loses a factor of {moves} on its moves, and {emissions} on the observations.")
        elif on_moves:
            text = _("The dashed path loses a factor of {moves}, all of it on its moves.")
        else:
            text = _("The dashed path loses a factor of {emissions}, all of it on the observations.")
        return text.format(moves=_factor(leads[0]), emissions=_factor(leads[1]))

    def _worst(self, terms: Terms, moved: slice, emitted: slice) -> str:
        """Names the step that costs the rival most; over a long stretch, the symbol."""
        contrast, solution = self.contrast, self.contrast.solution
        states, leads = contrast.states[emitted], contrast.emission_leads[emitted]
        if len(states) > WRITTEN_IN_FULL and not solution.scenario.numeric and leads.sum() > 0:
            _symbols, firsts, kinds, counts = np.unique_all(solution.observations[states])
            kind = np.bincount(kinds, leads).argmax()
            if counts[kind] > 1:
                text = _("What tells most against it is “{observation}”, seen {count:,} times here.")
                return text.format(observation=terms.observed(states[firsts[kind]]), count=counts[kind])
        worst = min(int(contrast.moves[moved][contrast.leads[moved].argmax()]), solution.length - 1)
        return _("Its worst step is t = {time}.").format(time=terms.time(worst))


def _factor(lead: float) -> str:
    text = format_log_probability(abs(lead), 3)
    return f"{int(text):,}" if text.isdigit() else text
