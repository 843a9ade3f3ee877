"""Every page of the stage. A new one is a line in `TABS`, and a case in `view_class` unless it is a trellis."""

from dataclasses import dataclass
from typing import Literal

from hmmgui.gui.pages.view import View
from hmmgui.i18n import N_


@dataclass(frozen=True)
class Page:
    key: str  # Lessons store it.
    title: str
    needs: Literal["nothing", "model", "sequence"] = "sequence"  # A sequence implies a valid model.
    observations: bool = True  # Whether the observations bar shows.
    stepped: bool = True  # Whether the transport and the explanation show.
    least_height: int = 158  # Of the view. In a lower window the explanation gives way.


TABS: dict[str, list[Page]] = {
    N_("Forward"): [
        Page("forward", N_("Forward algorithm")),
        Page("paths", N_("Paths"), needs="model", least_height=172),
        Page("filtering", N_("Filtering")),
    ],
    N_("Backward"): [Page("backward", N_("Backward algorithm"))],
    N_("Posterior"): [Page("posterior", N_("Smoothing"))],
    N_("Viterbi"): [
        Page("viterbi", N_("Viterbi algorithm")),
        Page("why", N_("Why this path?"), least_height=204),
        Page("sensitivity", N_("What if?"), stepped=False),
    ],
    N_("Forecast"): [
        Page("forecast", N_("Steps ahead"), least_height=178),
        Page("continuation", N_("A continuation")),
        Page("sampling", N_("Sampling"), needs="model", observations=False),
    ],
    N_("Learn"): [
        Page("em", N_("EM"), least_height=170),
        Page("baum-welch", N_("Inside one iteration")),
        Page("fit", N_("Fit to data"), needs="nothing", stepped=False),
        Page("check", N_("Check"), observations=False, stepped=False),
        Page("lab", N_("Lab"), needs="model", observations=False, stepped=False),
        Page("compare", N_("Compare models"), stepped=False),
    ],
    N_("Chain"): [
        Page("stationary", N_("Stationary distribution"), "model", observations=False, least_height=170),
        Page("structure", N_("Structure"), "model", observations=False, stepped=False),
    ],
    N_("Data"): [Page("data", N_("Decoded data"), stepped=False)],
}

PAGES = {page.key: page for pages in TABS.values() for page in pages}


def view_class(key: str) -> type[View]:
    """Imported when first opened, which keeps plotting and learning out of the launch."""
    match key:
        case "why":
            from hmmgui.gui.pages.why.view import WhyView

            return WhyView
        case "sensitivity":
            from hmmgui.gui.pages.why.sensitivity import SensitivityView

            return SensitivityView
        case "em":
            from hmmgui.gui.pages.learn.em import EmView

            return EmView
        case "fit":
            from hmmgui.gui.pages.learn.fit import FitView

            return FitView
        case "check":
            from hmmgui.gui.pages.learn.check import CheckView

            return CheckView
        case "lab":
            from hmmgui.gui.pages.learn.lab import LabView

            return LabView
        case "compare":
            from hmmgui.gui.pages.learn.compare import CompareView

            return CompareView
        case "stationary":
            from hmmgui.gui.pages.chain.stationary import StationaryView

            return StationaryView
        case "structure":
            from hmmgui.gui.pages.chain.structure import StructureView

            return StructureView
        case "data":
            from hmmgui.gui.pages.data.view import DataView

            return DataView
    from hmmgui.gui.pages.trellis.view import TrellisView

    return TrellisView
