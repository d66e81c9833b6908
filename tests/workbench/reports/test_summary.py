"""Goals, cost and the largest causes on the home page."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from conversations.labels import add_label
from conversations.models import Attempt, Label, ToolCall
from plumbing.admin.display import page_url
from scenarios.llm import transport
from scenarios.models import CustomTool, Provider
from tests.conversations.agents.conftest import fallback, model  # noqa: F401
from tests.guardrails.meaning.test_live import GOOD, SUPPORTED, checker  # noqa: F401
from tests.support.peers import Answer, completion
from tests.workbench.admin.pages import submit, words
from tests.workbench.configuration.commands import load
from tests.workbench.dashboard.test_dashboard import behind, chat_that_says

# ruff: noqa: F811


def headline(client, title, **query):
    return {each.title: each for each in client.get("/admin/", query).context["summary"].headlines}.get(title)


def cost(client):
    found = headline(client, "AI cost")
    return found.text, found.note


def set_prices(slug, currency, read, cached, written):
    prices = {"input_price": read, "cached_input_price": cached, "output_price": written}
    Provider.objects.filter(slug=slug).update(currency=currency, **prices)


def using(answer, read, cached, written):
    usage = {"prompt_tokens": read, "completion_tokens": written, "prompt_tokens_details": {"cached_tokens": cached}}
    return Answer(200, answer.body | {"usage": usage})


def test_each_call_of_one_attempt_has_its_own_providers_price(hotel, boss, model, fallback, checker, monkeypatch):
    monkeypatch.setattr(transport, "_USUAL_PAUSE_SECONDS", 0)
    model.script = [using(completion(calls=[("faq_lookup", {"query": "garagem"})]), 1_000_000, 400_000, 100_000)]
    model.otherwise = lambda request: Answer(401, {})
    fallback.script = [using(completion(GOOD), 2_000_000, 0, 0)]
    checker.script = [SUPPORTED]
    assert chat_that_says(hotel, "car", "onde deixo o carro?").heard() == [GOOD]
    assert Attempt.objects.count() == 1
    assert cost(boss)[0] == ""

    set_prices("main", "USD", 1, None, 10)
    set_prices("judge", "USD", 0, 0, 0)
    assert cost(boss) == (
        "$1.60, in part",
        "Not counted: the cached tokens of “Main”, which have no price; “Spare”, which has no prices",
    )
    set_prices("main", "USD", 1, 0.1, 10)
    set_prices("spare", "BRL", 2.5, None, 9)
    set_prices("judge", "USD", 1000, None, 10_000)
    assert cost(boss) == ("R$5.00 and $1.81", "of replies to customers, at today's prices")
    assert behind(boss, headline(boss, "AI cost").url) == {"car"}

    Attempt.objects.update(model_calls="", input_tokens=100, cached_tokens=0, output_tokens=0)  # As 0.1.0 stored it.
    assert cost(boss)[0] == "<R$0.01"
    hotel.configure_agent(fallback_provider=None)
    Provider.objects.get(slug="spare").delete()
    assert cost(boss) == ("", "Not counted: a provider that was deleted")


def test_a_provider_that_reports_no_tokens_does_not_look_free(hotel, boss, model):
    set_prices("main", "USD", 1, 1, 1)
    model.script = [using(completion("Olá!"), 0, 0, 0)]
    chat_that_says(hotel, "hello", "oi")
    assert cost(boss) == ("", "Not counted: calls for which “Main” reported no tokens")


def test_goals_causes_and_an_outside_agent(hotel, boss, sign_in):
    CustomTool.objects.create(slug="book", name="Book", url=hotel.agent.url, success_label="booked")
    sold, regular, curious = (chat_that_says(hotel, id, "Tem heliponto?") for id in ("sold", "regular", "curious"))
    for chat in (regular, curious):
        chat.tool("faq_lookup", query="heliponto")
        chat.reply(type="handoff")
    ToolCall.objects.filter(conversation=regular.row).update(tool="book")
    add_label(curious.row, "curious", source="staff")
    submit(boss, page_url(add_label(sold.row, "sold", source="staff")), is_goal="on")
    goals = headline(boss, "Goals reached")
    assert (goals.text, behind(boss, goals.url)) == ("2", {"sold", "regular"})
    assert cost(boss) == ("", "Not counted: the outside agent, which has its own bill")

    causes = boss.get(reverse("workbench:largest-causes"))
    assert "Tem heliponto?" in causes.text
    assert boss.get(causes.context["summary"].causes[0][1]).status_code == 200
    earlier = {"until": timezone.now().date() - timedelta(days=2)}
    assert "Nothing to improve" in boss.get(reverse("workbench:largest-causes"), earlier).text
    assert headline(boss, "Goals reached", **earlier).text == "0"
    assert "not among the last 90 days" in words(boss.get("/admin/", {"until": "0001-01-01"}))

    attendant = sign_in(roles=["Attendant"])
    assert headline(attendant, "AI cost") is None
    assert "Largest causes" not in words(attendant.get("/admin/"))
    Label.objects.update(is_goal=False)
    assert headline(attendant, "Goals reached").text == "1"


@pytest.mark.one_database
def test_prices_are_typed_with_a_comma_or_a_point(boss):
    entry = {"slug": "main", "base_url": "http://127.0.0.1:1/v1", "model": "big", "currency": "USD"}
    load({"format": 1, "providers": [entry | {"input_price": 0.075, "output_price": 2}]})
    url = page_url(Provider.objects.get())
    assert 'value="0,075"' in boss.get(url, headers={"Accept-Language": "pt-BR"}).text
    for typed, price in {"0,15": 0.15, "1.250": 1.25, "1.200,5": 1200.5, "1,200.5": 1200.5, "0": 0}.items():
        submit(boss, url, input_price=typed, currency="brl")
        assert Provider.objects.values_list("input_price", "currency").get() == (price, "BRL")
    for name, typed in [*(("input_price", one) for one in ("-1", "1,2,3", "nan", "")), ("currency", "R$")]:
        assert name in submit(boss, url, **{name: typed}).context["adminform"].form.errors
