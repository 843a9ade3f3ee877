"""Each library's quickest way to do each job.

A contender gives a call to time, and a function that turns the call's result into numbers to compare. Data is put into
the form that the library likes best beforehand, outside the timing.
"""

import copy
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from library_cases import ITERATIONS, Case

from hmmgui import core, to_hmmlearn

# The peers take microseconds for each draw, so their sampling is timed on this many steps and scaled up.
_HMMLEARN_DRAWS = 1_000
_DYNAMAX_DRAWS = 20_000


class Job(NamedTuple):
    call: Callable[[], Any]
    answer: Callable[[Any], Any]
    # The part of the job that the call does, and the size of a copy of the data that it needed beforehand.
    share: float = 1.0
    joined_bytes: int = 0


def _each(function: Callable[[Any], Any], items: Any) -> Callable[[], list[Any]]:
    return lambda: [function(item) for item in items]


def hmmgui_job(case: Case, job: str) -> Job:
    model, sequences, shape = case.model, case.sequences, case.shape
    apart = shape.count == 1 or shape.one_at_a_time
    if job == "likelihood":
        if apart:
            return Job(_each(lambda x: core.log_likelihood(model, x), sequences), np.sum)
        return Job(lambda: core.log_likelihoods(model, sequences), np.sum)
    if job == "viterbi":
        call = (
            _each(lambda x: core.viterbi(model, x), sequences) if apart else lambda: core.viterbi_many(model, sequences)
        )
        return Job(call, lambda results: _path_score(case, [result.path for result in results]))
    if job == "posterior":
        if apart:
            return Job(_each(lambda x: core.posterior(model, x), sequences), np.concatenate)
        return Job(lambda: core.posterior_many(model, sequences), np.concatenate)
    if job == "baum-welch":
        return Job(lambda: core.baum_welch(model, sequences, ITERATIONS, 0), lambda r: r.log_likelihoods[:ITERATIONS])
    if apart:
        return Job(_each(lambda seed: core.sample(model, shape.length, seed), range(shape.count)), lambda r: 0)
    return Job(lambda: core.sample_many(model, shape.length, shape.count, 0), lambda r: 0)


def _path_score(case: Case, paths: Any) -> float:
    """Tied paths may differ, so paths are compared by their probability, worked out apart from any recursion."""
    states = np.concatenate(paths).reshape(case.shape.count, -1)
    emitted = case.model.log_emissions(np.concatenate(case.sequences))[np.arange(states.size), states.ravel()]
    with np.errstate(divide="ignore"):
        moved = np.log(case.model.transition[states[:, :-1], states[:, 1:]])
        return float(np.log(case.model.start[states[:, 0]]).sum() + moved.sum() + emitted.sum())


def hmmlearn_job(case: Case, job: str, implementation: str = "scaling") -> Job:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    peer = to_hmmlearn(case.model).set_params(n_iter=ITERATIONS, tol=-np.inf, implementation=implementation)
    shape, columns = case.shape, [x.reshape(len(x), -1) for x in case.sequences]
    joined = np.concatenate(columns), [shape.length] * shape.count
    calls = [(x, None) for x in columns] if shape.one_at_a_time else [joined]
    jobs = {
        "likelihood": Job(_each(lambda data: peer.score(*data), calls), np.sum),
        "viterbi": Job(_each(lambda data: peer.predict(*data), calls), lambda paths: _path_score(case, paths)),
        "posterior": Job(_each(lambda data: peer.predict_proba(*data), calls), np.concatenate),
        "baum-welch": Job(lambda: copy.deepcopy(peer).fit(*joined), lambda fit: list(fit.monitor_.history)),
    }
    if job in jobs:
        joins = shape.count > 1 and (job == "baum-welch" or not shape.one_at_a_time)
        return jobs[job]._replace(joined_bytes=joined[0].nbytes * joins)
    length = min(shape.length, _HMMLEARN_DRAWS)
    count = min(shape.count, _HMMLEARN_DRAWS // length)
    random = np.random.RandomState(0)
    call = _each(lambda _index: peer.sample(length, random), range(count))
    return Job(call, lambda r: 0, length * count / (shape.length * shape.count))


def dynamax_job(case: Case, job: str) -> Job:
    """dynamax's inference functions, with likelihoods and M-step in the same compiled float64 program."""
    import jax

    jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call]
    from dynamax import hidden_markov_model as dynamax  # type: ignore[import-untyped]
    from library_jax import jax_family

    model, shape = case.model, case.shape
    table, log_b, refit = jax_family(model.emitter)

    def over(function: Callable[..., Any]) -> Callable[[Any, Any], Any]:
        def one(p: Any, x: Any) -> Any:
            return function(p[0], p[1], log_b(p[2], x))

        return batched(one)

    def batched(one: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def run(p: Any, xs: Any) -> Any:
            if len(xs) > 1:
                return jax.vmap(one, (None, 0))(p, xs)
            return jax.tree.map(lambda leaf: leaf[None], one(p, xs[0]))

        return run

    def em_step(p: Any, xs: Any) -> Any:
        smoothed = over(dynamax.hmm_two_filter_smoother)(p, xs)
        gamma, moves = smoothed.smoothed_probs.reshape(-1, shape.n_states), smoothed.trans_probs.sum(0)
        table = refit(p[2], xs.reshape(-1, *xs.shape[2:]), gamma)
        start = smoothed.smoothed_probs[:, 0].mean(0)
        return (start, moves / moves.sum(1, keepdims=True), table), smoothed.marginal_loglik.sum()

    parameters = jax.device_put((model.start, model.transition, table))
    data = np.stack(case.sequences)
    length = min(shape.length, _DYNAMAX_DRAWS) if job == "sampling" else shape.length
    answer: Callable[[Any], Any]
    if job == "likelihood":
        run, answer = over(lambda *given: dynamax.hmm_filter(*given).marginal_loglik), np.sum
    elif job == "viterbi":
        run, answer = over(dynamax.hmm_posterior_mode), lambda paths: _path_score(case, paths)
    elif job == "posterior":
        run = over(lambda *given: dynamax.hmm_smoother(*given).smoothed_probs)
        answer = lambda tables: np.reshape(tables, (-1, shape.n_states))  # noqa: E731
    elif job == "baum-welch":
        run = lambda p, xs: jax.lax.scan(lambda q, _none: em_step(q, xs), p, length=ITERATIONS)  # noqa: E731
        answer = lambda results: results[0][1]  # noqa: E731
    else:
        peer, parameters = _dynamax_model(case)
        run, answer = batched(lambda p, key: peer.sample(p, key, length)), lambda r: 0
        data = np.asarray(jax.random.split(jax.random.PRNGKey(0), shape.count))
    program = jax.jit(run)
    batches = jax.device_put(list(data[:, None]) if shape.one_at_a_time and job != "baum-welch" else [data])
    wait: Callable[[Any], Any] = jax.block_until_ready
    return Job(_each(lambda batch: wait(program(parameters, batch)), batches), answer, length / shape.length)


def _dynamax_model(case: Case) -> tuple[Any, Any]:
    import jax.numpy as jnp
    from dynamax import hidden_markov_model as dynamax

    n, table = case.shape.n_states, jnp.asarray(case.model.emitter.table)
    if isinstance(case.model.emission, core.Categorical):
        peer, given = dynamax.CategoricalHMM(n, 1, table.shape[1]), {"emission_probs": table[:, None]}
    elif isinstance(case.model.emission, core.Gaussian):
        peer = dynamax.DiagonalGaussianHMM(n, 1)
        given = {"emission_means": table[:, :1], "emission_scale_diags": jnp.sqrt(table[:, 1:])}
    else:
        peer, given = dynamax.PoissonHMM(n, 1), {"emission_rates": table}
    moves = {"initial_probs": jnp.asarray(case.model.start), "transition_matrix": jnp.asarray(case.model.transition)}
    return peer, peer.initialize(**moves, **given)[0]
