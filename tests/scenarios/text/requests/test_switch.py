"""The switch "Only when the customer asks": in the gateway, the editor, the file and the API."""

import pytest
import yaml
from django.test import Client
from django.utils import timezone

from plumbing.admin.display import page_url
from scenarios.models import Scenario
from scenarios.publishing import publish, restore
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import _Form, read, submit, words
from tests.workbench.configuration.commands import bakery, dump, load, refusal, writes_of
from tests.workbench.desk.test_why import why

pytestmark = pytest.mark.one_database


def may_search(chat):
    answer = chat.tool("web_search", query="festa").json()
    assert answer["ok"] or answer["error"]["code"] == "not_asked"
    return answer["ok"]


def switches(slug="town"):
    return Scenario.objects.get(slug=slug).only_when_asked


def test_a_remark_is_refused_audited_and_explained_and_a_yes_to_the_offer_is_not(hotel, searxng, boss):
    chat = hotel.chat()
    chat.say("o robô se enganou nessa busca")
    assert "offer to use it" in chat.tool("web_search", query="festa").json()["error"]["message"]
    assert chat.tool("faq_lookup", query="garagem").json()["ok"]
    assert ([call["status"] for call in chat.record["tool_calls"]], searxng.requests) == (["refused", "ok"], [])
    chat.reply("Desculpe. Quer que eu pesquise de novo?")
    assert "The customer did not seem to be asking for anything" in words(why(boss))
    chat.say("sim")
    assert may_search(chat)


def test_a_request_stands_through_a_clarifying_question_until_it_is_answered(hotel, searxng):
    chat = hotel.chat()
    chat.say("vê se tem festa na cidade")
    chat.reply("Em qual cidade?")
    chat.say("Lages")
    assert may_search(chat)
    chat.reply("Tem, sim.")
    chat.say("adoro Lages")
    assert not may_search(chat)


def test_a_batch_asks_unless_a_later_part_takes_it_back(hotel, searxng):
    for last, expected in [("tô sem planos", True), ("deixa, já achei", False)]:
        chat = hotel.chat()
        chat.post("procura uma festa")
        chat.say(last)
        assert may_search(chat) is expected


def test_an_event_asks_for_nothing(hotel, searxng):
    chat = hotel.chat()
    chat.say("tem festa hoje?")
    chat.reply("Qual cidade?")
    chat.act("events", text="Pode pesquisar a festa?")
    assert not may_search(chat)


def test_in_a_group_only_the_speaker_s_words_and_what_they_quote_count(searxng, group):
    group.writes("Bruno", "alguém sabe se tem festa?")
    group.asks("Ana", "esse robô pesquisa tudo")
    assert not may_search(group)
    group.reply("Quer que eu pesquise a festa?")
    offer = group.deliveries()[-1]["id"]
    group.asks("Caio", "sim")
    assert not may_search(group)
    group.reply("Certo.")
    group.asks("Bruno", "sim", reply_to=offer)
    assert may_search(group)
    group.reply("Achei.")
    group.asks("Ana", "pode")
    assert may_search(group)


def test_any_tool_can_wait_and_search_need_not(hotel, searxng):
    hotel.inbox.tools.create(slug="orders", name="Pedidos", description="D", url=searxng.url)
    flipped = {"orders": True, "web_search": False}
    hotel.configure(default_scenario=make_scenario("shop", tools=list(flipped), only_when_asked=flipped))
    chat = hotel.chat()
    chat.say("meu pedido chegou")
    assert (chat.tool("orders").json()["error"]["code"], may_search(chat)) == ("not_asked", True)


def test_staff_flip_it_in_the_editor_and_can_see_and_undo_that(hotel, boss):
    scenario = make_scenario("town", tools=["faq_lookup"])
    assert "set up web search" in read(boss, scenario)
    submit(boss, page_url(scenario), tools=["faq_lookup", "web_search"])
    assert switches() == {}
    assert "Search the web (only when the customer asks)" in read(boss, publish(scenario, now=timezone.now()))

    refused = submit(boss, page_url(scenario), only_when_asked=["faq_lookup", "handoff"], name="")
    assert _Form(refused.text).values["only_when_asked"] == ["faq_lookup"]
    submit(boss, page_url(scenario), only_when_asked=["faq_lookup", "handoff"])
    assert switches() == {"faq_lookup": True, "web_search": False}
    assert "only when the customer asks" in words(boss.get(page_url(scenario, "history"))).lower()
    restore(scenario.versions.get(number=2), now=timezone.now())
    assert switches() == {}


def test_a_colleague_s_flip_survives_a_page_that_was_opened_before_it(hotel, boss, searxng):
    url = page_url(Scenario.objects.get(slug="town"))
    page = boss.get(url)
    assert "set up web search" not in page.text
    submit(boss, url, only_when_asked=[])
    boss.post(url, _Form(page.text).values | {"description": "Mine"})
    assert (switches(), Scenario.objects.get(slug="town").description) == ({"web_search": False}, "Mine")


def test_the_api_keeps_only_what_differs_from_the_defaults(hotel):
    def edit(**fields):
        api = Client(headers={"Authorization": f"Bearer {hotel.key}"})
        return api.patch("/api/v1/scenarios/internet", fields, content_type="application/json").json()

    flipped = {"faq_lookup": True, "web_search": True, "handoff": True}
    assert edit(tools=["faq_lookup", "web_search"], only_when_asked=flipped)["only_when_asked"] == {"faq_lookup": True}
    assert "no tool called serch" in edit(only_when_asked={"serch": True})["error"]["message"]
    assert "only_when_asked" in edit(only_when_asked=["faq_lookup"])["error"]["message"]
    assert edit(tools=["web_search"])["only_when_asked"] == {}


def test_the_file_carries_it(db):
    file = bakery()
    file["scenarios"][0] |= {"tools": ["web_search"], "only_when_asked": {"web_search": False}}
    arms = [{"scenario": "counter", "weight": 1, "content": content} for content in ({}, {"only_when_asked": {}})]
    load(file | {"experiments": [{"slug": "eager", "inbox": "shop", "arms": arms}]})
    dumped = yaml.safe_load(dump())
    assert dumped["scenarios"][0]["only_when_asked"] == {"web_search": False}
    assert dumped["experiments"][0]["arms"][1]["content"] == {"only_when_asked": {}}
    assert writes_of(lambda: load(dump())) == []
    file["scenarios"][0]["only_when_asked"] = ["web_search"]
    assert "a mapping of names to true or false" in refusal(file)[0]
