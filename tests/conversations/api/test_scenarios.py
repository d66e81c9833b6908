import re

import pytest
from django.test import Client
from django.utils import timezone

from scenarios.models import Scenario
from scenarios.publishing import restore


@pytest.fixture
def api(hotel):
    return Client(headers={"Authorization": f"Bearer {hotel.key}"})


def edit(api, slug, /, **fields):
    return api.patch(f"/api/v1/scenarios/{slug}", fields, content_type="application/json")


def routed(hotel, text):
    return hotel.api("inboxes/hotel/route", {"text": text}).json()


def test_an_edit_goes_live_only_when_published_and_can_be_undone(hotel, api):
    assert edit(api, "booking", keywords=["pacote; Pacote", " promoção "]).json()["keywords"] == ["pacote", "promoção"]
    assert routed(hotel, "tem pacotes?") == {"scenario": "general", "reason": "default", "matched": []}

    assert [hotel.api("scenarios/booking/publish", {}).json()["version"] for _ in range(2)] == [2, 2]
    assert routed(hotel, "tem pacotes?") == {"scenario": "booking", "reason": "keyword", "matched": ["pacote"]}

    assert restore(Scenario.objects.get(slug="booking").versions.get(number=1), now=timezone.now()).number == 3
    assert [routed(hotel, text)["scenario"] for text in ("tem pacotes?", "reservar")] == ["general", "booking"]


def test_a_turn_keeps_the_version_that_it_started_with(hotel, api):
    chat = hotel.chat()
    chat.say("quero reservar")
    edit(api, "booking", instructions="O sinal é de R$ 120.", tools=[])
    hotel.api("scenarios/booking/publish", {})
    assert chat.tool("faq_lookup", query="sinal").json()["ok"]
    assert chat.reply("O sinal é de R$ 90.") == "accepted"


def test_disabling_takes_effect_at_once(hotel, api):
    edit(api, "booking", enabled=False)
    assert routed(hotel, "reservar")["scenario"] == "general"


def test_priority_decides_between_keywords(hotel, api):
    edit(api, "internet", priority=5)
    hotel.api("scenarios/internet/publish", {})
    assert routed(hotel, "quero reservar com wi-fi")["scenario"] == "internet"


def test_a_version_cannot_be_changed(hotel):
    with pytest.raises(ValueError, match="frozen"):
        Scenario.objects.get(slug="booking").live_version.save()


@pytest.mark.parametrize("name", ["🏖️", "Promoção de verão " * 7])
def test_any_name_gets_a_short_ascii_slug_of_its_own(hotel, name):
    slugs = [hotel.api("scenarios", {"name": name, "instructions": "Ajude."}).json()["slug"] for _ in range(2)]
    assert len(set(slugs)) == 2
    assert all(re.fullmatch("[a-z0-9-]{1,64}", slug) for slug in slugs)


@pytest.mark.parametrize(
    "change",
    [
        {"tools": ["teleport"]},
        {"instructions": "x" * 100_001},
        {"slug": "general"},
        {"keywords": "vaga"},
        {"instructions": "Olá, {{ custmer_name }}"},
    ],
)
def test_a_bad_edit_names_its_field(api, change):
    response = edit(api, "booking", **change)
    assert (response.status_code, [response.json()["error"]["field"]]) == (400, list(change))


def test_a_tool_that_the_instructions_mention_cannot_be_taken_away(api):
    assert edit(api, "booking", instructions="Use add_label.").status_code == 200
    assert "add_label, which is not enabled" in edit(api, "booking", tools=[]).json()["error"]["message"]


def test_only_a_scenario_that_nothing_depends_on_is_deleted(hotel, api):
    hotel.chat().say("quero reservar")
    statuses = [api.delete(f"/api/v1/scenarios/{slug}").status_code for slug in ("general", "booking", "internet")]
    assert statuses == [409, 409, 204]
    assert [scenario["slug"] for scenario in hotel.api("scenarios").json()["results"]] == ["booking", "general"]
