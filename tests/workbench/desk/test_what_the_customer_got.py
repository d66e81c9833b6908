"""What staff send reaches the customer as typed, and the chat page and "Why?" show what did."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from markdown_it import MarkdownIt

from conversations.models import Attempt, Message
from guardrails.models import Policy
from plumbing.admin.display import page_url
from tests.connectors.webchat.visitor import Visitor
from tests.support.peers import Answer
from tests.workbench.admin.pages import press, read, words
from tests.workbench.desk.test_why import why

pytestmark = pytest.mark.one_database

TYPED = "A senha é *Sol*2024*\n> 3 noites: **10%**\n+ 55 11 5555-0000"


def drafted(hotel, text):
    hotel.configure(mode="draft_only")
    chat = hotel.chat()
    chat.say("oi")
    chat.reply(text)
    hotel.skip(1)
    return chat, Attempt.objects.last()


def held(hotel):
    chat = hotel.chat()
    chat.say("quanto é?")
    chat.reply("Custa R$ 99.")
    chat.reply("Custa **R$ 98**.")
    hotel.skip(1)
    return chat, Attempt.objects.last()


def summary(boss):
    return words(why(boss)).partition("What the customer wrote")[0]


@pytest.mark.parametrize("format", ["whatsapp", "plain", "markdown"])
def test_a_reply_is_read_as_typed_and_its_echo_is_known(hotel, boss, format):
    hotel.configure(format=format)
    chat = hotel.chat()
    chat.say("oi")
    press(boss, chat.row, "reply", text=TYPED)
    hotel.wait()
    (sent,) = chat.heard("staff")
    if format == "markdown":
        assert MarkdownIt().render(sent) == f"<p>{TYPED.replace('>', '&gt;')}</p>\n"
    else:
        assert sent == TYPED
    assert chat.post(TYPED, role="staff", sender={"id": "phone"}).status_code == 200


def test_the_web_chat_shows_a_reply_as_typed(hotel, boss):
    hotel.configure(channel="webchat")
    visitor = Visitor(hotel)
    press(boss, visitor.say("oi").row, "reply", text=f"{TYPED} <b> https://example.com/a")
    hotel.wait()
    html = visitor.view["messages"][-1]["html"]
    assert html.startswith("<p>A senha é *Sol*2024*<br>&gt; 3 noites: **10%**<br>+ 55 11 5555-0000 &lt;b&gt; <a href=")


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_draft_is_edited_without_its_markdown_and_keeps_it_if_unchanged(hotel, boss, is_taken):
    chat, draft = drafted(hotel, "Olá, **Ana**!")
    if is_taken:
        press(boss, chat.row, "take")
    assert "Olá, Ana!</textarea>" in boss.get(page_url(chat.row), {"edit": draft.pk}).text
    last_seen = chat.row.messages.last().pk
    for _try in range(2):
        page = words(press(boss, chat.row, "send_edited", attempt=draft.pk, text="Olá, Ana!", last_seen=last_seen))
    hotel.wait()
    assert (chat.heard(), chat.heard("staff")) == (["Olá, *Ana*!"], [])
    assert "Bot · approved by boss Olá, Ana!" in page
    assert "already dealt with" not in page
    assert "staff approved it" in summary(boss)
    assert "Bot · boss Olá, Ana!" in words(why(boss))


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_rewritten_draft_is_not_called_approved(hotel, boss, is_taken):
    chat, draft = drafted(hotel, "Fala!")
    if is_taken:
        press(boss, chat.row, "take")
    press(boss, chat.row, "send_edited", attempt=draft.pk, text="Bom *dia*!")
    hotel.wait()
    assert chat.heard("staff") == ["Bom *dia*!"]
    assert "staff edited it before sending it" in summary(boss)
    assert "What went to the customer Staff · boss Bom *dia*!" in summary(boss)
    assert "Staff · boss Bom *dia*! Why?" in read(boss, chat.row)


@pytest.mark.both_databases
@pytest.mark.parametrize("is_from_0_1_0", [False, True])
def test_a_rewritten_held_reply_is_not_called_sent(hotel, boss, is_from_0_1_0):
    chat, attempt = held(hotel)
    press(boss, chat.row, "send_edited", attempt=attempt.pk, text="Custa R$ 240.")
    if is_from_0_1_0:
        Message.objects.filter(role="staff").update(turn=None)
        migration = import_module("conversations.migrations.0003_link_staff_replies_to_turns")
        migration.link_to_turns(apps, SimpleNamespace(connection=connection))
    page = read(boss, chat.row)
    assert "staff rewrote it Held reply: the customer did not get this Custa R$ 98." in page
    assert "sent by staff" not in page
    assert "staff rewrote it before sending it" in summary(boss)
    assert "What went to the customer Staff · boss Custa R$ 240." in summary(boss)


def test_a_held_reply_that_is_sent_unchanged_says_so_and_whether_it_arrived(hotel, boss):
    chat, attempt = held(hotel)
    hotel.channel.script = [Answer(403)]
    press(boss, chat.row, "send_edited", attempt=attempt.pk, text="Custa R$ 98.")
    hotel.wait()
    assert "A reply was held, then sent by staff" in read(boss, chat.row)
    assert "staff sent it as it was. The reply did not reach the customer." in summary(boss)


def test_a_hand_offs_unsent_words_and_a_notice_are_shown_for_what_they_were(hotel, boss):
    hotel.configure(mode="draft_only", policy=Policy.objects.create(slug="p", name="P", handoff_notice="**Já** vai!"))
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Vou chamar a recepção.", type="handoff")
    assert chat.heard() == []
    assert "The reply did not reach the customer." in summary(boss)
    assert "Automatic notice Já vai!" in read(boss, chat.row)
    assert "Automatic notice Já vai!" in words(why(boss))
