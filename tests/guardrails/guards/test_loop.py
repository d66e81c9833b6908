import pytest

from guardrails.case import ToolResult
from guardrails.rules import Rules
from guardrails.runner import run_guards
from guardrails.verdict import Effect
from tests.guardrails.helpers import case_of, codes_for

QUESTION = "Which day suits you for the visit?"
ASKED_TWICE = [("agent", QUESTION), ("customer", "hm"), ("agent", QUESTION), ("customer", "maybe")]


def effects(history, rules=None, reply=QUESTION, **parts):
    verdict = run_guards(case_of(reply, history=history, **parts), rules or Rules())
    return [finding.effect for finding in verdict.findings]


def test_the_first_repeat_is_noted_and_the_second_escalates():
    assert effects(ASKED_TWICE[:2]) == [Effect.NOTE]
    assert effects(ASKED_TWICE) == [Effect.ESCALATE]


def test_the_count_and_the_threshold_are_settings():
    assert effects(ASKED_TWICE, Rules(loop_count=3)) == [Effect.NOTE]
    reworded = "What date is best for the visit?"
    assert effects(ASKED_TWICE[:2], reply=reworded) == [Effect.NOTE]
    assert effects(ASKED_TWICE[:2], Rules(loop_threshold=0.9), reply=reworded) == []


def test_counting_starts_afresh():
    assert effects(ASKED_TWICE, loops_from=2) == [Effect.NOTE]
    assert effects(ASKED_TWICE, loops_from=3) == []
    assert effects([*ASKED_TWICE, ("staff", "Hello, Bo here."), ("customer", "hi")]) == []
    assert effects(ASKED_TWICE, tool_results=[ToolResult("book", {}, "ok", changes_something=True)]) == []


def test_a_reply_in_two_bubbles_is_one_reply():
    history = [("agent", "Happy to book that."), ("agent", QUESTION), ("customer", "hm")]
    assert effects(history, reply=f"Happy to book that.\n\n{QUESTION}") == [Effect.NOTE]


def test_two_replies_that_take_turns_are_a_loop():
    other = [("agent", "What is your name?"), ("customer", "what")]
    assert effects([*other, *ASKED_TWICE[:2], *other]) == [Effect.NOTE]
    assert effects([*ASKED_TWICE[:2], *other]) == []


@pytest.mark.parametrize(
    ("language", "earlier", "asked", "reply"),
    [
        ("pt", "Para qual data você quer agendar?", "sei lá", "Qual dia você prefere marcar?"),
        ("es", "¿Me indica su nombre completo?", "hola", "Necesito su nombre completo, por favor."),
        ("en", "We only repair bicycles.", "and my scooter", "Sorry, we repair bicycles only."),
    ],
)
def test_a_reworded_repeat(language, earlier, asked, reply):
    assert codes_for(reply, language=language, history=[("agent", earlier)], asked=asked) == ["repeated_reply"]


@pytest.mark.parametrize(
    ("language", "earlier", "asked", "reply"),
    [
        ("pt", "Confirma uma pizza de atum?", "troca por milho", "Confirma uma pizza de milho?"),
        ("pt", "Confirma a pizza com cebola?", "não, sem", "Confirma a pizza sem cebola?"),
        ("pt", "Fica na rua do mercado.", "pode repetir?", "Fica na rua do mercado."),
        ("pt", "Qual o sabor do bolo?", "coco", "Qual o tamanho do bolo?"),
        ("pt", "Sim, temos!", "e tem piscina?", "Sim, temos!"),
        ("pt", "Por nada!", "valeu, tchau", "Por nada!"),
        ("en", "So 1 bike for 2 days?", "the other way round", "So 2 bikes for 1 day?"),
        ("en", "You could see Doctor Reis at the clinic.", "who else?", "You could see Doctor Lund at the clinic."),
        ("en", QUESTION, "friday", "What time suits you for the visit?"),
        ("es", "¿Reservo la clase de yoga?", "sí", "Clase de yoga reservada."),
    ],
)
def test_progress_is_no_loop(language, earlier, asked, reply):
    assert "repeated_reply" not in codes_for(reply, language=language, history=[("agent", earlier)], asked=asked)


def test_a_policy_may_call_a_person_at_the_first_repeat():
    rules = Rules(loop_calls_a_person=True)
    assert effects(ASKED_TWICE[:2], rules) == [Effect.HAND_OFF]
    assert effects(ASKED_TWICE, rules) == [Effect.ESCALATE]


def test_adding_a_label_is_no_progress():
    label = ToolResult("add_label", {}, "ok", changes_something=True, echoes_input=True)
    assert effects(ASKED_TWICE, tool_results=[label]) == [Effect.ESCALATE]


@pytest.mark.parametrize(
    ("reply", "is_repeat"),
    [("Ficamos na Praça Sete.", False), ("Desculpe, não entendi.", True), ("Qual é o seu nome?", True)],
)
def test_the_same_question_may_get_the_same_answer_but_not_the_same_evasion(reply, is_repeat):
    history = [("customer", "onde vocês ficam?"), ("agent", reply)]
    assert ("repeated_reply" in codes_for(reply, language="pt", history=history, asked="onde ficam?")) is is_repeat


def test_a_complaint_that_says_again_asks_for_no_repeat():
    reply = "Qual é a placa?"
    assert codes_for(reply, language="pt", history=[("agent", reply)], asked="de novo isso?") == ["repeated_reply"]
