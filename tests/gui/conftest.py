import pytest

pytest.register_assert_rewrite("tests.gui.fresh_results")


@pytest.fixture
def open_window(open_window):
    """On the small offscreen display a window opens maximised, and would not keep the size that tests count on."""

    def opened(what=None):
        window = open_window(what)
        window.showNormal()
        window.resize(1366, 768)
        return window

    return opened
