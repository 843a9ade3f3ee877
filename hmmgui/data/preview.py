"""What importing a file would do, worked out before anything is changed."""

from dataclasses import dataclass

from hmmgui.data.attaching import attach, foreign_states
from hmmgui.data.dataset import Dataset
from hmmgui.data.families import suggest_family
from hmmgui.data.options import ReadOptions
from hmmgui.data.reading import Reader
from hmmgui.data.source import Source
from hmmgui.errors import InputError
from hmmgui.scenario import Scenario


@dataclass(frozen=True)
class Preview:
    reader: Reader
    dataset: Dataset | None = None
    problem: str = ""  # Why there is no data set.
    for_model: bool = False  # Whether it was read for the open model, and fits that.
    misfit: str = ""  # Why it does not fit, where that was tried.
    foreign_states: tuple[str, ...] = ()
    family: str = ""  # The one suggested for a new model.
    missing: int = 0

    @property
    def has_choices(self) -> bool:
        """Whether it could be read or used in another way."""
        reader = self.reader
        return self.for_model or not self.dataset or bool(reader.sheet or reader.unit)


def preview(source: Source, options: ReadOptions, scenario: Scenario | None) -> Preview:
    """As sequences for the scenario, if there is one and they fit it; else for a new model."""
    misfit = ""
    if scenario is not None:
        reader = Reader(source, options, scenario)
        try:
            dataset = reader.read()
            attach(scenario, dataset)
        except InputError as error:
            misfit = str(error)
        else:
            foreign = foreign_states(scenario, dataset)
            return Preview(reader, dataset, for_model=True, foreign_states=foreign, missing=dataset.missing)
    reader = Reader(source, options, None)
    try:
        dataset = reader.read()
    except InputError as error:
        return Preview(reader, problem=str(error))
    return Preview(reader, dataset, misfit=misfit, family=suggest_family(dataset), missing=dataset.missing)
