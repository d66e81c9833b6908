import pytest
from django.utils import timezone

from conversations.models import Inbox
from workbench.starters import create_starter_scenarios

pytestmark = pytest.mark.one_database


def start(inbox, kind, name="Clínica Sol", language="pt"):
    return create_starter_scenarios(
        kind, inbox=inbox, language=language, business_name=name, author=None, now=timezone.now()
    )


def test_two_businesses_of_one_kind_get_published_rows_of_their_own(hotel):
    inboxes = [Inbox(name=name, slug=name, channel="webchat", agent=hotel.inbox.agent) for name in ("sol", "lua")]
    first, second = (start(inbox, "clinic", inbox.name) for inbox in inboxes)
    for inbox, made in zip(inboxes, (first, second), strict=True):
        stored = Inbox.objects.get(pk=inbox.pk)
        assert (stored.default_scenario, set(stored.all_scenarios())) == (made[0], set(made))
        assert not any(scenario.has_unpublished_changes for scenario in stored.all_scenarios())
    assert not set(first) & set(second)
    assert [first[1].name, second[1].name] == ["Agendamentos", "Agendamentos (lua)"]


@pytest.mark.parametrize(
    ("name", "told"),
    [("{{ today }} web_search", "{ today }} web_search"), ("<b>Sol</b>\n%(x)s {0}", "<b>Sol</b> %(x)s {0}")],
)
def test_the_business_s_name_stays_text(hotel, name, told):
    start(hotel.inbox, "other", name)
    hotel.inbox.full_clean()
    chat = hotel.chat()
    chat.say("Bom dia")
    assert f"Você atende os clientes de “{told}”." in chat.turn["instructions"]
