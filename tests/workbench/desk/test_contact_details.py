"""Contact details as staff see and edit them, and the inbox's list of fields."""

import re

import pytest
from django.urls import reverse

from conversations.models import Contact, Conversation
from plumbing.admin.display import list_url, page_url
from tests.support.contact_details import CPF, FIELDS, chat_with_details, stored
from tests.workbench.admin.pages import submit


@pytest.fixture
def chat(hotel):
    return chat_with_details(hotel, "Ana Sousa, 52998224725, =1+1", name="Ana Sousa", cpf=CPF, notes="=1+1")


@pytest.fixture
def url(chat):
    return reverse("workbench:contact-details", args=[chat.row.contact_id])


def boxes(response):
    return dict(re.findall(r'name="((?:value|seen)-\w+)" value="([^"]*)"', response.text))


def test_both_pages_show_them_and_a_poll_redraws_only_after_a_change(boss, chat, url):
    assert CPF in boss.get(page_url(chat.row.contact)).text
    digest = re.search(r'"seen": "(\w+)"', boss.get(page_url(chat.row)).text)[1]
    assert boss.get(url, {"seen": digest}).status_code == 204
    boss.post(url, {"value-born": "1990-04-03", "seen-born": ""})
    assert "1990" in boss.get(url, {"seen": digest}).text


def test_two_tabs_lose_nothing(hotel, sign_in, chat, url):
    staff = sign_in(roles=["Attendant"])
    opened = boxes(staff.get(url, {"edit": 1}))
    staff.post(url, opened | {"value-name": "Ana Souza"})
    staff.post(url, opened | {"value-email": "ana@example.com"})
    refused = staff.post(url, opened | {"value-name": "Ana Lima"})
    assert "this became “Ana Souza”" in refused.text
    assert stored(hotel, chat.id)["name"] == "Ana Souza"
    staff.post(url, boxes(refused))
    assert stored(hotel, chat.id) == {"name": "Ana Lima", "email": "ana@example.com", "cpf": CPF, "notes": "=1+1"}


def test_a_bad_value_keeps_what_was_typed_and_only_attendants_edit(sign_in, boss, url):
    typed = boxes(boss.get(url, {"edit": 1})) | {"value-cpf": "123", "value-phone": "31 99000-0001"}
    refused = boss.post(url, typed)
    assert ("not a valid CPF" in refused.text, boxes(refused)) == (True, typed)
    assert sign_in(roles=["Editor"]).post(url, typed).status_code == 403


def test_search_and_the_spreadsheet_have_them(hotel, boss, chat, url):
    boss.post(url, {"value-phone": "31 99000-0001", "seen-phone": ""})
    hotel.chat().say("oi")
    for model, row in ((Contact, chat.row.contact), (Conversation, chat.row)):
        assert list(boss.get(list_url(model), {"q": "(31) 99000-0001"}).context["cl"].result_list) == [row]
    sheet = boss.get(reverse("admin:conversations_conversation_export")).getvalue().decode()
    assert all(text in sheet for text in ("Observações", CPF, "'=1+1", "'+55 31 99000-0001"))


@pytest.mark.one_database
def test_renaming_and_removing_a_field_keep_its_values(hotel, boss, chat, url):
    submit(boss, page_url(hotel.inbox), **{"contact_fields-1-title": "Hóspede", "contact_fields-4-title": ""})
    hotel.inbox.refresh_from_db()
    assert hotel.inbox.contact_fields[:4] == [FIELDS[0] | {"title": "Hóspede"}, FIELDS[1], FIELDS[2], FIELDS[4]]
    assert all(text in boss.get(url).text for text in ("Hóspede", "Ana Sousa", "CPF (no longer asked for)", CPF))

    submit(boss, page_url(hotel.inbox), **{"contact_fields-6-kind": "cpf"})
    hotel.inbox.refresh_from_db()
    assert hotel.inbox.contact_fields[-1] == FIELDS[3]
    assert "no longer asked for" not in boss.get(url).text


@pytest.mark.one_database
@pytest.mark.parametrize(("title", "kind", "error"), [("cpf", "text", "is there twice"), ("Placa", "", "a kind")])
def test_a_bad_field_is_refused(hotel, boss, chat, title, kind, error):
    page = submit(boss, page_url(hotel.inbox), **{"contact_fields-7-title": title, "contact_fields-7-kind": kind})
    assert error in page.text
