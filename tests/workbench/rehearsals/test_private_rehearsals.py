import pytest

from plumbing.models import ApiKey
from tests.workbench.conftest import rehearse  # noqa: F401
from tests.workbench.rehearsals.helpers import edit, publish_by_api, scenario
from workbench.models.rehearsal import Rehearsal


@pytest.mark.one_database
def test_a_refusal_to_publish_quotes_a_customer_only_to_a_key_that_may_read_conversations(hotel, rehearse):  # noqa: F811
    hotel.configure_agent(kind="faq")
    rehearse("real", "meu wi-fi é zqxjkw", scenario=scenario("booking"))
    Rehearsal.objects.update(is_private=True)
    edit("booking", instructions="Outro texto.")
    publish_by_api(hotel, "booking")
    hotel.wait(5)
    for scopes, is_quoted in [(["scenarios:write"], False), (["scenarios:write", "conversations:read"], True)]:
        ApiKey.objects.update(scopes=scopes)
        refusal = publish_by_api(hotel, "booking")
        assert (refusal.json()["error"]["code"], b"zqxjkw" in refusal.content) == ("rehearsals_failed", is_quoted)
