"""Hidden Markov models that explain themselves. docs/python.md is the guide to these names."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hmmgui.api import (
    baum_welch,
    best_paths,
    filtered,
    forecast,
    log_alpha,
    log_beta,
    log_likelihood,
    log_likelihoods,
    path_log_probability,
    posterior,
    posterior_many,
    posterior_path,
    sample,
    sample_many,
    viterbi,
    viterbi_many,
)
from hmmgui.core import HMM, MISSING, ImpossibleSequence, emissions
from hmmgui.core.emissions import *  # noqa: F403
from hmmgui.errors import InputError

if TYPE_CHECKING:
    from hmmgui.api.checking import check, intervals
    from hmmgui.api.comparing import compare
    from hmmgui.api.profiles import align, log_odds, profile
    from hmmgui.api.text import fit_segmenter, segment
    from hmmgui.api.web import save_web_page
    from hmmgui.data.hmmlearn_models import from_hmmlearn, to_hmmlearn
    from hmmgui.gui.shell.window import MainWindow
    from hmmgui.learning import fit
    from hmmgui.learning.classes import fit_classes
    from hmmgui.scenario import Scenario
    from hmmgui.scenario.file.reading import load
    from hmmgui.scenario.file.writing import save

__all__ = [
    "HMM",
    "MISSING",
    "ImpossibleSequence",
    "InputError",
    "Scenario",
    "align",
    "baum_welch",
    "best_paths",
    "check",
    "compare",
    "filtered",
    "fit",
    "fit_classes",
    "fit_segmenter",
    "forecast",
    "from_hmmlearn",
    "intervals",
    "load",
    "log_alpha",
    "log_beta",
    "log_likelihood",
    "log_likelihoods",
    "log_odds",
    "path_log_probability",
    "posterior",
    "posterior_many",
    "posterior_path",
    "profile",
    "sample",
    "sample_many",
    "save",
    "save_web_page",
    "segment",
    "show",
    "to_hmmlearn",
    "viterbi",
    "viterbi_many",
]  # fmt: skip
__all__ += emissions.__all__

# Imported when first used, so that a script that needs only the core starts quickly.
_HOMES = {
    "Scenario": "scenario",
    "load": "scenario.file.reading",
    "save": "scenario.file.writing",
    "save_web_page": "api.web",
    "fit": "learning",
    "fit_classes": "learning.classes",
    "compare": "api.comparing",
    "fit_segmenter": "api.text",
    "segment": "api.text",
    "profile": "api.profiles",
    "align": "api.profiles",
    "log_odds": "api.profiles",
    "check": "api.checking",
    "intervals": "api.checking",
    "from_hmmlearn": "data.hmmlearn_models",
    "to_hmmlearn": "data.hmmlearn_models",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hmmgui' has no attribute {name!r}")
    return getattr(import_module(f"hmmgui.{_HOMES[name]}"), name)


def show(what: "str | PathLike[str] | HMM | Scenario | None" = None) -> "MainWindow":
    """Open a scenario file, a data file, a model or a scenario in the window.

    This returns at once if the caller has a QApplication, and otherwise when the window is closed.
    """
    from hmmgui.gui.launch import open_window
    from hmmgui.scenario import Scenario
    from hmmgui.scenario.file.reading import is_scenario_file, load

    if isinstance(what, str | PathLike):
        path = Path(what)
        return open_window(load(path, drafts=True) if is_scenario_file(path) else None, path)
    return open_window(Scenario.of(what) if isinstance(what, HMM) else what, None)
