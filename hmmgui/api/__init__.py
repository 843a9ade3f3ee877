"""The core's functions as `import hmmgui` offers them: a scenario may stand for a model, and data may have names."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar

from hmmgui import core
from hmmgui.api.arguments import Model, model_of, sequence_for, sequences_for, states_for
from hmmgui.api.decoding import Decoding
from hmmgui.core.arrays import Floats, Values
from hmmgui.core.sampling import Seed

R = TypeVar("R")


def _of_one(function: Callable[..., R]) -> Callable[..., R]:
    @wraps(function)
    def call(model: Model, observations: Values, *arguments: Any, **options: Any) -> R:
        return function(model_of(model), sequence_for(model, observations), *arguments, **options)

    return call


def _of_several(function: Callable[[core.HMM, Values], R]) -> Callable[..., R]:
    @wraps(function)
    def call(model: Model, sequences: Values) -> R:
        return function(model_of(model), sequences_for(model, sequences))

    return call


best_paths, filtered, forecast = _of_one(core.best_paths), _of_one(core.filtered), _of_one(core.forecast)
log_alpha, log_beta = _of_one(core.log_alpha), _of_one(core.log_beta)
posterior, posterior_path = _of_one(core.posterior), _of_one(core.posterior_path)
log_likelihoods: Callable[..., Floats] = _of_several(core.log_likelihoods)
posterior_many, viterbi_many = _of_several(core.posterior_many), _of_several(core.viterbi_many)


def log_likelihood(model: Model, observations: Values) -> float:
    """Of one sequence, or of several together."""
    sequences = sequences_for(model, observations)
    if isinstance(sequences, list) and len(sequences) == 1:
        return core.log_likelihood(model_of(model), sequences[0])
    return float(core.log_likelihoods(model_of(model), sequences).sum())


def viterbi(model: Model, observations: Values, pins: Mapping[int, int | str] | None = None) -> Decoding:
    """The best path. `pins` holds it to a state at some steps."""
    indices = dict(zip(pins, states_for(model, list(pins.values())), strict=True)) if pins else None
    sequence = sequence_for(model, observations)
    return Decoding.of(core.viterbi(model_of(model), sequence, indices), model, observations, sequence)


def path_log_probability(model: Model, observations: Values, path: Values) -> float:
    """ln P(path, observations)."""
    return core.path_log_probability(model_of(model), sequence_for(model, observations), states_for(model, path))


@wraps(core.baum_welch, ["__doc__"])
def baum_welch(model: Model, sequences: Values, *arguments: Any, **options: Any) -> core.Training:
    hmm, data = model_of(model), sequences_for(model, sequences)
    if not isinstance(model, core.HMM):
        from hmmgui.learning.training import locks_of

        options.setdefault("locks", locks_of(model, data))
    return core.baum_welch(hmm, data, *arguments, **options)


def sample_many(model: Model, length: int, count: int, seed: Seed = None) -> list[core.Sample]:
    """`count` sequences of `length` steps. A model with an end state stops when it does, or at `length`."""
    samples = core.sample_many(model_of(model), length, count, seed)
    if isinstance(model, core.HMM) or not any(model.alphabets):
        return samples
    from hmmgui.scenario.series import SymbolIndices

    return [each._replace(observations=each.observations.view(SymbolIndices)) for each in samples]


def sample(model: Model, length: int, seed: Seed = None) -> core.Sample:
    return sample_many(model, length, 1, seed)[0]
