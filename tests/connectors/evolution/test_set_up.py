import re

import pytest
from playwright.sync_api import expect

from connectors.evolution import settings
from connectors.evolution.checks import check_connection
from plumbing.admin.display import page_url
from tests.support.evolution import BIA, SECRET, WEBHOOK_URL
from tests.workbench.admin.pages import submit, words
from tests.workbench.configuration.commands import bakery, dump, load

OTHER_PROGRAM = "https://n8n.example.com/webhook/its-own-secret"


def failures(evolution):
    return " ".join(check.text for check in check_connection(evolution.inbox) if check.level == "failed")


def test_the_form_needs_three_values_and_the_page_names_evolution_and_the_risk(hotel, server, boss):
    typed = {"evolution_url": f"{server.url}/manager/instance/1", "evolution_instance": "loja"}

    submit(boss, page_url(hotel.inbox), channel="evolution", evolution_api_key=server.token, **typed)

    hotel.inbox.refresh_from_db()
    assert (settings.URL.read(hotel.inbox), len(hotel.inbox.secret)) == (server.url, 40)
    assert settings.GROUPS.read(hotel.inbox) == []
    shown = boss.get(page_url(hotel.inbox))
    assert re.search("uses Evolution API.*can ban the number", words(shown))
    assert server.token not in shown.text
    assert server.requests == []


def test_the_configuration_file_loads_with_no_call_and_dumps_no_key(db, server):
    document = bakery()
    options = {"url": server.url, "instance": "loja", "api_key": server.token, "groups": ["1203@g.us"]}
    inbox = {key: value for key, value in document["inboxes"][0].items() if key != "delivery_url"}
    document["inboxes"] = [inbox | {"channel": "evolution", "secret": SECRET, "evolution": options}]

    load(document)

    assert "1203@g.us" in dump()
    assert server.token not in dump()
    assert server.requests == []


def test_only_the_global_key_makes_an_instance(evolution, server, boss):
    server.state = None
    assert "Make the instance" in boss.get(evolution.page()).text
    assert "global key can make" in boss.post(evolution.page(), {"action": "create"}).text
    evolution.configure(API_KEY=server.global_key)

    assert "Show the QR code" in boss.post(evolution.page(), {"action": "create"}).text
    assert server.webhook["url"] == WEBHOOK_URL


def test_another_programs_webhook_is_replaced_only_once_that_very_one_has_been_shown(evolution, server, boss):
    def ask():
        shown = boss.post(evolution.page(), {"action": "webhook"}).text
        assert "n8n.example.com" in shown
        assert "its-own-secret" not in shown
        return {"action": "webhook", "replaces": re.search(r'name="replaces" value="(\w+)"', shown)[1]}

    server.set_webhook(OTHER_PROGRAM, "theirs")
    agreement = ask()
    server.set_webhook(f"{OTHER_PROGRAM}-2", "theirs")
    boss.post(evolution.page(), agreement)
    assert evolution.calls("webhook/set") == []

    assert "The phone is connected" in boss.post(evolution.page(), ask()).text
    evolution.say("Oi")
    assert "Your first message arrived" in boss.get(evolution.page()).text


@pytest.mark.parametrize(
    "change", [{"headers": None}, {"webhookBase64": True}, {"enabled": False}, {"url": f"{WEBHOOK_URL}-renamed"}]
)
def test_our_own_outdated_webhook_fails_the_test_and_is_mended_with_one_button(evolution, server, boss, change):
    server.webhook |= change
    assert "not set to pass" in failures(evolution)

    boss.post(evolution.page(), {"action": "webhook"})

    assert failures(evolution) == ""


def test_a_pairing_code_is_given_even_after_a_qr_code_and_raises_no_alarm(evolution, server, boss):
    server.state = "close"
    boss.post(evolution.page(), {"action": "qr"})
    assert "whole number" in boss.post(evolution.page(), {"action": "code", "number": "3000"}).text

    boss.post(evolution.page(), {"action": "code", "number": "+55 11 3000-0000"})
    evolution.settle()

    assert "WZYEH1Y1" in boss.get(evolution.page(), {"pairing": "code"}).text
    assert evolution.alarms == []


def test_pairing_an_inbox_that_had_another_channel_is_not_its_first_message(evolution, server, hotel, boss):
    hotel.api("inboxes/hotel/messages", {"id": "1", "conversation": {"id": "c"}, "sender": {"id": "u"}, "text": "Oi"})
    assert hotel.inbox.conversations.exists()

    server.pair()
    evolution.settle()

    assert "No message has arrived yet" in boss.get(evolution.page()).text


def test_an_old_page_neither_unlinks_a_paired_phone_nor_restarts_an_expired_pairing(evolution, server, boss):
    boss.post(evolution.page(), {"action": "code", "number": "+55 11 3000-0000"})
    assert server.state == "open"

    server.state = "close"
    assert "has expired" in boss.get(evolution.page(), {"pairing": "qr"}).text
    assert server.state == "close"


@pytest.mark.parametrize(
    ("setting", "far_end", "said"),
    [
        ({"API_KEY": "wrong"}, {}, "API key again"),
        ({"INSTANCE": "outra loja"}, {}, "no instance called “outra loja”"),
        ({}, {"state": "connecting"}, "phone is not connected"),
        ({}, {"needs_licence": True}, "activate its licence"),
    ],
)
def test_the_connection_test_says_what_to_change(evolution, server, setting, far_end, said):
    evolution.configure(**setting)
    vars(server).update(far_end)

    assert said in failures(evolution)


def test_an_address_that_is_not_evolutions_is_named_as_the_fault(evolution, hotel):
    evolution.configure(URL=hotel.channel.url)

    assert "other than Evolution" in failures(evolution)


@pytest.mark.browser
def test_the_page_leads_from_no_instance_to_the_first_message(evolution, server, boss, live_server, open_page):
    server.state = None
    evolution.configure(API_KEY=server.global_key)
    page = open_page("about:blank")
    page.clock.install()
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page.goto(live_server.url + page_url(evolution.inbox))

    page.get_by_role("button", name="Make the instance").click()
    page.get_by_role("button", name="Show the QR code").click()
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    server.pair()
    page.clock.run_for(3000)
    expect(page.get_by_text("No message has arrived yet")).to_be_visible()
    server.write(BIA, "Oi")
    assert set(server.flush(evolution.post)) == {200}
    page.clock.run_for(5000)
    expect(page.get_by_text("Your first message arrived")).to_be_visible()

    group = server.add_group("Hóspedes", BIA)
    page.get_by_role("button", name="Choose groups").click()
    page.get_by_label("Hóspedes").check()
    page.get_by_role("button", name="Save the groups").click()
    expect(page.get_by_text("Groups that the bot takes part in: 1")).to_be_visible()
    page.locator("[name=_save]").first.click()  # The form below was drawn before the choice.
    page.wait_for_url("**/inbox/")
    evolution.inbox.refresh_from_db()
    assert settings.GROUPS.read(evolution.inbox) == [group.jid]
