"""A question sheet on a model and one of its sequences, and its worked solution."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from hmmgui.errors import InputError
from hmmgui.export import report
from hmmgui.export.article import Article, Block, Heading
from hmmgui.export.report import Section
from hmmgui.i18n import N_, _
from hmmgui.scenario import Scenario
from hmmgui.steps.formula.notation import Notation
from hmmgui.table import Table

_QUESTIONS = {
    "forward": N_("Fill in the forward probabilities. How likely are these observations?"),
    "backward": N_("Fill in the backward probabilities."),
    "posterior": N_("Given all the observations, how likely is each state at each step?"),
    "viterbi": N_("Fill in the Viterbi values and their backpointers. Which path is the likeliest?"),
}
MOST_STATES, MOST_COLUMNS, MOST_OBSERVATIONS = 16, 19, 40
_BLANKS_ACROSS = 6


class Sheet:
    """A `seed` would let a student make the solution, so only the solution has it."""

    def __init__(self, scenario: Scenario, sequence: int, notation: Notation, seed: int | None = None) -> None:
        self._scenario, self._sequence, self._notation, self._seed = scenario, sequence, notation, seed
        self._length = len(scenario.sequences[sequence]) if scenario.sequences else 0
        if scenario.review.problems:
            raise InputError(scenario.review.problems[0].message)
        if not self._length:
            raise InputError(_("A question sheet needs some observations."))
        columns = max((len(part.columns) for part in scenario.parts), default=0)
        if len(scenario.states) > MOST_STATES or columns > MOST_COLUMNS or self._length > MOST_OBSERVATIONS:
            text = _("A question sheet holds at most {states} states, {symbols} symbols and {length} observations.")
            raise InputError(text.format(states=MOST_STATES, symbols=MOST_COLUMNS, length=MOST_OBSERVATIONS))
        self._keys = {report.algorithm_title(key): key for key in _QUESTIONS}
        # A model's own description may tell the answers.
        story = [Section(_("Description"), "", lambda: [scenario.description], seed is not None)]
        self.sections = [
            *(story if scenario.description else []),
            Section(_("State graph"), _("Model"), lambda: [report.graph(scenario, notation)]),
            Section(_("The model’s numbers"), _("Model"), partial(report.model_tables, scenario)),
            *(Section(title, "", list) for title in self._keys),
        ]

    def questions(self, chosen: Sequence[Section], title: str) -> Article:
        blocks = [*report.gathered(chosen), Heading(_("Questions")), report.observed(self._scenario, self._sequence)]
        if self._notation.numbers != "probability":
            scaled = _("Scale each column so that it sums to 1.")
            logs = _("Give each value as a logarithm ({base}).").format(base=self._notation.base)
            blocks.append(logs if self._notation.logarithmic else scaled)
        for number, key in enumerate(self._asked(chosen), 1):
            blocks += self._blanks(f"{number}. {_(_QUESTIONS[key])}")
        return Article(title or _("Exercise"), blocks, self._notation.digits)

    def solution(self, chosen: Sequence[Section], title: str) -> Article:
        blocks: list[Block] = [] if self._seed is None else [_("Made from seed {seed}.").format(seed=self._seed)]
        for number, key in enumerate(self._asked(chosen), 1):
            blocks.append(Heading(f"{number}. {report.algorithm_title(key)}"))
            blocks += report.worked(key, self._scenario, self._sequence, self._notation, _every_step)
        title = _("{exercise}: worked solution").format(exercise=title or _("Exercise"))
        return Article(title, blocks, self._notation.digits)

    def _asked(self, chosen: Sequence[Section]) -> list[str]:
        return [self._keys[section.title] for section in chosen if section.title in self._keys]

    def _blanks(self, question: str) -> Iterator[Table]:
        for first in range(0, self._length, _BLANKS_ACROSS):
            times = range(self._length)[first : first + _BLANKS_ACROSS]
            header = ["", *(f"t = {time + self._notation.first_time}" for time in times)]
            rows = [[state, *["_" * 10] * len(times)] for state in self._scenario.states]
            yield Table.of("" if first else question, header, rows)


def solution_path(sheet: Path) -> Path:
    return sheet.with_stem(_("{name}-solution").format(name=sheet.stem))


_every_step = partial(report.steps, most=2 * MOST_STATES * MOST_OBSERVATIONS)
