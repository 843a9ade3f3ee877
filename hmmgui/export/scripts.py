"""Scripts that reproduce a scenario's likelihoods and best paths in hmmlearn or MATLAB."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import core
from hmmgui.data.hmmlearn_models import estimator_for
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.text.numerals import exact_text

_HMMLEARN = '''\
"""Written by hmmgui: each sequence's log-likelihood and Viterbi path, by hmmlearn."""

import numpy as np
from hmmlearn import hmm

states = {states!r}
{symbols}
model = hmm.{estimator}
model.startprob_ = np.array({start!r})
model.transmat_ = np.array({transition})
{emission}

sequences = [{sequences}
]

for name, observations in sequences:
    column = np.array({encoded}).reshape(len(observations), -1)
    log_probability, path = model.decode(column, algorithm="viterbi")
    print(name)
    print("log-likelihood:", model.score(column))
    print("best path:", ", ".join(states[state] for state in path))
    print("its log-probability:", log_probability)
'''

_MATLAB = """\
% Written by hmmgui: each sequence's log-likelihood and Viterbi path.
% Needs MATLAB's Statistics and Machine Learning Toolbox, or Octave's statistics package.
if exist('OCTAVE_VERSION', 'builtin')
  pkg load statistics
end

states = {states};
symbols = {symbols};
start = {start};
transition = {transition};
emission = {emission};
names = {names};
sequences = {{{sequences}}};

% hmmviterbi is in state 1 before the first observation, so a silent state goes in front and holds the start.
% Octave's also takes a step after the last observation, so a closing state goes behind, with a symbol of its own.
% Every state reaches it with the same probability, which favours no path.
n = numel(states);
m = numel(symbols);
TRANS = [0, start, 0; zeros(n, 1), transition / 2, ones(n, 1) / 2; zeros(1, n + 1), 1];
EMIS = [zeros(1, m), 1; emission, zeros(n, 1); zeros(1, m), 1];

for k = 1:numel(sequences)
  seq = sequences{{k}};
  best = hmmviterbi([seq, m + 1], TRANS, EMIS);
  best = best(1:end - 1) - 1;

  % The forward recursion in logs, since Octave may lack hmmdecode.
  predicted = log(start);
  for t = 1:numel(seq)
    alpha = predicted + log(emission(:, seq(t))).';
    terms = alpha.' + log(transition);
    peak = max(max(terms, [], 1), -realmax);
    predicted = peak + log(sum(exp(terms - peak), 1));
  end

  fprintf('%s\\n', names{{k}});
  fprintf('log-likelihood: %.15g\\n', max(alpha) + log(sum(exp(alpha - max(alpha)))));
  fprintf('best path: %s\\n', strjoin(states(best), ', '));
end
"""


def hmmlearn_script(scenario: Scenario) -> str:
    _check_expressible(scenario, "hmmlearn")
    model, count = scenario.model, len(scenario.states)
    kind, options, parameters = estimator_for(model.emitter)
    arguments = ", ".join(f"{name}={value!r}" for name, value in ({"n_components": count} | options).items())
    emission = "\n".join(f"model.{name} = np.array({_python_rows(rows)})" for name, rows in parameters.items())
    numbered = f"symbols = {list(scenario.alphabet.names)!r}\nindex = {{name: k for k, name in enumerate(symbols)}}\n"
    seen = [
        scenario.observed(s) if scenario.numeric else scenario.alphabet.decode(s.observations)
        for s in scenario.sequences
    ]
    return _HMMLEARN.format(
        states=list(scenario.states),
        symbols="" if scenario.numeric else numbered,
        estimator=f"{kind}({arguments})",
        start=model.start.tolist(),
        transition=_python_rows(model.transition),
        emission=emission,
        sequences="".join(f"\n    {(scenario.sequence_name(k), items)!r}," for k, items in enumerate(seen)),
        encoded="observations" if scenario.numeric else "[index[symbol] for symbol in observations]",
    )


def matlab_script(scenario: Scenario) -> str:
    if scenario.numeric:
        raise _cannot("MATLAB", _("its HMM functions take symbols only, not numbers"))
    _check_expressible(scenario, "MATLAB")
    model = scenario.model
    return _MATLAB.format(
        states=_matlab_cells(scenario.states),
        symbols=_matlab_cells(scenario.alphabet.names),
        start=_matlab_matrix(model.start[None]),
        transition=_matlab_matrix(model.transition),
        emission=_matlab_matrix(model.emitter.table),
        names=_matlab_cells(map(scenario.sequence_name, range(len(scenario.sequences)))),
        sequences=", ...\n  ".join(_matlab_matrix(series.observations[None] + 1) for series in scenario.sequences),
    )


def _check_expressible(scenario: Scenario, tool: str) -> None:
    if scenario.end is not None:
        raise _cannot(tool, _("it has no end state"))
    if scenario.silent:
        raise _cannot(tool, _("it has no silent states"))
    if scenario.partial:
        raise _cannot(tool, _("it needs rows that sum to 1, and this model is partial"))
    for index, series in enumerate(scenario.sequences):
        seen = series.observations
        if (np.isnan(seen) if scenario.numeric else seen == core.MISSING).any():
            raise _cannot(tool, _("it has no missing observations"))
        # Both tools would print a path for it all the same.
        if (time := core.impossible_at(scenario.model, seen)) is not None:
            raise InputError(scenario.why_impossible(index, time))


def _cannot(tool: str, reason: str) -> InputError:
    return InputError(
        _("{tool} cannot express this scenario: {reason}. Nothing was written.").format(tool=tool, reason=reason)
    )


def _python_rows(matrix: NDArray[np.float64]) -> str:
    return "[" + "".join(f"\n    {row!r}," for row in matrix.tolist()) + "\n]"


def _matlab_matrix(matrix: NDArray[Any]) -> str:
    return "[" + ";\n  ".join(" ".join(map(exact_text, row)) for row in matrix.tolist()) + "]"


def _matlab_cells(names: Iterable[str]) -> str:
    return "{" + ", ".join(map(_matlab_text, names)) + "}"


def _matlab_text(text: str) -> str:
    """Single quotes know no escapes but the doubled quote, so control characters are spliced in."""
    quoted = "'" + text.replace("'", "''") + "'"
    spliced = re.sub("[\x00-\x1f\x7f\x85\u2028\u2029]", lambda match: f"', char({ord(match.group())}), '", quoted)
    return quoted if spliced == quoted else f"[{spliced}]"
