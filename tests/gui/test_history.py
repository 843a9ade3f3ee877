"""Undo gives back exactly what was there, and costs what an edit changed."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from hmmgui import HMM
from hmmgui.gui.state import history
from hmmgui.gui.state.patches import difference
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import Settings
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.edits.structure import remove_states, rename_state
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.writing import to_json
from hmmgui.scenario.grid import Grid


@pytest.fixture
def open_session(qapp):
    sessions = []

    def opened(scenario):
        sessions.append(Session(scenario, Settings()))
        return sessions[-1]

    yield opened
    for session in sessions:
        session.jobs.shut_down()


def chain(states, length=0):
    scenario = Scenario.of(HMM(np.full(states, 1 / states), np.full((states, states), 1 / states)))
    return replace(scenario, sequences=(Series(np.arange(length, dtype=np.int32) % states),))


def with_entry(scenario, row, value):
    return replace(scenario, transition=scenario.transition.with_entries({(row, 0): value}))


def with_observation(scenario, time):
    return replace(scenario, sequences=(Series(np.insert(scenario.sequences[0].observations, time, 1)),))


def shuffled(scenario):
    size = len(scenario.states)
    return replace(scenario, transition=Grid(np.random.default_rng().dirichlet(np.ones(size), size)))


MATRICES = arrays(
    np.float64, array_shapes(min_side=0, max_dims=2, max_side=9), elements=st.sampled_from([0.0, -0.0, 1.0, np.nan])
)


@given(MATRICES, MATRICES)
def test_a_patch_makes_the_second_array(first, second):
    made = difference(first, second).apply(first)
    assert (made.shape, made.tobytes()) == (second.shape, second.tobytes())


VALUES = st.recursive(
    st.integers(0, 2) | st.frozensets(st.integers(0, 5)),
    lambda inner: (
        st.lists(inner, max_size=4).map(tuple)
        | st.builds(lambda first, value: dict.fromkeys(range(first, 110), value), st.integers(0, 20), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=40)
@given(VALUES, VALUES)
def test_a_patch_makes_the_second_collection(first, second):
    assert difference(first, second).apply(first) == second


def test_any_walk_through_the_history_finds_what_was_there(open_session):
    session, random = open_session(example("weather-and-mood").load()), np.random.default_rng(1)
    stack, texts = session.undo_stack, [to_json(session.scenario)]  # Only text, so that no original stays alive.
    edits = [
        lambda now: with_entry(now, 0, f"1/{random.integers(2, 10**9)}"),
        lambda now: rename_state(now, 0, str(random.random())),
        lambda now: remove_states(now, [1]) if len(now.states) > 1 else replace(now, title=str(random.random())),
        lambda now: replace(now, sequences=(*now.sequences, Series(np.zeros(random.integers(9), np.int32)))),
    ]
    for _round in range(300):
        if random.random() < 0.3:
            stack.setIndex(int(random.integers(max(0, stack.index() - 3), stack.count() + 1)))
            assert to_json(session.scenario) == texts[stack.index()]
        else:
            session.choose_sequence(int(random.integers(len(session.scenario.sequences))))
            session.edit("edit", edits[random.integers(len(edits))], gesture=[None, "drag"][random.integers(2)])
            texts[stack.index() :] = [to_json(session.scenario)]
    assert stack.count() > 30
    for index in [*reversed(range(len(texts))), *range(len(texts))]:
        stack.setIndex(index)
        assert to_json(session.scenario) == texts[index]


@pytest.mark.parametrize(
    ("scenario", "edit"),
    [
        (lambda: chain(300), lambda now, k: with_entry(now, k, 1 / 300 + 1e-15)),
        (lambda: chain(2, 200_000), lambda now, k: with_observation(now, 1000 * k)),
    ],
    ids=["a parameter", "an observation"],
)
def test_a_small_edit_of_a_large_document_keeps_little(open_session, scenario, edit):
    session, used = open_session(scenario()), []
    tracemalloc.start()
    try:
        for k in range(22):
            session.edit("edit", lambda now, k=k: edit(now, k))
            assert session.scenario.model.dynamics  # As any page would ask for.
            if k in (1, 21):
                gc.collect()
                used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert (used[1] - used[0]) / 20 < 20_000
    session.undo_stack.setIndex(0)
    assert session.scenario == scenario()


@pytest.mark.parametrize("saved_at", [0, 18])
def test_the_oldest_edits_go_when_the_history_is_full(open_session, monkeypatch, saved_at):
    monkeypatch.setattr(history, "MOST_BYTES", 500_000)
    session = open_session(chain(100))
    stack, seen = session.undo_stack, [session.scenario.transition.values.copy()]
    for count in range(1, 21):
        session.edit(str(count), shuffled)
        seen.append(session.scenario.transition.values.copy())
        if count == saved_at:
            stack.setClean()
        assert stack.size <= 500_000 and stack.undoText() == str(count)
    assert 3 < stack.count() < 7
    while stack.canUndo():
        stack.undo()
        seen.pop()
        assert np.array_equal(session.scenario.transition.values, seen[-1])
        assert session.modified == (len(seen) - 1 != saved_at)


def test_an_edit_larger_than_the_history_can_still_be_undone(open_session, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 1000)
    session = open_session(chain(100))
    session.edit("edit", shuffled)
    session.undo_stack.undo()
    assert session.scenario == chain(100) and not session.modified
