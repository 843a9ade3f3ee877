"""What lets a result show itself in a notebook. The work is in `api/notebook.py`, which is imported when needed."""

from importlib import import_module
from typing import Any


class Displayed:
    def _repr_html_(self) -> str:
        return str(import_module("hmmgui.api.notebook").html(self))

    def to_frame(self, library: str = "pandas") -> Any:
        """The main table as a data frame of "pandas" or "polars"."""
        return import_module("hmmgui.api.notebook").frame(self, library)
