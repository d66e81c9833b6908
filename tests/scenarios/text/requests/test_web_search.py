from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardrails.case import Case, ToolResult
from guardrails.rules import Rules
from guardrails.runner import run_guards
from scenarios.tools.definitions import trim_to_evidence
from scenarios.tools.web_search.query import LONGEST_QUERY, clean_query
from tests.scenarios.text.requests.conftest import LINK, PAGE, found
from tests.support.peers import Answer
from tests.workbench.admin.pages import words
from tests.workbench.desk.test_why import why

pytestmark = pytest.mark.one_database


@pytest.fixture
def chat(hotel, searxng):
    chat = hotel.chat()
    chat.say("quando é a festa?")
    return chat


@pytest.mark.parametrize(
    ("language", "query", "cleaned"),
    [
        ("pt", "@5511999 pesquisa aí pra mim [cotação do dólar] pfv", "cotação do dólar"),
        ("pt", "Oi, robô, vc consegue ver se amanhã é feriado?", "se amanhã é feriado"),
        ("pt", "Bia previsão do tempo, Bia", "previsão do tempo"),
        ("pt", "robô pesquisa sobre pinhão", "pinhão"),
        ("pt", "pesquisa eleitoral 2030", "pesquisa eleitoral 2030"),
        ("pt", "robô aspirador", "robô aspirador"),
        ("pt", "Bia Haddad ranking", "Bia Haddad ranking"),
        ("pt", "Bia, pesquisa aí!", ""),
        ("en", "hey bot can you look up C++ books, please", "C++ books"),
        ("en", '!!g :fr <3 !images ?wp (!yt) "cats at 10:30', "g fr 3 images wp yt cats at 10:30"),
        ("en", 'Google stock "all time high"', 'Google stock "all time high"'),
        ("pt", "situação do CPF 529.982.247-25 de ana@example.com", "situação do CPF de"),
        ("pt", "operadora +55 (11) 98765-4321 ou (11) 3333-4444", "operadora ou"),
        ("pt", "ônibus CEP 01310-100 em 2030-03-12 10:30", "ônibus CEP 01310-100 em 2030-03-12 10:30"),
        ("pt", "feriados 2030 2031 2032 rastreio AA123456789BR", "feriados 2030 2031 2032 rastreio AA123456789BR"),
        ("es", "búscame en internet vuelos a Lima porfa", "vuelos a Lima"),
    ],
)
def test_a_query_is_cleaned(language, query, cleaned):
    assert clean_query(query, language, names=["Bia"]) == cleaned


@given(st.lists(st.sampled_from([*'!:<?[(@"*, \n\xa0\u2003\x85', "g", "pesquisa aí", "Bia", "x" * 200]) | st.text()))
def test_no_word_of_a_query_is_one_of_searxng_s_operators(parts):
    cleaned = clean_query("".join(parts), "pt", names=["Bia"])
    assert len(cleaned) <= LONGEST_QUERY
    assert not any(word[0] in "!:<?" for word in cleaned.split())


def test_a_search_is_asked_in_the_inbox_s_language_and_its_results_are_bounded(chat, searxng):
    odd = [None, {"url": "javascript:alert(1)"}, {"title": "No link"}, PAGE, PAGE]
    searxng.script = [found(*odd, *({"url": f"https://example.org/{n}", "content": "a " * 999} for n in range(30)))]
    pages = chat.tool("web_search", query="pesquisa aí festa & pinhão").json()["result"]
    asked = urlsplit(searxng.requests[0].path)
    expected = {"q": "festa & pinhão", "format": "json", "language": "pt-BR", "safesearch": "1"}
    assert (asked.path, dict(parse_qsl(asked.query))) == ("/search", expected)
    assert pages[0] == {"title": PAGE["title"], "url": LINK, "snippet": PAGE["content"]}
    assert [len(page["snippet"]) for page in pages[1:]] == [500] * 4


def test_a_found_link_is_sent_and_an_invented_one_is_held(chat, boss):
    chat.tool("web_search", query="festa")
    assert chat.reply("Veja https://festa.example.org/ingressos") == "retry"
    assert chat.reply(f"Veja {LINK}") == "accepted"
    assert "These pages are not the business's" in words(why(boss))


@pytest.mark.parametrize(
    ("reply", "held_for"),
    [
        (f"Vai de 12 a 15 de junho, às 18h: {LINK}", []),
        ("Começa às 18h.", ["unsupported_time"]),
        (f"Começa às 19h: {LINK}", ["unsupported_time"]),
        (f"A diária custa R$ 99, com 30% de desconto: {LINK}", ["unsupported_money", "unsupported_percent"]),
        (f"Ligue (11) 98888-7777. {LINK}", ["unsupported_phone"]),
        (f"O cancelamento é gratuito. {LINK}", ["unsupported_rule"]),
    ],
)
def test_a_stranger_s_page_supports_only_harmless_values_and_only_beside_its_link(reply, held_for):
    call = ToolResult("web_search", {}, [{"title": PAGE["title"], "url": LINK, "snippet": PAGE["content"]}])
    verdict = run_guards(Case("pt", reply, tool_results=[trim_to_evidence(call, reply, "pt")]), Rules())
    assert [finding.code for finding in verdict.findings] == held_for


def test_each_failure_names_its_cause(chat, searxng, settings):
    def error(query):
        return chat.tool("web_search", query=query).json()["error"]["message"]

    causes = {
        "search.formats": Answer(403, b"<h1>Forbidden</h1>"),
        "limiter": Answer(429),
        "not SearXNG's JSON": Answer(200, b"<html>"),
        "front page": Answer(200, {"results": 3}),
        "HTTP 502": Answer(502),
        "did not answer": found(unresponsive_engines=[["google", "timeout"]]),
    }
    searxng.script = [*causes.values(), found()]
    for cause in causes:
        assert cause in error(cause)
    assert chat.tool("web_search", query="nada").json() == {"ok": True, "result": []}
    assert "no subject" in error("@bot []")
    settings.SEARXNG_URL = ""
    assert "must set ROTEIRO_SEARXNG_URL" in error("festa")


def test_a_price_from_the_web_is_held_in_a_live_turn_and_sought_in_the_business_s_own_knowledge(chat):
    chat.tool("web_search", query="diária")
    assert chat.reply(f"A diária custa R$ 99: {LINK}") == "retry"
    assert "Look it up with faq_lookup, " in chat.turn["correction"]
