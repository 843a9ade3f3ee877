"""Any run of edits can be undone, saved, reopened and drawn."""

import random

import numpy as np
import pytest

from hmmgui.gui.panels.graph.panel import GraphPanel
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import Settings
from hmmgui.scenario import Cell, templates
from hmmgui.scenario.edits import arrows, structure, values
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.reading import load
from hmmgui.scenario.file.writing import save, to_json

NAMES = ["<s>", "=1+1", "a_b & 50%", "\"x'", "外滩", "1", "2", "7", "rain", "Rain", "?", ""]
TEXTS = ["0", "1", "1/3", "2/7", "25%", "0,25", ".125", "1e-300", "3", "-1"]
STARTS = ["shanghai-trip", "dishonest-casino", "fast-food-chain", "ice-cream", "letter-chain", None]


def reshapings(rng, scenario):
    """These keep a valid model valid, as long as it has a state and a symbol."""
    states, symbols, name = range(len(scenario.states)), range(len(scenario.symbols)), rng.choice(NAMES)
    yield structure.add_state, rng.choice([name, None]), rng.choice([None, (rng.uniform(-300, 300), rng.random())])
    yield structure.add_symbol, rng.choice([name, None])
    yield structure.set_end, scenario.end is None
    yield structure.set_family, rng.choice([None, "categorical", "categorical", "gaussian", "poisson"])
    if states:
        yield structure.rename_state, rng.choice(states), name
        yield structure.move_state, rng.choice(states), rng.choice(states)
        yield structure.remove_states, rng.choices(states, k=rng.randint(1, 2))
        yield (
            structure.place_states,
            {rng.choice(scenario.states): (rng.uniform(-300, 300), rng.choice([0, 1 / 3, 200]))},
        )
    if symbols:
        yield structure.rename_symbol, rng.choice(symbols), name
        yield structure.move_symbol, rng.choice(symbols), rng.choice(symbols)
        yield structure.remove_symbols, [rng.choice(symbols)]


def retypings(rng, scenario):
    cells = [Cell(table, *index) for table, grid in scenario.grids.items() for index in np.ndindex(grid.values.shape)]
    if cells:
        cell, arrow = rng.choice(cells), rng.choice([cell for cell in cells if cell.table in ("transition", "end")])
        yield values.set_entries, {cell: rng.choice(TEXTS)}
        yield values.drag_value, cell, rng.random()
        yield values.set_locked, [cell], rng.random() < 0.7
        yield values.normalise, cell.table
        yield values.normalise, "transition"
        yield arrows.connect, arrow, rng.choice([None, *TEXTS])
        yield arrows.disconnect, arrow


@pytest.mark.parametrize("seed", range(24))
def test_undo_returns_each_document_and_reopening_changes_nothing(seed, qtbot, tmp_path):
    rng, start = random.Random(seed), STARTS[seed % len(STARTS)]
    session = Session(example(start).load() if start else templates.blank(), Settings())
    panel = GraphPanel(session)
    qtbot.addWidget(panel)
    history = [(session.scenario, to_json(session.scenario))]
    for _turn in range(30):
        before = session.scenario
        edit, *details = rng.choice([*reshapings(rng, before), *retypings(rng, before)])
        session.edit("edit", lambda now, edit=edit, details=details: edit(now, *details))
        after = session.scenario
        if after is before:
            continue
        history.append((after, to_json(after)))
        complete = after.states and (after.symbols or not after.symbolic)
        if edit.__module__ in (structure.__name__, structure.set_family.__module__) and complete:
            assert before.review.problems or not after.review.problems, edit
        save(after, tmp_path / "model.json")
        assert load(tmp_path / "model.json", drafts=True) == after, edit
        session.configure(graph=rng.choice(["states", "emissions", "unrolled"]))
        assert panel.canvas.drawing.shapes
        panel.canvas.picture.select(rng.sample(range(len(after.states)), min(1, len(after.states))))
    assert session.undo_stack.count() == len(history) - 1 > 10
    for scenario, text in reversed(history):
        assert (session.scenario, to_json(session.scenario)) == (scenario, text)
        session.undo_stack.undo()
    session.undo_stack.setIndex(len(history) - 1)
    assert session.scenario == history[-1][0]
