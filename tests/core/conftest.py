import pytest

from hmmgui import core


@pytest.fixture(params=["interpreted", "compiled"])
def either_way(request):
    """Runs a test as plain Python, and again compiled."""
    with getattr(core, request.param)():
        yield
