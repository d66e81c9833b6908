"""Who may switch an inbox's mode, and that nothing else does."""

import pytest

from conversations.models import Inbox
from plumbing.admin.display import list_url, page_url
from tests.workbench.admin.pages import press, submit, words
from tests.workbench.configuration.commands import bakery, load, refusal

pytestmark = pytest.mark.one_database


def mode():
    return Inbox.objects.get().mode


@pytest.mark.both_databases
def test_an_attendant_stops_the_bot_and_a_publisher_starts_it(hotel, sign_in, boss):
    ana, publisher = sign_in(name="ana", roles=["Attendant"]), sign_in(roles=["Publisher"])
    stranger, editor = sign_in(roles=["Attendant"], inboxes=[]), sign_in(roles=["Editor"])
    hotel.configure(name="<i>Mirante")
    assert [press(client, hotel.inbox, "pause").status_code for client in (stranger, editor)] == [404, 403]

    page = press(ana, hotel.inbox, "pause", next="/admin/modes/")
    assert "The bot is paused in <i>Mirante." in words(page)
    assert "Switched by ana" in words(page)
    assert "<i>" not in page.text
    assert "The bot is paused" in words(editor.get(list_url(Inbox)))
    assert "Mirante" not in words(stranger.get("/admin/modes/"))
    assert press(ana, hotel.inbox, "go_live").status_code == 403

    stale = publisher.post(page_url(hotel.inbox, "go_live") + "?seen=draft_only", follow=True)
    assert "still paused" in words(stale)
    assert "changed successfully" in words(submit(boss, page_url(hotel.inbox), mode="live"))
    assert mode() == "paused"
    assert "The bot is paused" not in words(
        publisher.post(page_url(hotel.inbox, "go_live") + "?seen=paused", follow=True)
    )
    assert mode() == "live"
    assert "ana Paused: everything goes to a person" in words(publisher.get(page_url(hotel.inbox, "history")))


def test_the_api_reads_and_sets_the_mode(hotel, client):
    assert hotel.api("inboxes/hotel/mode").json() == {"mode": "live", "changed_at": None, "changed_by": ""}
    assert hotel.api("inboxes/hotel/mode", {"mode": "draft_only"}).json()["changed_by"] == "API (tests)"
    assert "mode" in hotel.api("inboxes/hotel/mode", {"mode": "off"}).json()["error"]["message"]
    assert client.post("/api/v1/inboxes/hotel/mode", {"mode": "live"}, "application/json").status_code == 401
    assert mode() == "draft_only"


def test_a_load_lifts_a_pause_only_when_told_to_twice(hotel, boss):
    load(file := bakery(), "--force")
    shop = Inbox.objects.filter(slug="shop")
    press(boss, shop.get(), "pause")
    file["inboxes"][0]["welcome_text"] = "Olá"
    load(file)
    load(file, "--force")
    assert shop.get().mode == "paused"

    file["inboxes"][0]["mode"] = "live"
    assert "boss switched it to paused" in refusal(file)[0]
    assert "mode from paused to live" in load(file, "--force")
    assert (shop.get().mode, shop.get().mode_changed_by) == ("live", "roteiro load")


def test_keeping_messages_for_less_time_is_confirmed_for_that_time(hotel, boss):
    def kept_after(**fields):
        page = submit(boss, page_url(hotel.inbox), **fields)
        return Inbox.objects.get().retention_days, "delete for good" in words(page)

    assert kept_after(retention_days=90) == (None, True)
    assert kept_after(retention_days=9, confirm_retention=90) == (None, True)
    assert kept_after(retention_days=90, confirm_retention=90) == (90, False)
    assert kept_after(retention_days=365) == (365, False)
