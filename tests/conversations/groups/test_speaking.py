"""When the bot speaks in a group, and whose messages make a batch."""

import pytest

from tests.support.peers import Answer


def asked(group):
    group.hotel.wait()
    return [turn["text"] for turn in group.dispatches]


@pytest.mark.parametrize(
    ("setting", "text", "speaks"),
    [
        ({}, "alguém sabe se tem garagem?", False),
        ({}, "Robô, tem garagem?", True),
        ({}, "o botão do elevador quebrou, veja https://example.com/bot", False),
        ({"bot_names": ["Dona Lia"]}, "tem garagem, dona lia?", True),
        ({"bot_names": ["Dona Lia"]}, "robô, tem garagem?", False),
        ({"own_sender_ids": ["+55 11 90000-0000"]}, "@5511900000000 tem garagem?", True),
        ({}, "quero reservar", False),
        ({"group_replies": "keyword"}, "quero reservar", True),
        ({"group_replies": "keyword"}, "tem garagem?", False),
        ({"group_replies": "always"}, "tem garagem?", True),
    ],
)
def test_the_inbox_says_when_the_bot_speaks(hotel, group, setting, text, speaks):
    hotel.configure(**setting)
    group.writes("Ana", text)
    assert asked(group) == [text] * speaks


def test_a_reply_says_what_it_answers_and_can_itself_be_answered(hotel, group):
    hotel.channel.otherwise = Answer(200, {"id": "sent-1"})
    question = group.asks("Ana", "tem garagem?")
    group.reply("Quer que eu procure?")
    assert group.deliveries()[0]["reply_to"] == {"id": question}
    group.writes("Bia", "concordo", reply_to=question)
    group.writes("Caio", "quero sim", reply_to="sent-1")
    assert asked(group) == ["tem garagem?", "quero sim"]


def test_a_direct_chat_has_no_speakers_and_quotes_nothing(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    assert "speakers" not in chat.turn
    assert "reply_to" not in chat.deliveries()[0]
    assert not chat.row.statements.exists()


def test_chatter_neither_delays_an_answer_nor_joins_the_question(hotel, group):
    hotel.configure(debounce_seconds=10)
    group.writes("Ana", "robô")
    hotel.wait(2)
    group.writes("Ana", "tem garagem?")
    for _ in range(3):
        hotel.wait(3)
        group.writes("Bia", "que calor")
    group.writes("Caio", "robô, aceita cachorro?")
    hotel.wait(1.5)
    assert asked(group) == ["robô\ntem garagem?"]
    assert [line["text"] for line in group.turn["history"]] == ["que calor"] * 3
    assert group.reply("Vou ver com prazer, Ana. Para qual dia?") == "accepted"
    hotel.wait(10)
    assert asked(group)[1:] == ["robô, aceita cachorro?"]


def test_someone_who_turns_to_another_member_is_no_longer_asking(group):
    group.writes("Bia", "vou de carro")
    group.asks("Ana", "tem garagem?")
    group.writes("Ana", "Bia, me dá carona?")
    assert group.reply("Para qual dia?") == "accepted"
    assert asked(group) == ["tem garagem?"]


def test_each_speaker_keeps_their_own_scenario(group):
    for who, text, reply in [("Ana", "quero reservar", "Para quando?"), ("Bia", "olá", "Olá!"), ("Ana", "sexta", "")]:
        group.asks(who, text)
        group.reply(reply, type="reply" if reply else "silent")
    assert [turn["scenario"]["slug"] for turn in group.dispatches] == ["booking", "general", "booking"]


def test_chatter_calls_no_person_and_does_not_keep_the_bot_away_for_ever(hotel, group):
    hotel.configure(resolve_after_minutes=60)
    group.writes("Ana", "quero falar com um atendente")
    assert group.status[0] == "bot"
    group.staff_says("Bom dia a todos")
    for _ in range(3):
        hotel.wait(25 * 60)
        group.writes("Ana", "que calor")
        assert group.row.waiting_since is None
    assert group.status[0] == "resolved"
    group.asks("Ana", "tem garagem?")
    assert asked(group) == ["tem garagem?"]


def test_a_voice_note_that_names_the_bot_is_answered(group):
    group.writes("Ana", "", attachments=[{"type": "audio", "transcript": "Que calor."}])
    group.writes("Bia", "", attachments=[{"type": "audio", "transcript": "Robô, tem garagem?"}])
    assert asked(group) == ["Robô, tem garagem?"]
