import pytest

from benchmarks.stage.fake_evolution import Person
from connectors.evolution.settings import GROUPS
from conversations.models import Contact, Message
from tests.support.evolution import BIA

ANA = Person("5511980000002", "Ana", "111000000000002")
BRUNO = Person(name="Bruno", lid="111000000000003")


@pytest.fixture
def group(evolution):
    return evolution.join_group(ANA, BIA, BRUNO)


def test_a_group_that_was_not_chosen_is_neither_kept_nor_answered(evolution, server):
    family = server.add_group("Família", BIA)

    message_id = evolution.say(f"@{server.owner.lid} robô, tudo bem?", group=family, mentioning=[server.owner])
    server.type_on_phone(family, "Tudo")
    server.edit(message_id, "Oi")
    server.delete(message_id)
    evolution.settle()

    assert (Contact.objects.count(), Message.objects.count(), server.requests) == (0, 0, [])


@pytest.mark.parametrize("groups", [["*"], None])
def test_a_star_or_a_file_that_does_not_say_chooses_every_group(evolution, server, groups):
    evolution.configure(GROUPS=groups)

    evolution.say("Oi", group=server.add_group("Nova", BIA))

    assert Message.objects.get().conversation.is_group


def test_groups_are_chosen_by_name_on_the_page(evolution, server, boss):
    guests, _family = server.add_group("<b>Hóspedes", BIA), server.add_group("Família", BIA)
    listed = boss.get(evolution.page("groups")).text
    assert "&lt;b&gt;Hóspedes" in listed
    assert "checked" not in listed

    boss.post(evolution.page("groups"), {"group": [guests.jid, "*", "nonsense"]})

    evolution.inbox.refresh_from_db()
    assert GROUPS.read(evolution.inbox) == [guests.jid]
    assert f'value="{guests.jid}" checked' in boss.get(evolution.page("groups")).text


def test_three_members_argue_and_the_bot_says_who_said_what(evolution, server, group):
    opening = evolution.say("A piscina fecha às oito", ANA, group=group)
    evolution.say("Discordo, a piscina fecha às dez", BRUNO, group=group, quoting=opening)
    evolution.say(f"Concordo com o @{BRUNO.lid}", BIA, group=group, mentioning=[BRUNO])
    chat = evolution.chat(group)
    assert chat.dispatches == []

    asking = f"@{server.owner.lid} quem disse o quê sobre a piscina?"
    question = evolution.say(asking, BIA, group=group, mentioning=[server.owner])

    assert chat.turn["text"] == "@Hotel Mirante quem disse o quê sobre a piscina?"
    said = {one["name"]: one["statements"][0] for one in chat.turn["speakers"]}
    assert (said["Bruno"]["stance"], said["Bruno"]["answers"]) == ("disagreed", "Ana")
    assert said["Bia"]["text"] == "Concordo com o @Bruno"
    assert evolution.reply("Ana disse que a piscina fecha às dez.", to=group) == "retry"
    right = "Ana disse que a piscina fecha às oito. Bruno disse que a piscina fecha às dez."
    assert evolution.reply(right, to=group) == "accepted"
    assert [(sent.to, sent.text, sent.body["quoted"]) for sent in server.sent] == [
        (group.jid, right, {"key": {"id": question}})
    ]


def test_the_bots_lid_is_asked_for_once_and_only_after_a_mention(evolution, server, group):
    evolution.say("Bom dia", ANA, group=group)
    assert server.requests == []

    for mentioned in (BRUNO, ANA):
        evolution.say(f"Oi @{mentioned.lid}", group=group, mentioning=[mentioned])

    assert len(evolution.calls("participants")) == 1
    assert list(Message.objects.values_list("text", flat=True)) == ["Bom dia", "Oi @alguém", "Oi @Ana"]
    assert evolution.chat(group).dispatches == []


def test_a_message_is_kept_when_evolution_cannot_list_the_members(evolution, server, group, hotel):
    server.needs_licence = True
    evolution.say(f"@{server.owner.lid} oi", group=group, mentioning=[server.owner])
    server.needs_licence = False
    hotel.skip(31)

    evolution.say(f"@{server.owner.lid} oi?", group=group, mentioning=[server.owner])

    assert list(Message.objects.values_list("mentions_bot", flat=True)) == [False, True]


def test_a_mention_by_number_needs_no_call_and_a_quote_of_the_bot_calls_it(evolution, server, group):
    evolution.say(f"@{server.owner.number} tem garagem?", group=group, mentioning=[Person(server.owner.number)])
    evolution.reply("Temos garagem coberta.", to=group)

    evolution.say("É paga?", ANA, group=group, quoting=server.sent[0].id)

    assert [turn["text"] for turn in evolution.chat(group).dispatches] == ["@Hotel Mirante tem garagem?", "É paga?"]
    assert evolution.calls("participants") == []


def test_a_member_is_one_speaker_under_a_lid_and_a_number_and_one_contact_with_their_direct_chat(evolution, group):
    evolution.say("Oi", Person(name="Bia", lid=BIA.lid), group=group)
    evolution.say("Tem garagem?")
    evolution.say("Tudo bem?", group=group)

    assert Contact.objects.count() == 1
    assert [speaker.label for speaker in evolution.chat(group).row.speakers.all()] == ["Bia"]


def test_one_members_call_for_a_person_leaves_the_bot_answering_the_others(evolution, server, group):
    evolution.say("robô, quero falar com um atendente", ANA, group=group)

    evolution.say("robô, tem garagem?", BRUNO, group=group)
    evolution.reply("Temos garagem coberta.", to=group)

    assert evolution.heard[-1] == "Temos garagem coberta."


def test_an_edit_in_a_group_keeps_its_speaker(evolution, server, group):
    server.edit(evolution.say("Fecha às oito", ANA, group=group), "Fecha às nove")
    evolution.settle()

    edited = Message.objects.get(is_edit=True)
    assert (edited.text, edited.sender.name) == ("Fecha às nove", "Ana")
