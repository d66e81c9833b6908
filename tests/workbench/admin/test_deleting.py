import pytest

from conversations.models import Alarm, Contact, Conversation, Inbox, Label, Message, ToolCall
from scenarios.models import Scenario
from tests.workbench.admin.pages import press, read, words


@pytest.fixture
def chat(hotel):
    """With a turn still open, and its deadline's timer set."""
    chat = hotel.chat()
    chat.say("quero reservar")
    chat.tool("add_label", label="vip")
    return chat


def delete(client, row):
    return words(press(client, row, "delete", post="yes"))


def test_a_conversation_goes_with_its_records_and_leaves_no_broken_work(hotel, sign_in, chat):
    delete(sign_in("view_conversation", "delete_conversation"), chat.row)
    assert [model.objects.count() for model in (Conversation, Message, ToolCall, Contact)] == [0, 0, 0, 1]
    hotel.wait(60)
    chat.say("oi de novo")
    assert chat.row.state == "bot"
    assert not Alarm.objects.exists()


def test_a_label_goes_and_the_conversation_stays(boss, chat):
    delete(boss, Label.objects.get())
    assert not Label.objects.exists()
    assert "quero reservar" in read(boss, chat.row)


def test_an_inbox_goes_only_once_it_has_no_conversations(hotel, boss, chat):
    assert "It holds conversations" in delete(boss, hotel.inbox)
    delete(boss, chat.row)
    delete(boss, hotel.inbox)
    assert not Inbox.objects.exists()


def test_a_scenario_or_agent_in_use_says_why_it_stays(hotel, boss, chat):
    scenarios = Scenario.objects.in_bulk(field_name="slug")
    assert "default scenario of Hotel Mirante" in delete(boss, scenarios["general"])
    assert "Switch it off instead" in delete(boss, scenarios["booking"])
    assert "used by Hotel Mirante" in delete(boss, hotel.inbox.agent)
    delete(boss, scenarios["internet"])
    assert [scenario.slug for scenario in Scenario.objects.all()] == ["booking", "general"]
