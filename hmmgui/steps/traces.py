"""Every algorithm that can be stepped through on the trellis, by the key of its page."""

from importlib import import_module

from hmmgui.scenario import Scenario
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.trace import Options, Trace

# Imported when first used: the window opens on one of them.
TRACES = {
    "forward": "algorithms.forward:ForwardTrace",
    "paths": "algorithms.all_paths:PathsTrace",
    "filtering": "algorithms.filtering:FilteringTrace",
    "backward": "algorithms.backward:BackwardTrace",
    "posterior": "algorithms.smoothing:SmoothingTrace",
    "viterbi": "algorithms.viterbi:ViterbiTrace",
    "forecast": "algorithms.forecast:ForecastTrace",
    "continuation": "algorithms.continuation:ContinuationTrace",
    "sampling": "algorithms.sampling:SamplingTrace",
    "baum-welch": "baum_welch.trace:BaumWelchTrace",
}


def trace_class(key: str) -> type[Trace]:
    module, name = TRACES[key].split(":")
    kind: type[Trace] = getattr(import_module(f"hmmgui.steps.{module}"), name)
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
