"""Particle filtering, one draw at a time, beside the exact filter."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from hmmgui.core.arrays import Floats, log, log_sum, shares
from hmmgui.core.inference.particles import ParticleFilter
from hmmgui.core.kernels.jit import chunks
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.typed.particles import parse_initial, parse_randoms, run_particles
from hmmgui.steps.algorithms.filtering import filtered_layer
from hmmgui.steps.board import Board, Footer, Layer
from hmmgui.steps.formula.terms import MOST_TERMS, Terms
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Formula, Place, Span, bold, joined, over, times
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Line, Step, equation
from hmmgui.steps.trace import Options, Phase, Trace, single_step
from hmmgui.table import Entry, Table
from hmmgui.text.names import listed, sentences

MOST_FOLLOWED = 20  # More particles than this are moved in one step, and resampled in one.


class _ParticleSolution(Solution):
    def __init__(self, scenario: Scenario, index: int, options: Options) -> None:
        super().__init__(scenario, index)
        initial, randoms = parse_initial(options.initial, scenario), parse_randoms(options.randoms)
        count = options.particles if initial is None else len(initial)
        self.run = run_particles(scenario, index, count, initial, randoms, options.seed)
        self.needed = ParticleFilter.draws(self.length, count, initial)
        self.given = self.needed if randoms is None else min(len(randoms), self.needed)
        # The total variation distance from the exact filter.
        self.gaps = np.empty(len(self.filter_logs))
        for first, last in chunks(0, len(self.gaps), self.n_states + count):
            exact = self.only_emitting(shares(self.filter_logs[first:last]), 0)
            self.gaps[first:last] = abs(self.run.estimates(slice(first, last)) - exact).sum(axis=1) / 2


class ParticleTrace(Trace):
    """A column's steps are: the moves, a total weight for each state, the new draws, and a look at the exact filter."""

    title = N_("Particle filtering")
    solution: _ParticleSolution

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return len(scenario.sequences[index]) * (2 + max(options.particles, len(options.initial)))

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return _ParticleSolution(scenario, index, options)

    def plan(self) -> list[Phase]:
        solution = self.solution
        # Weights are added and compared with random numbers, so they are never shown as logarithms.
        self.terms = Terms(solution, replace(self.notation, numbers="probability"))
        self.write, self._run, self._states = self.terms.write, solution.run, solution.scenario.emitting_states
        self._exact = filtered_layer(self.terms)
        self._exact.caption = Span(_("exact"))
        count = self._run.count
        self._draws = draws = count if count <= MOST_FOLLOWED else 1
        self._weighed = draws + len(self._states)
        width = self._weighed + draws + 1
        whole, spare = divmod(solution.given + count * self._run.placed, 2 * count)
        part = spare * draws // count + len(self._states) * (spare >= count)
        phases = [
            Phase("", span, steps, self._step, self._board, ("particles",), self._all_particles)
            for span, steps in ((range(whole), width), (range(whole, whole + 1), part))
        ]
        if whole < solution.length:
            return [*phases, single_step(_("result"), self._run_out, self._board(whole, part - 1), whole)]
        return [*phases, single_step(_("result"), self._result, self._board(whole - 1, width - 1), whole - 1)]

    def step_of(self, place: Place, near: int = -1) -> int | None:
        if place.layer not in ("", "particles") or place.time < 0:
            return None
        width = self._weighed + self._draws + 1
        within = self._draws + self._states.index(place.state) if place.state in self._states else width - 1
        return min(place.time * width + within, len(self) - 1)

    def table(self, index: int = -1) -> Table:
        return self._all_particles()

    def side_table(self, index: int) -> Table:
        """The particles at this step's time, as far as they have been worked out."""
        phase, time, number = self._locate(index)
        if index == len(self) - 1:
            before = self._locate(index - 1) if index else (phase, -1, 0)
            number = before[2] if before[1] == time else -1
        run, scale = self._run, self._run.count // self._draws

        def row(k: int) -> list[Entry]:
            moved, weight, resampled = self._particle(time, k)
            weighed = number >= self._draws + self._states.index(int(run.moved[time, k]))
            return [
                k + 1,
                moved if k < (number + 1) * scale else None,
                weight if weighed else None,
                resampled if k < (number + 1 - self._weighed) * scale else None,
            ]

        return Table(_(self.title), [_("Particle"), _("Moved"), _("Weight"), _("Resampled")], run.count, row)

    def side_row(self, index: int) -> int | None:
        number = self._locate(index)[2]
        k = number if number < self._draws else number - self._weighed
        return k if self._draws == self._run.count and 0 <= k < self._draws and index < len(self) - 1 else None

    def _particle(self, time: int, k: int) -> list[Entry]:
        run, states = self._run, self.solution.scenario.states
        weight = self.terms.notation.entry(float(run.log_weights[time, k]))
        return [states[run.moved[time, k]], weight, states[run.resampled[time, k]]]

    def _all_particles(self) -> Table:
        run, solution = self._run, self.solution
        reached = solution.given + run.count * run.placed

        def row(number: int) -> list[Entry]:
            time, k = divmod(number, run.count)
            (moved, weight, resampled), (first, second) = self._particle(time, k), run.randoms[time, :, k].tolist()
            drawn = [second, resampled] if (2 * time + 1) * run.count + k < reached else [None, None]
            return [self.terms.time(time), k + 1, None if run.placed and not time else first, moved, weight, *drawn]

        header = [self.book.t, _("Particle"), "u", _("Moved"), _("Weight"), "u′", _("Resampled")]
        whole, spare = divmod(reached, 2 * run.count)
        return Table(solution.titled(_(self.title)), header, whole * run.count + min(spare, run.count), row)

    def _column(self, now: int, number: int, time: int) -> Floats:
        run, scale = self._run, self._run.count // self._draws
        if time < 0 or time > now or (time == now and number < 0):
            return np.full(self.solution.n_states, np.nan)
        if time == now and self._draws <= number < self._weighed:
            shares = run.shares(time) * (not run.restarts(time))
            shares[self._states[number - self._draws] + 1 :] = np.nan
        elif time == now:
            drawn, done = (
                (run.moved, number + 1) if number < self._draws else (run.resampled, number + 1 - self._weighed)
            )
            shares = np.bincount(drawn[time, : done * scale], minlength=self.solution.n_states) / run.count
        else:
            shares = run.estimate(time)
        return self.solution.only_emitting(log(shares), np.nan)

    def _board(self, now: int, number: int) -> Board:
        solution, compared = self.solution, now + (number == self._weighed + self._draws)
        layer = Layer(
            "particles", Span(_("particles")), partial(self._column, now, number), solution.length, self.terms.notation
        )
        layer.long_texts = []  # The same at every step, so that the trellis stays still.
        gap = Footer(
            _("gap"),
            lambda time: float(solution.gaps[time]) if time < len(solution.gaps) else None,
            lambda time: 0 <= time < compared,
            lambda time: Place(time, WHOLE_COLUMN, "particles"),
        )
        return Board(
            solution,
            layer,
            beside=self._exact,
            beside_filled=lambda time, _state: time < compared,
            joint=" | ",
            footers=(gap,),
            compact=True,
        )

    def _step(self, time: int, number: int) -> Step:
        singly = self._draws == self._run.count
        if number < self._draws:
            return self._move(time, number) if singly else self._all_drawn(time, moving=True)
        if number < self._weighed:
            return self._weigh(time, self._states[number - self._draws])
        if number < self._weighed + self._draws:
            return self._resample(time, number - self._weighed) if singly else self._all_drawn(time, moving=False)
        return self._compare(time)

    def _draw(self, weights: Floats, random: float, state: int) -> tuple[Line, ...]:
        """Each state's stretch of the numbers from 0 to 1, and the one in which the random number falls."""
        number, ends = self.write.number, np.append(0, weights.cumsum() / weights.sum())
        possible = np.flatnonzero(weights).tolist()
        first = max(0, min(possible.index(state) - MOST_TERMS // 2, len(possible) - MOST_TERMS))

        def stretch(each: int) -> Formula:
            low, high = number(ends[each]).text, number(ends[each + 1]).text
            text = f"{self.terms.name(each)} [{low}, {high})".replace(" ", "\N{NO-BREAK SPACE}")
            return Span(text, bold=each == state, state=each)

        parts = [Span("…")] * (first > 0) + list(map(stretch, possible[first : first + MOST_TERMS]))
        parts += [Span("…")] * (first + MOST_TERMS < len(possible))
        chosen = Span(self.terms.name(state), bold=True, state=state)
        return equation(joined(",  ", parts)), equation(Span("u"), joined("  →  ", [number(random), chosen]))

    def _move(self, time: int, k: int) -> Step:
        run, terms, state = self._run, self.terms, int(self._run.moved[time, k])
        words = {"number": k + 1, "state": terms.name(state), "time": terms.time(time)}
        marks, states = Marks(time, Place(time, state)), frozenset({state})
        if not time:
            lines = () if run.placed else self._draw(run.start, run.randoms[0, 0, k], state)
            sentence = (
                _("It is placed there, with no draw.") if run.placed else _("It is drawn from the start distribution.")
            )
            highlight = Highlight(frozenset() if run.placed else terms.start_cells([state]), states=states)
            return Step(
                _("Particle {number} begins at {state}").format(**words), sentence, lines, _("move"), highlight, marks
            )
        origin = int(run.resampled[time - 1, k])
        words["origin"], row = terms.name(origin), run.moves[origin]
        if not row.any():
            title = _("Particle {number} cannot leave {origin}")
            return Step(
                title.format(**words), _("It has no move, so its weight will be 0."), (), _("move"), marks=marks
            )
        sentence = _("The moves from {origin} share out the numbers from 0 to 1. The next random number picks one.")
        silent = _("Each move is summed over the ways through silent states.") if self.solution.model.silent else ""
        direct = self.solution.model.transition[origin, state] > 0
        return Step(
            _("Particle {number} moves from {origin} to {state}").format(**words),
            sentences(sentence.format(**words), silent),
            self._draw(row, run.randoms[time, 0, k], state),
            _("move"),
            Highlight(frozenset({Cell("transition", origin, state)} if direct else ()), states=states),
            replace(marks, arrows=(Arrow(time - 1, origin, state),)),
        )

    def _all_drawn(self, time: int, *, moving: bool) -> Step:
        run, terms = self._run, self.terms
        counts = np.bincount((run.moved if moving else run.resampled)[time], minlength=self.solution.n_states)
        most = sorted(np.argsort(-counts, kind="stable")[: min(MOST_TERMS, np.count_nonzero(counts))].tolist())
        parts = [Span(f"{terms.name(state)}: {counts[state]:,}", state=state) for state in most]
        if not moving:
            title, sentence = _("Resample all {count:,} particles at t = {time}"), self._resampling(time)
        elif time:
            title = _("Move all {count:,} particles to t = {time}")
            sentence = _("Each draws its next state from the moves of the state that it is in.")
        else:
            title = _("The {count:,} particles begin")
            sentence = _("They are placed as given.") if run.placed else _("Each is drawn from the start distribution.")
        return Step(
            title.format(count=run.count, time=terms.time(time)),
            sentence,
            (equation(joined(",  ", parts + [Span("…")] * int(len(most) < np.count_nonzero(counts)))),),
            _("move") if moving else _("resample"),
            marks=Marks(time),
        )

    def _weigh(self, time: int, state: int) -> Step:
        run, terms, write = self._run, self.terms, self.write
        logs, count = run.log_totals(time), int(np.count_nonzero(run.moved[time] == state))
        emitted, own = terms.emitted(time, state), float(logs[state])
        sentence = _("A particle weighs as much as the chance of “{observation}” in its state. {state} has {count:,}.")
        words = {"state": terms.name(state), "time": terms.time(time), "observation": terms.observed(time)}
        sentence = (
            sentence.format(**words, count=count)
            if emitted.factors
            else _("The observation is missing, so it weighs nothing.")
        )
        present: Formula = Span(str(count))
        if (
            time
            and abs((kept := run.moves.sum(axis=1)[run.resampled[time - 1, run.moved[time] == state]].sum()) - count)
            > 1e-9
        ):
            present = write.number(kept)
            sentence = sentences(sentence, _("Each counts only as much as its chance of having gone on at all."))
        weight = terms.symbol("W($i)", i=terms.named(state))
        lines = [equation(weight, times(present, *emitted.factors), write.probability(own), note=emitted.note)]
        share = -math.inf
        if run.restarts(time):
            sentence = sentences(sentence, _("Every weight is 0, so there are no shares."))
        else:
            total = terms.total(logs, lambda each: write.probability(float(logs[each]), state=each), self._states)
            share = own - log_sum(logs)
            lines.append(equation(Span(_("share")), over(write.probability(own), total.formula), terms.result(share)))
        return Step(
            _("Weigh the particles in {state} at t = {time}").format(**words),
            sentence,
            tuple(lines),
            _("weigh"),
            Highlight(emitted.parameters, states=frozenset({state})),
            Marks(time, Place(time, state)),
            None if run.restarts(time) else Answer(share, terms.notation.text(share)),
        )

    def _resampling(self, time: int) -> str:
        if self._run.restarts(time):
            return _(
                "Every weight is 0: no particle explains the observation. All begin again from the start distribution."
            )
        return _("A new particle is drawn by the states’ shares of the weight, wherever the old one was.")

    def _resample(self, time: int, k: int) -> Step:
        run, state = self._run, int(self._run.resampled[time, k])
        return Step(
            _("Particle {number} is drawn again, at {state}").format(number=k + 1, state=self.terms.name(state)),
            self._resampling(time),
            self._draw(run.shares(time), run.randoms[time, 1, k], state),
            _("resample"),
            Highlight(states=frozenset({state})),
            Marks(time, Place(time, state)),
        )

    def _compare(self, time: int) -> Step:
        terms, solution, number = self.terms, self.solution, self.write.number
        estimate = self._run.estimate(time)
        shown = sorted(sorted(self._states, key=lambda state: -estimate[state])[:3])
        lines = []
        for state in shown:
            counted = over(Span(str(round(estimate[state] * self._run.count))), Span(str(self._run.count)))
            exact = joined(" ", [Span(_("exact:")), terms.cell(self._exact, time, state)])
            lines.append(equation(terms.named(state), counted, bold(number(estimate[state])), note=exact))
        if time < len(solution.gaps):
            sentence = _(
                "The belief is each state’s share of the particles. The gap is the share that is misplaced: {gap}."
            ).format(gap=number(solution.gaps[time]).text)
        else:
            sentence = _("No path explains the observations so far, so there is no exact filter to compare with.")
        title = _("The particles’ belief at t = {time}").format(time=terms.time(time))
        return Step(title, sentence, tuple(lines), _("belief"), marks=Marks(time))

    def _result(self) -> Step:
        gaps, number = self.solution.gaps, self.write.number
        mean = [equation(Span(_("mean gap")), bold(number(gaps.mean())))] if len(gaps) else []
        restarts = np.flatnonzero(self._run.log_weights.max(axis=1) == -math.inf)
        when = listed(
            [*(str(self.terms.time(time)) for time in restarts[:MOST_TERMS]), "…" * (len(restarts) > MOST_TERMS)]
        )
        return Step(
            _("Against the exact filter, with {count:,} particles").format(count=self._run.count),
            sentences(
                _("Try more particles: a hundred times as many leave about a tenth of the gap."),
                _("Every weight was 0 at t = {time}, and the particles began again.").format(time=when) if when else "",
            ),
            tuple(mean),
            marks=Marks(self.solution.length - 1),
        )

    def _run_out(self) -> Step:
        text = _("{needed:,} random numbers are needed, and there are only {given:,}.")
        return Step(
            _("The random numbers have run out"), text.format(needed=self.solution.needed, given=self.solution.given)
        )
