"""Turning what callers pass into arrays that a kernel can trust. Kernels check nothing themselves."""

import numbers
from collections.abc import Callable

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Array, Floats, Mask, Values, read_only
from hmmgui.errors import InputError
from hmmgui.i18n import _

MISSING = -1
SUM_TOLERANCE = 2e-6
MOST_ROUNDING = 0.045  # Of a row of printed numbers. However long the row, a larger gap is likelier a slip.
_BLOCK = 1 << 16


def parameter(values: Values, name: str, dimensions: int) -> Floats:
    """A read-only copy of a list (one dimension), a matrix (two) or a list of matrices (three) of finite numbers."""
    try:
        array = None if np.iscomplexobj(values) else np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is not None and dimensions == 1 and array.ndim > 1 and array.shape[:1] == (array.size,):
        array = array.ravel()
    if array is None or array.ndim != dimensions or array.size == 0:
        if dimensions == 1:
            raise InputError(_("“{name}” must be a list of numbers, one for each state.").format(name=name))
        if dimensions == 3:
            raise InputError(_("“{name}” must hold a square matrix for each state.").format(name=name))
        raise InputError(_("“{name}” must be a matrix of numbers, with one row for each state.").format(name=name))
    limits.STATES.check(len(array))
    require(np.isfinite(array), array, name, _("{place} is {value}, which is not a finite number."))
    return read_only(array)


def probabilities(values: Values, name: str, dimensions: int) -> Floats:
    array = parameter(values, name, dimensions)
    valid = (array >= 0) & (array <= 1 + SUM_TOLERANCE)
    require(valid, array, name, _("{place} is {value}, but a probability lies between 0 and 1."))
    return array


def require(valid: Mask, array: Floats, name: str, message: str) -> None:
    """Refuse the first entry that is not valid, with a message that has {place} and {value}."""
    if valid.all():
        return
    index = np.argwhere(~valid)[0]
    place = _("Entry {row} of “{name}”") if array.ndim == 1 else _("Row {row}, column {column} of “{name}”")
    place = place.format(name=name, row=index[0] + 1, column=index[-1] + 1)
    raise InputError(message.format(place=place, value=f"{array[tuple(index)]:.10g}"))


def whole_number(value: object, name: str, least: int) -> int:
    if not isinstance(value, numbers.Real) or not float(value).is_integer() or float(value) < least:
        message = _("“{name}” must be a whole number, {least} or more, not {value}.")
        raise InputError(message.format(name=name, least=least, value=value))
    return int(float(value))


def amount(value: object, name: str) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < np.inf:
        raise InputError(_("“{name}” must be a number, 0 or more, not {value}.").format(name=name, value=value))
    return float(value)


def series(values: Values, width: int = 1) -> Array:
    """T integers or floats, or T × width, with NaN for None. An array that is so already is not copied."""
    if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):  # NumPy imports `ma` only when asked for it.
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    if width > 1 and isinstance(values, list | tuple):
        values = [[None] * width if step is None else step for step in values] or np.empty((0, width))
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.empty((0, 0))
    if width == 1 and array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 2 and array.size and array.shape[1] != width:
        message = _(
            "A sequence has a row a step, and this one has {count:,} values in a row where the model observes {width}. "
            "If each row is a sequence, pass list(array)."
        )
        raise InputError(message.format(count=array.shape[1], width=width))
    if width == 1 and array.ndim != 1:
        raise InputError(_("A sequence must be a flat list of numbers, one for each time step."))
    if width > 1 and array.shape[1:] != (width,):
        message = _("A sequence must have a row for each time step, with the model's {count} variables in each.")
        raise InputError(message.format(count=width))
    if len(array) == 0:
        raise InputError(_("The sequence is empty."))
    limits.OBSERVATIONS.check(array.size)
    if array.dtype.kind in "iuf":
        return array
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    # NumPy turns every item into text if one is, so the culprit is looked for in the original.
    items = np.asarray(values, dtype=object).ravel()
    for time, item in enumerate(items):
        if item is not None and not isinstance(item, numbers.Real | np.bool_):
            message = _("Step {time} is “{value}”, but a number is needed: a value, or the index of a symbol or state.")
            raise InputError(message.format(time=time // width + 1, value=item))
    try:
        return items.astype(np.float64).reshape(array.shape)
    except OverflowError:
        raise InputError(_("The sequence holds a number that is too large to compute with.")) from None


def out_of_range(values: Array, least: float, most: float, *, whole: bool) -> Mask:
    exact = values.astype(np.float64, copy=False)
    wrong: Mask = (exact < least) | (exact > most)
    return wrong | (np.floor(exact) < exact) if whole else wrong


def require_range(values: Array, least: float, most: float, *, whole: bool, message: Callable[[], str]) -> None:
    """Refuse the first value out of range, with a message that has {time}, {value} and {most}. NaN passes."""
    integers = values.dtype.kind != "f"
    for first in range(0, len(values), _BLOCK):
        block = values[first : first + _BLOCK]
        # On a short sequence these are several times as quick as min and max. They stop at a NaN.
        if (integers or not whole) and least <= block.item(block.argmin()) and block.item(block.argmax()) <= most:
            continue
        wrong = out_of_range(block, least, most, whole=whole)
        if wrong.any():
            time = int(wrong.argmax())
            raise InputError(message().format(time=first + time + 1, value=block[time], most=most))
