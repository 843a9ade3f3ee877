"""Compiled code works on whole vectors, and must stay within an array that has no readable memory after it."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hmmgui import core
from hmmgui.core.emissions import evidence
from hmmgui.core.kernels import tables

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mprotect.")


def before_unreadable_page(array):
    size = (array.nbytes // mmap.PAGESIZE + 1) * mmap.PAGESIZE
    memory = mmap.mmap(-1, size + mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(address + size), ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    copy = np.ndarray(array.shape, array.dtype, memory, size - array.nbytes)
    copy[:] = array
    return copy


def emission_of(kind, n, width, random):
    if kind == "mixture":
        return core.Mixture(random.dirichlet([1, 1, 1], n), [emission_of("full", n, width, random) for _k in range(3)])
    if kind == "full":
        factors = random.normal(size=(n, width, 3 * width))
        return core.MultivariateGaussian(random.normal(size=(n, width)), factors @ factors.mT)
    parts = [getattr(core, kind)(*random.uniform(1, 3, (2, n))) for _variable in range(width)]
    return core.Independent(parts) if width > 1 else parts[0]


def results(emission, values, weights):
    emission.accumulate(statistics := emission.empty_statistics(), values, weights)
    return emission.log_table(values), *emission.evidence(values), statistics


@pytest.mark.parametrize("kind", ["Gaussian", "Gamma", "full", "mixture"])
@pytest.mark.parametrize(("n", "width"), [(1, 1), (2, 3), (9, 1), (3, 9), (17, 2)])
def test_densities_and_sums_stay_within_their_arrays(kind, n, width, monkeypatch):
    def new_table(n_steps, n_columns):
        return before_unreadable_page(tables.new_table(n_steps, n_columns).base)[:n_steps]

    monkeypatch.setattr(evidence, "new_table", new_table)
    monkeypatch.setattr(evidence, "room_for", lambda *sizes: before_unreadable_page(tables.room_for(*sizes)))
    random = np.random.default_rng(n)
    emission = emission_of(kind, n, width, random)
    for length in 0, 1, 7, 9, 31, 32, 33, 39, 40, 65, 97:
        values, weights = emission.draw(random.integers(n, size=length), random), random.random((length, n))
        with core.interpreted():
            expected = results(emission, values, weights)
        with core.compiled():
            found = results(emission, before_unreadable_page(values), before_unreadable_page(weights))
        for one, other in zip(found, expected, strict=True):
            assert_allclose(one, other, rtol=1e-9, atol=1e-9)
