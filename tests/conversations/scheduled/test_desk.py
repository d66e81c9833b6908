import re
import uuid

import pytest
from django.core.cache import cache
from django.urls import reverse
from django.utils import timezone

from benchmarks.stage.fake_whatsapp_cloud import HANG_UP_BEFORE_TAKING, Refuse
from connectors.whatsapp_cloud.checks import check_connection
from conversations.models import ScheduledMessage
from plumbing.admin.display import page_url
from tests.conversations.scheduled.helpers import HOUR, TEXT, outcome, schedule

LIST = "/admin/scheduled/"
CHOSEN = "?template=consulta&language=pt_BR"


@pytest.fixture
def rui(sign_in):
    return sign_in(roles=["Attendant"])


def fill_in(client, chat, query="", **fields):
    typed = {"day": "2030-03-12", "time": "14:00", "text": "<b>Oi</b>", "token": uuid.UUID(int=1), **fields}
    return client.post(reverse("workbench:schedule", args=[chat.row.pk]) + query, typed)


def press(client, chat, action):
    return client.post(page_url(chat.row, action), {"scheduled": ScheduledMessage.objects.get().pk}, follow=True)


def test_staff_schedule_see_and_cancel(hotel, chat, rui, sign_in):
    assert [fill_in(rui, chat).status_code, fill_in(rui, chat).status_code] == [302, 302]
    for url in (LIST, page_url(chat.row)):
        assert rui.get(url).text.count("&lt;b&gt;Oi") == 1
        assert "2 p.m." in rui.get(url).text
    assert "&lt;b&gt;Oi" not in sign_in(roles=["Attendant"], inboxes=[]).get(LIST).text
    press(rui, chat, "cancel_scheduled")
    hotel.wait(3 * HOUR)
    assert (chat.heard("staff"), "Nothing is scheduled" in rui.get(LIST).text) == ([], True)


def test_a_time_at_night_is_refused_with_the_text_kept(chat, rui):
    page = fill_in(rui, chat, time="23:00").text
    assert "Choose another time" in page
    assert "&lt;b&gt;Oi" in page


def test_their_own_goes_while_they_have_the_conversation_and_on_drafts_only(hotel, chat, rui):
    hotel.configure(mode="draft_only")
    rui.post(page_url(chat.row, "take"))
    fill_in(rui, chat, text=TEXT)
    hotel.wait(3 * HOUR)
    assert chat.heard("staff") == [TEXT]


def test_sending_one_that_waited_for_approval_leaves_the_bot_the_conversation(hotel, chat, rui):
    hotel.configure(mode="draft_only")
    schedule(chat, at=None)
    hotel.wait(1)
    assert "Send now" in rui.get(page_url(chat.row)).text
    press(rui, chat, "send_scheduled")
    assert "Nothing was sent" in press(rui, chat, "send_scheduled").text
    hotel.wait(1)
    assert (chat.heard("staff"), outcome(hotel), chat.status[0]) == ([TEXT], ("sent", ""), "bot")


def test_a_closed_window_is_shown_and_a_template_is_sent_once(hotel, cloud, rui):
    cloud.say("oi")
    cloud.chat.reply(type="silent", text="")
    url = reverse("workbench:send-template", args=[cloud.chat.row.pk])
    assert url not in rui.get(page_url(cloud.chat.row)).text
    hotel.wait(25 * HOUR)
    assert url in rui.get(page_url(cloud.chat.row)).text
    assert "Olá, ____! Sua consulta é às ____." in rui.get(url).text
    assert "required" in rui.post(url + CHOSEN, {"blank_1": "Bia"}).text
    assert "no longer approved" in rui.post(url + "?template=gone", {}).text
    for _twice in range(2):
        assert rui.post(url + CHOSEN, {"blank_1": "Bia", "blank_2": "16h", "last_seen": 0}).status_code == 302
    hotel.wait()
    assert [sent.type for sent in cloud.meta.sent] == ["template"]
    assert "Olá, Bia! Sua consulta é às 16h." in rui.get(page_url(cloud.chat.row)).text


def test_a_reminder_beyond_the_window_asks_for_a_template(hotel, cloud, rui):
    cloud.say("oi")
    cloud.chat.reply(type="silent", text="")
    assert "will have closed" in fill_in(rui, cloud.chat, day="2030-03-14").text
    assert fill_in(rui, cloud.chat, CHOSEN, day="2030-03-14", blank_1="Bia", blank_2="16h").status_code == 302
    hotel.wait(51 * HOUR)
    assert [sent.type for sent in cloud.meta.sent] == ["template"]


def test_a_channel_that_does_not_list_its_templates_is_explained(cloud, rui):
    cloud.say("oi")
    cloud.configure(access_token="wrong")
    assert "could not be loaded" in rui.get(reverse("workbench:send-template", args=[cloud.chat.row.pk])).text


def test_the_same_reminder_from_two_tabs_goes_once(hotel, chat, rui):
    for tab in (1, 2):
        assert fill_in(rui, chat, text=TEXT, token=uuid.UUID(int=tab)).status_code == 302
    hotel.wait(3 * HOUR)
    assert chat.heard("staff") == [TEXT]


@pytest.mark.parametrize(("day", "is_warned"), [("2030-03-12", False), ("2030-03-14", True)])
def test_with_no_template_to_choose_staff_are_warned_at_once(cloud, rui, day, is_warned):
    cloud.meta.templates.clear()
    cloud.say("oi")
    assert ("It will leave only if" in rui.get(fill_in(rui, cloud.chat, day=day).url).text) == is_warned


@pytest.mark.parametrize(("name", "works"), [("lembrete", True), ("Lembrete geral", False), ("consulta", False)])
def test_a_wrong_template_for_reminders_is_found_before_the_day(hotel, cloud, rui, name, works):
    hotel.configure(reminder_template=name)
    cloud.say("oi")
    assert (fill_in(rui, cloud.chat, day="2030-03-14").status_code == 302) == works
    assert all(check.level == "ok" for check in check_connection(hotel.inbox)) == works


def test_the_inbox_form_offers_the_templates_with_one_blank_and_keeps_what_is_stored(hotel, cloud, boss):
    url = page_url(hotel.inbox, "templates")
    assert f'hx-get="{url}"' in boss.get(page_url(hotel.inbox)).text
    chooser = boss.get(url, {"reminder_template": "antigo"}).text
    assert re.findall(r'<option value="(\w*)"( selected)?', chooser) == [
        ("antigo", " selected"),
        ("", ""),
        ("lembrete", ""),
    ]
    assert "Lembrete do hotel: ____ Obrigado." in chooser

    cache.clear()
    cloud.meta.templates.clear()
    assert boss.get(url).status_code == 204


def test_choosing_a_template_keeps_the_day_and_time(cloud, rui):
    cloud.say("oi")
    query = CHOSEN + "&day=2030-03-14&time=14%3A00"
    assert query.replace("&", "&amp;") in fill_in(rui, cloud.chat, day="2030-03-14").text
    assert 'value="2030-03-14"' in rui.get(reverse("workbench:schedule", args=[cloud.chat.row.pk]) + query).text


def test_a_late_message_says_when_it_was_written(cloud, rui):
    cloud.say("oi")
    cloud.say("tem vaga?", timestamp=str(int(timezone.now().timestamp()) - 26 * HOUR))
    page = rui.get(page_url(cloud.chat.row)).text
    assert (page.count("arrived late"), "Written on 03/11/2030 10" in page) == (1, True)


@pytest.mark.parametrize(
    ("fault", "cause"), [(Refuse(190, 401), "Meta refused the access token"), (HANG_UP_BEFORE_TAKING, "Meta is not")]
)
def test_the_banner_says_why_messages_do_not_leave(hotel, cloud, rui, fault, cause):
    cloud.meta.faults.extend([fault] * 5)
    cloud.say("oi")
    cloud.chat.reply("Olá!")
    hotel.wait(90)
    assert cause in rui.get(LIST).text
