"""The best paths in order."""

from itertools import pairwise

from hmmgui.core import best_paths
from hmmgui.i18n import _
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.solution import Solution
from hmmgui.steps.why.contrast import Contrast
from hmmgui.steps.why.product import WRITTEN_IN_FULL
from hmmgui.steps.why.words import path_text, stretches_text
from hmmgui.table import Entry, Table
from hmmgui.text.names import sentences
from hmmgui.text.numerals import shorten

_MOST_RANKED_STEPS = 3_000_000  # Over all the paths of a ranking, which are kept whole with their products.


class Ranking:
    """The k best paths. Those that are equally likely share a rank."""

    def __init__(self, solution: Solution, k: int) -> None:
        self.solution = solution
        kept = max(2, min(k, _MOST_RANKED_STEPS // solution.length))
        # One more, to know whether the last is tied.
        found = best_paths(solution.model, solution.observations, kept + 1)
        contrasts = [Contrast(solution, result.path) for result in found]
        ranks = [1]
        for number, (before, contrast) in enumerate(pairwise(contrasts), 2):
            ranks.append(
                ranks[-1] if abs(contrast.lead - before.lead) <= contrast.rounding + before.rounding else number
            )
        self.contrasts, self.ranks = contrasts[:kept], ranks[:kept]
        self.tied = [ranks.count(rank) > 1 for rank in self.ranks]
        self.exhaustive = len(found) <= kept

    def title(self, index: int) -> str:
        title = _("Tied for rank {rank}: {path}") if self.tied[index] else _("Rank {rank}: {path}")
        path = path_text(self.solution.scenario, self.contrasts[index].rival)
        return title.format(rank=self.ranks[index], path=shorten(path, 80))

    def remark(self, index: int, notation: Notation) -> str:
        share = notation.spoken(self.contrasts[index].log_probability - self.solution.log_total)
        remark = _("Given the observations, this path has probability {share}.").format(share=share)
        last = self.exhaustive and index == len(self.contrasts) - 1
        return sentences(remark, _("No further path is possible.") if last else "")

    def table(self, notation: Notation) -> Table:
        short = self.solution.length <= 2 * WRITTEN_IN_FULL

        def row(index: int) -> list[Entry]:
            contrast, rank = self.contrasts[index], self.ranks[index]
            if short:
                path = path_text(self.solution.scenario, contrast.rival)
            else:
                path = stretches_text(contrast.stretches, len(contrast.states), notation) if index else ""
            place = _("{rank} (tie)").format(rank=rank) if self.tied[index] else rank
            return [place, notation.entry(contrast.log_probability), path]

        joint = f"{notation.base} " * notation.logarithmic + _("P(path, O)")
        header = [_("Rank"), joint, _("Path") if short else _("Differs at")]
        return Table(self.solution.titled(_("The best paths")), header, len(self.contrasts), row)
