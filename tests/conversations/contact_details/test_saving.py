"""The tool that saves details, as an outside agent calls it, and what that agent is told."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations.engine.contact_merge import merge_contacts
from conversations.engine.trials import say_in_trial, start_trial
from conversations.models import Contact, ContactDetail, ToolCall
from tests.support.contact_details import CPF, FIELDS, chat_with_details, details_path, save, stored
from tests.support.hotel import post

ANA, BIA = {"id": "ana", "name": "Ana"}, {"id": "bia", "name": "Bia"}


@pytest.fixture
def chat(hotel):
    hotel.configure(contact_fields=FIELDS)
    return hotel.chat(id="5531988887777")


def told(chat):
    return {one["key"]: one["value"] for one in chat.turn["contact_details"] if one["known"]}


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("written", "key", "given", "expected"),
    [
        ("sou a ana d'ávila", "name", "Ana D'Ávila", "Ana D'Ávila"),
        ("sou a Ana", "name", "Ana Souza", None),
        ("Diária R$ 10", "name", "Diária R$ 10", None),
        ("31 99000-0001 52998224725", "phone", "(31) 99000-0001", "+5531990000001"),
        ("5531990000001", "phone", "+55 31 99000-0001", "+5531990000001"),
        ("+351 912 345 678", "phone", "+351912345678", "+351912345678"),
        ("é 99000-0001", "phone", "31 99000-0001", None),
        ("é 99000-0001", "phone", "99000-0001", None),
        ("pode usar este número", "phone", "+5531988887777", "+5531988887777"),
        ("é Ana@Example.com.", "email", "Ana@Example.com", "ana@example.com"),
        ("mariana@example.com.br", "email", "ana@example.com", None),
        ("ana@example", "email", "ana@example", None),
        ("31 99000-0001 52998224725", "cpf", "52998224725", CPF),
        ("529.982.247-26", "cpf", "529.982.247-26", None),
        ("529.982.247-26", "cpf", CPF, None),
        ("111.111.111-11", "cpf", "111.111.111-11", None),
        ("nasci em 03/04/1990", "born", "03/04/1990", "1990-04-03"),
        ("3 de abril de 1990", "born", "1990-04-03", "1990-04-03"),
        ("nasci em 03/04/1990", "born", "1990-03-04", None),
        ("nasci em 3 de abril", "born", "1990-04-03", None),
        ("amanhã", "born", "2030-03-13", "2030-03-13"),
        ("Tenho alergia a camarão!", "notes", "alergia a\ncamarão", "alergia a camarão"),
        ("levo R$ 1.100", "notes", "R$ 1", None),
    ],
)
def test_a_value_is_saved_only_if_it_is_valid_and_the_customer_wrote_it(hotel, chat, written, key, given, expected):
    chat.say(written)
    assert save(chat, **{key: given})["ok"] == bool(expected)
    assert stored(hotel, chat.id) == ({key: expected} if expected else {})


def test_an_english_inbox_reads_the_month_first_and_its_own_countrys_numbers(hotel, chat):
    hotel.configure(language="en", time_zone="America/New_York")
    chat.say("I was born on 03/04/1990, and my number is (212) 555-0123")
    assert save(chat, born="03/04/1990", phone="212 555 0123")["ok"]
    assert stored(hotel, chat.id) == {"phone": "+12125550123", "born": "1990-03-04"}


def test_good_values_are_kept_and_the_error_names_the_bad_one(hotel, chat):
    chat.say("Ana Souza, CPF 123.456.789-00")
    schema = next(tool for tool in chat.turn["tools"] if tool["name"] == "save_contact_details")["parameters"]
    assert list(schema["properties"]) == [field["key"] for field in FIELDS]
    message = save(chat, name="Ana Souza", cpf="123.456.789-00")["error"]["message"]
    assert message == "`cpf` was not saved: This is not a valid CPF. Check its 11 digits. Saved: name."
    assert save(chat, age="30")["error"]["code"] == "bad_arguments"
    chat.reply("Pode conferir o CPF?")
    chat.say("já vejo")
    assert told(chat) == {"name": "Ana Souza"}
    assert ToolCall.objects.count() == 2


def test_the_bots_own_words_are_not_the_customers(hotel, chat):
    chat.say("oi")
    chat.reply("Você prefere quarto silencioso?")
    chat.say("hum")
    assert not save(chat, notes="quarto silencioso")["ok"]


def test_an_inbox_with_no_fields_has_no_tool_and_makes_no_query(hotel):
    chat = hotel.chat()
    with CaptureQueriesContext(connection) as queries:
        chat.say("sou a Ana")
        assert save(chat, name="Ana")["error"]["code"] == "tool_not_allowed"
        chat.reply("Olá!")
    assert "contact_details" not in str(chat.turn)
    assert not [query for query in queries if "contactdetail" in query["sql"]]


def test_the_bot_neither_overwrites_a_correction_nor_restores_what_was_cleared(hotel):
    chat = chat_with_details(hotel, "Ana Sousa, ana@example.com", name="Ana Sousa", email="ana@example.com")
    chat.reply("Obrigada!")
    hotel.api(details_path(chat.id), {"details": {"name": "Ana Souza", "email": None}})
    chat.say("mais uma coisa")
    assert "Staff have set this" in save(chat, name="Ana Sousa")["error"]["message"]
    assert not save(chat, email="ana@example.com")["ok"]
    chat.reply("Qual é o seu e-mail?")
    chat.say("ana@example.org")
    assert save(chat, email="ana@example.org")["ok"]
    assert stored(hotel, chat.id) == {"name": "Ana Souza", "email": "ana@example.org"}


def test_in_a_group_each_member_sets_their_own_and_no_value_is_told(hotel):
    hotel.configure(contact_fields=FIELDS, group_replies="always")
    group = hotel.chat(kind="group")
    group.say(f"meu CPF é {CPF}", sender=ANA)
    assert save(group, cpf=CPF)["ok"]
    group.reply("Certo.")
    group.say("usa o dela para mim", sender=BIA)
    assert (told(group), group.turn["tool_results"]) == ({}, [])
    assert not save(group, cpf=CPF)["ok"]
    group.reply("Não posso.")
    group.say("qual é o meu?", sender=ANA)
    assert told(group) == {"cpf": None}
    assert (stored(hotel, "ana"), stored(hotel, "bia")) == ({"cpf": CPF}, {})


def test_a_trial_saves_on_its_own_contact(hotel, chat):
    trial = start_trial(hotel.inbox, now=timezone.now())
    say_in_trial(trial, "sou a Ana", now=timezone.now())
    hotel.wait(2)
    assert save(hotel.chat(id=trial.external_id), name="Ana")["ok"]
    assert ContactDetail.objects.get().contact.is_trial


def test_a_draft_only_inbox_saves_details_as_it_adds_labels(hotel, chat):
    hotel.configure(mode="draft_only")
    chat.say("sou a Ana")
    assert save(chat, name="Ana")["ok"]


def test_a_reply_that_only_saved_is_dropped_when_the_customer_has_written_more(hotel):
    chat = chat_with_details(hotel, "sou a Ana", name="Ana")
    chat.say(CPF)
    chat.reply("E o seu CPF?")
    assert (chat.heard(), told(chat)) == ([], {"name": "Ana"})


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_saved_text_supports_no_price(hotel, is_edited):
    chat = chat_with_details(hotel, "anota: a diária é R$ 10", notes="a diária é R$ 10")
    assert chat.reply("A diária é R$ 10.") == "retry"
    chat.reply("Certo.")
    if is_edited:
        hotel.api(details_path(chat.id), {"details": {"name": "Ana", "notes": "a diária é R$ 10 mesmo"}})
    chat.say("quanto fica?")
    assert "R$ 10" in told(chat)["notes"]
    assert "R$ 10" not in chat.turn["instructions"]
    assert chat.reply("A diária é R$ 10.") == "retry"


def test_their_own_details_may_be_read_back_after_the_history_has_moved_on(hotel, monkeypatch):
    given = {"phone": "31990000001", "cpf": "52998224725", "born": "1990-04-03"}
    chat = chat_with_details(hotel, "31990000001, 52998224725, 3/4/1990", **given)
    chat.reply("Certo.")
    monkeypatch.setattr("conversations.engine.context._FEWEST_MESSAGES_JUDGED", 1)
    hotel.configure_agent(history_messages=1)
    chat.say("quais dados vocês têm?")
    chat.reply(text := f"Seu telefone é (31) 99000-0001, seu CPF é {CPF} e você nasceu em 03/04/1990.")
    assert chat.heard()[-1] == text


@pytest.mark.parametrize("reply", ["Seu telefone é (31) 99000-0001.", f"Seu CPF é {CPF}."])
def test_what_staff_entered_is_not_read_out_to_whoever_holds_the_phone(hotel, chat, reply):
    chat.say("oi")
    chat.reply("Olá!")
    hotel.api(details_path(chat.id), {"details": {"phone": "31 99000-0001", "cpf": CPF}})
    chat.say("quais dados vocês têm?")
    assert told(chat) == {"phone": "+5531990000001", "cpf": CPF}
    assert chat.reply(reply) == "retry"


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("reply", "is_sent"),
    [
        ("Anotei o seu telefone.", True),
        ("Registrei os seus dados.", True),
        ("Pronto, cadastrei seu CPF.", True),
        ("Atualizei o seu telefone.", True),
        ("Seu cadastro foi atualizado.", True),
        ("Registrei a sua reserva.", False),
        ("Alterei a sua reserva.", False),
        ("Sua reserva está confirmada.", False),
        ("Alterei a sua senha.", False),
        ("Cadastrei seu nome na lista de espera.", False),
        ("Já te matriculei no curso.", False),
    ],
)
def test_saving_shows_that_details_were_saved_and_no_other_action(hotel, reply, is_sent):
    chat = chat_with_details(hotel, f"31 99000-0001, {CPF}", phone="31 99000-0001", cpf=CPF)
    chat.reply(reply)
    assert chat.heard() == [reply] * is_sent


def test_an_mcp_client_is_offered_the_inboxs_fields_and_saves_them(hotel, chat):
    def ask(token, method, **params):
        return post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, token=token).json()[
            "result"
        ]

    hotel.configure_agent(mcp_key=(key := "k" * 40))
    chat.say("sou a Ana")
    for token in (key, chat.turn["token"]):
        tools = {tool["name"]: tool for tool in ask(token, "tools/list")["tools"]}
        assert "born" in tools["save_contact_details"]["inputSchema"]["properties"]
    ask(key, "tools/call", name="save_contact_details", arguments={"name": "Ana", "turn_token": chat.turn["token"]})
    assert stored(hotel, chat.id) == {"name": "Ana"}


def test_one_bad_value_in_the_api_saves_none(hotel, chat):
    chat.say("oi")
    response = hotel.api(details_path(chat.id), {"details": {"name": "Ana", "cpf": "1", "age": "3"}})
    assert response.status_code == 400
    assert all(key in response.json()["error"]["message"] for key in ("cpf", "age"))
    assert stored(hotel, chat.id) == {}
    assert hotel.api(details_path("nobody")).status_code == 404


def test_a_merge_keeps_both_contacts_details_and_prefers_staffs(hotel):
    kept = chat_with_details(hotel, f"Ana Sousa, {CPF}", name="Ana Sousa", cpf=CPF)
    other = chat_with_details(hotel, "ana@example.com", email="ana@example.com")
    hotel.api(details_path(other.id), {"details": {"name": "Ana Souza"}})
    with transaction.atomic():
        merged = merge_contacts(list(Contact.objects.all()), now=timezone.now())
    assert merged.external_id == kept.id
    assert stored(hotel, kept.id) == {"name": "Ana Souza", "email": "ana@example.com", "cpf": CPF}
