import pytest

pytest.register_assert_rewrite("tests.gui.fresh_results")
