"""What a role or a limit changes inside the pages that stay open."""

import pytest
from django.utils import timezone

from conversations import models
from conversations.alarms import raise_alarm
from conversations.labels import add_label
from conversations.models import Agent, Alarm, Conversation, Inbox, Label
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from scenarios.models import Provider, Scenario
from scenarios.publishing import publish
from tests.workbench.admin.pages import press, read, submit, words
from tests.workbench.roles.branches import HUSH

pytestmark = pytest.mark.one_database


def test_a_publisher_changes_what_an_inbox_says_and_not_where_it_sends(hotel, sign_in):
    hotel.configure(channel="webchat")
    wired = {"delivery_url": hotel.agent.url, "channel": "webhook", "slug": "x", "agent": "", "secret": "whsec_x"}
    submit(sign_in(roles=["Publisher"]), page_url(hotel.inbox), house_rules="Seja breve.", welcome_text="Oi!", **wired)
    saved = Inbox.objects.get()
    assert (saved.house_rules, saved.welcome_text, saved.scenarios.count()) == ("Seja breve.", "Oi!", 2)
    assert [getattr(saved, name) for name in wired] == [getattr(hotel.inbox, name) for name in wired]
    assert "Seja breve." in read(sign_in(roles=["Editor"]), saved)


def test_a_fault_in_a_setting_that_they_are_not_shown_is_explained(hotel, sign_in):
    hotel.configure(secret="")  # As `restore --forget-secrets` leaves it.
    page = submit(sign_in(roles=["Publisher"]), page_url(hotel.inbox), house_rules="Seja breve.")
    assert ("Ask an administrator" in words(page), "Seja breve." in page.text) == (True, True)


def test_no_filter_spells_out_what_a_page_hides(sign_in, boss, north):
    editor = sign_in(roles=["Editor"])
    for model, lookup in [
        (Inbox, "delivery_url__contains"),
        (Inbox, "secret__startswith"),
        (Inbox, "agent__url__contains"),
        (Conversation, "deliveries__error__contains"),
        (models.Attempt, "prompt__reply_url"),
        (models.Attempt, "error__contains"),
        (models.ToolCall, "error__contains"),
    ]:
        assert editor.get(list_url(model), {lookup: "h"}).status_code == 400, lookup
    for model in (Conversation, models.Message, models.Turn):
        assert not editor.get(list_url(model), {"q": HUSH}).context["cl"].result_list
    for model in (Inbox, Conversation, models.Attempt, models.ToolCall, models.Delivery, Alarm, Agent, Provider):
        assert HUSH in boss.get(page_url(north[model])).text, model


@pytest.mark.both_databases
def test_counts_and_choices_hold_only_ones_own_inboxes(sign_in, north, south):
    manager = sign_in(roles=["Administrator"], inboxes=[north[Inbox]])
    home = words(manager.get("/admin/"))
    assert ("Conversations 1" in home, "1 customer is waiting" in home) == (True, True)

    for field, row in [("agent", Agent), ("policy", Policy), ("default_scenario", Scenario)]:
        assert "valid choice" in words(submit(manager, page_url(north[Inbox]), **{field: south[row].pk})), field
    assert "valid choice" in words(submit(manager, list_url(Policy, "add"), name="P", inboxes=[south[Inbox].pk]))
    tried = manager.post("/admin/try-a-reply/", {"trial-inbox": south[Inbox].pk, "trial-reply": "Oi"})
    assert "valid choice" in tried.text

    asked = {"app_label": "conversations", "model_name": "conversationlabel", "field_name": "tag", "term": "side"}
    assert [found["text"] for found in manager.get("/admin/autocomplete/", asked).json()["results"]] == ["northside"]


def test_what_another_inbox_shares_is_read_but_not_changed(sign_in, north, south):
    manager = sign_in(roles=["Administrator"], inboxes=[north[Inbox]])
    Inbox.objects.filter(pk=south[Inbox].pk).update(agent=north[Agent])
    add_label(south[Conversation], "northside", source="staff")
    scenario = south[Scenario]
    scenario.policy = north[Policy]
    scenario.save()
    publish(scenario, now=timezone.now())
    Scenario.objects.update(policy=None)  # The draft has moved on, and the live version has not.

    for row in (north[Agent], north[Label], north[Policy]):
        page = manager.get(page_url(row)).text
        assert ("you can read it but not change it" in page, HUSH in page) == (True, False), row
        assert "southside" not in page + manager.get(list_url(type(row))).text
        assert [press(manager, row, view, post="yes").status_code for view in ("change", "delete")] == [403, 403]


def test_an_alarm_about_something_shared_is_announced_without_its_details(sign_in, north, south):
    manager = sign_in(roles=["Administrator"], inboxes=[north[Inbox]])
    Agent.objects.filter(pk=north[Agent].pk).update(kind="llm")  # With no provider of its own, it uses the oldest.
    for name in ("northside", "southside"):
        raise_alarm(Alarm.Kind.PROVIDER, name, HUSH, now=timezone.now())
    home = words(manager.get("/admin/"))
    assert f"A model provider is failing ({north[Provider].name}). Tell whoever" in home
    assert "southside" not in home
    alarm = Alarm.objects.get(kind="provider", subject="northside")
    assert (HUSH in read(manager, alarm), press(manager, alarm, "dismiss").status_code) == (False, 403)


def test_trials_are_in_no_list(boss, north):
    records = [models.Message, models.Turn, models.Attempt, models.ToolCall, models.Delivery]

    def listed():
        return [bool(boss.get(list_url(model)).context["cl"].result_list) for model in records]

    assert all(listed())
    Conversation.objects.update(is_trial=True)
    assert not any(listed())


def test_refusals_and_the_history_are_in_the_readers_language(hotel, boss, sign_in):
    portuguese = {"headers": {"Accept-Language": "pt-BR"}}
    attendant = sign_in(roles=["Attendant"])
    for url, status, text in [(list_url(Inbox), 403, "Você não tem acesso"), ("/admin/x/", 404, "não encontrada")]:
        page = attendant.get(url, **portuguese)
        assert (page.status_code, text in page.text, 'href="/admin/"' in page.text) == (status, True, True)

    submit(boss, page_url(hotel.inbox), delivery_url=f"{hotel.channel.url}?{HUSH}")
    history = words(sign_in(roles=["Editor"]).get(page_url(hotel.inbox, "history"), **portuguese))
    assert ("URL de entrega" in history, HUSH in history) == (True, False)
