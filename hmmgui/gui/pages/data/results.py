"""What each view of the Data page shows. All of this may run on a worker."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hmmgui.data.segments import Decoded, decode, decode_possible
from hmmgui.data.transforms import CHANGES
from hmmgui.errors import InputError
from hmmgui.figures.series.histogram import Histograms
from hmmgui.figures.series.keys import Keys
from hmmgui.figures.series.pair import Scatter, paired_variables
from hmmgui.figures.series.sequences import AllSequences
from hmmgui.figures.series.stack import Overview
from hmmgui.figures.series.track import Track, has_track
from hmmgui.i18n import N_, _
from hmmgui.learning import evaluate
from hmmgui.scenario import Scenario
from hmmgui.steps.profile.scoring import score_table
from hmmgui.table import Table
from hmmgui.text.numerals import format_share

VIEWS = {
    "time": N_("Over time"),
    "cumulative": N_("Cumulative"),
    "histograms": N_("Distributions"),
    "pair": N_("Two variables"),
    "map": N_("Map"),
    "sequences": N_("All sequences"),
    "alignment": N_("Alignment"),
}
OVER_TIME = ("time", "cumulative")
OF_ONE_SEQUENCE = (*OVER_TIME, "map")


class OverTime(NamedTuple):
    overview: Overview
    histogram: Histograms | None  # Of an only variable of numbers.
    accuracy: str

    @property
    def keys(self) -> Keys:
        return self.overview.keys


Result = OverTime | Histograms | Scatter | Track | AllSequences | Table


def changes_of(scenario: Scenario) -> str:
    """The name of its transform, if all that it observes is numbers on a line."""
    plain = scenario.numeric and not any(each.symbolic or each.circular for each in scenario.form.supports)
    return scenario.transform.name if scenario.transform and plain else ""


def views_of(scenario: Scenario, index: int) -> list[str]:
    """Those that suit the document."""
    suits = {
        "time": True,
        "cumulative": changes_of(scenario) in CHANGES,
        "histograms": scenario.form.width > 1,
        "pair": bool(paired_variables(scenario)),
        "map": has_track(scenario, index),
        "sequences": len(scenario.sequences) > 1,
        "alignment": bool(scenario.profile_length),
    }
    return [view for view in VIEWS if suits[view]]


def work_out(view: str, scenario: Scenario, index: int, first_time: int) -> Result:
    if view == "alignment":
        return score_table(scenario)
    if view not in OF_ONE_SEQUENCE:
        every = decode_possible(scenario)
        if view == "sequences":
            return AllSequences(every, first_time)
        return Histograms(every) if view == "histograms" else Scatter.of(every)
    (decoded,) = decode(scenario, [index])
    if view == "map":
        return Track(decoded)
    _ready = decoded.summaries  # Here, so that the table does not work them out on the main thread.
    alone = scenario.numeric and scenario.form.width == 1
    overview = Overview(decoded, first_time, changes_of(scenario) if view == "cumulative" else "")
    return OverTime(overview, Histograms([decoded]) if alone else None, _accuracy(decoded))


def _accuracy(decoded: Decoded) -> str:
    parts, true = [], decoded.series.states
    if true is not None and (known := np.count_nonzero(true >= 0)):
        right = np.count_nonzero(true == decoded.states)
        text = _("Against the true states: {right:,} of {known:,} right ({share}).")
        parts.append(text.format(right=right, known=known, share=format_share(right / known, 1)))
    if any(series.states is not None and series is not decoded.series for series in decoded.scenario.sequences):
        with suppress(InputError):  # Another sequence may be impossible.
            text = _("Over all sequences with true states: {share} right.")
            overall = evaluate(decoded.scenario, match=False)
            parts += [
                text.format(share=format_share(overall.accuracy, 1)),
                *([overall.words.sentence()] if overall.words else []),
            ]
    return "  ".join(parts)
