import pytest

from guardrails.case import Case, HistoryMessage, ToolResult
from guardrails.rules import Rules
from guardrails.runner import run_guards
from tests.guardrails.helpers import case_of, verdict_on

BOOKED = "Your booking is confirmed."


def is_unsupported(reply, **parts):
    return "unsupported_action" in [finding.code for finding in verdict_on(reply, **parts).findings]


@pytest.mark.parametrize(
    ("language", "reply", "tool"),
    [
        ("pt", "Cancelei seu pedido.", "cancelarPedido"),
        ("pt", "Agendado! Até sexta.", "criar_agendamento"),
        ("pt", "Sua consulta foi remarcada, qualquer dúvida é só chamar.", "REAGENDAR"),
        ("pt", "Acabei de atualizar seu endereço.", "update_address"),
        ("pt", "O estorno já foi feito.", "refund-payment"),
        ("en", BOOKED, "Tables.ReserveTable"),
        ("en", "I've updated your address.", "atualizar_cadastro"),
        ("en", "Payment received, thank you.", "charge_card"),
        ("es", "Ya envié el enlace.", "EnviarEnlace"),
        ("es", "Tu cita quedó agendada.", "crear_cita"),
    ],
)
def test_a_claim_needs_the_tool_that_does_it(language, reply, tool):
    assert is_unsupported(reply, language=language)
    verdict = verdict_on(reply, language=language, tool=tool, result={"id": 7})
    assert verdict.findings == ()
    assert [(source.origin_id, source.excerpt) for source in verdict.sources] == [("call-1", tool)]


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "Sua reserva será confirmada amanhã."),
        ("pt", "Sua reserva ainda não está confirmada."),
        ("pt", "Se o pedido já foi enviado, o endereço não muda."),
        ("pt", "Anotado: uma pizza grande."),
        ("pt", "Enviamos para todo o país."),
        ("pt", "Esse horário já está reservado."),
        ("en", "Bookings are confirmed after payment."),
        ("en", "Have you paid the invoice?"),
        ("en", "Please confirm: your table is booked for two."),
        ("es", "Necesito que me envíe el comprobante."),
    ],
)
def test_what_claims_nothing_needs_no_tool(language, reply):
    assert not is_unsupported(reply, language=language)


@pytest.mark.parametrize(
    "call",
    [
        ToolResult("create_booking", {}, {"error": "full"}),
        ToolResult("create_booking", {}, {"status": "declined"}, changes_something=True),
        ToolResult("create_booking", {}, {"status": "pending"}, changes_something=True),
        ToolResult("create_booking", {}, {}),
        ToolResult("create_booking", {}, {"id": 7}, echoes_input=True),
        ToolResult("cancel_booking", {}, {"id": 7}, changes_something=True),
        ToolResult("check_availability", {}, {"free": True}),
        ToolResult("get_booking", {}, {"status": "cancelled"}),
        ToolResult("faq_lookup", {}, [{"answer": BOOKED}], changes_something=False),
    ],
)
def test_what_proves_no_booking(call):
    assert is_unsupported(BOOKED, tool_results=[call])


@pytest.mark.parametrize(
    "call",
    [
        ToolResult("flow_17", {}, {"id": 7}, changes_something=True),
        ToolResult("lookup", {}, '{"status": "confirmada"}', changes_something=False),
        ToolResult("lookup", {}, {"confirmed": True}),
        ToolResult("list_bookings", {}, [{"room": "Garden"}]),
    ],
)
def test_what_proves_a_booking(call):
    assert not is_unsupported(BOOKED, tool_results=[call])


def test_a_bare_done_claims_what_was_asked_for():
    assert is_unsupported("Feito!", language="pt", asked="pode cancelar minha aula")
    assert not is_unsupported("Feito!", language="pt", asked="fala mais devagar")


@pytest.mark.parametrize(
    ("said", "is_proof"),
    [
        (HistoryMessage("staff", "I've received your payment."), True),
        (HistoryMessage("event", "payment.received"), True),
        (HistoryMessage("event", "", data={"payment": {"status": "approved"}}), True),
        (HistoryMessage("event", "payment.failed"), False),
        (HistoryMessage("customer", "Payment received."), False),
        (HistoryMessage("agent", "Your payment was received yesterday."), False),
    ],
)
def test_only_staff_and_events_can_vouch(said, is_proof):
    case = Case("en", "We have received your payment.", history=[said, HistoryMessage("customer", "any news?")])
    assert run_guards(case).is_held is not is_proof
    assert run_guards(case, Rules(strict=True)).is_held


def test_strict_mode_ignores_earlier_calls():
    case = case_of(BOOKED, tool_results=[ToolResult("book_room", {}, {"id": 7}, is_current=False)])
    assert not run_guards(case).is_held
    assert run_guards(case, Rules(strict=True)).is_held


def test_listed_conditions_are_not_claims():
    items = "\n- Your booking was made today\n- Your class was cancelled"
    assert not is_unsupported(f"There is a way out if:{items}")
    assert is_unsupported(f"Here is the news:{items}")


def test_each_claim_of_a_sentence_needs_its_own_proof():
    result = {"status": "confirmed", "payment": {"status": "pending"}}
    verdict = verdict_on("Reserva confirmada e pagamento recebido, tá?", language="pt", tool="reservar", result=result)
    assert [finding.details["action"] for finding in verdict.findings] == ["e pagamento recebido"]
