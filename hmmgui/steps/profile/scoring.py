"""The log-odds of a sequence against a profile's background."""

from dataclasses import replace

import numpy as np

from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.profile import aligned_rows, background_logs, fasta_record, log_odds
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Binding, Span, minus
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step, equation
from hmmgui.table import Table
from hmmgui.text.names import sentences


class AlignmentTable(Table):
    """Each row has a sequence's name, its score and its letters."""

    def fasta(self) -> str:
        records = []
        for name, _score, letters in self:
            if letters is None:
                raise InputError(_("The profile cannot give “{name}”, so it has no aligned row.").format(name=name))
            records.append(fasta_record(str(name), str(letters)) + "\n")
        return "".join(records)


def score_table(scenario: Scenario) -> AlignmentTable:
    """Every sequence with its log-odds, and aligned if the profile can give it."""
    filled = [index for index, series in enumerate(scenario.sequences) if len(series)]
    sequences = [scenario.sequences[index].observations for index in filled]
    scores = log_odds(scenario, sequences)
    possible = np.flatnonzero(scores > -np.inf).tolist()
    aligned = aligned_rows(scenario, [sequences[k] for k in possible]) if possible else []
    rows = dict(zip(possible, aligned, strict=True))
    title = _("Aligned to the profile")
    return AlignmentTable(
        title,
        [_("Sequence"), _("Log-odds (ln)"), title],
        len(filled),
        lambda k: [scenario.sequence_name(filled[k]), float(scores[k]), rows.get(k)],
    )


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
