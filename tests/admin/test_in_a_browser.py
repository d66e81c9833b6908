"""What only a browser can show: the scripts, and the layout on a phone."""

import pytest
from playwright.sync_api import expect

from conversations.models import Agent, Conversation
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from scenarios.models import Scenario


@pytest.fixture
def phone(browser, live_server, boss):
    context = browser.new_context(base_url=live_server.url, viewport={"width": 390, "height": 844}, locale="pt-BR")
    context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert errors == []


def test_a_receptionist_answers_from_the_queue(desk, phone):
    chat = desk.chat()
    chat.say("quero falar com um atendente " + "a" * 300)
    phone.goto(list_url(Conversation) + "?waiting=yes")
    phone.get_by_role("link", name="Ana").click()
    phone.get_by_label("Responder ao cliente").fill("Oi, Ana!")
    phone.get_by_role("button", name="Assumir").click()
    expect(phone.get_by_text("A conversa é sua")).to_be_visible()
    phone.get_by_role("button", name="Enviar", exact=True).click()  # What was typed has outlived the other button.

    expect(phone.locator(".r-from-staff")).to_contain_text("Oi, Ana!")
    expect(phone.get_by_label("Responder ao cliente")).to_be_empty()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    desk.wait()
    assert chat.heard("staff") == ["Oi, Ana!"]


def test_an_agents_form_shows_only_the_fields_of_its_kind(phone):
    phone.goto(list_url(Agent, "add"))
    phone.get_by_label("Seu próprio agente").check()
    expect(phone.locator("#id_url")).to_be_visible()
    expect(phone.locator("#id_provider")).to_be_hidden()
    phone.get_by_label("Modelo de linguagem").check()
    expect(phone.locator("#id_url")).to_be_hidden()
    expect(phone.locator("#id_provider")).to_be_visible()


def test_enter_in_a_scenarios_form_saves_without_publishing(phone):
    phone.goto(page_url(Scenario.objects.get(slug="booking")))
    phone.locator("#id_name").fill("Reservas")
    phone.keyboard.press("Enter")
    expect(phone.get_by_text("Rascunho salvo")).to_be_visible()
    phone.get_by_role("button", name="Publicar", exact=True).click()
    expect(phone.get_by_text("Publicado como versão 2")).to_be_visible()


def test_a_reply_is_tried_against_a_policy_before_it_is_saved(phone):
    phone.goto(list_url(Policy, "add"))
    phone.locator("#id_trial-reply").fill("Claro, meu bem!")
    phone.get_by_role("button", name="Verificar esta resposta").click()
    expect(phone.get_by_role("status")).to_contain_text("Enviada")

    phone.get_by_label("Frases proibidas").fill("meu bem")
    expect(phone.get_by_role("status")).to_be_empty()
    phone.get_by_role("button", name="Verificar esta resposta").click()
    expect(phone.get_by_role("status")).to_contain_text("Retida")
    assert not Policy.objects.exists()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
