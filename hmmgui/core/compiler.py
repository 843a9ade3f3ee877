"""Handing kernels to Numba. Importing this module imports Numba."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from hmmgui.core.jit import HELPERS, KERNELS

# Without reference counting (_nrt) a row of an array costs nothing to take, and there is less to compile.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_lock = threading.Lock()
_dispatchers: dict[Callable[..., Any], Callable[..., Any]] = {}

for _helper in HELPERS:
    register_jitable(forceinline=True, **_OPTIONS)(_helper)


def source_digest() -> str:
    files = {Path(inspect.getfile(function)) for function in HELPERS + KERNELS} | {Path(__file__)}
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]


_DIGEST = source_digest()


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    with _lock:
        if function not in _dispatchers:
            # Numba names its cache files after the function, and watches only the function's own source file.
            function.__qualname__ += f"_{_DIGEST}"
            try:
                _dispatchers[function] = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
            except RuntimeError:  # Neither the install nor the user's cache directory is writable.
                _dispatchers[function] = numba.njit(nogil=True, **_OPTIONS)(function)
        return _dispatchers[function]
