"""On their phones, an attendant answers what the bot could not, and a publisher teaches it for the next customer."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.peers import completion, running_peer

CLINIC = """
format: 1
providers: [{slug: main, base_url: "%s/v1", model: any}]
agents: [{slug: bot, kind: llm}]
knowledge: [{slug: clinic, name: Clínica, articles: [{question: "Tem garagem?", answer: Temos garagem coberta.}]}]
scenarios: [{slug: front, name: Recepção, instructions: Ajude o paciente., tools: [faq_lookup]}]
inboxes:
  - {slug: site, name: Clínica, channel: webchat, language: pt, agent: bot, default_scenario: front,
     knowledge: [clinic], debounce_seconds: 0}
"""
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True}
QUESTION = "Quanto custa o clareamento?"
ANSWER = "O clareamento custa R$ 650,00."


def guessing_model(request):
    """Looks the question up and repeats the price that it finds. When it finds none, it invents one."""
    found = [message["content"] for message in request.json["messages"] if message["role"] == "tool"]
    if not found:
        return completion(calls=[("faq_lookup", {"query": QUESTION})])
    price = re.search(r"R\$ \d+,\d\d", found[-1])
    return completion(f"Fica em {price[0] if price else 'R$ 987,00'}.")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.browser
def test_from_a_held_reply_to_the_bot_knowing_the_answer(installation, open_page):
    def new_visitor_asks():
        visitor = open_page(f"{installation.url}/chat/site", **PHONE)
        visitor.get_by_role("textbox").fill(QUESTION)
        visitor.get_by_role("button", name="Enviar").tap()
        return visitor

    with running_peer() as model:
        model.otherwise = guessing_model
        installation.serve_with(CLINIC % model.url, staff={"ana": "Attendant", "bia": "Publisher"})
        first = new_visitor_asks()
        expect(first.get_by_role("log")).to_contain_text("alguém da nossa equipe")

        ana = installation.sign_in(open_page, "ana", **PHONE)
        ana.get_by_role("link", name="Ver quem está esperando").tap()
        card = ana.locator(".r-queue-card").filter(has_text=QUESTION)
        expect(card).to_contain_text("O robô afirmou algo sem fonte")
        assert fits(ana)
        card.get_by_role("link").tap()
        expect(ana.get_by_role("log").locator("mark").last).to_have_text("R$ 987,00")

        ana.get_by_role("link", name="Por quê?").last.tap()
        expect(ana.locator("#content")).to_contain_text("Consultar a base de conhecimento")
        expect(ana.locator("#content")).to_contain_text("O valor R$ 987,00 não está em nada que o robô consultou")
        assert fits(ana)
        ana.get_by_role("link", name="Voltar para a conversa").tap()

        ana.get_by_label("Responder ao cliente").fill(ANSWER)
        ana.get_by_role("button", name="Enviar", exact=True).tap()
        expect(first.locator(".message.staff")).to_contain_text(ANSWER)
        expect(first.get_by_role("log")).not_to_contain_text("987")

        bia = installation.sign_in(open_page, "bia", **PHONE)
        bia.goto(ana.url)
        bia.get_by_role("link", name="Ensinar esta resposta ao robô").tap()
        expect(bia.get_by_label("Pergunta", exact=True)).to_have_value(QUESTION)
        expect(bia.get_by_label("Resposta", exact=True)).to_have_value(ANSWER)
        assert fits(bia)
        bia.get_by_role("button", name="Salvar").tap()
        expect(bia.get_by_text("Agora o robô encontra esta resposta")).to_be_visible()

        expect(new_visitor_asks().locator(".message.bot")).to_contain_text("Fica em R$ 650,00.")
