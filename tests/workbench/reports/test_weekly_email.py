"""The weekly e-mail goes once, on Monday morning, with the dashboard's figures and none of the customers' words."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from config.operations.backups.restore import pass_unfinished_work_to_staff
from conversations.models import Inbox
from plumbing.admin.display import page_url
from tests.workbench.admin.pages import read, submit
from tests.workbench.alerts.conftest import mailbox  # noqa: F401
from tests.workbench.configuration.commands import load
from tests.workbench.dashboard.test_dashboard import chat_that_says
from workbench.models.alert import AlertRecipient

# ruff: noqa: F811

MONDAY = datetime(2031, 3, 17, 11, tzinfo=UTC)  # 8:00 at the hotel.
DAY = timedelta(days=1)


@pytest.fixture
def hotel(hotel):
    hotel.clock.move_to(MONDAY - 10 * DAY)
    hotel.configure(time_zone="America/Sao_Paulo")
    return hotel


def add_owner(**keys):
    entry = {"slug": "owner", "kind": "email", "email": "dona@example.com", "topics": [], **keys}
    load({"format": 1, "alert_recipients": [entry]})
    return AlertRecipient.objects.get()


def start_at(hotel, moment):
    """Roteiro was down until then."""
    hotel.clock.move_to(moment)
    hotel.wait()


def greet(hotel, moment, **options):
    hotel.clock.move_to(moment)
    chat_that_says(hotel, str(moment), "Oi", **options).reply("Olá!")


def texts(mailbox):
    return [message.get_content().replace("\r\n", "\n") for _to, message in mailbox.messages]


def test_it_goes_once_with_the_dashboards_figures_and_no_customers_words(hotel, mailbox, boss):
    greet(hotel, MONDAY - 9 * DAY)
    greet(hotel, MONDAY - 3 * DAY)
    add_owner()
    lure = chat_that_says(hotel, "lure", "Tem heliponto em golpe.example?")
    lure.tool("faq_lookup", query="heliponto golpe.example")
    lure.reply(type="handoff")
    greet(hotel, MONDAY - timedelta(minutes=20))  # Of the next week.
    assert not mailbox.messages

    hotel.wait(3600)
    [text] = texts(mailbox)
    assert mailbox.messages[0][1]["Subject"] == "[Roteiro] Your bot's week: 03/10/2031 to 03/16/2031"
    assert "Conversations: 2\n(in which a customer wrote)\nThe week before: 1" in text
    assert "Handled by the bot alone: 50%\n(1 of 2 conversations)\nThe week before: 100%" in text
    assert "1. A question that the bot could not answer (1 conversation)" in text
    assert not re.search("golpe|heliponto", text)
    cause, improve, dashboard = map(boss.get, re.findall(r"http://\S+", text))
    assert "heliponto" in cause.text
    assert improve.context["inbox"] == hotel.inbox
    assert all(f"{each.title}: {each.text or 'No data'}" in text for each in dashboard.context["summary"].headlines)

    start_at(hotel, MONDAY + DAY)
    assert len(mailbox.messages) == 1
    start_at(hotel, MONDAY + 9 * DAY)  # Late, for the greeting on the first Monday.
    start_at(hotel, MONDAY + 14 * DAY)  # Nobody wrote.
    assert len(mailbox.messages) == 2


def test_it_is_retried_and_covers_only_the_recipients_inboxes_each_in_its_zone(hotel, mailbox, boss):
    others = {}
    for name in ("Lisbon", "London"):
        inbox = others[name] = Inbox.objects.get(pk=hotel.inbox.pk)
        inbox.pk, inbox.slug, inbox.name, inbox.time_zone = None, name.lower(), name, f"Europe/{name}"
        inbox.save()
    for days, inbox in enumerate([hotel.inbox, *others.values()]):
        greet(hotel, MONDAY - (5 - days) * DAY, inbox=inbox)
    owner = add_owner(inboxes=[hotel.inbox.slug, "lisbon"])
    mailbox.refusal = "450 Try later"
    start_at(hotel, MONDAY - timedelta(hours=2))
    assert "Alerts are not arriving" in read(boss, owner)
    mailbox.refusal = None
    hotel.wait(16 * 60)
    assert "Alerts are not arriving" not in read(boss, owner)
    assert len(mailbox.messages) == 1
    start_at(hotel, MONDAY + timedelta(minutes=1))
    assert [re.findall("== (.*) ==", text) for text in texts(mailbox)] == [["Lisbon"], [hotel.inbox.name]]


def test_a_file_that_does_not_mention_it_leaves_it_off(hotel, mailbox, boss):
    greet(hotel, MONDAY - 3 * DAY)
    submit(boss, page_url(add_owner(topics=["fault"])), weekly_summary="", topics=["fault"])
    assert not add_owner(topics=["fault"]).weekly_summary
    start_at(hotel, MONDAY + DAY)
    assert not mailbox.messages


def test_a_restore_skips_the_one_that_fell_due_since_the_backup(hotel, mailbox):
    greet(hotel, MONDAY - 3 * DAY)
    add_owner()
    hotel.clock.move_to(MONDAY + DAY)
    pass_unfinished_work_to_staff(now=timezone.now())
    greet(hotel, MONDAY + 2 * DAY)
    assert not mailbox.messages
    start_at(hotel, MONDAY + 8 * DAY)
    assert len(mailbox.messages) == 1
