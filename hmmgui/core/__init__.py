"""Arrays in, arrays out. Times and indices count from 0, logs are natural, and log 0 is −inf."""

from hmmgui.core import emissions
from hmmgui.core.baum_welch import Training, baum_welch
from hmmgui.core.chain import ChainAnalysis, analyse_chain, n_step
from hmmgui.core.checks import MISSING
from hmmgui.core.counts import Counts, Locks, count_model, expected_counts
from hmmgui.core.emissions import *  # noqa: F403
from hmmgui.core.emissions import FAMILIES, Emission, Form
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.backward import log_beta
from hmmgui.core.inference.forecast import Forecast, forecast
from hmmgui.core.inference.forward import filtered, impossible_at, log_alpha, log_likelihood, log_likelihoods
from hmmgui.core.inference.paths import best_paths, path_log_probability, viterbi_tied
from hmmgui.core.inference.smoothing import (
    likeliest_states,
    log_pair_posterior,
    posterior,
    posterior_many,
    posterior_path,
)
from hmmgui.core.inference.viterbi import ViterbiResult, ViterbiTable, viterbi, viterbi_many, viterbi_table
from hmmgui.core.kernels.jit import compiled, interpreted, is_small
from hmmgui.core.model import HMM
from hmmgui.core.sampling import Sample, sample, sample_many
from hmmgui.core.sequences import Sequences, prepare
from hmmgui.core.topology import Topology
from hmmgui.progress import cancellable

__all__ = [
    "FAMILIES",
    "HMM",
    "MISSING",
    "ChainAnalysis",
    "Counts",
    "Emission",
    "Forecast",
    "Form",
    "ImpossibleSequence",
    "Locks",
    "Sample",
    "Sequences",
    "Topology",
    "Training",
    "ViterbiResult",
    "ViterbiTable",
    "analyse_chain",
    "baum_welch",
    "best_paths",
    "cancellable",
    "compiled",
    "count_model",
    "expected_counts",
    "filtered",
    "forecast",
    "impossible_at",
    "interpreted",
    "is_small",
    "likeliest_states",
    "log_alpha",
    "log_beta",
    "log_likelihood",
    "log_likelihoods",
    "log_pair_posterior",
    "n_step",
    "path_log_probability",
    "posterior",
    "posterior_many",
    "posterior_path",
    "prepare",
    "sample",
    "sample_many",
    "viterbi",
    "viterbi_many",
    "viterbi_table",
    "viterbi_tied",
]
__all__ += emissions.__all__
