"""Classifies a callback's text as an answer, a status line or an error, under any policy. Phrases are Hermes 0.19's."""

import re

from conversations.agents.base import Reply, ReplyType
from guardrails.case import Case
from guardrails.guards import GUARDS, machine_text
from guardrails.reasons import CRASH
from guardrails.rules import Mode, Rules
from guardrails.runner import run_guards

RESEND_PREFIX = "(Response formatting failed, plain text:)"

_RESEND_CUT_AT = 3500
_LONGEST_ERROR = 1000
_ONLY_MACHINE_TEXT = Rules(modes={name: Mode.OFF for name in GUARDS if name != machine_text.NAME})
_NEVER_AN_ANSWER = {"error_text", "stack_trace", "control_token", CRASH}

# A business opens its own sentences with these signs too, so a sign counts only with Hermes's words after it.
_SIGN = r"[⚠❌⏳⏱ℹ↻↪⏩⚡📦🔄🗜🔌🔐📐📖📚]\ufe0f? {1,3}(?:\*\*)?"
_SILENCE = re.compile(r"[\W_]{0,4}(?:NO[_ ]REPLY|SILENT)[\W_]{0,4}", re.IGNORECASE)
# The run goes on.
_STATUS = re.compile(
    _SIGN + r"(?:"
    r"[^\n]{0,200}(?:(?:trying|switching to|Switched to) fallback|, retrying\.\.\.|— reconnecting, retry \d)"
    r"|Retrying in \d|Rate limited\. Waiting|Provider overloaded\. Waiting|Upstream \S+ rate-limited"
    r"|Empty response (?:from model|after tool calls)|Model (?:returned empty|produced reasoning)|Thinking-only"
    r"|Stream interrupted|Codex (?:stream|app-server)|Detected stale connections|Tool guardrail halted"
    r"|No (?:activity for \d|first byte from|response from provider|events from Bedrock)|(?:Still working|Working) —"
    r"|(?:Pre-API|Preflight|Context|Skipping concurrent|Configured) compression|Compress(?:ion|ing context)\b"
    r"|Context (?:reduced|too large)|Request payload too large|Auxiliary [\w ]{1,40} failed"
    r"|Gateway (?:is )?(?:shutting down|restarting)|Subagent working|Queued for the next turn"
    r"|(?:Redirected|Steered into|Interrupting) current (?:run|task)"
    r")"
)
# No answer will follow. Each may come after a fragment of one.
_FAILURE = re.compile(
    rf"^{_SIGN}(?:"
    r"(?:API failed|Rate limited) after \d|Non-retryable error|Max retries \(\d|Billing or credits exhausted"
    r"|Thinking Budget Exhausted"
    r"|Model returned no content|Provider (?:safety filter|authentication)|TLS certificate verification|Ollama runtime"
    r"|No reply:|The model (?:provider|returned no|declined to)|Processing (?:stopped:|completed but)"
    r"|Session too large|Your message (?:was interrupted before|wasn't processed \()|Proxy (?:error|connection|mode)"
    r"|Agent inactive for|Message delivery failed|Couldn't deliver the \w+ attachment"
    r"|Iteration budget exhausted"  # What follows it is a summary of unfinished work, written for an operator.
    r"|Hermes Commands|Commands\*\* \(\d|Confirm /\w|Dangerous command requires|(?:MCP Servers|Skills) Reloaded"
    r")"
    r"|\A(?:"
    r"HTTP \d{3}(?::| —)|Error code: \d{3}|(?:API call failed|Invalid API response) after \d|The request failed:"
    r"|Operation interrupted\b|Sorry, I encountered an (?:unexpected )?error|I apologize, but I encountered"
    r"|Billing or credits exhausted:|Context (?:length exceeded|overflow and)|Request payload too large"
    r"|(?:First r|R)esponse truncated due|Model generated invalid tool call|Malformed provider streaming"
    r"|I reached the (?:iteration limit|maximum iterations)|Incomplete REASONING_SCRATCHPAD|Codex response remained"
    r"|Stream repeatedly dropped|max_tokens exceeds the provider|\(empty\)\Z"
    r")",
    re.MULTILINE,
)


def classify_content(content: str, *, case: Case, token: str) -> Reply:
    """`case` is the turn's, with this content less any resend prefix as its reply. `token` is the attempt's."""
    text = case.reply
    if token in text:  # As when a route is `deliver_only`, and sends the prompt itself back.
        return Reply(ReplyType.ERROR, "Hermes sent back a text with the turn's token in it.")
    if not text or _STATUS.match(text):
        return Reply(ReplyType.PROGRESS)
    if _FAILURE.search(text) or _SILENCE.fullmatch(text):
        return Reply(ReplyType.ERROR, text[:_LONGEST_ERROR])
    if is_resend(content) and len(content.removeprefix(RESEND_PREFIX)) >= _RESEND_CUT_AT:
        return Reply(ReplyType.ERROR, "Hermes could not deliver its answer, and sent only the beginning again.")
    # The guard knows such text by its shape, which covers other versions and providers.
    codes = {finding.code for finding in run_guards(case, _ONLY_MACHINE_TEXT).findings}
    if "status_line" in codes:
        return Reply(ReplyType.PROGRESS)
    if codes & _NEVER_AN_ANSWER:
        return Reply(ReplyType.ERROR, text[:_LONGEST_ERROR])
    return Reply(ReplyType.REPLY, text)


def is_resend(content: str) -> bool:
    """After any response but a 2xx, Hermes sends the same text once more behind a prefix."""
    return content.startswith(RESEND_PREFIX)


def without_prefix(content: str) -> str:
    return content.removeprefix(RESEND_PREFIX).strip()
