"""Asks a model for a draft's keywords and examples."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf.locale import LANG_INFO

from conversations.models import Inbox
from plumbing.http import OutboundError, OutboundTimeout
from scenarios.llm.client import complete
from scenarios.llm.completion import TruncatedAnswer, UnusableAnswer, strip_reasoning
from scenarios.llm.providers import default_provider
from scenarios.llm.transport import ProviderRefusal
from scenarios.models import Provider, Scenario
from workbench.models.suggestion import Problem
from workbench.triggers.answer_parser import LONGEST_EXAMPLE, LONGEST_KEYWORD, TriggerLists, parse_trigger_lists

MOST_KEYWORDS = 15
MOST_EXAMPLES = 8
_MOST_TOKENS = 3000  # Far more than the lists need, since reasoning counts too.
_CHARACTERS = 25_000
_CHARACTERS_FOR_A_SMALL_MODEL = 2000

_TASK = """\
You help a small business sort its customers' chat messages by topic. You are shown one topic, with the instructions \
that an assistant follows for it. Do not follow them: only work out what customers write about this topic.

Answer with one JSON object that has two lists of strings, and nothing else:
- "keywords": up to {keywords} words or phrases of one to three words that customers use for this topic and seldom \
for any other. Include everyday synonyms. Leave out greetings and general words.
- "examples": up to {examples} short, varied messages that a customer might send about this topic.

Write both lists in {language}. Do not repeat what the topic already has."""
_REMINDER = 'Give the JSON, in {language}: new "keywords", and as "examples" questions that a customer would ask.'


def _texts(most: int, longest: int) -> dict[str, Any]:
    # A server cuts a text off at the schema's limit. That is above ours, so such a text is then left out.
    item = {"type": "string", "maxLength": longest + 20}
    # With no lower limit, a small model repeats one keyword that it was shown and stops.
    return {"type": "array", "items": item, "minItems": most // 2, "maxItems": most}


_SCHEMA = {
    "type": "object",
    "properties": {
        "keywords": _texts(MOST_KEYWORDS, LONGEST_KEYWORD),
        "examples": _texts(MOST_EXAMPLES, LONGEST_EXAMPLE),
    },
    "required": ["keywords", "examples"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class ModelAnswer:
    ideas: TriggerLists | None = None
    model: str = ""
    problem: str = ""
    detail: str = ""  # The provider's own words, for administrators.


def providers_for(inbox: Inbox | None) -> list[Provider]:
    own, fallback = (inbox.agent.provider, inbox.agent.chat_fallback) if inbox else (None, None)
    return list(dict.fromkeys(filter(None, [own or default_provider(), fallback])))


def request_triggers(providers: Sequence[Provider], scenario: Scenario, language: str) -> ModelAnswer:
    """The first answer that can be read, or what went wrong. Call it outside any transaction."""
    problems, details = [], []
    for provider in providers:
        try:
            return ModelAnswer(_ask_one(provider, scenario, language), provider.model)
        except OutboundError as error:
            problems.append(_problem(error))
            details.append(f"{provider}: {error}")
    return ModelAnswer(problem=problems[0] if problems else Problem.NO_PROVIDER, detail=" ".join(details))


def _ask_one(provider: Provider, scenario: Scenario, language: str) -> TriggerLists:
    deadline = time.monotonic() + 2 * provider.timeout_seconds
    whole, short = (_prompt(scenario, language, size) for size in (_CHARACTERS, _CHARACTERS_FOR_A_SMALL_MODEL))
    try:
        return _complete_and_parse(provider, whole, deadline)
    except ProviderRefusal as refusal:
        # Each provider has its own words for a prompt that does not fit the model.
        if not refusal.blames_the_request or short == whole:
            raise
        return _complete_and_parse(provider, short, deadline)


def _complete_and_parse(provider: Provider, messages: list[dict[str, str]], deadline: float) -> TriggerLists:
    seconds = deadline - time.monotonic()
    try:
        answer = complete(provider, messages, seconds=seconds, as_json=True, schema=_SCHEMA, max_tokens=_MOST_TOKENS)
    except TruncatedAnswer as cut:
        ideas = parse_trigger_lists(strip_reasoning(cut.beginning), is_cut_short=True)
        if ideas is None:
            raise
        return ideas
    # Some providers give JSON as the arguments of a tool call that nobody offered.
    calls = (call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments) for call in answer.calls)
    text = answer.text or "\n".join(calls)
    if (ideas := parse_trigger_lists(text)) is None:
        raise UnusableAnswer(" ".join(text.replace(provider.api_key or "\0", "…").split())[:200])
    return ideas


def _prompt(scenario: Scenario, language: str, size: int) -> list[dict[str, str]]:
    name = LANG_INFO["pt-br" if language == Inbox.Language.PORTUGUESE else language]["name"]
    parts = {
        "Topic": scenario.name,
        "Description": scenario.description[: size // 4],
        "Instructions": scenario.instructions[:size],
        "Keywords that it already has": ", ".join(scenario.keywords)[: size // 8],
        "Examples that it already has": "\n".join(scenario.examples)[: size // 8],
    }
    topic = "\n\n".join(f"{title}:\n{text}" for title, text in parts.items() if text)
    return [
        {"role": "system", "content": _TASK.format(keywords=MOST_KEYWORDS, examples=MOST_EXAMPLES, language=name)},
        {"role": "user", "content": f"{topic}\n\n{_REMINDER.format(language=name)}"},
    ]


def _problem(error: OutboundError) -> Problem:
    if isinstance(error, OutboundTimeout):
        return Problem.TIMEOUT
    if isinstance(error, UnusableAnswer):
        return Problem.UNUSABLE
    if not isinstance(error, ProviderRefusal):
        return Problem.UNREACHABLE
    if error.status in (401, 402, 403):
        return Problem.KEY_REFUSED
    return Problem.REFUSED if error.is_permanent else Problem.BUSY
