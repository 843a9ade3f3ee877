"""What importing a file would do, worked out before anything is changed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hmmgui.data.attaching import attach, foreign_states
from hmmgui.data.dataset import Dataset
from hmmgui.data.options import ROLES, ReadOptions
from hmmgui.data.readers.fasta import class_fields
from hmmgui.data.readers.source import ENCODINGS, Source
from hmmgui.data.reading import Reader
from hmmgui.data.summary import summary
from hmmgui.errors import InputError
from hmmgui.scenario import Scenario

if TYPE_CHECKING:
    from hmmgui.data.readers.columns import Column

ROWS = 100


@dataclass(frozen=True)
class Preview:
    reader: Reader
    dataset: Dataset | None = None
    problem: InputError | None = None  # Why there is no data set.
    for_model: bool = False  # Whether it was read for the open model, and fits that.
    misfit: str = ""  # Why it does not fit, where that was tried.
    foreign_states: tuple[str, ...] = ()
    summary: str = ""
    encodings: tuple[tuple[str, str], ...] = ()  # For text that is not UTF-8: each that reads it, with a sample.

    @property
    def has_choices(self) -> bool:
        """Whether it could be read or used in another way."""
        return self.for_model or not self.dataset or bool(self.reader.plan or self.reader.unit or self.class_fields)

    @property
    def class_fields(self) -> dict[str, list[str]]:
        """The parts of FASTA's headings that could name classes. A test set may have one record of each."""
        return class_fields(self.reader.headings, shared=not self.for_model)

    @property
    def doubt(self) -> tuple[str, list["Column"]]:
        """The role that a question is about, and the columns that may have it."""
        return getattr(self.problem, "role", ""), getattr(self.problem, "columns", [])

    def with_role(self, options: ReadOptions, column: "Column", role: str | None, alone: bool) -> ReadOptions:
        """The options that give a column this role, or none, and leave the other columns theirs."""
        plan = self.reader.plan
        assert plan is not None
        changes: dict[str, Any] = {"wide": None}
        for name in ROLES:
            had = [] if plan.wide and name == "column" else getattr(plan, name)
            kept = [each.reference for each in had if each is not column and not (alone and name == role)]
            declined = role is None and name == self.doubt[0] != "column" and column in self.doubt[1]
            if name == role or column in had or declined or (had and name != "time_column"):
                chosen = (*kept, column.reference) if name == role else tuple(kept)
                changes[name] = chosen or (None if name == "column" else "")
        return replace(options, **changes)


def preview(source: Source, options: ReadOptions, scenario: Scenario | None) -> Preview:
    """As sequences for the scenario, if there is one and they fit it; else for a new model."""
    misfit, encodings = "", _encodings(source)
    if scenario is not None:
        reader = Reader(source, options, scenario)
        try:
            dataset = reader.read()
            attach(scenario, dataset)
        except InputError as error:
            misfit = str(error)
        else:
            foreign = foreign_states(scenario, dataset)
            return Preview(reader, dataset, None, True, "", foreign, summary(dataset), encodings)
    reader = Reader(source, options, None)
    try:
        dataset = reader.read()
    except InputError as error:
        return Preview(reader, problem=error, encodings=encodings)
    return Preview(reader, dataset, misfit=misfit, summary=summary(dataset), encodings=encodings)


def _encodings(source: Source) -> tuple[tuple[str, str], ...]:
    if source.is_workbook or (source.content.isascii() and b"\0" not in source.content[:100]):
        return ()
    samples = []
    for encoding in ENCODINGS:
        with suppress(InputError):
            opening = source.text(encoding)[:100_000].split("\n")
            if encoding == ENCODINGS[0]:
                return ()
            samples.append((encoding, "  ".join([line for line in opening if not line.isascii()][:5] or opening[:5])))
    return tuple(samples)
