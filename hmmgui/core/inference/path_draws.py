"""Drawing a path from P(path | observations), by forward filtering and backward sampling."""

import numpy as np

from hmmgui.core.arrays import Floats, Indices, Mask, shares
from hmmgui.core.inference.predictive import log_predicted
from hmmgui.core.kernels.jit import Kernel, chunks
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences


@Kernel
def _draw_back(filtered: Floats, into: Floats, lasts: Mask, uniforms: Floats, later: int, path: Indices) -> None:
    """into[j, i] is the probability of the move from i to j; its last row is for the end."""
    n = filtered.shape[1]
    for t in range(len(path) - 1, -1, -1):
        target, total = n if lasts[t] else later, 0.0
        for i in range(n):
            total += (filtered[t, i] + 1e-300) * into[target, i]
        left, later = uniforms[t] * total, 0
        for i in range(n):
            if into[target, i] > 0 and left >= 0:
                left, later = left - (filtered[t, i] + 1e-300) * into[target, i], i
        path[t] = later


def draw_paths(model: HMM, data: Sequences, random: np.random.Generator) -> Indices:
    """Each sequence's emitting states, joined. If the model made the data, they are distributed as its own chain."""
    logs, length, n = log_predicted(model, data), len(data.values), model.n_states
    into = model.topology.between_emitting().T
    into = np.ascontiguousarray(into) if model.topology.stops else np.vstack([into, model.emits])
    lasts, path = np.zeros(length, np.bool_), np.zeros(length + 1, np.intp)
    lasts[data.bounds[1:] - 1] = True
    draw = _draw_back.for_job(length * n * 1e-6)
    for near, far in chunks(0, length, n):
        piece = slice(length - far, length - near)
        evidence = model.emitter.evidence(data.values[piece], scaled=False)
        filtered = shares(logs[piece] + evidence.logs[evidence.rows])
        draw(filtered, into, lasts[piece], random.random(far - near), int(path[piece.stop]), path[piece])
    return path[:-1]
