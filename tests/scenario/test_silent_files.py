import json
from dataclasses import replace

import numpy as np
import pytest

from hmmgui.core import HMM, Categorical
from hmmgui.errors import InputError
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.reading import from_json, from_tree
from hmmgui.scenario.file.writing import to_json

LETTERS = {"family": "categorical", "symbols": ["x", "y"], "probabilities": [None, [0.9, 0.1], None]}
NUMBERS = {"family": "gaussian", "means": [None, 2, None], "variances": [None, 3, None]}
TREE = {
    "states": ["in", "A", "out"],
    "silent": ["out", "in"],
    "start": [1, 0, 0],
    "transition": {"in": {"A": 1}, "A": {"A": "1/3", "out": "2/3"}, "out": {"in": 1}},
    "emission": LETTERS,
}


@pytest.mark.parametrize("emission", [LETTERS, NUMBERS, [LETTERS, NUMBERS]])
def test_silent_states_are_read_and_written(emission):
    scenario = from_tree(TREE | {"emission": emission})
    assert scenario.model.silent == (0, 2)
    written = json.loads(to_json(scenario))
    assert written["emission"] == emission
    assert written["transition"] == [[0, 1, 0], [0, "1/3", "2/3"], [1, 0, 0]]
    assert from_tree(written) == scenario


def test_a_large_model_is_written_as_its_arrows():
    model = HMM(np.eye(30)[0], np.roll(np.eye(30), 1, axis=1), Categorical(np.ones((30, 1))), silent=[1])
    text = to_json(Scenario.of(model))
    assert '\n    "S2": {"S3": 1},\n' in text
    assert from_json(text).model == model


def test_a_silent_state_s_emissions_are_not_reviewed():
    scenario = from_tree(TREE)
    assert replace(scenario, emission=scenario.emission.with_entries({(0, 0): -3.0})).model == scenario.model


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"transition": {"in": {"out": 1}, "A": {"A": 1}, "out": {"in": 1}}}, "“in” → “out” → “in”"),
        ({"transition": {"in": {"B": 1}}}, "row “in”: “B” is not a state"),
        ({"transition": {"in": [0, 1, 0]}}, "curly"),
        ({"silent": ["in", "exit"]}, "“exit”, which is not a state"),
        ({"silent": ["in", "A", "out"]}, "“A” is silent, so its entry must be null"),
        ({"silent": ["in"]}, "row “out”"),
        ({"emission": None}, "visible chain"),
        ({"start_before": True}, "silent states"),
    ],
)
def test_refusals(change, words):
    with pytest.raises(InputError, match=words):
        from_tree(TREE | change)
