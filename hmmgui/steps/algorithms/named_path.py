"""One path that the user names: P(Q), P(O | Q), P(O, Q) and P(Q | O), and where it loses to the best path."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING, interpreted, sample
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.factors import Path
from hmmgui.core.inference.viterbi import connected
from hmmgui.core.sequences import path_problem
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.edits.sequences import unobserved
from hmmgui.scenario.typed.paths import parse_path, typed_path
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.factors import move_cell, move_factor
from hmmgui.steps.formula.terms import folded
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Formula, Place, Span, bold, symbolic
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.rendering import formula_text
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.steps.trace import Options, Phase, Trace, single_step
from hmmgui.steps.why.contrast import Comparison
from hmmgui.steps.why.rivals import own_rival
from hmmgui.table import Entry, Table
from hmmgui.text.names import sentences

_MOST_FACTORS = 8
_LONGEST_SUGGESTED = 200


class PathSolution(Solution):
    """Unless the path is `matched` with the sequence on show, it stands over as many missing observations."""

    def __init__(self, scenario: Scenario, index: int, states: Indices) -> None:
        length = len(scenario.model.emitting(states))
        if not length:
            raise InputError(_("A path needs at least one state that emits."))
        if problem := path_problem(scenario.model, states, length):
            raise InputError(problem)
        given = scenario.sequences[index] if scenario.sequences else None
        self.n_observed = len(given or ())
        # A visible chain's observations are a path themselves, unless some are missing.
        self.observable = scenario.hidden or (given is not None and MISSING in given.observations)
        self.matched = self.observable and self.n_observed == length
        super().__init__(scenario, index, given if self.matched else unobserved(scenario, length))
        self.named = path = Path(self.model, states)
        self.arrow_logs = path.arrow_logs(np.arange(len(states) + self.model.topology.stops))
        self.emission_logs = path.emission_logs(self.observations, path.times)
        self.priors, self.likelihoods = self.arrow_logs.cumsum(), self.emission_logs.cumsum()


class NamedPathTrace(Trace):
    """Arrow k leads into the path's state k: the start, a transition or, after the last state, the end."""

    title = N_("Probability of a path")
    solution: PathSolution

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return limits.OBSERVATIONS.most if {"×", "*"} & set(options.path) else len(options.path)

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return PathSolution(scenario, index, parse_path(options.path, scenario))

    def plan(self) -> list[Phase]:
        solution, book = self.solution, self.book
        self._path = solution.named
        self._prior, self._likelihood = float(solution.priors[-1]), float(solution.likelihoods[-1])
        self._after_start = float(solution.arrow_logs[1:].sum())
        self._joint = self._prior + self._likelihood
        self._results = [(book.prior, self._prior)]
        self._layers = {key: self._layer(key) for key in ("prior", "likelihood", "joint")}
        phases = [Phase(_("moves"), range(len(solution.priors)), 1, self._move, self._move_board)]
        if not solution.matched:
            return phases
        whole = Board(solution, self._layers["joint"], path=self._path.states, compact=True)
        self._results += [(book.likelihood, self._likelihood), (book.joint, self._joint)]
        phases.append(Phase(_("emissions"), range(solution.length), 1, self._emission, self._emission_board))
        phases.append(single_step(_("result"), self._joint_step, whole))
        if solution.impossible_at is None:
            self._results.append((book.posterior, min(0.0, self._joint - solution.log_total)))
            comparison = solution.cached(_against_best)
            best = solution.best.path
            against = replace(whole, path=best, rival=self._path.states) if comparison.focus else whole
            phases.append(single_step(_("result"), self._posterior_step, whole))
            phases.append(single_step(_("comparison"), partial(comparison.step, self.notation), against))
        return phases

    def side_table(self, index: int) -> Table:
        def row(number: int) -> list[Entry]:
            return [
                formula_text(self.terms.symbol(self._results[number][0])),
                self.notation.entry(self._results[number][1]),
            ]

        header = [_("Quantity"), self.notation.labelled(_("Value"))]
        return Table(self.solution.titled(_(self.title)), header, len(self._results), row)

    def side_row(self, index: int) -> int | None:
        number = next(k for k, phase in enumerate(self.phases) if phase is self.phase(index))
        return number if number < len(self._results) else None

    def side_step(self, row: int) -> int | None:
        return sum(map(len, self.phases[: row + 1])) - 1

    def step_of(self, place: Place, near: int = -1) -> int | None:
        layers = ["prior", "likelihood", "joint", "posterior"]
        return self.side_step(layers.index(place.layer)) if place.layer in layers else None

    def table(self, index: int = -1) -> Table:
        solution, path, entry = self.solution, self._path, self.notation.entry

        def row(k: int) -> list[Entry]:
            time = int(path.columns[min(k, len(path.states) - 1)])
            entries: list[Entry] = [self.terms.time(time), self._name(k)]
            entries += [entry(solution.arrow_logs[k]), entry(solution.priors[k])]
            if solution.matched and k < len(path.states) and solution.model.emits[path.states[k]]:
                seen = solution.scenario.observation_text(solution.series, time)
                return [*entries, seen, entry(solution.emission_logs[time]), entry(solution.likelihoods[time])]
            return entries + [None] * 3 * solution.matched

        labelled = self.notation.labelled
        header = [self.book.t, _("State"), labelled(_("Move")), labelled(_("Moves so far"))]
        header += [_("Observed"), labelled(_("Emission")), labelled(_("Emissions so far"))] * solution.matched
        return Table(solution.titled(_(self.title)), header, len(solution.priors), row)

    def tables(self) -> list[Table]:
        return [self.side_table(-1), self.table()]

    def _layer(self, key: str) -> Layer:
        caption = {"prior": _("moves so far"), "likelihood": _("emissions so far"), "joint": _("product so far")}[key]
        column = partial(self._column, key)
        return Layer(key, self.write.logged(Span(caption)), column, self.solution.length, self.notation)

    def _column(self, key: str, time: int) -> Floats:
        solution, places = self.solution, np.array(self._path.places_at(time), np.intp)
        column, seen = np.full(solution.n_states, np.nan), solution.likelihoods[time] if time >= 0 else 0.0
        if key != "likelihood":
            column[self._path.states[places]] = solution.priors[places] + (seen if key == "joint" else 0.0)
        elif time >= 0:
            column[self._path.emitting[time]] = seen
        return column

    def _move_board(self, arrow: int, _only: int) -> Board:
        path = self._path

        def filled(time: int, state: int) -> bool:
            return any(k <= arrow and path.states[k] == state for k in path.places_at(time))

        revealed = None if self.solution.matched else 0
        return Board(self.solution, self._layers["prior"], filled, path=path.states, revealed=revealed, compact=True)

    def _emission_board(self, now: int, _only: int) -> Board:
        return Board(
            self.solution,
            self._layers["likelihood"],
            lambda time, _i: time <= now,
            path=self._path.states,
            compact=True,
        )

    def _name(self, place: int) -> str:
        return self.terms.name(int(self._path.states[place])) if place < len(self._path.states) else _("end")

    def _product(self, running: Floats, last: int, factors: list[Formula]) -> Formula:
        """The last few factors, after one number for those before them."""
        if last >= _MOST_FACTORS:
            before = self.write.probability(running[last - _MOST_FACTORS])
            factors = [folded(before, last - _MOST_FACTORS + 1), *factors]
        return self.write.product(*factors)

    def _so_far(self, template: str, finished: bool) -> Formula:
        symbol = self.terms.quantity(template)
        return symbol if finished else symbolic(_("$quantity so far"), quantity=symbol)

    def _move(self, arrow: int, _only: int) -> Step:
        terms, path, priors, book = self.terms, self._path, self.solution.priors, self.book
        states, log, place = path.states, float(priors[arrow]), min(arrow, len(path.states) - 1)
        shown = range(max(0, arrow + 1 - _MOST_FACTORS), arrow + 1)
        factors: list[Formula] = [move_factor(terms, move_cell(states, k), accent=k == arrow) for k in shown]
        words = {"state": self._name(arrow), "origin": self._name(max(arrow - 1, 0))}
        left = self._so_far(book.prior, arrow == len(priors) - 1)
        time, state = int(path.columns[place]), int(states[place])
        marks = Marks(time, Place(time, state)) if arrow < len(states) else Marks(time)
        if arrow:
            title = _("The path goes on from {origin} to {state}") if marks.cell else _("The path stops after {origin}")
            before = self.write.logged(Span(_("P(path before)")))
            general = self.write.product(
                before, self.write.logged(symbolic("P($state | $origin)", **words)), sign=" · "
            )
            numbers = self._product(priors, arrow, factors)
            lines = [equation(left, general), equation(None, numbers), equation(None, terms.result(log))]
        else:
            title, general = _("The path begins at {state}"), self.write.logged(symbolic("P($state)", **words))
            lines = [equation(left, general), equation(None, bold(factors[0]))]
        arrows: tuple[Arrow, ...] = ()
        if 0 < arrow < len(states):
            arrows = (Arrow(int(path.columns[arrow - 1]), int(states[arrow - 1]), state),)
        return Step(
            title.format(**words),
            sentences(self._move_sentence(arrow), self._unmatched() if arrow == len(priors) - 1 else ""),
            tuple(lines),
            highlight=Highlight(frozenset({move_cell(states, arrow)}), states=frozenset({state})),
            marks=replace(marks, arrows=arrows),
            answer=Answer(log, self.notation.text(log)),
        )

    def _move_sentence(self, arrow: int) -> str:
        solution = self.solution
        if solution.arrow_logs[arrow] == -math.inf:
            silent = _("A path names the silent states that it passes.") if solution.model.silent else ""
            return sentences(_("The model never does this, so the whole path is impossible."), silent)
        if solution.priors[arrow] == -math.inf:
            return _("An earlier factor was zero, and nothing can make up for it.")
        if arrow == 0:
            return _("The first factor comes from the start distribution.")
        if arrow < len(solution.priors) - 1:
            return _("Each factor depends on the state just before and on nothing earlier: the Markov property.")
        text = _("That is the whole path. Given that it begins at {state}, leave out the first factor: {value}.")
        return text.format(state=self._name(0), value=self.notation.spoken(self._after_start))

    def _unmatched(self) -> str:
        solution = self.solution
        if solution.matched or not solution.observable:
            return ""
        text = _("The observations are left out: they number {observed:,}, and this path would emit {count:,}.")
        return text.format(observed=solution.n_observed, count=solution.length)

    def _emission(self, time: int, _only: int) -> Step:
        terms, running, emitting = self.terms, self.solution.likelihoods, self._path.emitting
        state, log = int(emitting[time]), float(running[time])
        shown = range(max(0, time + 1 - _MOST_FACTORS), time + 1)
        emitted = [terms.emitted(t, int(emitting[t]), accent=t == time) for t in shown]
        factors = [self.write.product(*each.factors or [self.write.probability(0.0)]) for each in emitted]
        index = terms.symbol(self.book.state)
        general = terms.quantity("Π_{$t} P($o | $state)", state=index)
        if not emitted[-1].factors:
            sentence = _("The observation is missing, so it weighs nothing.")
        else:
            sentence = _("Once the path is given, each observation depends on its own state alone. No move counts.")
        return Step(
            _("{state} gives “{observation}” at t = {time}").format(
                state=terms.name(state), observation=terms.observed(time), time=terms.time(time)
            ),
            sentence,
            (
                equation(self._so_far(self.book.likelihood, time == len(running) - 1), general),
                *[equation(None, self._product(running, time, factors))] * (time > 0 or len(emitted[0].factors) > 1),
                equation(None, terms.result(log), note=emitted[-1].note),
            ),
            highlight=Highlight(emitted[-1].parameters, states=frozenset({state})),
            marks=Marks(time, Place(time, state)),
            answer=Answer(log, self.notation.text(log)),
        )

    def _earlier(self, log: float, layer: str) -> Span:
        return self.write.probability(log, Place(self.solution.length - 1, WHOLE_COLUMN, layer))

    def _joint_step(self) -> Step:
        terms, write, book, last = self.terms, self.write, self.book, self.solution.length - 1
        general = write.product(terms.quantity(book.prior), terms.quantity(book.likelihood), sign=" · ")
        numbers = write.product(self._earlier(self._prior, "prior"), self._earlier(self._likelihood, "likelihood"))
        hopeless = self.solution.impossible_at is not None
        return Step(
            _("The path together with the observations"),
            sentences(
                _("The model must take this path, and give these observations along it."),
                _("No path explains the observations, so none has a probability given them.") if hopeless else "",
            ),
            (
                equation(terms.quantity(book.joint), general),
                equation(None, numbers),
                equation(None, terms.result(self._joint)),
            ),
            marks=Marks(last, Place(last, int(self._path.emitting[last]))),
            answer=Answer(self._joint, self.notation.text(self._joint)),
        )

    def _posterior_step(self) -> Step:
        terms, write, book, log = self.terms, self.write, self.book, self._results[-1][1]
        numbers = write.ratio(self._earlier(self._joint, "joint"), self._earlier(self.solution.log_total, "total"))
        return Step(
            _("The path, given the observations"),
            _("Bayes’ rule: this path’s share of the sum over all paths, which the forward algorithm gives."),
            (
                equation(
                    terms.quantity(book.posterior), write.ratio(terms.quantity(book.joint), terms.quantity(book.total))
                ),
                equation(None, numbers),
                equation(None, terms.result(log)),
            ),
            answer=Answer(log, self.notation.text(log)),
        )


def _against_best(solution: Solution) -> Comparison:
    assert isinstance(solution, PathSolution)
    return own_rival(solution, solution.named.states)


def suggested_path(scenario: Scenario, series: Series | None) -> str:
    """The sequence's known states, or else a short path that the model can take."""
    known = None if series is None else series.states if scenario.hidden else series.observations
    if known is not None and 0 < len(known) <= _LONGEST_SUGGESTED and MISSING not in known:
        with interpreted():
            path = connected(scenario.model, known) if all(map(scenario.emits, known)) else known
    elif scenario.partial or scenario.form.family.by_state:  # These cannot be sampled.
        path = np.arange(min(4, len(scenario.states)))
    else:
        with interpreted():
            path = sample(scenario.model, 4, seed=0, silent=True).states
    return typed_path(path, scenario)
