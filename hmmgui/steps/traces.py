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


def trace_class(key: str, options: Options) -> type[Trace]:
    """Some pages step through another algorithm when an option asks for it."""
    location = TRACES[key]
    if key == "paths" and options.path.strip():
        location = "algorithms.named_path:NamedPathTrace"
    module, name = location.split(":")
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
    options = options or Options()
    kind = trace_class(key, options)
    return kind(kind.solution_for(scenario, sequence_index, options), notation or Notation())
