"""What becomes of an agent's answer."""

import pytest

from conversations.engine import replies
from conversations.models import Alarm, Attempt
from scenarios.models import Article
from tests.support.hotel import post


def test_replies_find_their_own_customer_in_any_order(hotel):
    first, second = hotel.chat(), hotel.chat()
    first.say("oi")
    second.say("olá")
    assert post(first.turn["reply_url"], {"type": "reply", "text": "x"}, token=second.turn["token"]).status_code == 401
    second.reply("Boa tarde!")
    first.reply("Bom dia!")
    assert (first.heard(), second.heard()) == (["Bom dia!"], ["Boa tarde!"])


def test_only_the_first_answer_counts(hotel):
    chat = hotel.chat()
    chat.say("oi")
    outcomes = [chat.reply(type="progress"), chat.reply("Olá!"), chat.reply("Olá de novo!"), chat.reply(type="error")]
    assert outcomes == ["accepted", "accepted", "duplicate", "duplicate"]
    assert (chat.heard(), chat.status) == (["Olá!"], ("bot", None))


def test_a_held_reply_is_corrected_once_and_never_enters_the_history(hotel):
    chat = hotel.chat()
    chat.say("quanto é a diária?")
    first = chat.turn
    assert chat.reply("A diária é R$ 199.") == "retry"
    assert (chat.turn["attempt"], chat.turn["turn_id"]) == (2, first["turn_id"])
    assert chat.turn["id"] != first["id"]
    assert "199" in chat.turn["correction"]
    assert "faq_lookup" in chat.turn["correction"]

    chat.tool("faq_lookup", query="valor da diária")
    assert chat.reply("A diária é R$ 240.") == "accepted"
    chat.say("certo")
    assert chat.heard() == ["A diária é R$ 240."]
    assert "R$ 199" not in str(chat.turn["history"])
    assert Attempt.objects.get(status="accepted").sources[0]["origin"] == "tool"


def test_a_second_held_reply_goes_to_a_person_and_stays_with_staff(hotel):
    chat = hotel.chat()
    chat.say("quanto é a diária?")
    assert [chat.reply("A diária é R$ 199."), chat.reply("Sai por R$ 210.")] == ["retry", "escalated"]
    record = chat.record
    assert (record["state"], record["triage_reason"], record["labels"]) == ("triage", "ungrounded", ["triagem_humana"])
    assert (chat.heard(), len(chat.heard("system"))) == ([], 1)
    assert [event["reason"] for event in chat.deliveries("handoff")] == ["ungrounded"]
    assert [attempt["text"] for attempt in record["turns"][0]["attempts"]] == ["A diária é R$ 199.", "Sai por R$ 210."]
    assert "210" in record["notes"][0]["text"]


def test_the_instructions_and_staff_are_evidence_but_a_private_note_is_not(hotel):
    chat = hotel.chat()
    chat.staff_says("O berço custa R$ 25.")
    chat.say("cobrar R$ 70 pelo pet", role="note", sender={"id": "staff-1"})
    chat.act("release")
    chat.say("quero reservar")
    assert chat.reply("O sinal é de R$ 90 e o berço custa R$ 25.") == "accepted"
    chat.say("e o pet?")
    assert chat.reply("O pet custa R$ 70.") == "retry"


def test_words_that_come_back_through_a_tool_are_no_evidence(hotel):
    chat = hotel.chat()
    chat.say("quanto é a suíte?")
    assert chat.tool("add_label", label="suíte R$ 310").json()["ok"]
    assert chat.reply("A suíte custa R$ 310.") == "retry"


@pytest.mark.parametrize(
    ("hours", "change", "outcome"),
    [(11, None, "accepted"), (25, None, "retry"), (1, Article.save, "retry"), (1, Article.delete, "retry")],
)
def test_a_lookup_is_evidence_while_it_is_fresh(hotel, hours, change, outcome):
    chat = hotel.chat()
    chat.say("quanto é a diária?")
    chat.tool("faq_lookup", query="quanto custa a diária")
    chat.reply("Para quando seria?")
    hotel.wait(hours * 3600)
    if change:
        change(Article.objects.get(question__contains="diária"))
    chat.say("sexta")
    assert [result["turn"] for result in chat.turn["tool_results"]] == ["earlier"] * (outcome == "accepted")
    assert chat.reply("A diária custa R$ 240.") == outcome


def test_a_promise_to_check_is_sent_and_handed_off_with_no_second_notice(hotel):
    chat = hotel.chat()
    chat.say("tem berço e banheira?")
    assert chat.reply("Temos berço.\nUm instante, vou verificar o resto.") == "escalated"
    assert (chat.heard(), chat.heard("system")) == (["Temos berço.\nUm instante, vou verificar o resto."], [])
    assert chat.status == ("triage", "promised_to_check")


@pytest.mark.parametrize(
    ("text", "is_sent"), [("A gerência continua daqui.", True), ("A gerência fecha por R$ 99.", False), (None, False)]
)
def test_a_handoff_s_own_text_is_judged_and_the_customer_is_told_once(hotel, text, is_sent):
    chat = hotel.chat()
    chat.say("tem desconto para grupo?")
    assert chat.reply(text, type="handoff", reason="grupo grande") == "escalated"
    assert (chat.heard(), len(chat.heard("system"))) == (([text], 0) if is_sent else ([], 1))
    assert "grupo grande" in chat.record["notes"][0]["text"]


def test_one_repeat_is_sent_and_the_second_goes_to_a_person(hotel):
    chat = hotel.chat()
    outcomes = []
    for text in ("quero um quarto", "já falei que é sexta", "SEXTA"):
        chat.say(text)
        outcomes.append(chat.reply("Para qual data você gostaria de fazer a reserva?"))
    assert (outcomes, chat.status) == (["accepted", "accepted", "escalated"], ("triage", "loop"))

    chat.act("release")
    chat.say("quero um quarto de casal")
    assert chat.reply("Para qual data você gostaria de fazer a reserva?") == "accepted"
    assert chat.record["turns"][-1]["attempts"][0]["findings"] == []


def test_an_agent_s_error_is_for_staff_only(hotel):
    chat = hotel.chat()
    chat.say("oi")
    assert chat.reply("KeyError: 'rooms'", type="error") == "escalated"
    assert "KeyError" not in str(hotel.channel.accepted())
    assert "KeyError" in chat.record["turns"][0]["attempts"][0]["error"]


def test_silence_can_be_deliberate(hotel):
    chat = hotel.chat()
    chat.say("👍")
    assert chat.reply(type="silent") == "accepted"
    hotel.wait(600)
    assert (chat.deliveries(), chat.status) == ([], ("bot", None))


def test_an_agent_that_never_answers_ends_in_triage(hotel):
    chat = hotel.chat()
    chat.say("oi")
    hotel.wait(39)
    assert chat.status == ("bot", None)
    hotel.wait(2)
    assert chat.status == ("triage", "timeout")
    assert chat.reply("Desculpe a demora!") == "stale"
    assert (chat.heard(), len(chat.heard("system"))) == ([], 1)


@pytest.mark.parametrize(("language", "words"), [("pt", "nossa equipe"), ("en", "our team"), ("es", "nuestro equipo")])
def test_the_notice_is_in_the_inbox_s_language(hotel, language, words):
    hotel.configure(language=language)
    chat = hotel.chat()
    chat.say("?")
    chat.reply(type="handoff")
    assert words in chat.heard("system")[0]
    assert chat.record["labels"] == ["triagem_humana" if language == "pt" else "human_triage"]


def test_a_bug_while_judging_a_callback_still_ends_with_a_person(hotel, monkeypatch):
    chat = hotel.chat()
    chat.say("oi")
    with monkeypatch.context() as patch:
        patch.setattr(replies, "judge_reply", None)
        with pytest.raises(TypeError):
            chat.reply("Olá!")
    hotel.wait(41)
    assert (chat.status[0], chat.heard()) == ("triage", [])


@pytest.mark.parametrize("broken", ["routing.route", "attempts.build_briefing"])
def test_a_bug_in_the_background_ends_in_triage_with_an_alarm(hotel, monkeypatch, broken):
    monkeypatch.setattr(f"conversations.engine.{broken}", None)
    chat = hotel.chat()
    chat.say("oi")
    assert (chat.status, len(chat.heard("system"))) == (("triage", "internal_error"), 1)
    assert Alarm.objects.get().kind == "bug"
