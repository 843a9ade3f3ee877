"""A data file as a data set."""

from os import PathLike

from hmmgui.data.dataset import Dataset
from hmmgui.data.options import ReadOptions
from hmmgui.scenario import Scenario
from hmmgui.scenario.reading import load


def read_dataset(
    path: str | PathLike[str], options: ReadOptions | None = None, scenario: Scenario | None = None
) -> Dataset:
    """Give the scenario that the data is meant for, if there is one: it settles what the file leaves open."""
    return Dataset.of(load(path))
