import re
from html import unescape

import pytest
from django.utils import timezone

from conversations.models import Contact, Inbox
from plumbing.admin.display import list_url, page_url
from tests.workbench.admin.pages import submit
from workbench.configuration.dump import dump_configuration
from workbench.configuration.load import load_configuration
from workbench.models.saved_reply import SavedReply

pytestmark = pytest.mark.one_database


@pytest.fixture
def chat(hotel):
    (chat := hotel.chat()).say("quero falar com um atendente", sender={"id": chat.id, "name": "Ana Lima"})
    return chat


def offered(client, chat):
    page = client.get(page_url(chat.row, "saved_replies"))
    return list(map(unescape, re.findall('data-insert="(.*?)"', page.text, re.DOTALL)))


def test_what_an_attendant_typed_is_kept_once_and_without_the_customers_name(chat, sign_in):
    attendant, url = sign_in(roles=["Attendant"]), page_url(chat.row, "save_reply")
    for _ in range(2):
        assert attendant.post(url, {"name": "Pix", "text": 'Oi, Ana! Ananás "grátis", Ana Lima.'}).status_code == 200
    assert SavedReply.objects.get(inbox=chat.inbox).text == 'Oi, [name]! Ananás "grátis", [name].'
    for bad in ({"name": "", "text": "x"}, {"name": "x", "text": "x" * 4001}, {"name": "x", "text": "\0"}):
        assert attendant.post(url, bad).status_code == 400
    assert (SavedReply.objects.count(), chat.heard("staff")) == (1, [])

    for name, first in [("JOÃO silva", "João"), ("🌸 ~bia", "Bia"), ("+55 11 99876-5432", ""), ("a@b.com", "")]:
        Contact.objects.update(name=name)
        assert offered(attendant, chat) == [
            f'Oi, {first}! Ananás "grátis", {first}.'.replace(", !", "!").replace(", .", ".")
        ]


def test_limited_staff_use_their_own_and_the_shared_and_change_only_their_own(hotel, chat, sign_in):
    spa = Inbox.objects.create(
        slug="spa", name="Spa", agent=hotel.inbox.agent, default_scenario=hotel.inbox.default_scenario
    )
    shared = SavedReply.objects.create(slug="a", name="a", text="For all")
    SavedReply.objects.create(slug="b", name="b", text="For the spa", inbox=spa)
    attendant, add = sign_in(roles=["Attendant"], inboxes=[hotel.inbox]), f"{list_url(SavedReply)}add/"

    for inbox in ("", spa.pk, hotel.inbox.pk):
        submit(attendant, add, name="c", text="Ours", inbox=inbox)
    assert SavedReply.objects.get(name="c").inbox == hotel.inbox
    assert offered(attendant, chat) == ["For all", "Ours"]
    assert attendant.post(page_url(shared), {"name": "a", "text": "Mine", "inbox": hotel.inbox.pk}).status_code == 403
    assert attendant.post(page_url(shared, "delete"), {"post": "yes"}).status_code == 403


def test_they_are_in_the_configuration_file(hotel):
    SavedReply.objects.create(slug="a", name="Pix", text="Oi, [nome]!\nTchau")
    SavedReply.objects.create(slug="b", name="Wi-Fi", text="serra", inbox=hotel.inbox)
    rows = SavedReply.objects.values_list("slug", "name", "text", "inbox")
    before, dumped = list(rows.all()), dump_configuration()
    SavedReply.objects.all().delete()
    load_configuration(dumped.encode(), now=timezone.now())
    assert list(rows.all()) == before
