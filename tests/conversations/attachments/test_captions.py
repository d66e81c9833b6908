from django.urls import reverse

from conversations.models import Conversation
from tests.conversations.attachments.helpers import photo
from tests.conversations.groups.conftest import Group
from tests.support.peers import completion
from workbench.desk.search import find_conversations


def test_a_long_caption_reaches_the_model_once(hotel, model):
    model.script = [completion("Recebi.")]
    long = "a" * 1020
    hotel.chat().say(None, attachments=[photo(caption=long, thumbnail="c" * 2000)])
    said = model.requests[0].json["messages"][-1]["content"]
    assert said.count(long) == 1
    assert "ccc" not in said


def test_a_caption_is_routed_found_and_shown_once(hotel, admin_client):
    chat = hotel.chat()
    chat.say(None, attachments=[photo(caption="quero reservar este")])
    assert (chat.turn["text"], chat.row.scenario.slug) == ("quero reservar este", "booking")
    assert find_conversations(Conversation.objects.all(), "reservar")[0] == {chat.row.pk}
    page = admin_client.get(reverse("admin:conversations_conversation_change", args=[chat.row.pk]))
    assert page.text.count("quero reservar este") == 1


def test_a_caption_that_the_channel_also_gives_as_text_counts_once(hotel):
    chat = hotel.chat()
    chat.say("este aqui", attachments=[photo(caption="este aqui"), photo(caption="este")])
    assert chat.turn["text"] == "este aqui\neste"


def test_a_caption_can_call_a_person_or_the_bot(hotel):
    chat, group = hotel.chat(), Group(hotel, kind="group")
    chat.say(None, attachments=[photo(caption="quero falar com um atendente")])
    group.writes("Ana", None, attachments=[photo(caption="robô, cabe na garagem?")])
    hotel.wait()
    assert (chat.status, group.turn["text"]) == (("triage", "customer_asked"), "robô, cabe na garagem?")


def test_a_shared_place_is_told_to_the_model_as_facts_and_not_as_a_closed_file(hotel, model):
    model.script = [completion("Recebi.")]
    hotel.chat().say(None, attachments=[{"type": "location", "latitude": -19.9, "longitude": -43.9, "name": "Praça"}])
    said = model.requests[0].json["messages"][-1]["content"]
    assert ("Praça" in said, "-19.9" in said, "cannot open" in said) == (True, True, False)
