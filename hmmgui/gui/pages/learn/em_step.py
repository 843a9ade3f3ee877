"""What one iteration of EM changed, for the explanation panel."""

from dataclasses import replace

import numpy as np

from hmmgui.core.emissions.coordinates import distances
from hmmgui.i18n import _
from hmmgui.learning.training import History
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.labels import data_name, parameter_name
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Span, bold, symbolic
from hmmgui.steps.formula.writer import Writer, value_before
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.step import Line, Step, equation
from hmmgui.text.numerals import format_exp, format_number

_CHANGES_SHOWN = 2
_STILL = 1e-12


def iteration_step(history: History, iteration: int, before: Scenario, after: Scenario, notation: Notation) -> Step:
    curve, write = history.log_likelihoods, Writer(notation)
    logs, data = notation.logs, data_name(history.scenario)
    likelihood = symbolic("$log P($data | λ_{$k})", log=logs.base, data=data, k=iteration)
    value = bold(Span(logs.text(curve[iteration], max(notation.digits, 6))))
    if not iteration:
        sentence = _(
            "EM (Baum-Welch) learns from {data}. Each iteration works out how often this model expects each "
            "start, transition and emission to have been used, and makes those shares the new model."
        )
        if history.settings.viterbi:
            sentence = _(
                "Viterbi training learns from {data}. Each iteration finds the best paths, "
                "counts the starts, transitions and emissions along them, and makes those shares the new model."
            )
        return Step(_("The model before training"), sentence.format(data=data), (equation(likelihood, value),))
    gain = curve[iteration] - curve[iteration - 1]
    change = ("+" if gain >= 0 else "") + logs.text(gain)
    lines = [equation(likelihood, value, note=Span(f"({change})"))]
    cells = largest_changes(before, after)
    lines += [_change_line(cell, before, after, write) for cell in cells]
    title = _("Iteration {number}: the largest changes") if cells else _("Iteration {number}: nothing changes")
    sentence = _about_gain(history, gain) if cells else _("The counts give back the very same model.")
    if iteration == history.last:
        sentence += "\n" + history.diagnoses[0].text
    return Step(title.format(number=iteration), sentence, tuple(lines), highlight=Highlight(frozenset(cells)))


def largest_changes(before: Scenario, after: Scenario) -> list[Cell]:
    """At most one from each row, since what one entry gains the others of its row lose."""
    found = []
    for table, grid in after.grids.items():
        old = before.review.scaled(table, before.grids[table]) if table != "start" else before.model.start[:, None]
        moved = np.abs(grid.values - old)
        if table == "emission" and after.numeric:
            moved = distances(before.model.emitter, after.model.emitter)
        rows = [int(moved.argmax())] if table == "start" else range(len(moved) if moved.size else 0)
        found += [(float(moved[row].max()), Cell(table, row, int(moved[row].argmax()))) for row in rows]
    found.sort(key=lambda change: -change[0])
    return [cell for size, cell in found[:_CHANGES_SHOWN] if size > _STILL]


def _change_line(cell: Cell, before: Scenario, after: Scenario, write: Writer) -> Line:
    """With as many more digits as it takes to see the change."""
    old, new, usual = value_before(before, cell), after.value(cell), write.notation.digits
    digits = next(
        (count for count in range(usual, 16) if format_number(old, count) != format_number(new, count)), usual
    )
    name, write = Span(parameter_name(after, cell), state=cell.row), Writer(replace(write.notation, digits=digits))
    return equation(name, bold(write.number(new, cell)), note=write.former(before, cell))


def _about_gain(history: History, gain: float) -> str:
    if gain < -1e-9 * max(abs(history.log_likelihoods[-1]), 1):
        if history.settings.viterbi:
            return _("The likelihood fell. Viterbi training raises only that of the best paths, so this can happen.")
        return _("The likelihood fell. Pseudocounts pull towards even rows, so this can happen.")
    if gain < 1e-3:
        return _("The observations are hardly any likelier than before.")
    text = _("The observations are now {ratio} times as likely as before this iteration.")
    return text.format(ratio=format_exp(gain))
