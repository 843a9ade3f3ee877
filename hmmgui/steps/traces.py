"""Every algorithm that can be stepped through on the trellis, by the key of its page."""

from importlib import import_module

from hmmgui.scenario import Scenario
from hmmgui.steps.notation import Notation
from hmmgui.steps.trace import Options, Trace

# Imported when first used: the window opens on one of them.
TRACES = {
    "forward": "forward:ForwardTrace",
    "paths": "all_paths:PathsTrace",
    "filtering": "filtering:FilteringTrace",
    "backward": "backward:BackwardTrace",
    "posterior": "smoothing:SmoothingTrace",
    "viterbi": "viterbi:ViterbiTrace",
    "forecast": "forecast:ForecastTrace",
    "continuation": "continuation:ContinuationTrace",
    "sampling": "sampling:SamplingTrace",
    "baum-welch": "baum_welch:BaumWelchTrace",
}


def trace_class(key: str) -> type[Trace]:
    module, name = TRACES[key].split(":")
    kind: type[Trace] = getattr(import_module(f"hmmgui.steps.algorithms.{module}"), name)
    return kind


def build_trace(
    key: str,
    scenario: Scenario,
    sequence_index: int = 0,
    notation: Notation | None = None,
    options: Options | None = None,
) -> Trace:
    """For an impossible sequence the steps end where every path dies; those that condition on it raise InputError."""
    kind = trace_class(key)
    return kind(kind.solution_for(scenario, sequence_index, options or Options()), notation or Notation())
