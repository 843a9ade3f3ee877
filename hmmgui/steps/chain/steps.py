"""The three ways to the stationary distribution as explained steps, each about the state that the walk has reached."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Cell
from hmmgui.steps.chain.limit import STOPS, LongRun, Walk
from hmmgui.steps.chain.structure import long_run_remarks, silent_remark
from hmmgui.steps.formula.notation import Notation, ln
from hmmgui.steps.formula.tree import Binding, Formula, Span, bold, over, plus, symbolic, times
from hmmgui.steps.formula.writer import Writer
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.step import Answer, Line, Step, equation
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_number

_MOST_TERMS = 4


def stationary_step(run: LongRun, walk: Walk, steps: int, notation: Notation) -> Step:
    writer = Writer(replace(notation, numbers="probability"))  # Shares of time are never logarithms.
    taken = min(steps, walk.length)
    state = walk.state_after(steps)
    name = run.scenario.states[state]
    lines = _opening(name, writer, run, state) if steps == 0 else _lines(run, walk, steps, state, writer)
    if run.stationary is not None:
        share = _stationary_share(run, writer)
        inflow = _inflow(run, run.stationary, share, state, writer)
        lines.append(equation(symbolic("π($name)", name=name), inflow, bold(share(state))))
    if steps == 0:
        title, highlight = _("The walk begins at {state}").format(state=name), Highlight(states=frozenset({state}))
    elif taken < steps:
        text = ngettext(
            "The walk left the chain from {state} after {count:,} step",
            "The walk left the chain from {state} after {count:,} steps",
            taken,
        )
        title = text.format(state=name, count=taken)
        highlight = Highlight(frozenset(run.scenario.end_cells(state)))
    else:
        previous = int(walk.states[taken - 1])
        title = _("Step {count:,}: the walk goes from {origin} to {state}").format(
            count=steps, origin=run.scenario.states[previous], state=name
        )
        highlight = Highlight(frozenset({Cell("transition", previous, state)}), states=frozenset({state}))
    remarks = long_run_remarks(run.scenario, run.analysis, oscillates=run.oscillates)
    return Step(
        title,
        sentences(sentences(*remarks) or _progress(run, walk, steps), silent_remark(run.scenario)),
        tuple(lines),
        highlight=highlight,
        hint="" if steps or remarks else _("Press Play to see them meet."),
    )


def iteration_step(run: LongRun, walk: Walk, steps: int, notation: Notation) -> Step:
    """One entry of π ← πA alone, as practice asks for it."""
    writer, state = Writer(replace(notation, numbers="probability")), walk.state_after(steps)
    before, value = run.after(steps - 1), float(run.after(steps)[state])
    general = symbolic("Σ_{i} π_{$n}(i) · a_{ij}", n=steps - 1)
    result, origins = writer.number(value, state=state), np.flatnonzero(run.model.transition[:, state]).tolist()
    return Step(
        _("π ← πA: the probability of {state} at step {count}").format(state=run.scenario.states[state], count=steps),
        _("Add up what flows in from each state."),
        (
            equation(symbolic("π_{$n}(j)", n=steps), general),
            equation(None, _inflow(run, before, lambda i: writer.number(before[i], state=i), state, writer)),
            equation(None, bold(result)),
        ),
        highlight=Highlight(frozenset(Cell("transition", origin, state) for origin in origins)),
        answer=Answer(ln(value), result.text),
    )


def _opening(name: str, writer: Writer, run: LongRun, state: int) -> list[Line]:
    return [
        equation(symbolic("π_{n}(j)"), symbolic("Σ_{i} π_{n−1}(i) · a_{ij}")),
        equation(symbolic("π_{0}($name)", name=name), bold(writer.number(run.first[state], state=state))),
    ]


def _lines(run: LongRun, walk: Walk, steps: int, state: int, writer: Writer) -> list[Line]:
    name, before, taken = run.scenario.states[state], run.after(steps - 1), min(steps, walk.length)
    inflow = _inflow(run, before, lambda i: writer.number(before[i], state=i), state, writer)
    result = bold(writer.number(run.after(steps)[state], state=state))
    lines = [equation(symbolic("π_{$n}($name)", n=steps, name=name), inflow, result)]
    if taken:
        visits = int(walk.visits(steps)[state])
        counted = over(Span(f"{visits:,}"), Span(f"{taken:,}"))
        share = bold(writer.number(visits / taken, state=state))
        lines.insert(0, equation(Span(_("share of steps")), counted, share))
    return lines


def _stationary_share(run: LongRun, writer: Writer) -> Callable[[int], Span]:
    def share(state: int) -> Span:
        assert run.stationary is not None
        number = writer.number(run.stationary[state], state=state)
        return replace(number, text=str(run.fractions[state]), binding=Binding.PRODUCT) if run.fractions else number

    return share


def _inflow(run: LongRun, shares: Floats, share: Callable[[int], Span], target: int, writer: Writer) -> Formula:
    """Σᵢ π(i) aᵢⱼ with its largest terms written out, and the rest as one number."""
    flows = shares * run.model.transition[:, target]
    origins = np.flatnonzero(run.model.transition[:, target])
    origins = origins[np.argsort(-flows[origins], kind="stable")]
    kept = origins if len(origins) <= _MOST_TERMS else origins[: _MOST_TERMS - 1]
    terms = [
        times(share(i), writer.parameter(run.scenario, Cell("transition", i, target), accent=False))
        for i in sorted(kept.tolist())
    ]
    if rest := origins[len(kept) :].tolist():
        name = _("{count:,} smaller terms").format(count=len(rest))
        terms.append(symbolic("$sum ($name)", sum=writer.number(flows[rest].sum(), name=name), name=name))
    return plus(*terms)


def _progress(run: LongRun, walk: Walk, steps: int) -> str:
    assert run.stationary is not None
    if steps == 0:
        return _(
            "Three ways to the share of its time that the chain spends in each state: count the visits of a random "
            "walk, multiply a distribution by A again and again, or solve π = πA."
        )
    walked = np.abs(walk.visits(steps) / steps - run.stationary).max()
    iterated = np.abs(run.after(steps) - run.stationary).max()
    gaps = {"walked": format_number(walked, 2), "iterated": format_number(iterated, 2)}
    if iterated < 1e-9:
        return _("π ← πA has settled on the eigenvector. The walk's shares are off by at most {walked}.").format(**gaps)
    text = _("The walk's shares are off the eigenvector by at most {walked}, and π ← πA by at most {iterated}.")
    slow = _("Some moves are so rare that this chain needs more steps than these to settle.")
    return sentences(text.format(**gaps), slow if steps == STOPS[-1] else "")
