"""Asks a model for a draft's keywords and examples."""

from typing import Any

from conversations.models import Inbox
from scenarios.models import Scenario
from workbench.model_requests import JsonRequest, ModelAnswer, ask_for_json, language_name
from workbench.triggers.answer_parser import LONGEST_EXAMPLE, LONGEST_KEYWORD, TriggerLists, parse_trigger_lists

MOST_KEYWORDS = 15
MOST_EXAMPLES = 8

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


TRIGGER_PROPERTIES = {
    "keywords": _texts(MOST_KEYWORDS, LONGEST_KEYWORD),
    "examples": _texts(MOST_EXAMPLES, LONGEST_EXAMPLE),
}
_SCHEMA = {
    "type": "object",
    "properties": TRIGGER_PROPERTIES,
    "required": ["keywords", "examples"],
    "additionalProperties": False,
}


def request_triggers(inbox: Inbox | None, scenario: Scenario, language: str) -> ModelAnswer[TriggerLists]:
    request = JsonRequest(
        prompt=lambda size: _prompt(scenario, language, size),
        schema=_SCHEMA,
        parse=lambda text, is_cut_short: parse_trigger_lists(text, is_cut_short=is_cut_short),
    )
    return ask_for_json(inbox, request)


def _prompt(scenario: Scenario, language: str, size: int) -> list[dict[str, str]]:
    name = language_name(language)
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
