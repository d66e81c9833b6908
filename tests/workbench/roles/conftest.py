import pytest

from tests.workbench.roles.branches import open_branch


@pytest.fixture
def north(hotel):
    return open_branch(hotel, "northside")


@pytest.fixture
def south(hotel):
    return open_branch(hotel, "southside")
