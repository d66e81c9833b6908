import pytest


@pytest.fixture
def base(hotel):
    return hotel.inbox.knowledge.get()


@pytest.fixture(autouse=True)
def no_child_processes(parse_in_process):
    """These tests read some hundred files."""
