"""Staff read titles, while programs keep the names."""

import re

import pytest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from conversations.alarms import raise_alarm
from conversations.models import Alarm, Attempt, Contact, Conversation, Label, Message, ToolCall, Turn
from plumbing.admin.display import list_url, page_url
from scenarios.models import Scenario
from tests.workbench.admin.pages import press, read, words
from workbench.models.alert import AlertRecipient

pytestmark = pytest.mark.one_database


def shown_text(response):
    """Without the names of icons, scripts, and what is folded away for developers."""
    assert response.status_code == 200
    unread = r"<(script|noscript|style|details)\b.*?</\1>|<span[^>]*material-symbols[^>]*>.*?</span>"
    return strip_tags(re.sub(unread, " ", response.text, flags=re.S))


@pytest.fixture
def waiting(hotel):
    chat = hotel.chat()
    chat.say("quero reservar")
    chat.tool("add_label", label="pedido_de_reserva")
    chat.reply("Custa **R$ 999,00**.")
    chat.tool("handoff", reason="Quer reservar")
    return chat


def test_no_daily_page_shows_a_wire_name(hotel, waiting, boss):
    raise_alarm(Alarm.Kind.TOOL, "web_search", "", now=timezone.now())
    rows = [waiting.row, Contact.objects.get(), Turn.objects.get(), Attempt.objects.first(), *Label.objects.all()]
    urls = [
        "/admin/",
        list_url(Scenario, "add"),
        *map(list_url, [Conversation, Label, Message, Turn, ToolCall, Alarm]),
        *map(page_url, rows),
    ]
    for url in urls:
        text = shown_text(boss.get(url, headers={"Accept-Language": "pt-BR"}))
        assert re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", text) == [], url
    assert waiting.record["labels"] == ["pedido_de_reserva", "triagem_humana"]


def test_a_label_is_found_by_its_title(waiting, boss):
    assert "Precisa de atendente" in words(boss.get(list_url(Label), {"q": "precisa de atendente"}))
    for title in ("Pedido de reserva", "Precisa de atendente", "cliente novo"):
        press(boss, waiting.row, "add_label", label=title)
    assert waiting.record["labels"] == ["cliente novo", "pedido_de_reserva", "triagem_humana"]


def test_a_held_reply_is_shown_without_its_markdown(waiting, boss):
    assert "Custa R$ 999,00." in read(boss, waiting.row)
    assert "**" not in read(boss, waiting.row)


def test_an_alarm_names_its_subject(hotel, boss):
    hotel.configure(name="Zap da recepção")
    AlertRecipient.objects.create(slug="night-desk", name="Portaria", kind="email")
    for kind, subject in [("channel", hotel.inbox.slug), ("alerts", "night-desk"), ("agent", "deleted")]:
        raise_alarm(kind, subject, "", now=timezone.now())
    page = words(boss.get(reverse("workbench:guide")))
    assert all(f"({name})." in page for name in ("Zap da recepção", "Portaria", "deleted"))


def test_a_contact_s_page_gives_an_attendant_no_link_that_is_closed_to_them(hotel, waiting, sign_in):
    page = sign_in(roles=["Attendant"]).get(page_url(Contact.objects.get())).text
    assert page_url(waiting.row) in page
    assert page_url(hotel.inbox) not in page
