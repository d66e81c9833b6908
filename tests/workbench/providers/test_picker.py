from dataclasses import replace
from html import unescape

import pytest
from django.urls import reverse

from plumbing.admin.display import list_url, page_url
from scenarios.llm import known_providers
from scenarios.models import Provider
from tests.support.peers import Answer, running_peer
from tests.workbench.admin.pages import submit
from workbench.providers import picker

pytestmark = pytest.mark.one_database

KEY = "sk-pasted-0123456789"


@pytest.fixture
def service(monkeypatch):
    """Every known provider, each under its own path of one scripted server."""
    with running_peer() as peer:
        local = [replace(one, base_url=f"{peer.url}/{one.key}") for one in known_providers.KNOWN_PROVIDERS]
        for module in (known_providers, picker):
            monkeypatch.setattr(module, "KNOWN_PROVIDERS", local)
        yield peer


def show_models(client, **fields):
    return client.post(reverse("workbench:provider-models"), {"service": "openai", "api_key": KEY, **fields})


def words(page):
    return unescape(page.text)


def listing(*models):
    return Answer(200, {"data": [{"id": one} if isinstance(one, str) else one for one in models]})


def test_only_models_that_chat_are_listed_and_nothing_is_stored(boss, service):
    service.script = [
        listing(
            *("models/b-flash", "a-mini", "a-mini-2026-01-31", "c-20260131", "d-research", "<b>"),
            *("text-embedding-3", "whisper-1", "a-mini-tts", "a-image-1", "a-realtime", "llama-guard"),
            {"id": "e", "capabilities": {"completion_chat": False}},
            {"id": "f", "active": False},
            {"id": "g", "architecture": {"output_modalities": ["text", "image"]}},
            {"id": "h", "supported_parameters": ["temperature"]},
            {"id": 7},
        )
    ]
    page = show_models(boss, base_url=f"{service.url}/left-from-another-service")
    assert page.context["models"] == ["<b>", "a-mini", "b-flash", "c-20260131", "d-research"]
    assert (service.requests[0].path, service.requests[0].headers["authorization"]) == (
        "/openai/models",
        f"Bearer {KEY}",
    )
    assert ("<b>" in page.text, KEY in page.text, Provider.objects.exists()) == (False, False, False)


def test_anthropic_s_list_is_asked_for_in_its_own_way(boss, service):
    service.script = [listing("claude")]
    show_models(boss, service="anthropic")
    [asked] = service.requests
    assert asked.path == "/anthropic/models?limit=1000"
    assert (asked.headers["x-api-key"], asked.headers["anthropic-version"]) == (KEY, "2023-06-01")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Answer(401, {"error": f"Incorrect API key provided: {KEY}"}), "OpenAI did not accept the key"),
        (Answer(400, [{"error": {"message": "Please pass a valid API key"}}]), "did not accept the key"),
        (Answer(429, {"error": {"code": "insufficient_quota"}}), "has no credit"),
        (Answer(400, {"error": {"message": "Your credit balance is too low"}}), "has no credit"),
        (Answer(503), "down or overloaded"),
        (Answer(404), "type the model's name"),
        (Answer(200, b"<html>"), "type the model's name"),
    ],
)
def test_a_failure_is_put_in_plain_words_and_a_name_can_be_typed(boss, service, answer, said, caplog):
    caplog.set_level("DEBUG")
    service.script = [answer]
    page = show_models(boss)
    assert (said in words(page), 'name="model"' in page.text, KEY in page.text + caplog.text) == (True, True, False)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"api_key": "sk-ant-123"}, "This is a key for Anthropic"),
        ({"api_key": ""}, "Paste your OpenAI key"),
        ({"service": ""}, "Choose the service"),
        ({"service": "other", "base_url": "nowhere"}, "Enter a full address"),
    ],
)
def test_nothing_is_sent_until_the_key_fits_the_service(boss, service, fields, said):
    assert (said in words(show_models(boss, **fields)), service.requests) == (True, [])


def test_a_stored_key_lists_its_own_service_s_models_and_no_other_s(boss, service):
    stored = Provider.objects.create(slug="a", name="A", base_url=f"{service.url}/openai", model="m", api_key=KEY)
    service.script = [listing("m")]
    assert show_models(boss, provider=stored.pk, api_key="").context["models"] == ["m"]
    assert "Enter the key again" in words(show_models(boss, provider=stored.pk, api_key="", service="groq"))
    assert len(service.requests) == 1


def test_a_key_is_pasted_once_though_the_form_comes_back(boss, service):
    url = list_url(Provider, "add")
    refused = submit(boss, url, service="mistral", api_key=KEY, secret_headers="")
    carried = {"carried_key": refused.context["adminform"].form.carried_key, "model": "small", "_test": ""}
    assert (KEY in refused.text, list(refused.context["adminform"].form.errors)) == (False, ["model"])
    assert "Paste your Groq key" in words(submit(boss, url, service="groq", **carried))
    saved = submit(boss, url, service="mistral", **carried)
    provider = Provider.objects.get()
    assert (provider.name, provider.base_url, provider.api_key) == ("Mistral", f"{service.url}/mistral", KEY)
    assert saved.redirect_chain == [(reverse("workbench:test-provider", args=[provider.pk]), 302)]


def test_a_name_follows_the_service_unless_staff_gave_it(boss, service):
    submit(boss, list_url(Provider, "add"), service="groq", api_key=KEY, model="m")
    url = page_url(Provider.objects.get())
    submit(boss, url, service="deepseek", api_key=KEY)
    assert Provider.objects.get().name == "DeepSeek"
    submit(boss, url, name="Ours")
    submit(boss, url, service="groq", api_key=KEY)
    assert Provider.objects.get().name == "Ours"
