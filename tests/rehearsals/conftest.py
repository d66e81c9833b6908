import pytest

from tests.admin.conftest import boss, sign_in  # noqa: F401
from workbench.models.rehearsal import Rehearsal


@pytest.fixture
def rehearse(desk):
    def rehearse(slug, *messages, **fields):
        return Rehearsal.objects.create(
            **{"slug": slug, "name": slug, "inbox": desk.inbox, "messages": list(messages), **fields}
        )

    return rehearse
