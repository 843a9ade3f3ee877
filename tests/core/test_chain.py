import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hmmgui.core import analyse_chain, n_step
from tests.core.oracle import rows


def test_the_fast_food_chain():
    chain = analyse_chain([[0.2, 0.6, 0.2], [0.3, 0, 0.7], [0.5, 0, 0.5]])
    assert_allclose(chain.stationary, np.array([[25, 15, 31]]) / 71)
    assert (chain.periods, chain.transient) == ((1,), ())
    assert_allclose(chain.expected_stay, [1.25, 1, 2])


def test_a_fair_gamblers_ruin():
    transition = (np.eye(201, k=1) + np.eye(201, k=-1)) / 2
    transition[[0, -1]] = np.eye(201)[[0, -1]]
    chain, purse = analyse_chain(transition), np.arange(1, 200)
    assert (chain.absorbing, chain.transient) == ((0, 200), tuple(purse))
    assert_allclose(chain.absorption[:, 1], purse / 200)
    assert_allclose(chain.absorption_times, purse * (200 - purse))


def test_a_period():
    assert analyse_chain((np.roll(np.eye(12), 1, axis=1) + np.roll(np.eye(12), 4, axis=1)) / 2).periods == (3,)


def test_tiny_probabilities_keep_their_digits():
    assert_allclose(analyse_chain([[1, 1e-200], [3e-200, 1]]).stationary, [[0.75, 0.25]])
    chain = analyse_chain([[1, 1e-30, 3e-30], [0, 1, 0], [0, 0, 1]])
    assert_allclose([*chain.absorption[0], *chain.absorption_times], [0.25, 0.75, 2.5e29])


def test_a_leaking_class_is_not_closed():
    chain = analyse_chain([[0.8, 0.1], [0.1, 0.8]])
    assert (chain.classes, chain.closed) == (((0, 1),), ())
    assert_allclose(chain.absorption_times, 10)
    assert_allclose(analyse_chain([[1 - 1e-9]], end=[1e-9]).absorption_times, 1e9)


@given(st.integers(1, 6).flatmap(lambda n: rows(n, n)))
def test_any_chain(transition):
    chain, graph = analyse_chain(transition), nx.DiGraph(transition > 0)
    assert {*map(frozenset, chain.classes)} == {*map(frozenset, nx.strongly_connected_components(graph))}
    assert {*map(frozenset, chain.closed)} == {*map(frozenset, nx.attracting_components(graph))}
    assert [period == 1 for period in chain.periods] == [nx.is_aperiodic(graph.subgraph(c)) for c in chain.closed]
    assert_allclose(chain.stationary @ transition, chain.stationary, atol=1e-15)
    assert_allclose(chain.stationary.sum(axis=1), 1)
    assert_allclose(chain.absorption.sum(axis=1), 1)
    assert (chain.absorption_times >= 1 - 1e-12).all()


def test_a_large_chain():
    transition = np.random.default_rng(0).dirichlet(np.ones(110), 110)
    stationary = analyse_chain(transition).stationary
    assert_allclose(stationary @ transition, stationary, rtol=1e-12)
    assert_allclose(n_step(transition, 10**18)[[7]], stationary, rtol=1e-12)


@pytest.mark.parametrize("n", [0, 1, 6, 13])
def test_n_steps(n):
    leaking = np.array([[0.7, 0.2], [0.4, 0.6]])
    assert_allclose(n_step(leaking, n), np.linalg.matrix_power(leaking, n))
