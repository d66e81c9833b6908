"""Staff change the agent without a developer: an editor drafts, and a publisher publishes and rolls back."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.peers import completion, running_peer

BAKERY = """
format: 1
providers: [{slug: main, base_url: "%s/v1", model: any}]
agents: [{slug: bot, kind: llm}]
scenarios:
  - {slug: counter, name: Balcão, instructions: "Responda: Pois não?"}
  - {slug: bread, name: Pães, instructions: "Responda: Temos pão quente.", keywords: [pão]}
inboxes:
  - {slug: site, name: Padaria, channel: webchat, language: pt, agent: bot, default_scenario: counter,
     scenarios: [bread], debounce_seconds: 0}
rehearsals: [{slug: bread, name: Pão quente, inbox: site, messages: ["tem pão?"], scenario: bread, says: [pão quente]}]
"""


def obedient_model(request):
    """Says what its instructions tell it to, so each reply shows which version ran."""
    if "response_format" in request.json:
        return completion(json.dumps({"keywords": ["bolo", "torta"], "examples": ["Fazem doce de festa?"]}))
    return completion(request.json["messages"][0]["content"].partition("Responda: ")[2].splitlines()[0])


@pytest.mark.browser
def test_from_a_clone_to_a_live_reply_and_back(installation, open_page):
    with running_peer() as model:
        model.otherwise = obedient_model
        installation.serve_with(BAKERY % model.url, staff={"editor": "Editor", "publisher": "Publisher"})

        def customer_hears(question, answer):
            visitor = open_page(f"{installation.url}/chat/site")
            visitor.get_by_role("textbox").fill(question)
            visitor.keyboard.press("Enter")
            expect(visitor.locator(".message.bot")).to_contain_text(answer)

        editor = installation.sign_in(open_page, "editor")
        editor.get_by_role("link", name="Cenários").first.click()
        editor.get_by_role("row").filter(has_text="Pães").get_by_role("button", name="Duplicar").click()
        editor.locator("#id_name").fill("Encomendas")
        editor.locator("#id_instructions").fill("Responda: Qual é o sabor?")
        editor.get_by_role("checkbox", name="Padaria").check()
        editor.get_by_role("button", name="Remover pão").click()
        editor.get_by_role("button", name="Sugerir").click()
        editor.get_by_role("checkbox", name="bolo").check()
        editor.get_by_role("button", name="Adicionar").click()
        expect(editor.locator("textarea[name=keywords]")).to_have_value("bolo")
        editor.get_by_label("Escreva como um cliente").fill("quero um bolo")
        editor.keyboard.press("Enter")
        expect(editor.get_by_role("log")).to_contain_text("Qual é o sabor?")
        expect(editor.get_by_role("button", name="Publicar")).to_have_count(0)
        customer_hears("quero um bolo", "Pois não?")

        publisher = installation.sign_in(open_page, "publisher")

        def publish(note):
            publisher.get_by_role("button", name="Publicar…").click()
            expect(publisher.locator("#publish_form")).to_contain_text("Padaria")
            publisher.locator("#id_note").fill(note)
            publisher.get_by_role("button", name="Publicar", exact=True).click()  # Once the rehearsal has passed.

        publisher.goto(editor.url)
        publish("Primeira versão")
        customer_hears("quero um bolo", "Qual é o sabor?")
        publisher.locator("#id_instructions").fill("Responda: Para quando é?")
        publish("Pergunta a data")
        customer_hears("quero um bolo", "Para quando é?")

        publisher.get_by_role("link", name="Histórico").click()
        publisher.get_by_role("article").filter(has_text="Primeira versão").get_by_role("button").click()
        customer_hears("quero um bolo", "Qual é o sabor?")
