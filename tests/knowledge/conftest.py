import pytest

from tests.admin.conftest import boss, sign_in

__all__ = ["boss", "sign_in"]


@pytest.fixture
def base(desk):
    return desk.inbox.knowledge.get()
