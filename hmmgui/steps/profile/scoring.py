"""The log-odds of a sequence against a profile's background."""

from dataclasses import replace

from hmmgui.i18n import _
from hmmgui.scenario.profile import background_logs
from hmmgui.steps.formula.names import sentences
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Binding, Span, minus
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step, equation


def with_log_odds(step: Step, solution: Solution, notation: Notation) -> Step:
    """A step that gives P(O), with the score added if the model is a profile."""
    scenario, logs = solution.scenario, notation.logs
    if not scenario.profile_length:
        return step
    ours, null = solution.log_total, float(background_logs(scenario, [solution.observations])[0])
    numbers = (Span(logs.text(log), binding=Binding.SIGNED) for log in (ours, null))
    left = Span(_("log-odds ({base})").format(base=logs.base))
    line = equation(left, minus(*numbers), Span(logs.text(ours - null), bold=True))
    if scenario.alignment:
        text = _(
            "The log-odds compares that with the background, which draws each letter as often as the alignment has it."
        )
    else:
        text = _("The log-odds compares that with the background, which draws all letters equally often.")
    return replace(step, sentence=sentences(step.sentence, text), lines=(*step.lines, line))
