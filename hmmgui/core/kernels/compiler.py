"""Handing kernels to Numba. Importing this module imports Numba."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler import Flags, compile_extra
from numba.core.runtime import rtsys

from hmmgui.core.kernels import vector_densities, vector_products, vector_sums
from hmmgui.core.kernels.rows import ROWWISE
from hmmgui.core.kernels.vectors import NARROW, declare, is_narrow, register, trace
from hmmgui.core.kernels.waiting import NotCompiled, waits_for

# Without reference counting (_nrt) a row of an array costs nothing to take, and there is less to compile.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_rewrites": True, "no_cfunc_wrapper": True}
# Numba watches only a kernel's own file, but helpers, constants and row operations come from all over the core.
_SOURCES = sorted(Path(__file__).parents[1].rglob("*.py"))
_DIGEST = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).hexdigest()[:12]
_registered: set[Callable[..., Any]] = set()
_lock = threading.Lock()


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A cache that never fails a job: what cannot be read is compiled again, and what cannot be written is not kept."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method also imports all that compiling needs, SciPy included, which takes a fifth of a second.
        rtsys.initialize(context)
        with suppress(Exception):  # Unpickling a damaged file may raise anything.
            if (found := self._load_overload(signature, context)) is not None:
                return found
        if waits_for.get() == "cache":
            raise NotCompiled
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            try:
                super().save_overload(*arguments)
            except OSError:
                raise
            except Exception:  # The index is damaged, so begin a new one.
                self.flush()
                super().save_overload(*arguments)


def _renamed(function: Callable[..., Any], narrow: bool) -> Any:
    """Numba names its cache files after the function, and `vectors.py` reads the width of rows from the name."""
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{_DIGEST}{NARROW * narrow}"
    return copy


def _register_operations() -> None:
    """Each of those that the modules imported so far have made, once."""
    emitters = {operation: trace(operation) for operation in ROWWISE} | vector_products.EMITTERS
    for operation, emit in (emitters | vector_densities.emitters() | vector_sums.emitters()).items():
        if operation not in _registered:
            _registered.add(operation)
            register(operation, emit)


@cache
def _register_helper(function: Callable[..., Any]) -> None:
    """It is lowered into its caller's library. Numba's own ways to inline take a quarter longer to compile, or more."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = Flags()
        flags.forceinline = flags.no_rewrites = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = (
            True
        )
        flags.error_model = "numpy"
        copy, library = _renamed(function, is_narrow(context)), context.active_code_library
        done = compile_extra(
            context.typing_context, context, copy, signature.args, signature.return_type, flags, {}, library
        )
        # This linkage lets LLVM drop the function once it is inlined.
        library.get_function(done.fndesc.llvm_func_name).linkage = "linkonce_odr"
        return context.call_internal(builder, done.fndesc, signature, values)

    declare(function, lower)


@cache
def _dispatcher(function: Callable[..., Any], narrow: bool) -> Any:
    dispatcher: Any = numba.njit(**_OPTIONS)(_renamed(function, narrow))
    with suppress(RuntimeError):  # Neither the install nor the user's cache directory is writable.
        dispatcher._cache = _OptionalCache(dispatcher.py_func)
    find_code = dispatcher._compile_for_args

    def for_new_types(*arguments: Any) -> Any:
        wait = waits_for.get()
        if wait == "nothing" or (wait == "cache" and not isinstance(dispatcher._cache, _OptionalCache)):
            raise NotCompiled
        return find_code(*arguments)

    dispatcher._compile_for_args = for_new_types
    return dispatcher


def compile_kernel(function: Callable[..., Any], helpers: list[Callable[..., Any]], narrow: bool) -> Any:
    """Numba's version of a kernel, which is compiled, or read from the cache, when it is first called."""
    with _lock:
        _register_operations()
        for helper in helpers:
            _register_helper(helper)
        return _dispatcher(function, narrow)
