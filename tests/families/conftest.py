import pytest

from tests.families.samples import SAMPLES


@pytest.fixture(params=SAMPLES)
def sample(request):
    return SAMPLES[request.param]
