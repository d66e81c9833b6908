"""Forms show what most people need. What is folded opens for an error, and survives a save."""

import re

import pytest

from conversations.models import Agent, Inbox
from plumbing.admin.display import list_url, page_url
from scenarios.models import CustomTool, Scenario
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import submit

pytestmark = pytest.mark.one_database


def unfolded(response):
    """The form's HTML, without its closed sections."""
    return re.sub(r'<details( class="r-fold")?>.*?</details>', "", response.text.partition('_form"')[2], flags=re.S)


def test_a_new_inbox_asks_for_little_besides_its_channel_s_settings(hotel, boss):
    form = boss.get(list_url(Inbox, "add")).context["adminform"]
    shown = [name for section in form if not section.is_collapsible for name in section.fields]
    always = [name for name in shown if "data-shown-for" not in form.form.fields[name].widget.attrs]
    assert always == ["name", "language", "channel", "mode", "agent", "default_scenario", "knowledge"]


def test_a_folded_section_opens_for_its_error_and_a_save_keeps_what_is_folded(hotel, boss):
    hotel.configure(sending_hours="09:00-17:00", retention_days=90, human_pacing=True, bot_names=["Lia"])
    page = unfolded(submit(boss, page_url(hotel.inbox), sending_hours="soon"))
    assert ('name="sending_hours"' in page, 'name="retention_days"' in page) == (True, False)

    submit(boss, page_url(hotel.inbox), name="Renamed")
    saved = Inbox.objects.values_list("name", "sending_hours", "retention_days", "human_pacing", "bot_names")
    assert saved.get(pk=hotel.inbox.pk) == ("Renamed", "09:00-17:00", 90, True, ["Lia"])


def test_kinds_for_specialists_are_folded_unless_one_is_chosen(hotel, boss):
    def kinds(url):
        return re.findall(r'name="kind" value="(\w+)"', unfolded(boss.get(url)))

    assert kinds(list_url(Agent, "add")) == ["llm", "faq"]
    assert "webhook" in kinds(page_url(Agent.objects.create(slug="own", name="Own", kind="webhook")))


def test_the_switch_is_offered_only_where_it_makes_sense_or_is_already_on(hotel, boss):
    def switches(url):
        return set(re.findall(r'name="only_when_asked" value="(\w+)"', boss.get(url).text))

    CustomTool.objects.create(slug="cancel_order", name="Cancel an order", url=hotel.agent.url)
    usual = {"web_search", "schedule_reminder", "cancel_order"}
    assert switches(list_url(Scenario, "add")) == usual

    scenario = make_scenario("strict", tools=["faq_lookup", "handoff"], only_when_asked={"handoff": True})
    assert switches(page_url(scenario)) == usual | {"handoff"}
    submit(boss, page_url(scenario), name="Stricter")
    assert Scenario.objects.values_list("name", "only_when_asked").get(slug="strict") == ("Stricter", {"handoff": True})
