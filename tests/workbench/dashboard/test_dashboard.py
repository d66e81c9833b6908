"""The home page's figures, and the lists behind them."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest
from django.utils import timezone

from conversations.engine.approval import send_reply
from conversations.models import Attempt, Conversation, Finding, Inbox, ToolCall
from plumbing.admin.display import list_url
from tests.workbench.admin.pages import words
from workbench.dashboard.charts import Point, column_chart
from workbench.dashboard.formats import format_duration, format_share

HOUR = 3600
PERSON = "quero falar com um atendente"


@pytest.fixture
def hotel(hotel):
    hotel.clock.move_to(datetime(2031, 3, 10, 15, tzinfo=UTC))  # Noon at the hotel.
    hotel.configure(time_zone="America/Sao_Paulo")
    return hotel


def panels(client, **query):
    return client.get("/admin/", query).context["overview"]["panels"]


def behind(client, url):
    return {row.external_id for row in client.get(url).context["cl"].result_list}


def bars(client, points):
    return {point.label: (point.value, behind(client, point.url)) for point in points if point.value}


def headlines(client, **query):
    page = client.get("/admin/", query).context
    return [each.text for each in [*page["summary"].headlines[:2], *page["overview"]["panels"]["medians"].values()]]


def all_conversations(client, **query):
    return client.get("/admin/", query).context["summary"].headlines[0].url


def chat_that_says(hotel, id, text, **options):
    chat = hotel.chat(id=id, **options)
    chat.say(text)
    return chat


def test_who_handled_customers_and_how_long_they_waited(hotel, boss):
    left_waiting = chat_that_says(hotel, "since-yesterday", PERSON)
    regular = chat_that_says(hotel, "regular", PERSON)
    regular.staff_says("Pois não?")
    hotel.wait(24 * HOUR)  # Staff leave it, and it closes by itself.

    regular.say("Bom dia")
    hotel.wait(10)
    regular.reply("Bom dia! Como posso ajudar?")
    left_waiting.say("Alguém?")
    chat_that_says(hotel, "thanks", "Obrigada").reply(type="silent")
    twice = chat_that_says(hotel, "twice", PERSON)
    twice.act("release")  # With no reply, so the one below is not this hand-off's.
    twice.say("Tem spa?")
    twice.reply(type="handoff")
    hotel.wait(600)
    twice.staff_says("Temos.")
    chat_that_says(hotel, "trial", PERSON)
    Conversation.objects.filter(external_id="trial").update(is_trial=True)

    today = panels(boss, days=1)
    assert headlines(boss, days=1) == ["4", "25%", "5 min", "10 min"]
    assert today["medians"]["first_reply"].note == "median, without 1 that has no reply"
    assert behind(boss, all_conversations(boss, days=1)) == {"since-yesterday", "regular", "thanks", "twice"}
    assert bars(boss, today["outcomes"]) == {
        "The bot alone": (1, {"regular"}),
        "Needed a person": (2, {"since-yesterday", "twice"}),
        "No reply needed, or none yet": (1, {"thanks"}),
    }
    assert (today["handoffs"].text, today["handoffs"].note) == ("2", "in 1 conversation")
    assert bars(boss, today["reasons"]) == {
        "The bot asked for help": (1, {"twice"}),
        "The customer asked for a person": (1, {"twice"}),
    }
    assert bars(boss, today["first_reply"]) == {
        "Up to 1 minute": (1, {"regular"}),
        "5 to 30 minutes": (1, {"twice"}),
        "No reply so far": (1, {"since-yesterday"}),
    }
    assert bars(boss, today["person_reply"]) == {
        "5 to 30 minutes": (1, {"twice"}),
        "Given back or closed with no reply": (1, {"twice"}),
    }
    assert [(point.label, point.value) for point in today["conversations"].points if point.value] == [("12:00", 4)]

    week = panels(boss)
    assert headlines(boss)[:2] == ["4", "0%"]
    assert bars(boss, week["conversations"].points)["10 mar"] == (2, {"since-yesterday", "regular"})
    title = "Who handled them: The bot alone · Hotel Mirante · 03/11/2031 · 1 conversation"
    assert title in words(boss.get(today["outcomes"][0].url))


def test_an_approved_draft_needed_a_person(hotel, boss):
    hotel.configure(mode="draft_only")
    chat_that_says(hotel, "drafted", "Oi").reply("Olá!")
    assert headlines(boss) == ["1", "0%", "", ""]
    assert "No data" in words(boss.get("/admin/"))
    hotel.wait(120)
    send_reply(Attempt.objects.get(), "Olá!", now=timezone.now(), by=boss.user)
    hotel.wait()
    assert headlines(boss) == ["1", "0%", "2 min", "2 min"]


def test_held_replies_tools_and_tokens_are_for_those_who_read_the_bots_work(hotel, boss, sign_in):
    corrected = chat_that_says(hotel, "corrected", "Quanto custa a diária?")
    corrected.reply("Custa R$ 100, ou R$ 150 com café.")
    corrected.tool("faq_lookup", query="diária")
    corrected.reply("A diária custa R$ 240,00.")
    stubborn = chat_that_says(hotel, "stubborn", "E a suíte?")
    stubborn.tool("faq_lookup", query="suíte")
    stubborn.tool("<i>made:up&", query="suíte")
    stubborn.reply("Custa R$ 500.")
    stubborn.reply("Custa R$ 510.")
    Finding.objects.filter(attempt__reply_text="Custa R$ 500.").update(marked_wrong_at=timezone.now())
    ToolCall.objects.filter(conversation=stubborn.row, tool="faq_lookup").update(status="failed")
    assert "no AI model reported any use" in words(boss.get("/admin/"))
    Attempt.objects.filter(turn__conversation=corrected.row).update(input_tokens=1000, output_tokens=50)

    def table(panel):
        return {
            name: [(cell.text, cell.url and behind(boss, cell.url)) for cell in cells] for name, cells in panel["rows"]
        }

    shown, both, none = panels(boss), {"corrected", "stubborn"}, ("0", "")
    assert table(shown["guards"]) == {
        "Facts without a source": [("3", both), ("1", {"corrected"}), ("1", {"stubborn"})]
    }
    assert list(table(shown["tools"]).values()) == [
        [("2", both), ("1", {"stubborn"}), none],
        [("1", {"stubborn"}), none, ("1", {"stubborn"})],
    ]
    tokens = shown["tokens"]
    assert (tokens["total"].text, tokens["read"], tokens["written"]) == ("2,100", "2,000", "100")
    assert behind(boss, tokens["total"].url) == {"corrected"}
    made_up = shown["tools"]["rows"][1][1][0].url
    assert "<i>" not in boss.get("/admin/").text + boss.get(made_up).text

    attendant = sign_in(roles=["Attendant"])
    page = attendant.get("/admin/")
    assert words(page).index("is waiting for a person") < words(page).index("Handled by the bot alone")
    assert not re.search("Tokens|Replies held|Tool failures", words(page))
    for url in set(re.findall(r'href="([^"]*figure=[^"]*)"', page.text)):
        assert attendant.get(unescape(url)).status_code == 200, url
    assert attendant.get(tokens["total"].url).status_code == 403
    assert "How it is going" not in words(sign_in("view_article").get("/admin/"))


def test_each_inbox_has_its_own_midnight_and_its_own_staff(hotel, boss, sign_in):
    lisbon = Inbox.objects.get()
    lisbon.pk, lisbon.slug, lisbon.name, lisbon.time_zone = None, "lisbon", "Lisboa", "Europe/Lisbon"
    lisbon.save()
    hotel.clock.move_to(datetime(2031, 3, 11, 1, tzinfo=UTC))  # Still the 10th in São Paulo.
    chat_that_says(hotel, "south", PERSON)
    chat_that_says(hotel, "north", PERSON, inbox=lisbon)
    hotel.skip(4 * HOUR)

    assert bars(boss, panels(boss)["conversations"].points) == {"10 mar": (1, {"south"}), "11 mar": (1, {"north"})}
    assert headlines(boss, days=1, inbox=lisbon.pk)[0] == "1"
    assert "no customer wrote in this period" in words(boss.get("/admin/", {"days": 1, "inbox": hotel.inbox.pk}))

    limited = sign_in(roles=["Attendant"], inboxes=[hotel.inbox])
    page = words(limited.get("/admin/", {"inbox": lisbon.pk, "days": "soon"}))
    assert ("is not yours" in page, "1, 7, 30 or 90 days" in page, "Lisboa" in page) == (True, True, False)
    assert headlines(limited, inbox=lisbon.pk)[0] == "1"
    assert behind(limited, all_conversations(boss)) == {"south"}
    for figure in [
        f"conversations:2031-03-11:2031-03-11:{lisbon.pk}",
        "conversations:2031-03-11:2031-03-10:all",
        "conversations:0001-01-01:9999-12-31:all",
        "conversations:2031-03-11:2031-03-11:all:part",
        "handoffs:2031-03-11:2031-03-11:all:\x00",
        "profit:2031-03-11:2031-03-11:all",
        "conversations",
    ]:
        assert limited.get(list_url(Conversation), {"figure": figure}).url.endswith("?e=1"), figure


def test_rounding_misleads_nobody():
    assert [format_share(*pair) for pair in [(0, 0), (0, 9), (1, 900), (899, 900), (9, 9)]] == [
        "",
        "0%",
        "<1%",
        ">99%",
        "100%",
    ]
    waits = [format_duration(timedelta(seconds=seconds)) for seconds in (0.2, 89, 3590, 9000)]
    assert waits == ["<1 s", "89 s", "1 h 0 min", "2 h 30 min"]
    scales = [column_chart("", [Point("", most)]).scale for most in (0, 1, 3, 25, 1900)]
    assert [scale[0] for scale in scales] == ["2", "2", "4", "30", "2,000"]
