"""A person's pace: typing, waits, bubbles and reactions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.channels.pacing import choose_reaction, split_into_bubbles
from conversations.models import Alarm, Message
from tests.support.peers import Answer

pytestmark = pytest.mark.one_database

FIRST = "Temos quartos com vista para a serra e quartos voltados para o jardim, todos com varanda e rede."
SECOND = "O café da manhã é servido no salão principal, com pães feitos na casa e frutas da estação."
THIRD = "Se quiser, conte um pouco sobre a sua viagem."
LONG = "\n\n".join([FIRST, SECOND, THIRD])


def types(hotel):
    return [event["type"] for event in hotel.channel.accepted()]


def test_a_long_reply_is_typed_as_a_few_bubbles(hotel):
    hotel.configure(human_pacing=True)
    chat = hotel.chat()
    chat.say("como é o hotel")
    assert types(hotel) == ["typing"]
    chat.reply(LONG)
    hotel.wait(3)
    assert chat.heard() == []
    hotel.wait(0.5)
    assert chat.heard() == [FIRST]
    hotel.wait(5)
    assert chat.heard() == [FIRST, SECOND, THIRD]
    assert types(hotel) == ["typing", *["typing", "message"] * 3]
    assert chat.row.messages.get(role="agent").text == LONG


def test_the_time_that_the_agent_took_counts_as_typing(hotel):
    hotel.configure(human_pacing=True)
    chat = hotel.chat()
    chat.say("como é o hotel")
    hotel.wait(10)
    chat.reply(FIRST)
    assert types(hotel) == ["typing", "message"]


def test_staff_who_answer_between_two_bubbles_stop_the_rest(hotel):
    hotel.configure(human_pacing=True)
    chat = hotel.chat()
    chat.say("como é o hotel")
    chat.reply(LONG)
    hotel.wait(4)
    before = types(hotel)
    chat.staff_says("Deixa comigo.")
    hotel.wait(30)
    assert (chat.heard(), types(hotel)) == ([FIRST], before)
    assert chat.row.messages.filter(role="agent").values_list("text", "status").get() == (FIRST, Message.Status.SENT)


def test_a_channel_that_fails_to_show_typing_delays_nothing_and_alarms_nobody(hotel):
    hotel.configure(human_pacing=True)
    hotel.channel.otherwise = lambda request: Answer(503 if request.json["type"] == "typing" else 200)
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    hotel.wait(1.1)
    assert (chat.heard(), chat.status[0], Alarm.objects.count()) == (["Olá!"], "bot", 0)


def test_a_message_gets_one_reaction_even_if_it_is_answered_again(hotel):
    hotel.configure(emoji_reactions=True)
    chat = hotel.chat()
    chat.say("tem garagem?", id="m1")
    chat.reply(type="error")
    chat.act("release")
    assert len(chat.dispatches) == 2
    assert [(event["message"], event["emoji"]) for event in chat.deliveries("reaction")] == [({"id": "m1"}, "👀")]


def test_an_inbox_that_only_drafts_shows_the_customer_nothing(hotel):
    hotel.configure(human_pacing=True, emoji_reactions=True, mode="draft_only")
    chat = hotel.chat()
    chat.say("bom dia")
    chat.reply("Bom dia!")
    hotel.wait(10)
    assert types(hotel) == []


@pytest.mark.parametrize(
    ("text", "emoji"),
    [
        ("Bom dia!", "👋"),
        ("muito obrigada", "🙏"),
        ("aceita cachorro?", "👀"),
        ("o chuveiro quebrou", ""),
        ("😡", ""),
        ("olha https://example.com/?a=1", ""),
    ],
)
def test_only_a_greeting_thanks_or_a_question_gets_a_reaction(text, emoji):
    assert choose_reaction(text, "pt") == emoji


def test_a_bubble_never_ends_inside_formatting_or_before_its_list():
    assert split_into_bubbles(f"{FIRST} {SECOND} {THIRD}") == [FIRST, SECOND, THIRD]
    assert len(split_into_bubbles(f"*{FIRST} {SECOND} {THIRD}*")) == 1
    assert split_into_bubbles(f"Veja:\n\n{FIRST}\n\n```\n{SECOND}\n\n{THIRD}\n```") == [
        f"Veja:\n\n{FIRST}",
        f"```\n{SECOND}\n\n{THIRD}\n```",
    ]


@given(st.lists(st.sampled_from([FIRST, THIRD, " ", "\n", "\n\n", ":", "```", "*", "Dr. ", "。"])).map("".join))
def test_bubbles_are_few_and_lose_nothing(text):
    parts = split_into_bubbles(text)
    assert len(parts) <= 3
    assert "".join("".join(parts).split()) == "".join(text.split())
