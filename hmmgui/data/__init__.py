"""Real data: readers for tables, text, FASTA and tagged corpora, and the step from data to a model's sequences."""

from hmmgui.data.attaching import attach, foreign_states, true_states
from hmmgui.data.dataset import Dataset, DataVariable
from hmmgui.data.families import for_families
from hmmgui.data.frames import is_frame, read_frame
from hmmgui.data.options import ReadOptions
from hmmgui.data.reading import read_dataset

__all__ = [
    "DataVariable",
    "Dataset",
    "ReadOptions",
    "attach",
    "for_families",
    "foreign_states",
    "is_frame",
    "read_dataset",
    "read_frame",
    "true_states",
]
