"""A pandas or polars data frame as a data set: one sequence, with a row a step and a column a variable."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.data.dataset import Dataset, DataVariable, coded
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Series


def is_frame(data: object) -> bool:
    """A data frame, or one column of one."""
    if type(data).__module__.partition(".")[0] in ("builtins", "numpy", "hmmgui"):
        return False
    import narwhals as nw

    return isinstance(nw.from_native(data, pass_through=True, allow_series=True), nw.DataFrame | nw.Series)


def read_frame(data: Any, names: Sequence[str] = ()) -> Dataset:
    """A model's variable `names` choose the columns, if the frame has them all. A column of dates is the time.

    The rows keep their order, so that a result has a row for each of the frame's.
    """
    import narwhals as nw

    frame = nw.from_native(data, eager_only=True, allow_series=True)
    everything = [frame] if isinstance(frame, nw.Series) else list(frame.iter_columns())
    headed = {"" if column.name is None else str(column.name): column for column in everything}
    timed = [name for name, column in headed.items() if column.dtype in (nw.Datetime, nw.Date, nw.Time)]
    chosen = list(names) if names and set(names) <= set(headed) else [name for name in headed if name not in timed]
    if not chosen or not len(frame):
        raise InputError(_("There are no observations in it."))
    notes, times = [], None
    for name in timed[:1]:
        times = np.array([str(time).removesuffix(" 00:00:00") for time in headed[name].to_list()], object)
        in_order = headed[name].drop_nulls().is_sorted()
        text = _("in the order of {columns}") if in_order else _("in the frame’s order, which is not that of {columns}")
        notes.append(text.format(columns=f"“{name}”"))
    if unused := [name for name in headed if name not in chosen + timed[:1]]:
        notes.append(_("not used: {columns}").format(columns=", ".join(unused)))
    parts = []
    for name in chosen:
        column, symbols = headed[name], None
        values: NDArray[Any]
        if column.dtype.is_numeric():
            values = np.array(column.cast(nw.Float64).to_numpy(), np.float64)
        else:
            items = [
                None if null else item for item, null in zip(column.to_list(), column.is_null().to_list(), strict=True)
            ]
            if column.dtype not in (nw.Categorical, nw.Enum) and set(map(type, items)) <= {int, float, type(None)}:
                values = np.array(items, np.float64)
            else:
                values, symbols = coded(None if item is None else str(item) for item in items)
        if symbols is None and np.isinf(values).any():
            text = _("The column “{name}” holds an infinite number, in row {row}.")
            raise InputError(text.format(name=name, row=np.isinf(values).argmax() + 1))
        parts.append(Dataset((Series(values, times=times),), (DataVariable(name, symbols),)).sorted())
    return replace(Dataset.joined(parts), notes=tuple(notes))
