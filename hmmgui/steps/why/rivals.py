"""The paths to set against the best one: not switching, the posterior's, the best through some pins, and one's own."""

import math
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from hmmgui.core import ImpossibleSequence, viterbi
from hmmgui.core.arrays import Indices
from hmmgui.core.inference.viterbi import connected
from hmmgui.i18n import _, ngettext
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.solution import Solution
from hmmgui.steps.why.contrast import Comparison, Contrast
from hmmgui.steps.why.product import WRITTEN_IN_FULL
from hmmgui.steps.why.words import path_text, stretches_text
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_log_probability, shorten


def not_switching(solution: Solution, index: int, notation: Notation) -> Comparison:
    """The best path's switch number `index`, against staying put until its next switch."""
    path, switches = solution.best_path.emitting, solution.cached(_switches)
    if not len(switches):
        hint = _("Click a cell to pin it, and see the best path through it. Click it again to let it go.")
        return _alone(solution, _("The best path never switches state"), hint=hint)
    index = min(index, len(switches) - 1)
    time, until = int(switches[index]), int(switches[index + 1]) if index + 1 < len(switches) else len(path)
    before, after = int(path[time - 1]), int(path[time])
    contrast = _changed(solution, slice(time, until), before)
    if contrast.lead == math.inf:  # As in a left-to-right model, which can only put the switch off.
        with suppress(ImpossibleSequence):
            pins = {time - 1: before, time: before}
            contrast = Contrast(solution, viterbi(solution.model, solution.observations, pins).path)
    names = [shorten(solution.scenario.states[state], 40) for state in (before, after)]
    title = _("Why switch from {origin} to {state} at t = {time}, and not stay?").format(
        origin=names[0], state=names[1], time=time + notation.first_time
    )
    earlier, later = (
        format_log_probability(-_changed(solution, slice(when, when + 1), state).lead, 3)
        for when, state in ((time - 1, after), (time, before))
    )
    timing = _("For switching one step earlier the ratio is {earlier}; for one step later, {later}.")
    remark = timing.format(earlier=earlier, later=later) if time > 1 and until > time + 1 else ""
    return Comparison(contrast, _("staying"), title, remark, _all_differences(contrast), len(switches), index)


def posterior_rival(solution: Solution, index: int, notation: Notation) -> Comparison:
    contrast = solution.cached(_posterior_contrast)
    if not len(contrast.states):
        remark = _("The likeliest state at each step, taken alone, is on the likeliest whole path.")
        return _alone(solution, _("Viterbi and the posterior agree"), remark)
    remark = (
        _("The posterior path picks each step's likeliest state on its own, and as a whole it is impossible.")
        if contrast.lead == math.inf
        else _("The posterior path picks each step's likeliest state on its own; Viterbi picks the likeliest whole.")
    )
    return _by_stretch(contrast, _("posterior path"), index, notation, remark)


def own_rival(solution: Solution, path: Indices) -> Comparison:
    contrast = Contrast(solution, path)
    if not len(contrast.states):
        return _alone(
            solution, _("Your path is the best path"), _("No other path is likelier, given the observations.")
        )
    return Comparison(contrast, _("your path"), _("Against the best path"), "", _all_differences(contrast))


def pinned_rival(
    solution: Solution, pins: Mapping[int, int], index: int, notation: Notation, near: int | None = None
) -> Comparison:
    hint = _("Click a cell to pin it, and see the best path through it. Click it again to let it go.")
    try:
        path = viterbi(solution.model, solution.observations, pins).path if pins else solution.best.path
    except ImpossibleSequence as error:
        time = min(error.time, solution.length - 1) + notation.first_time
        remark = _("Every path that keeps to them dies by t = {time}.").format(time=time)
        return _alone(solution, _("No possible path goes through these pins"), remark, _("Click a pin to let it go."))
    if np.array_equal(path, solution.best.path):
        return _alone(
            solution, _("The best path already goes through your pins") if pins else _("The best path"), hint=hint
        )
    return _by_stretch(Contrast(solution, path), _("pinned path"), index, notation, near=near)


def _by_stretch(
    contrast: Contrast, name: str, index: int, notation: Notation, remark: str = "", near: int | None = None
) -> Comparison:
    """One stop for each stretch over which the rival leaves the best path; for a short path, one for all."""
    solution, found = contrast.solution, contrast.stretches
    if solution.length <= WRITTEN_IN_FULL:
        title = _("Against the best: {path}").format(path=path_text(solution.scenario, contrast.rival))
        return Comparison(contrast, name, title, remark, _all_differences(contrast))
    if near is not None:
        index = int(np.maximum(found[:, 0] - near, near - found[:, 1]).argmin())
    index, count = min(index, len(found) - 1), len(contrast.states)
    title = _("The paths differ at {times}").format(times=stretches_text(found[index : index + 1], count, notation))
    whole = ngettext(
        "In all they differ at {count:,} step, and the ratio is {ratio}.",
        "In all they differ at {count:,} steps, and the ratio is {ratio}.",
        count,
    ).format(count=count, ratio=format_log_probability(-contrast.lead, 3))
    focus = int(found[index, 0]), int(found[index, 1])
    return Comparison(
        contrast, name, title, sentences(remark, whole if len(found) > 1 else ""), focus, len(found), index
    )


def _alone(solution: Solution, title: str, remark: str = "", hint: str = "") -> Comparison:
    return Comparison(Contrast(solution, solution.best.path), _("best path"), title, remark, hint=hint)


def _all_differences(contrast: Contrast) -> tuple[int, int]:
    return int(contrast.states[0]), int(contrast.states[-1])


def _switches(solution: Solution) -> Indices:
    return np.flatnonzero(np.diff(solution.best_path.emitting)) + 1


def _posterior_contrast(solution: Solution) -> Contrast:
    return Contrast(solution, solution.posterior_text.path)


def _changed(solution: Solution, times: slice, state: int) -> Contrast:
    """The best path, with this state emitting at these times."""
    emitting = solution.best_path.emitting.copy()
    emitting[times] = state
    return Contrast(solution, connected(solution.model, emitting))
