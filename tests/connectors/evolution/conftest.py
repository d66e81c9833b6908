import pytest

from benchmarks.stage.fake_evolution import running_evolution
from tests.support.evolution import Evolution


@pytest.fixture
def server():
    with running_evolution() as server:
        yield server


@pytest.fixture
def evolution(hotel, server):
    return Evolution(hotel, server)
