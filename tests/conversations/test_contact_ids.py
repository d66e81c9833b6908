from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from conversations.contact_ids import contact_ids_of, find_contact_id, resolve_contact_id
from conversations.models import Contact, ContactAlias, Conversation, Message
from conversations.own_numbers import is_own_number
from plumbing.phone_numbers import parse_phone_number
from tests.conversations.engine.test_races import at_once
from tests.conversations.groups.conftest import Group
from workbench.desk.search import find_conversations
from workbench.privacy.retention import apply_retention

NUMBER, WITH_NINE, LID = "553190000001", "5531990000001", "204857600011@lid"


def resolve(hotel, *ids, **more):
    return resolve_contact_id(hotel.inbox, ids, now=timezone.now(), **more)


def chat_of(hotel, *ids):
    return hotel.chat(id=resolve(hotel, *ids))


def test_every_id_of_a_person_gives_the_number_first_seen(hotel):
    assert resolve(hotel, "BR.1", NUMBER) == NUMBER
    assert resolve(hotel, "BR.1", "") == resolve(hotel, WITH_NINE, "BR.2") == NUMBER
    assert contact_ids_of(hotel.inbox, NUMBER) == [WITH_NINE, "BR.2", "BR.1"]
    assert (find_contact_id(hotel.inbox, "BR.2"), find_contact_id(hotel.inbox, "BR.3")) == (NUMBER, None)
    assert hotel.inbox.contacts.count() == 1


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("5215512345678", "525512345678", True),
        ("553130000001", "5531930000001", False),  # A landline has no ninth digit.
        (NUMBER, f"{NUMBER}@lid", False),
        (NUMBER, "553290000001", False),
    ],
)
def test_which_numbers_are_one(hotel, one, other, is_same):
    assert (resolve(hotel, one) == resolve(hotel, other)) == is_same


def test_a_known_person_costs_one_query(hotel, django_assert_num_queries):
    resolve(hotel, NUMBER, LID)
    with django_assert_num_queries(1):
        assert resolve(hotel, LID, NUMBER) == NUMBER


def test_a_late_message_does_not_bring_back_an_old_number(hotel):
    resolve(hotel, NUMBER, "BR.1")
    hotel.skip(3600)
    resolve(hotel, "5511980000002", "BR.1")
    resolve(hotel, NUMBER, "BR.1", sent_at=timezone.now() - timedelta(minutes=30))
    assert contact_ids_of(hotel.inbox, NUMBER)[-1] == NUMBER
    assert Contact.objects.get().shown_id == "5511980000002"


def test_a_contact_from_before_there_were_aliases_is_found(hotel):
    hotel.chat(id=WITH_NINE).say("oi")
    assert find_contact_id(hotel.inbox, NUMBER) == resolve(hotel, NUMBER, LID) == WITH_NINE


def test_two_contacts_that_are_one_end_with_one_conversation_and_lose_nothing(hotel):
    by_number, by_lid = chat_of(hotel, NUMBER), chat_of(hotel, LID)
    by_number.say("tem garagem?", id="m1")
    by_lid.say("e piscina?", id="m2")
    for chat in (by_number, by_lid):
        chat.act("labels", labels=["vip"])
    stale_turn = by_lid.turn
    assert resolve(hotel, LID, NUMBER) == NUMBER
    assert (Contact.objects.count(), Conversation.objects.count(), by_number.row.labellings.count()) == (1, 1, 1)
    assert by_lid.answer("Temos.", turn=stale_turn) == "stale"
    assert by_number.post("e piscina?", id="m2").status_code == 200  # A repeat is still one.
    by_number.reply("Sim.")
    assert by_number.turn["text"] == "tem garagem?\ne piscina?"


def test_a_merge_keeps_the_person_who_has_the_conversation_and_what_was_queued(hotel):
    by_number, by_lid = chat_of(hotel, NUMBER), chat_of(hotel, LID)
    by_lid.staff_says("Oi, é o Rui.")
    by_number.post("alguém?")
    Contact.objects.filter(external_id=NUMBER).update(no_bot=True, opted_out=True)
    assert resolve(hotel, LID, NUMBER) == LID
    hotel.wait()
    assert (by_lid.status[0], hotel.agent.accepted()) == ("human", [])
    assert by_lid.row.waiting_since
    assert (by_lid.row.contact.no_bot, by_lid.row.contact.opted_out) == (True, True)
    assert by_lid.row.contact.shown_id == NUMBER


def test_a_message_whose_id_was_looked_up_just_before_a_merge_makes_no_second_person(hotel):
    by_number, by_lid = chat_of(hotel, NUMBER), chat_of(hotel, LID)
    by_number.say("oi")
    resolve(hotel, LID, NUMBER)
    by_lid.say("sou eu")
    by_lid.staff_says("Olá")
    assert [message["text"] for message in by_number.record["messages"]] == ["oi", "sou eu", "Olá"]
    assert Conversation.objects.count() == 1


def test_two_speakers_that_are_one_become_one(hotel):
    group = Group(hotel, kind="group")
    group.writes(resolve(hotel, NUMBER), "a piscina fecha às nove", name="Bia")
    group.asks(resolve(hotel, LID), "quero falar com um atendente", name="Bia")
    kept = resolve(hotel, NUMBER, LID)
    speaker = group.row.speakers.get()
    assert (speaker.statements.count(), group.row.waiting_members) == (2, ["Bia"])
    assert speaker.contact.external_id == kept


@pytest.mark.django_db(transaction=True)
def test_messages_under_every_id_at_once_make_one_person(hotel):
    def write(*ids):
        return chat_of(hotel, *ids).post("oi").status_code

    for round_ in range(4):
        number, lid = f"5531900001{round_:02}", f"77{round_}@lid"
        ids = [(number,), (lid,), (number, lid), (lid,), (f"55319{number[4:]}",), (lid, number)]
        assert at_once(*[partial(write, *some) for some in ids]) == [202] * 6
    assert (Contact.objects.count(), Conversation.objects.count(), Message.objects.count()) == (4, 4, 24)


@pytest.mark.parametrize("search", [WITH_NINE, NUMBER, "+55 31 99000-0001", "204857600011"])
def test_the_desk_finds_any_id(hotel, search):
    chat = chat_of(hotel, LID)
    chat.say("oi")
    resolve(hotel, LID, NUMBER)
    assert find_conversations(Conversation.objects.all(), search)[0] == {chat.row.pk}


def test_export_and_erasure_go_by_any_id_and_cover_them_all(hotel):
    group = Group(hotel, kind="group")
    chat_of(hotel, LID).say("oi")
    group.writes(resolve(hotel, LID, NUMBER), "oi", name="Bia")
    group.staff_says(f"Vou ligar para {WITH_NINE}")
    path = f"inboxes/hotel/contacts/{WITH_NINE}"
    assert set(hotel.api(f"{path}/export").json()["contact"]["ids"]) == {NUMBER, LID}
    assert hotel.api(f"{path}/erase", {}).status_code == 200
    assert not ContactAlias.objects.exists()
    assert WITH_NINE not in Message.objects.get().text


def test_retention_removes_aliases(hotel):
    resolve(hotel, NUMBER, LID)
    hotel.configure(retention_days=1)
    apply_retention(hotel.inbox, now=timezone.now() + timedelta(days=2))
    assert not ContactAlias.objects.exists()


@pytest.mark.parametrize("typed", ["+55 31 99000-0001", "(31) 99000-0001", "31 9000-0001", f"{WITH_NINE}@c.us"])
def test_an_own_number_is_known_however_it_was_typed(hotel, typed):
    hotel.configure(own_sender_ids=[typed])
    own = [is_own_number(hotel.inbox, one) for one in (NUMBER, f"{WITH_NINE}@s.whatsapp.net", "553290000001", LID)]
    assert own == [True, True, False, False]


def test_a_typed_number_must_be_possible():
    typed = ["+55 (31) 99000-0001", "55 31 9000-0001", "99000-0001", "oi", "0" * 300]
    assert list(map(parse_phone_number, typed)) == [WITH_NINE, NUMBER, None, None, None]
