"""A hand-in: the model and one page's working, in sections that can be chosen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hmmgui.export import report
from hmmgui.export.article import Article, Block
from hmmgui.export.report import Section
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.plot import Chart
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.steps.brief import briefly
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Trace
from hmmgui.table import Table

_MOST_STEPS = 200


class Page(NamedTuple):
    """What a page has worked out: a whole trace, or else the pictures, tables and step that it shows."""

    title: str
    trace: Trace | None = None
    figures: Mapping[str, Drawing | Chart] = {}
    tables: Sequence[Table] = ()
    step: Step | None = None
    observed: bool = True  # Whether it depends on the sequence.

    @property
    def heading(self) -> str:
        return _(self.trace.title) if self.trace else self.title


def hand_in(scenario: Scenario, sections: Iterable[Section], name: str, notation: Notation) -> Article:
    signed: list[Block] = [_("Name: {name}").format(name=name)] if name else []
    return Article(scenario.heading or _("Hand-in"), signed + report.gathered(sections), notation.digits)


def hand_in_sections(scenario: Scenario, sequence: int, notation: Notation, page: Page) -> list[Section]:
    model, trace = _("Model"), page.trace
    has_sequence = bool(scenario.sequences and len(scenario.sequences[sequence]))
    sections = [Section(_("Description"), "", lambda: [scenario.description], False)] if scenario.description else []
    sections += [
        Section(_("The model’s numbers"), model, partial(report.model_tables, scenario)),
        Section(_("State graph"), model, lambda: [report.graph(scenario, notation)], False),
    ]
    if has_sequence:
        sections.append(Section(_("Observations"), model, lambda: [report.observed(scenario, sequence)], page.observed))
    if len(scenario.sequences) > 1:
        sections.append(Section(_("All sequences"), model, lambda: [report.sequences(scenario, notation)], False))

    own = partial(Section, heading=page.heading)
    if trace:
        sections += [
            own(_("Trellis"), blocks=partial(report.trellis, trace)),
            own(_("The working"), blocks=partial(_brief_working, trace)),
            own(_("Every step, explained in words"), blocks=partial(report.steps, trace, _MOST_STEPS), chosen=False),
        ]
    else:
        for name, figure in page.figures.items():
            sections.append(own(_("Picture: {name}").format(name=name), blocks=partial(list, [figure])))
        if page.step:
            sections.append(own(_("The working"), blocks=partial(list, [page.step])))
    for table in page.tables:
        title = _("Table: {name}").format(name=table.title)
        sections.append(own(title, blocks=partial(list, [table]), chosen=trace is None))
    for key in report.ALGORITHMS if has_sequence else ():
        if (title := report.algorithm_title(key)) != (trace and _(trace.title)):
            worked = partial(report.worked, key, scenario, sequence, notation, _brief_working)
            sections.append(Section(title, title, worked, False))
    return sections


def _brief_working(trace: Trace) -> Iterator[Block]:
    return report.steps(trace, _MOST_STEPS, briefly)
