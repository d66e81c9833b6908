import pytest

from connectors.captain.classification import RESEND_PREFIX, classify_content, without_prefix
from conversations.agents.base import ReplyType
from conversations.models import Attempt
from guardrails.case import Case
from guardrails.guards import GUARDS
from guardrails.models import Policy

pytestmark = pytest.mark.one_database

STATUSES = [
    "⏳ Retrying in 4.1s (attempt 2/3)...",
    "⏱️ Rate limited. Waiting 9.0s (attempt 1/3)...",
    "⚠️ Empty response from model — retrying (1/3)",
    "⚠️ Gateway shutting down — Your current task will be interrupted.",
    "⚠️ No activity for 15 min. If the agent does not respond soon, it will be timed out.",
    "⚠️ Non-retryable error (HTTP 401) — trying fallback...",
    "↪ Redirected current run",
    "Thinking...",
]
FAILURES = [
    "❌ API failed after 3 retries — no capacity",
    "❌ Non-retryable error (HTTP 403): no access",
    "❌ Model returned no content after all retries. No fallback providers configured.",
    "HTTP 402: sem saldo",
    "API call failed after 3 retries: no capacity",
    "⚠️ No reply: the model returned empty content.",
    "Temos\n\n⚠️ No reply: streaming stopped early.",
    "(empty)",
    "⚠️ Iteration budget exhausted (12/12) — asking model to summarise",
    "Operation interrupted: waiting for model response (3.0s elapsed).",
    "⚠️ Couldn't deliver the file attachment.",
    "📖 **Hermes Commands**\n\n`/new` -- Start a new session",
    "⚠️ **Confirm /reload-mcp**\n\nReloading rebuilds the tool set.",
    "⏱️ Agent inactive for 30 min — no tool calls or API responses.",
    "Sorry, I encountered an error (KeyError).\nTry again.",
    "⚠️ Message delivery failed after multiple attempts.",
    "Connection error.",
    "NO_REPLY",
    "*silent*",
    "Até logo!\nNO_REPLY",
]
ANSWERS = [
    "⏳ Um momento — vou verificar.",
    "⚠️ Atenção: a piscina fecha cedo.",
    "❌ No pets, sorry.",
    "⚠️ This model is out of stock.",
    "🔄 We can switch your room.",
    "The rooms are silent.",
]


@pytest.fixture
def unguarded(hotel, plugin):
    policy = Policy.objects.create(slug="none", name="None", modes=dict.fromkeys(GUARDS, "off"))
    hotel.configure(policy=policy)
    return plugin


@pytest.mark.parametrize("language", ["pt", "en"])
@pytest.mark.parametrize("prefix", ["", f"{RESEND_PREFIX}\n\n"])
def test_each_kind_of_line_is_told_apart(language, prefix):
    kinds = {"progress": STATUSES, "error": FAILURES, "reply": ANSWERS}
    for kind, texts in kinds.items():
        for text in texts:
            case = Case(language=language, reply=without_prefix(prefix + text))
            assert classify_content(prefix + text, case=case, token="the.token").type == ReplyType(kind), text


def test_with_every_guard_off_status_lines_leave_the_turn_open_for_its_answer(unguarded):
    chat, thread = unguarded.ask()
    for line in [*STATUSES, RESEND_PREFIX]:
        assert unguarded.send(line, thread) == "accepted"
    assert unguarded.send(f"{RESEND_PREFIX}\n\nCusta R$ 5.", thread) == "accepted"
    assert unguarded.send(f"{RESEND_PREFIX}\n\nCusta R$ 5.", thread) == "duplicate"
    assert unguarded.send("⚠️ Couldn't deliver the file attachment.", thread) == "duplicate"
    assert (chat.heard(), chat.status[0]) == (["Custa R$ 5."], "bot")


def test_with_every_guard_off_a_failure_brings_a_person_at_once(unguarded):
    for line in ("NO_REPLY", "HTTP 402: sem saldo", "Connection error."):
        chat, thread = unguarded.ask()
        assert unguarded.send(line, thread) == "escalated"
        assert unguarded.send("So far I have looked up the price.", thread) == "duplicate"
        assert (chat.heard(), chat.status) == ([], ("triage", "agent_error"))
        assert Attempt.objects.get(uid=thread).error == line


def test_neither_the_prompt_itself_nor_an_answer_cut_short_is_sent(unguarded):
    echoed, thread = unguarded.ask()
    assert unguarded.send(unguarded.dispatches[-1]["message"], thread) == "escalated"
    cut, thread = unguarded.ask()
    assert unguarded.send(f"{RESEND_PREFIX}\n\n{('Temos quartos. ' * 300)[:3500]}", thread) == "escalated"
    assert (echoed.heard(), cut.heard()) == ([], [])
