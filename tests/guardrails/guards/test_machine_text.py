import pytest

from guardrails.verdict import Effect
from tests.guardrails.helpers import verdict_on


def found_in(reply, language="pt", **parts):
    findings = verdict_on(reply, language=language, **parts).findings
    return [(finding.code, finding.effect) for finding in findings if finding.guard == "machine_text"]


@pytest.mark.parametrize(
    "reply",
    [
        "⏳ Retrying in 4.0s (attempt 2/5)...",
        "Rate limited. Waiting 9s",
        "🔧 Running tool: list_rooms\nCompressing context…",
        "Gateway shutting down",
        "Tentando novamente em 3s...",
    ],
)
def test_a_status_line_is_dropped(reply):
    assert found_in(reply) == [("status_line", Effect.DROP)]


def test_a_status_line_in_spanish_is_dropped():
    assert found_in("Ejecutando la herramienta buscar_mesa", language="es") == [("status_line", Effect.DROP)]


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("error_text", "Compressing context…\nTemos mesa livre."),
        ("error_text", "HTTP 502: no healthy host"),
        ("error_text", "ValueError: bad month"),
        ("error_text", "Ops, algo deu errado. Tente novamente."),
        ("error_text", "Lo siento, ha ocurrido un error al procesar tu mensaje."),
        ("error_text", "Handshake with the peer was refused"),
        ("stack_trace", 'Traceback (most recent call last):\n  File "bot.py", line 3'),
        ("raw_data", 'Veja: {"mesas": 2}'),
        ("raw_data", "reservar_mesa(pessoas=2)"),
        ("raw_data", "<tool_call>menu</tool_call>"),
        ("control_token", "NO_REPLY"),
        ("control_token", "(empty)"),
        ("control_token", "Até logo!<|eot_id|>"),
        ("placeholder", "Bom dia, {{cliente}}!"),
        ("placeholder", "Bom dia, [NOME DO CLIENTE]!"),
        ("placeholder", "See you on <insert date>."),
        ("placeholder", "Bom dia, %s!"),
        ("placeholder", "Seu garçom: None"),
        ("placeholder", "Fica R$ undefined."),
        ("placeholder", "Ligue para XXXX-XXXX."),
        ("reasoning", "<think>mesa</think> Claro!"),
        ("reasoning", "O usuário quer uma mesa. Claro!"),
        ("reasoning", "Okay, the user is asking about tables."),
    ],
)
def test_machine_text_is_held(code, reply):
    assert found_in(reply) == [(code, Effect.RETRY)]


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "⏳ Um momento — vou verificar."),
        ("pt", "⚠️ Atenção: a piscina fecha cedo"),
        ("pt", "Desculpe, houve um erro. A mesa é a da janela."),
        ("pt", "Veja o [endereço](https://bar.example/mapa)."),
        ("pt", "00020126330014BR.GOV.BCB.PIX0111123456789015204000053039865802BR5903Bar6005NATAL62070503***6304A1B2"),
        ("pt", "Mande a data no formato XX/XX."),
        ("pt", "Preencha assim:\nNome: [seu nome]\nDia: [data]"),
        ("pt", "Cartão XXXX-XXXX-4410, camiseta XXXL."),
        ("pt", "[NOVIDADE] Agora temos sobremesa <3"),
        ("pt", "O paciente quer vir de manhã?"),
        ("en", "Allergies: None. None of the dishes has nuts."),
        ("en", "If you see HTTP 503, reload the page."),
        ("es", "Perdona el error, era el martes."),
    ],
)
def test_an_ordinary_reply_passes(language, reply):
    assert found_in(reply, language) == []


def test_an_error_that_the_customer_reported_may_be_explained_but_not_echoed():
    asked = "o site mostra HTTP 500"
    assert not found_in("O HTTP 500 foi uma falha nossa, e o site já voltou ao normal.", asked=asked)
    assert found_in("HTTP 500", asked=asked)


def test_a_customer_who_writes_english_may_be_told_of_a_failure_in_english():
    assert not found_in("Your payment failed, I am afraid.", asked="what is the problem with my card?")


def test_a_quotation_passes_but_a_template_or_a_failure_does_not():
    article = "Cada fatura traz {cliente} no topo."
    assert not found_in(article, result={"answer": article})
    assert found_in(article, instructions=article)
    assert found_in("HTTP 502: no healthy host", result="HTTP 502: no healthy host")
    assert found_in("NO_REPLY", result="NO_REPLY", instructions="NO_REPLY")
