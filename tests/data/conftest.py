import numpy as np
import pytest

from hmmgui.core import HMM, Categorical, Gaussian
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.scenario import Scenario


@pytest.fixture
def read(tmp_path):
    def reading(content, name="data.csv", scenario=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, ReadOptions(**options), scenario)

    return reading


@pytest.fixture
def observed():
    """Each sequence as a list of names or numbers, with None for the missing."""

    def listing(dataset):
        if dataset.symbols is None:
            return [[None if x != x else x for x in s.observations.tolist()] for s in dataset.sequences]
        return [[[*dataset.symbols, None][code] for code in s.observations] for s in dataset.sequences]

    return listing


@pytest.fixture
def labelled():
    return lambda dataset: [[[*dataset.states, None][code] for code in s.states] for s in dataset.sequences]


@pytest.fixture
def model_of():
    """A scenario with the states hot and cold, and these symbols; Gaussian with none."""

    def making(*symbols):
        size = len(symbols)
        emission = Categorical(np.full((2, size), 1 / size)) if symbols else Gaussian([0, 10], [1, 1])
        return Scenario.of(HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], emission), ("hot", "cold"), symbols)

    return making
