"""The difference between two frozen values, as a patch that makes the second from the first.

It knows dataclasses, tuples, dictionaries, sets and arrays, and nothing of what they mean.
"""

import sys
import weakref
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass, replace
from itertools import compress, count, islice
from operator import is_not
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_FEW = 100  # Items of a collection. More than this are not patched or measured one by one.
_PATCH_BYTES = 600  # A patch's own objects.


class Patch(NamedTuple):
    apply: Callable[[Any], Any]  # Must hold no reference to the first value, nor to more of the second than `size`.
    size: int  # In bytes, estimated.


_UNCHANGED = Patch(lambda base: base, 0)


def difference(base: Any, target: Any) -> Patch:
    if base is target:
        return _UNCHANGED
    patch = None
    if type(base) is type(target):
        if isinstance(target, np.ndarray):
            patch = _array_patch(base, target)
        elif is_dataclass(target):
            patch = _dataclass_patch(base, target)
        elif isinstance(target, tuple):
            patch = _tuple_patch(base, target)
        elif isinstance(target, dict) and len(target) > _FEW:
            patch = _dict_patch(base, target)
        elif isinstance(target, frozenset):
            patch = _set_patch(base, target)
    return _replacement(target) if patch is None else Patch(patch.apply, patch.size + _PATCH_BYTES)


def _replacement(value: Any) -> Patch:
    return Patch(lambda _base: value, _size(value) + _PATCH_BYTES)


def _dataclass_patch(base: Any, target: Any) -> Patch:
    parts = {part.name: difference(getattr(base, part.name), getattr(target, part.name)) for part in fields(target)}
    changed = {name: patch for name, patch in parts.items() if patch is not _UNCHANGED}
    original = weakref.ref(target)

    def apply(base: Any) -> Any:
        # While it is in use elsewhere the original comes back, with its cached results and its identity.
        if (alive := original()) is not None:
            return alive
        return replace(base, **{name: patch.apply(getattr(base, name)) for name, patch in changed.items()})

    return Patch(apply, sum(patch.size for patch in changed.values()))


def _tuple_patch(base: tuple[Any, ...], target: tuple[Any, ...]) -> Patch | None:
    if len(base) != len(target):
        common = min(len(base), len(target))
        head = next(compress(count(), map(is_not, base, target)), common)
        tail = min(next(compress(count(), map(is_not, reversed(base), reversed(target))), common), common - head)
        middle = target[head : len(target) - tail]
        return Patch(lambda base: base[:head] + middle + base[len(base) - tail :], _size(middle))
    places = list(islice(compress(count(), map(is_not, base, target)), _FEW + 1))
    if len(places) > _FEW:
        return None
    changed = {place: difference(base[place], target[place]) for place in places}
    make = getattr(type(target), "_make", tuple)  # A named tuple has its own.

    def apply(base: tuple[Any, ...]) -> Any:
        items = list(base)
        for place, patch in changed.items():
            items[place] = patch.apply(items[place])
        return make(items)

    return Patch(apply, sum(patch.size for patch in changed.values()))


def _dict_patch(base: dict[Any, Any], target: dict[Any, Any]) -> Patch:
    removed = base.keys() - target.keys()
    changed = {key: value for key, value in target.items() if base.get(key, _UNCHANGED) is not value}

    def apply(base: dict[Any, Any]) -> dict[Any, Any]:
        patched = base | changed
        for key in removed:
            del patched[key]
        return patched

    return Patch(apply, _size(removed) + _size(changed))


def _set_patch(base: frozenset[Any], target: frozenset[Any]) -> Patch:
    toggled = base ^ target
    return Patch(lambda base: base ^ toggled, _size(toggled))


def _array_patch(base: NDArray[Any], target: NDArray[Any]) -> Patch | None:
    """None where the changed entries and their places would take more room than the whole array."""
    if (base.dtype, base.ndim) != (target.dtype, target.ndim) or not (base.size and target.size and target.ndim):
        return None
    shape, head = target.shape, len(target)
    if base.shape != shape:
        shared = tuple(map(slice, map(min, base.shape, shape)))
        unequal = _unequal(base[shared], target[shared])
        head = int(np.unravel_index(unequal.argmax(), unequal.shape)[0]) if unequal.any() else len(unequal)
        base = _resized(base, shape, head)
    unequal = _unequal(base, target)
    if np.count_nonzero(unequal) * (np.intp().itemsize + target.itemsize) >= target.nbytes:
        return None
    places = np.flatnonzero(unequal)
    values = target.flat[places]

    def apply(base: NDArray[Any]) -> NDArray[Any]:
        patched = _resized(base, shape, head)
        patched.flat[places] = values
        return patched

    return Patch(apply, places.nbytes + _size(values))


def _resized(array: NDArray[Any], shape: tuple[int, ...], head: int) -> NDArray[Any]:
    """A copy, with rows removed or inserted after the first `head`, and columns at the end."""
    resized = np.zeros(shape, array.dtype)
    rows, *others = map(min, array.shape, shape)
    for part in [slice(head), slice(head - rows, None)] if head < rows else [slice(rows)]:
        shared = (part, *map(slice, others))
        resized[shared] = array[shared]
    return resized


def _unequal(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.bool_]:
    if first.dtype == np.float64:  # By bits, so that NaN equals NaN.
        first, second = first.view(np.uint64), second.view(np.uint64)
    return np.asarray(first != second)


def _size(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return int(value.nbytes) + (_size_of_items(value.ravel()) if value.dtype == object else 0)
    if isinstance(value, dict):
        return sys.getsizeof(value) + _size_of_items(value) + _size_of_items(value.values())
    if isinstance(value, tuple | list | set | frozenset):
        return sys.getsizeof(value) + _size_of_items(value)
    if is_dataclass(value) and not isinstance(value, type):
        return sys.getsizeof(value) + _size_of_items(vars(value).values())  # With what it has cached.
    return sys.getsizeof(value)


def _size_of_items(items: Collection[Any]) -> int:
    stride = len(items) // _FEW + 1
    return stride * sum(map(_size, islice(items, 0, None, stride)))
