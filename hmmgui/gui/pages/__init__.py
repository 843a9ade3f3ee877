"""Every page of the stage. A new one is a line here."""

from dataclasses import dataclass
from typing import Literal

from hmmgui.i18n import N_


@dataclass(frozen=True)
class Page:
    key: str  # Lessons store it.
    title: str
    view: str  # "module:Class" under this package, imported when first opened. Pages may share one.
    needs: Literal["nothing", "model", "sequence"] = "sequence"  # A sequence implies a valid model.
    observations: bool = True  # Whether the observations bar shows.
    stepped: bool = True  # Whether the transport and the explanation show.


_TRELLIS = "trellis.view:TrellisView"

TABS: dict[str, list[Page]] = {
    N_("Forward"): [
        Page("forward", N_("Forward algorithm"), _TRELLIS),
        Page("paths", N_("All paths"), _TRELLIS),
        Page("filtering", N_("Filtering"), _TRELLIS),
    ],
    N_("Backward"): [Page("backward", N_("Backward algorithm"), _TRELLIS)],
    N_("Posterior"): [Page("posterior", N_("Smoothing"), _TRELLIS)],
    N_("Viterbi"): [
        Page("viterbi", N_("Viterbi algorithm"), _TRELLIS),
        Page("why", N_("Why this path?"), "why.view:WhyView"),
        Page("sensitivity", N_("What if?"), "why.sensitivity:SensitivityView", stepped=False),
    ],
    N_("Forecast"): [
        Page("forecast", N_("Steps ahead"), _TRELLIS),
        Page("continuation", N_("A continuation"), _TRELLIS),
        Page("sampling", N_("Sampling"), _TRELLIS, needs="model", observations=False),
    ],
    N_("Learn"): [
        Page("em", N_("EM"), "learn.em:EmView"),
        Page("baum-welch", N_("Inside one iteration"), _TRELLIS),
        Page("fit", N_("Fit to data"), "learn.fit:FitView", needs="nothing", stepped=False),
        Page("lab", N_("Lab"), "learn.lab:LabView", needs="model", observations=False, stepped=False),
        Page("compare", N_("Compare models"), "learn.compare:CompareView", stepped=False),
    ],
    N_("Chain"): [
        Page(
            "stationary", N_("Stationary distribution"), "chain.stationary:StationaryView", "model", observations=False
        ),
        Page("chain-path", N_("Probability of a path"), "chain.path:PathView", "model", observations=False),
        Page("structure", N_("Structure"), "chain.structure:StructureView", "model", observations=False, stepped=False),
    ],
    N_("Data"): [Page("data", N_("Decoded data"), "data.view:DataView", stepped=False)],
}

PAGES = {page.key: page for pages in TABS.values() for page in pages}
