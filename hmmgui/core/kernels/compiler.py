"""Handing kernels to Numba. Importing this module imports Numba."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

from hmmgui.core.kernels.jit import HELPERS, KERNELS
from hmmgui.core.kernels.rows import ROWWISE
from hmmgui.core.kernels.vector_products import EMITTERS
from hmmgui.core.kernels.vectors import NARROW, register, trace

# Without reference counting (_nrt) a row of an array costs nothing to take, and there is less to compile.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_lock = threading.Lock()
_dispatchers: dict[str, Callable[..., Any]] = {}

for _helper in HELPERS:
    register_jitable(forceinline=True, **_OPTIONS)(_helper)
for _operation, _emit in (EMITTERS | {operation: trace(operation) for operation in ROWWISE}).items():
    register(_operation, _emit)


def source_digest() -> str:
    sources: list[Any] = [*HELPERS, *KERNELS, *ROWWISE, *EMITTERS.values(), register, source_digest]
    files = {Path(inspect.getfile(function)) for function in sources}
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]


_DIGEST = source_digest()


def compile_kernel(function: Callable[..., Any], narrow: bool) -> Callable[..., Any]:
    """Numba's version of a kernel, which is compiled, or read from the cache, when it is first called."""
    # Numba names its cache files after the function, and watches only the function's own source file.
    name = f"{function.__name__}_{_DIGEST}{NARROW * narrow}"
    with _lock:
        if name not in _dispatchers:
            renamed = FunctionType(function.__code__, function.__globals__, name)
            renamed.__qualname__ = name
            try:
                _dispatchers[name] = _despite_full_disk(numba.njit(cache=True, nogil=True, **_OPTIONS)(renamed))
            except RuntimeError:  # Neither the install nor the user's cache directory is writable.
                _dispatchers[name] = numba.njit(nogil=True, **_OPTIONS)(renamed)
        return _dispatchers[name]


def _despite_full_disk(dispatcher: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return dispatcher(*arguments)
        except OSError:  # The cache could not be written, but the code is compiled now and has not run yet.
            return dispatcher(*arguments)

    return call
