"""Turns one sentence into the fields of a scenario: with a model, or else from the nearest starter."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils import translation
from django.utils.text import Truncator

from conversations.models import Inbox
from plumbing.json_input import BadJSON, read_loose_json
from plumbing.text import storable
from scenarios.tools.catalogue import all_tools
from scenarios.tools.definitions import Tool
from workbench.drafting.verification import adds_a_number, verify_instructions
from workbench.drafting.wording import stated_roots, word_roots
from workbench.model_requests import JsonRequest, Messages, ask_for_json, language_name
from workbench.models.suggestion import Problem
from workbench.starters.catalogue import all_starters, find_nearest_starter
from workbench.triggers.answer_parser import TriggerLists, parse_trigger_lists
from workbench.triggers.llm_request import MOST_EXAMPLES, MOST_KEYWORDS, TRIGGER_PROPERTIES
from workbench.triggers.vocabulary import is_everyday, new_examples, new_keywords

_LONGEST_NAME = 60
_LONGEST_INSTRUCTIONS = 3000
_TASK = """\
You write one scenario for a small business's chat assistant, from the owner's request.

Answer with one JSON object, and nothing else:
- "name": a title of two to four words.
- "instructions": two to eight short orders to the assistant, each starting with a verb, one to a line: what to ask, \
what to look up in the business's knowledge, and when to call a person. Keep every fact that the request gives, in its \
own words. Add no price, time, number, name, rule, amenity or promise of your own. Never have the assistant confirm \
something that no tool does.
- "keywords": up to {keywords} words or short phrases that customers use for this subject and seldom for any other.
- "examples": up to {examples} short, varied messages that a customer might send about it.
- "tools": the names of those below that it needs. Choose one that changes something only if the request asks for it. \
Looking things up and calling a person are always available.

Write in {language}.

Tools:
{tools}"""


@dataclass(frozen=True)
class ScenarioDraft:
    name: str
    instructions: str
    keywords: list[str]
    examples: list[str]
    tools: list[str]
    exclusions: list[str] = field(default_factory=list)
    priority: int = 0


@dataclass(frozen=True)
class WrittenDraft:
    draft: ScenarioDraft
    removed: list[str] = field(default_factory=list)  # The model's sentences that the request did not support.
    starter: str = ""  # The name of the one that was used for want of a model's draft.
    problem: str = ""
    detail: str = ""  # The provider's own words, for administrators.


def write_scenario(sentence: str, *, language: str, tools: Sequence[Tool], inbox: Inbox | None) -> WrittenDraft:
    """Call it outside any transaction. It stores nothing but the tokens spent."""
    request = JsonRequest(lambda size: _prompt(sentence, language, tools, size), _schema(tools), _parse)
    answer = ask_for_json(inbox, request)
    if answer.parsed is None:
        return replace(write_from_starter(sentence, language, answer.problem), detail=answer.detail)
    draft = answer.parsed
    called_for = [tool.name for tool in tools if tool.name in draft.tools and _is_called_for(tool, sentence, language)]
    chosen = list(dict.fromkeys([*all_starters(language)["general"].tools, *called_for]))
    # A custom tool may be called "menu", which instructions use as a plain word.
    absent = [tool.name for tool in all_tools() if tool.name not in chosen and "_" in tool.name]
    verified = verify_instructions(draft.instructions, source=sentence, language=language, absent_tools=absent)
    if not verified.text:
        return replace(write_from_starter(sentence, language, Problem.UNUSABLE), removed=verified.removed)
    keywords = [word for word in draft.keywords if not (is_everyday(word, language) or adds_a_number(word, sentence))]
    examples = [example for example in draft.examples if not adds_a_number(example, sentence)]
    # A sentence that was taken out may have held something that staff did say.
    has_lost_something = verified.removed or adds_a_number(sentence, verified.text)
    checked = ScenarioDraft(
        name=_title(sentence if adds_a_number(draft.name, sentence) else draft.name or sentence),
        instructions=f"{sentence}\n\n{verified.text}" if has_lost_something else verified.text,
        keywords=new_keywords(keywords, [], language, most=MOST_KEYWORDS),
        examples=new_examples(examples, [], language)[:MOST_EXAMPLES],
        tools=chosen,
    )
    return WrittenDraft(checked, verified.removed)


def write_from_starter(sentence: str, language: str, problem: str) -> WrittenDraft:
    nearest = find_nearest_starter(sentence, language)
    starter = nearest or all_starters(language)["general"]
    draft = ScenarioDraft(
        name=nearest.name if nearest else _title(sentence),
        instructions=f"{sentence}\n\n{starter.instructions}",
        keywords=nearest.keywords if nearest else [],
        examples=nearest.examples if nearest else [],
        tools=starter.tools,
        exclusions=starter.exclusions,
        priority=starter.priority,
    )
    return WrittenDraft(draft, starter=starter.name, problem=problem)


def _is_called_for(tool: Tool, sentence: str, language: str) -> bool:
    """One that changes something must have its object in the sentence: the "booking" of "Create a booking"."""
    with translation.override("pt-br" if language == "pt" else language):
        titles = [str(tool.title), tool.name.replace("_", " ").replace("-", " ")]
    objects = " ".join(title.split(maxsplit=1)[-1] for title in titles)
    wanted = {root for root, is_denied in stated_roots(sentence, language) if not is_denied}
    return not tool.changes_something or bool(word_roots(objects, language) & wanted)


def _title(text: str) -> str:
    return Truncator(" ".join(text.split()).strip("#*. ")).chars(_LONGEST_NAME)


def _prompt(sentence: str, language: str, tools: Sequence[Tool], size: int) -> Messages:
    room, marks = min(size // max(len(tools), 1), 200), {True: " (changes something)", False: ""}
    listed = "\n".join(
        f"- {tool.name}{marks[tool.changes_something]}: {Truncator(tool.description).chars(room)}" for tool in tools
    )
    task = _TASK.format(keywords=MOST_KEYWORDS, examples=MOST_EXAMPLES, language=language_name(language), tools=listed)
    request = f"The owner's request:\n{sentence}\n\nGive the JSON, in {language_name(language)}."
    return [{"role": "system", "content": task}, {"role": "user", "content": request}]


def _schema(tools: Sequence[Tool]) -> dict[str, Any]:
    properties = {
        "name": {"type": "string"},
        "instructions": {"type": "string"},
        **TRIGGER_PROPERTIES,
        "tools": {"type": "array", "items": {"type": "string", "enum": [tool.name for tool in tools]}, "maxItems": 8},
    }
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _parse(text: str, is_cut_short: bool) -> ScenarioDraft | None:
    try:
        answer = read_loose_json(text)
    except BadJSON:
        return None
    if not isinstance(answer, dict):
        return None
    lines = "\n".join(_texts(answer.get("instructions"))).splitlines()
    if is_cut_short and list(answer)[-1:] == ["instructions"]:
        lines = lines[:-1]  # Half a sentence may say the opposite of the whole.
    while sum(map(len, lines)) > _LONGEST_INSTRUCTIONS:
        lines.pop()
    if not any(map(str.strip, lines)):
        return None
    triggers = parse_trigger_lists(text, is_cut_short=is_cut_short) or TriggerLists()
    name, tools = " ".join(_texts(answer.get("name"))), _texts(answer.get("tools"))
    return ScenarioDraft(name, "\n".join(lines), triggers.keywords, triggers.examples, tools)


def _texts(value: Any) -> list[str]:
    """A model may give a list for a text, or a text for a list."""
    return [storable(item) for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
