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
_LAST_MOVE = {"forward": "Forward", "backward": "Backward", "viterbi": "Viterbi", "posterior": "Smoothing"}


def trace_class(key: str, options: Options, last_move: bool = False) -> type[Trace]:
    """Some pages step through another algorithm when an option or the book asks for it."""
    location = TRACES[key]
    if key == "paths" and options.path.strip():
        location = "algorithms.named_path:NamedPathTrace"
    elif key == "filtering" and options.particles:
        location = "algorithms.particles:ParticleTrace"
    elif key == "baum-welch" and options.labelled:
        location = "baum_welch.labelled:LabelledTrace"
    elif key in _LAST_MOVE and last_move:
        location = f"algorithms.last_move:LastMove{_LAST_MOVE[key]}"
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
    notation, options = notation or Notation(), options or Options()
    kind = trace_class(key, options, has_last_move(scenario, notation))
    return kind(kind.solution_for(scenario, sequence_index, options), notation)


def has_last_move(scenario: Scenario, notation: Notation) -> bool:
    """Whether the book makes one, and it leaves the probability of the observations as it is."""
    return notation.symbols.last_move and scenario.end is None and not scenario.silent and not scenario.partial
