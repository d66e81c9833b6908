"""A message that its sender edits or deletes."""

import json

import pytest
from django.utils import timezone

from conversations.models import Conversation
from scenarios.tools.definitions import ToolOutput
from tests.conversations.engine.test_tools import booking  # noqa: F401
from tests.support.peers import Answer
from tests.workbench.admin.pages import read, words
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, erase, tables_holding
from workbench.privacy.retention import apply_retention


def edit(chat, text, **fields):
    response = chat.post(text, **{"id": "m1", "edited": True, **fields})
    chat.hotel.wait()
    return response.status_code


def delete(chat, **fields):
    response = chat.post(None, **{"id": "m1", "deleted": True, **fields})
    chat.hotel.wait()
    return response.status_code


def told(chat):
    return json.dumps(chat.turn, ensure_ascii=False)


def test_the_agent_never_sees_what_was_changed_during_the_debounce(hotel):
    hotel.configure(debounce_seconds=5)
    chat = hotel.chat()
    chat.say("mesa para 2", id="m1")
    chat.say("pode cancelar", id="m2")
    assert (edit(chat, "mesa para 6"), delete(chat, id="m2")) == (202, 202)
    hotel.wait(6)
    (turn,) = chat.dispatches
    assert (turn["text"], turn["history"]) == ("mesa para 6", [])
    assert (turn["messages"][0]["id"], turn["messages"][0]["edited"]) == ("m1", True)


def test_a_turn_under_way_can_neither_act_nor_answer_on_the_old_words(hotel, booking):  # noqa: F811
    booked = []
    booking(lambda context, **arguments: ToolOutput(booked.append(arguments)))
    chat = hotel.chat()
    chat.say("mesa para 2", id="m1")
    for number, text in enumerate(["mesa para 6", "mesa para 8"]):
        edit(chat, text)
        overtaken = chat.dispatches[number]
        assert chat.tool("book", turn=overtaken, people=2).json()["ok"] is False
        assert chat.reply("Certo.", turn=overtaken) == "stale"
    assert (chat.turn["text"], booked, chat.heard()) == ("mesa para 8", [], [])


def test_a_deletion_stops_the_turn_and_the_rest_of_its_batch_is_answered(hotel):
    chat, alone = hotel.chat(), hotel.chat()
    chat.post("Tem garagem?")
    for one in (chat, alone):
        one.say("pode cancelar", id="m1")
        delete(one)
        assert one.reply("Vou cancelar.", turn=one.dispatches[0]) == "stale"
    assert (chat.turn["text"], len(alone.dispatches), alone.row.state) == ("Tem garagem?", 1, "bot")


def test_an_answered_message_is_answered_again_and_leaves_history_and_quotes(hotel):
    chat = hotel.chat()
    chat.say("mesa para dois", id="m1")
    chat.reply("Que dia?")
    chat.say("sábado", id="m2", reply_to={"id": "m1", "text": "mesa para dois"})
    chat.reply("Que horas?")
    edit(chat, "mesa para seis")
    assert (chat.turn["text"], "dois" in told(chat)) == ("mesa para seis", False)
    delete(chat)
    chat.say("oi?", reply_to={"id": "m1", "text": "mesa para seis"})
    assert ("seis" in told(chat), "sábado" in told(chat)) == (False, True)


def test_a_reply_that_has_not_left_is_taken_back(hotel):
    hotel.channel.script = [Answer(503)]
    chat = hotel.chat()
    chat.post("Boa noite")
    chat.say("pode cancelar", id="m1")
    chat.reply("Quer mesmo cancelar?")
    delete(chat)
    hotel.wait(10)
    assert (chat.heard(), chat.turn["text"]) == ([], "Boa noite")


def test_a_draft_for_the_old_words_is_written_again(hotel, boss):
    hotel.configure(mode="draft_only")
    chat = hotel.chat()
    chat.say("mesa para dois", id="m1")
    chat.reply("Para dois, que dia?")
    edit(chat, "mesa para seis")
    chat.reply("Para seis, que dia?")
    offered = boss.get(f"/admin/conversations/conversation/{chat.row.pk}/change/").context["transcript"].offered
    assert [attempt.reply_text for attempt in offered] == ["Para seis, que dia?"]


@pytest.mark.parametrize("is_answered", [False, True])
@pytest.mark.parametrize("change", [lambda chat: edit(chat, "mesa para seis"), delete], ids=["edit", "delete"])
def test_a_person_is_called_when_a_tool_has_acted_on_the_old_words(hotel, booking, change, is_answered):  # noqa: F811
    booking(lambda context: ToolOutput({"done": True}))
    chat = hotel.chat()
    chat.say("mesa para dois", id="m1")
    chat.tool("book")
    if is_answered:
        chat.reply("Até lá!")
    change(chat)
    assert (chat.status, len(chat.dispatches)) == (("triage", "message_changed"), 1)
    assert len(chat.heard("system")) == (0 if is_answered and change is delete else 1)


def test_repeats_and_any_order_end_in_the_latest_words(hotel):
    chat = hotel.chat()
    assert (delete(chat), Conversation.objects.count()) == (200, 0)
    assert edit(chat, "mesa para 6", edited_at="2026-05-01T10:00:05Z") == 202
    assert chat.post("mesa para 2", id="m1").status_code == 200
    assert edit(chat, "mesa para 4", edited_at="2026-05-01T10:00:01Z") == 200
    assert edit(chat, "mesa para 6") == 200
    assert (delete(chat, id="m2"), chat.post("pode cancelar", id="m2").status_code) == (202, 200)
    assert (delete(chat, id="m2"), edit(chat, "cancela", id="m2")) == (200, 200)
    assert [turn["text"] for turn in chat.dispatches] == ["mesa para 6"]


def test_an_edited_caption_keeps_its_file(hotel):
    chat = hotel.chat()
    chat.say(None, id="m1", attachments=[{"type": "image", "name": "a.png", "caption": "quarto dois"}])
    edit(chat, "quarto seis")
    assert chat.turn["messages"][0]["attachments"] == [{"type": "image", "name": "a.png"}]


def test_a_price_that_staff_corrected_is_evidence_no_longer(hotel):
    chat, rui = hotel.chat(), {"role": "staff", "sender": {"id": "rui"}}
    chat.say("O passeio custa R$ 55,00.", id="m1", **rui)
    chat.act("release")
    edit(chat, "O passeio custa R$ 85,00.", **rui)
    chat.say("quanto é o passeio?")
    assert [chat.reply(f"O passeio custa R$ {price},00.") for price in (55, 85)] == ["retry", "accepted"]


def test_a_group_forgets_the_old_words_and_only_their_author_can_edit_them(hotel):
    group = hotel.chat(kind="group")
    group.say("a cachoeira é perigosa", id="m1", sender=ZELIA)
    group.say("o mirante está fechado", id="m2", sender=ZELIA)
    assert edit(group, "a cachoeira é feia", sender=BRUNO) == 200
    edit(group, "a cachoeira é tranquila", sender=ZELIA)
    delete(group, id="m2", sender=BRUNO)
    assert group.dispatches == []
    group.say("o que a Zélia disse da cachoeira e do mirante?", sender=BRUNO, mentions_bot=True)
    assert [word in told(group) for word in ("tranquila", "perigosa", "fechado")] == [True, False, False]


def test_staff_see_what_was_changed_and_why_a_reply_was_dropped(hotel, boss):
    chat = hotel.chat()
    chat.say("mesa para 2", id="m1")
    edit(chat, "mesa para 6")
    chat.say("pode cancelar", id="m2")
    delete(chat, id="m2")
    page = read(boss, chat.row)
    for shown in ("Replaced by an edit mesa para 2", "Edited message mesa para 6", "Message deleted pode cancelar"):
        assert shown in page
    why = f"/admin/conversations/conversation/{chat.row.pk}/why/{chat.row.turns.first().pk}/"
    assert "edited or deleted before the reply left" in words(boss.get(why))
    assert [(one["status"], one["edited"]) for one in chat.record["messages"]] == [
        ("replaced", False),
        ("received", True),
        ("deleted", False),
    ]


@pytest.mark.parametrize("kind", ["direct", "group"])
@pytest.mark.parametrize("removal", ["erasure", "retention"])
def test_the_old_words_are_exported_and_then_removed_from_everywhere(hotel, kind, removal):
    chat = hotel.chat(kind=kind)
    chat.say("meu quarto é o zqxjkwvelho", id="m1", sender=ZELIA, mentions_bot=True)
    chat.reply("Certo.")
    chat.say("e a senha é zqxjkwapagada", id="m2", sender=ZELIA, mentions_bot=True)
    edit(chat, "meu quarto é o zqxjkwnovo", sender=ZELIA)
    delete(chat, id="m2", sender=ZELIA)
    delete(chat, id="never-came", sender=ZELIA)
    chat.reply("Obrigado.")
    export = hotel.api(f"inboxes/hotel/contacts/{ZELIA['id']}/export").text
    assert all(word in export for word in ("zqxjkwvelho", "zqxjkwapagada", "zqxjkwnovo"))
    if removal == "erasure":
        erase(hotel)
    else:
        hotel.skip(2 * DAY)
        hotel.configure(retention_days=1)
        apply_retention(hotel.inbox, now=timezone.now())
    assert tables_holding() == set()
