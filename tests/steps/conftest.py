import pytest

from hmmgui.paths import SCENARIOS
from hmmgui.scenario.file.reading import load


@pytest.fixture
def example():
    return lambda name: load(SCENARIOS / f"{name}.json")


@pytest.fixture
def trip(example):
    return example("shanghai-trip")
