import pytest

from workbench.models.rehearsal import Rehearsal


@pytest.fixture
def rehearse(hotel):
    def rehearse(slug, *messages, **fields):
        return Rehearsal.objects.create(
            **{"slug": slug, "name": slug, "inbox": hotel.inbox, "messages": list(messages), **fields}
        )

    return rehearse
