import pytest

from conversations.models import Alarm, Inbox
from plumbing.admin.display import page_url
from tests.workbench.privacy.helpers import tables_holding


def another_inbox(hotel):
    same = ("channel", "language", "secret", "delivery_url", "debounce_seconds", "agent", "default_scenario")
    return Inbox.objects.create(
        slug="spa", name="Spa", captain_inbox_id=8, **{name: getattr(hotel.inbox, name) for name in same}
    )


def test_two_customers_at_once_get_their_own_replies_however_the_inbox_is_named(plugin):
    (ana, for_ana), (rui, for_rui), (eva, for_eva) = plugin.ask(), plugin.ask(), plugin.ask()
    assert plugin.send("Olá, Rui!", for_rui, query="slug=hotel") == "accepted"
    assert plugin.send("Olá, Ana!", for_ana) == "accepted"
    plugin.post(plugin.body("Olá, Eva!", metadata={"thread_id": for_eva, "inbox_id": 7}), query="")
    assert (ana.heard(), rui.heard(), eva.heard()) == (["Olá, Ana!"], ["Olá, Rui!"], ["Olá, Eva!"])


def test_a_secret_is_always_required(hotel, plugin):
    chat, thread = plugin.ask()
    assert [plugin.send("Olá!", thread, secret=secret) for secret in (None, "", "another")] == [401] * 3
    hotel.configure_agent(callback_secret="")
    assert [plugin.send("Olá!", thread, secret=secret) for secret in (None, "")] == [401] * 2
    hotel.configure_agent(kind="webhook", callback_secret="left over")
    assert plugin.send("Olá!", thread, secret="left over") == 401
    assert chat.heard() == []


def test_bad_input_is_refused_with_its_cause(plugin):
    chat, thread = plugin.ask()
    for query in ("", "inbox_id=1", "inbox_id=x", "inbox_id=9999999999", f"inbox_id={'9' * 30}", "slug=no", "slug=%00"):
        assert plugin.send("Olá!", thread, query=query) == 404, query
    faults = [("content", bad) for bad in (" ", None, [], "a" * 20_001)] + [("timestamp", None), ("metadata", "x")]
    for field, bad in faults:
        response = plugin.post(plugin.body(**{"content": "Olá!", "thread": thread, field: bad}))
        assert (response.status_code, response.json()["error"]["field"]) == (400, field)
    for body in (b"", b"[]", b"{", b"\xff", plugin.body("Olá!", thread, timestamp=10**400)):
        assert plugin.post(body).status_code == 400
    assert chat.heard() == []


def test_a_replay_is_refused_at_once_later_and_in_another_inbox(hotel, plugin):
    first, _ = plugin.ask()
    body = plugin.body("Olá!")
    assert plugin.post(body).status_code == 200
    first.say("Tudo bem?")
    elsewhere, _ = plugin.ask(chat=hotel.chat(inbox=another_inbox(hotel)))
    for query in ("inbox_id=7", "inbox_id=8"):
        refusal = plugin.post(body, query=query)
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (401, "replayed")
    hotel.wait(300)
    assert plugin.post(body).json()["error"]["code"] == "bad_timestamp"
    for timestamp in (2**40, "nan"):
        assert plugin.post(plugin.body("Olá!", timestamp=timestamp)).status_code in (400, 401)
    assert (first.heard(), elsewhere.heard()) == (["Olá!"], [])


@pytest.mark.parametrize("thread", ["elsewhere", "{attempt_id}"])
def test_an_id_that_is_no_turn_of_this_inbox_is_never_guessed_at(hotel, plugin, thread):
    elsewhere, theirs = plugin.ask(chat=hotel.chat(inbox=another_inbox(hotel)))
    waiting, _ = plugin.ask()
    assert plugin.send("Olá!", theirs if thread == "elsewhere" else thread) == "unmatched"
    assert (waiting.heard(), elsewhere.heard()) == ([], [])
    assert Alarm.objects.get().subject == "hotel"


def test_a_callback_with_no_dispatch_is_recorded_without_its_words(plugin, boss):
    assert plugin.send("Olá, zqxjkw!") == "unmatched"
    assert plugin.send("Bom dia, zqxjkw!", "zqxjkw") == "unmatched"
    alarm = Alarm.objects.get(kind="stray_reply")
    assert page_url(alarm) in boss.get("/admin/").text
    page = boss.get(page_url(alarm)).text
    assert " 12: " in page
    assert " 16: " in page
    assert not tables_holding()
