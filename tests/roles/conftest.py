import pytest

from tests.admin.conftest import boss, sign_in
from tests.roles.branches import open_branch

__all__ = ["boss", "sign_in"]


@pytest.fixture
def north(desk):
    return open_branch(desk, "northside")


@pytest.fixture
def south(desk):
    return open_branch(desk, "southside")
