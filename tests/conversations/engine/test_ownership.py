"""People and the bot."""

import pytest
from django.utils import timezone

from conversations.engine.ownership import AlreadyTaken, reply_as_staff, take
from conversations.models import Contact
from tests.support.peers import Answer

STAFF = {"role": "staff", "sender": {"id": "staff-phone"}}


def test_staff_who_answer_while_the_agent_thinks_silence_it(hotel):
    chat = hotel.chat()
    chat.say("tem quarto?")
    chat.staff_says("Tenho sim!")
    assert chat.reply("Para quando?") == "stale"
    assert chat.tool("add_label", label="x").json()["error"]["code"] == "attempt_closed"
    chat.say("que bom")
    hotel.wait(120)
    assert (chat.status, chat.deliveries(), len(chat.dispatches)) == (("human", None), [], 1)


@pytest.mark.django_db(transaction=True)
def test_staff_who_answer_between_two_bubbles_stop_the_second(hotel):
    hotel.configure(split_at_characters=50)
    first, second = (
        "Temos quartos de frente para a serra, bem amplos.",
        "Todos contam com varanda e uma rede de descanso.",
    )
    chat = hotel.chat()
    chat.say("como são os quartos?")

    def staff_write_meanwhile(request):
        assert chat.post("Eu cuido disso", **STAFF).status_code == 202

    hotel.channel.script = [staff_write_meanwhile]
    chat.reply(f"{first}\n\n{second}")
    assert chat.heard() == [first]
    assert [message["text"] for message in chat.record["messages"] if message["role"] == "agent"] == [first]


def test_a_reply_that_waits_for_a_retry_is_cancelled_by_a_takeover(hotel):
    hotel.channel.script = [Answer(503)]
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    chat.staff_says("Oi, Ana")
    hotel.wait(60)
    assert chat.heard() == []
    chat.act("release")
    chat.say("tudo bem?")
    assert [line["text"] for line in chat.turn["history"]] == ["oi", "Oi, Ana"]


@pytest.mark.parametrize("known_by", ["text", "our id", "the channel's id"])
def test_the_echo_of_our_own_reply_is_no_takeover(hotel, known_by):
    hotel.channel.script = [Answer(200, {"id": "wa-1"})]
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá, **Ana**!")
    echo = {
        "text": {"text": "Olá, *Ana*!"},
        "our id": {"text": "reworded", "id": chat.deliveries()[0]["id"]},
        "the channel's id": {"text": "reworded", "id": "wa-1"},
    }[known_by]
    assert chat.post(**echo, **STAFF).status_code == 200
    assert (chat.status, len(chat.record["messages"])) == (("bot", None), 2)


@pytest.mark.django_db(transaction=True)
def test_an_echo_may_arrive_before_the_channel_has_answered(hotel):
    chat = hotel.chat()
    chat.say("oi")

    def echo_first(request):
        assert chat.post(request.json["text"], **STAFF).status_code == 200

    hotel.channel.script = [echo_first]
    chat.reply("Olá!")
    assert chat.status == ("bot", None)


def test_staff_who_later_type_the_same_words_do_take_over(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    hotel.wait(600)
    chat.staff_says("Olá!")
    assert chat.status == ("human", None)


@pytest.mark.parametrize("text", ["quero falar com um atendente", "sobre o wi-fi, quero falar com uma pessoa"])
def test_a_customer_who_asks_for_a_person_gets_one_with_no_agent_call(hotel, text):
    chat = hotel.chat()
    chat.say(text)
    assert (chat.status, chat.dispatches, len(chat.heard("system"))) == (("triage", "customer_asked"), [], 1)


def test_a_conversation_that_is_given_back_is_answered_and_not_handed_off_again(hotel):
    hotel.configure(debounce_seconds=15)
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    hotel.wait(16)
    chat.say("quero falar com um atendente!!")
    hotel.wait(2 * 3600)
    chat.act("release")
    hotel.wait(10)
    chat.say("ainda tem quarto?")
    hotel.wait(16)
    assert [turn["text"] for turn in chat.dispatches] == ["quero falar com um atendente!!\nainda tem quarto?"]
    assert "given it back" in chat.turn["instructions"]
    assert chat.reply("Voltei! Para quando?") == "accepted"
    assert (chat.status, chat.record["labels"]) == (("bot", None), [])

    chat.say("sexta")
    hotel.wait(16)
    assert "given it back" not in chat.turn["instructions"]


def test_a_label_alone_does_not_mute_the_bot(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.act("labels", labels=["triagem_humana"])
    assert chat.reply("Olá!") == "accepted"


@pytest.mark.parametrize("staff_answered", [False, True])
def test_giving_back_answers_what_a_failure_left_unanswered(hotel, staff_answered):
    chat = hotel.chat()
    chat.say("tem garagem?")
    chat.reply(type="error")
    if staff_answered:
        chat.staff_says("Tem sim.")
    chat.act("release")
    assert [turn["text"] for turn in chat.dispatches] == ["tem garagem?"] * (1 if staff_answered else 2)


def test_a_notice_that_has_not_left_is_dropped_when_the_bot_is_back(hotel):
    hotel.channel.script = [Answer(503)]
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    chat.act("release")
    hotel.wait(60)
    assert hotel.channel.accepted() == []


def test_a_resolved_conversation_starts_afresh_with_the_bot(hotel):
    hotel.configure(max_turns_per_hour=1)
    chat = hotel.chat()
    chat.say("quero reservar")
    chat.reply(type="handoff")
    chat.act("resolve")
    assert (chat.status, chat.record["labels"]) == (("resolved", None), [])
    chat.say("outra dúvida")
    assert (chat.status, chat.turn["text"], chat.turn["scenario"]["slug"]) == (("bot", None), "outra dúvida", "general")
    assert "given it back" not in chat.turn["instructions"]


def test_half_an_hour_in_triage_is_overdue_and_triage_never_closes_itself(hotel):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    hotel.wait(29 * 60)
    assert not chat.record["overdue"]
    hotel.wait(2 * 60)
    assert chat.record["overdue"]
    hotel.wait(7 * 24 * 3600)
    assert chat.status[0] == "triage"
    chat.staff_says("Desculpe a demora")
    assert not chat.record["overdue"]


def test_an_idle_conversation_resolves_itself_so_the_bot_answers_next_time(hotel):
    chat = hotel.chat()
    chat.staff_says("Até logo!")
    hotel.wait(11 * 3600)
    assert chat.status[0] == "human"
    hotel.wait(2 * 3600)
    assert chat.status[0] == "resolved"
    chat.say("tem garagem?")
    assert chat.turn["text"] == "tem garagem?"


def test_a_customer_whom_staff_forgot_stays_overdue_until_they_write_again(hotel):
    chat = hotel.chat()
    chat.staff_says("Posso ajudar?")
    chat.say("tem garagem?")
    hotel.wait(24 * 3600)
    assert (chat.status[0], chat.record["overdue"]) == ("human", True)
    chat.say("alguém?")
    assert chat.turn["text"] == "tem garagem?\nalguém?"


def test_an_event_waits_while_staff_have_the_conversation(hotel):
    chat = hotel.chat()
    chat.staff_says("Aguardo o pagamento.")
    chat.act("events", text="Pagamento recebido")
    assert (chat.dispatches, chat.status[0]) == ([], "human")
    chat.act("release")
    assert chat.turn["events"][0]["text"] == "Pagamento recebido"


def test_a_no_bot_contact_always_reaches_a_person_and_hears_nothing_from_the_bot(hotel):
    chat = hotel.chat()
    Contact.objects.create(inbox=hotel.inbox, external_id=chat.id, no_bot=True, created_at=timezone.now())
    for _ in range(2):
        chat.say("a entrega chega amanhã")
        assert chat.status == ("triage", "no_bot")
        chat.act("resolve")
    assert (chat.dispatches, chat.deliveries()) == ([], [])


def test_two_people_cannot_take_one_conversation(hotel, django_user_model):
    first, second = (django_user_model.objects.create(username=name) for name in "ab")
    chat = hotel.chat()
    chat.say("oi")
    take(chat.row.pk, by=first, now=timezone.now())
    with pytest.raises(AlreadyTaken):
        take(chat.row.pk, by=second, now=timezone.now())
    assert chat.row.assignee == first


def test_staff_can_reply_through_the_channel(hotel, admin_user):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    reply_as_staff(chat.row.pk, "Oi, **Ana**", by=admin_user, now=timezone.now())
    hotel.wait()
    assert (chat.heard("staff"), chat.status[0], chat.row.assignee) == (["Oi, **Ana**"], "human", admin_user)


def test_a_message_is_echoed_once_so_staff_who_then_type_the_same_take_over(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Bom dia!")
    statuses = [chat.post("Bom dia!", id=id, **STAFF).status_code for id in ("echo", "echo", "typed")]
    assert (statuses, chat.status[0]) == ([200, 200, 202], "human")


def test_a_customer_s_message_is_never_taken_for_an_echo(hotel):
    hotel.channel.script = [Answer(200, {"id": 2})]
    chat = hotel.chat()
    chat.say("oi", id=1)
    chat.reply("Olá!")
    chat.say("Olá!", id=2)
    assert chat.turn["text"] == "Olá!"


def test_a_quote_does_not_carry_a_private_note_to_the_agent(hotel):
    chat = hotel.chat()
    chat.say("hóspede difícil", id="n1", role="note", sender={"id": "staff-1"})
    chat.say("Pois não?", reply_to={"id": "n1", "text": "hóspede difícil"}, **STAFF)
    chat.act("release")
    chat.say("oi")
    assert "difícil" not in str(chat.turn)


def test_giving_back_answers_every_turn_whose_reply_was_cancelled(hotel, admin_user):
    hotel.channel.script = [Answer(503)]
    chat = hotel.chat()
    for question, answer in [("tem garagem?", "Temos."), ("tem elevador?", "Também.")]:
        chat.say(question)
        chat.reply(answer)
    take(chat.row.pk, by=admin_user, now=timezone.now())
    assert chat.record["waiting_since"]
    chat.act("release")
    assert chat.turn["text"] == "tem garagem?\ntem elevador?"


def test_an_invisible_triage_label_does_not_stop_a_handoff(hotel):
    hotel.configure(triage_label="\u200b")
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    assert chat.record["labels"] == ["triagem_humana"]


@pytest.mark.parametrize("was_taught", [False, True])
def test_a_question_that_the_bot_handed_off_is_answered_again_once_staff_have_taught_it(hotel, was_taught):
    hotel.configure_agent(kind="faq")
    chat = hotel.chat()
    chat.say("quanto custa a massagem?")
    hotel.wait(60)
    if was_taught:
        hotel.inbox.knowledge.get().articles.create(question="Quanto custa a massagem?", answer="Custa R$ 150.")
    chat.act("release")
    assert (chat.heard(), chat.status) == (["Custa R$ 150."] * was_taught, ("bot", None))
