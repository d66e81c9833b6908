"""Find the evidence that a claimed action happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from guardrails.case import ToolResult
from guardrails.context import GuardContext
from guardrails.languages import Language, all_languages, words_of_all_languages
from guardrails.statements.action_parser import (
    ACTION_TYPES_BY_OBJECT,
    OBJECTS,
    VAGUE,
    Action,
    action_lexicon,
    action_type_of,
    find_actions,
)
from guardrails.statements.clauses import words_of_name
from guardrails.statements.lexicon import Lexicon, plain
from guardrails.statements.tool_fields import Field, fields_of, parse_flag, trusted_calls
from guardrails.text import Text
from guardrails.verdict import Origin

LONGEST_STATUS = 4  # In words. A longer value is read as a sentence.

# For each claim, the other types of action that may bring it about.
_ALSO_DONE_BY = {
    "book": {"order", "register", "move"},
    "order": {"book", "register", "pay"},
    "register": {"book", "order", "change", "add", "issue", "exchange", "send"},
    "change": {"move", "add", "remove", "exchange", "register", "switch"},
    "move": {"change", "book"},
    "add": {"change", "book", "order", "register"},
    "remove": {"change", "cancel"},
    "cancel": {"remove"},
    "exchange": {"change", "refund"},
    "send": {"issue"},
    "issue": {"send", "book", "order", "register", "refund"},
    "switch": {"change"},
    "pay": set(),
    "refund": set(),
}
_ALIKE = {"an_order": "a_booking", "an_address": "a_record", "a_contact": "a_record", "a_document": "a_dispatch"}
_THINGS = frozenset({"a_booking", "a_record"})
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, slots=True)
class ActionEvidence:
    origin: Origin
    origin_id: str
    excerpt: str
    types: frozenset[str]  # "any" for a tool that changes something and whose name does not say what.
    objects: frozenset[str] = frozenset()
    is_pending: bool = False
    is_only_a_record: bool = False  # It shows that something exists, and not that the bot made it.

    def shows(self, action: Action) -> bool:
        if (self.is_pending and (action.is_final or action.type == "pay")) or (self.is_only_a_record and action.is_own):
            return False
        if self.objects == {"a_reminder"} and "a_reminder" not in action.objects:
            return False  # Scheduling a reminder books nothing.
        if self.objects == {"a_reminder"} and action.type in ("change", "exchange"):
            return not self.types.isdisjoint({"book", "move", action.type})  # One is changed by scheduling it anew.
        if action.type == "send" and "a_confirmation" in action.objects and self.types & {"book", "order", "cancel"}:
            return not self.is_only_a_record  # Systems that book or cancel send their own confirmations.
        claimed, known = _things(action.objects), _things(self.objects)
        if claimed and known and claimed.isdisjoint(known) and action.type in ("change", "cancel", "book"):
            return "an_address" in action.objects & self.objects
        if action.type == "book" and not action.is_own and "change" in self.types and "a_booking" in known:
            return True  # A booking that was just changed still stands.
        return not self.types.isdisjoint({"any", action.type, *_ALSO_DONE_BY[action.type]})


def _things(objects: frozenset[str]) -> frozenset[str]:
    return _THINGS.intersection(_ALIKE.get(name, name) for name in objects)


def find_action_evidence(context: GuardContext) -> Iterator[ActionEvidence]:
    """All evidence of actions. Tools that write come first: they are the likeliest, and the cheapest to parse."""
    calls = list(trusted_calls(context))
    for origin, call in calls:
        if _is_write(call):
            yield _evidence_of_write(origin, call)
    for origin, call in calls:
        if "articles" not in _tags_of(call.tool):
            yield from _evidence_in_fields(origin, call, context.language)
    for message in () if context.rules.strict else reversed(context.case.history):
        if message.role == "staff" or message.role == "event":
            for types, excerpt in _actions_in_text(message.text, context.language, frozenset()):
                yield ActionEvidence(message.role, message.id, excerpt, types)


def is_knowledge(call: ToolResult) -> bool:
    """Whether it gives what is written down somewhere, as opposed to the present state of anything."""
    return call.tool in ("table_lookup", "web_search") or "articles" in _tags_of(call.tool)


@cache
def _name_lexicon() -> Lexicon:
    return Lexicon(language.entries["actions.names"] for language in all_languages().values())


@lru_cache(maxsize=8192)
def _tags_of(name: str) -> frozenset[str]:
    """A name's tags in every language, as it is too short to show its own. Its verbs come as "type:form"."""
    words = words_of_name(name)
    tags = set(_name_lexicon().tags_in(words))
    for language in all_languages().values():
        for match in action_lexicon(language).matches(words):
            tags |= match.tags & {"not", *OBJECTS}
            if verb := action_type_of(match.tags, language):
                is_verb = "base" in match.tags or ("imperative" in match.tags and not match.tags & OBJECTS)
                tags |= {f"{verb}:done"} if "done" in match.tags else {f"{verb}:base"} if is_verb else set()
    return frozenset(tags)


def _verbs(tags: frozenset[str], form: str) -> set[str]:
    return {tag.partition(":")[0] for tag in tags if tag.endswith(f":{form}")}


def _action_types(verbs: set[str], objects: frozenset[str]) -> frozenset[str]:
    """The types of action in a name. A specific verb decides, and with a vague one its objects do."""
    if plain_verbs := verbs - VAGUE - {"register", "add", "issue", "order"}:
        return frozenset(plain_verbs)
    named = [verb for noun, verb in ACTION_TYPES_BY_OBJECT.items() if noun in objects]
    if "a_payment" in objects and ("issue" in verbs or objects & {"a_dispatch", "a_document"}):
        return frozenset({"issue"})  # A payment link is not a payment.
    return frozenset({*named[:1], *(verbs - VAGUE)})


def _is_write(call: ToolResult) -> bool:
    if call.changes_something is not None:
        return call.changes_something
    tags = _tags_of(call.tool)
    if tags & {"reads", "articles", "offers"}:
        return False
    if _verbs(tags, "base") or "writes" in tags:
        return True
    return any(parse_flag(field.value) and _is_success_key(field.key) for field in fields_of(call.result))


def _is_success_key(key: str) -> bool:
    return plain(key.lower()) in words_of_all_languages("fields.success")


def _evidence_of_write(origin: Origin, call: ToolResult) -> ActionEvidence:
    tags = _tags_of(call.tool)
    verbs, objects = _verbs(tags, "base"), tags & OBJECTS
    types = _action_types(verbs, objects) or frozenset({"register"} if "notes" in tags else {"any"})
    if not verbs and "writes" not in tags and types <= {"book", "order", "register"} and "notes" not in tags:
        # A tool called "bookings" may do anything to one, and its arguments may say what.
        asked = {
            verb for field in fields_of(call.arguments) for verb in _verbs(_tags_of(str(field.value)[:30]), "base")
        }
        types = frozenset(asked - VAGUE or {"book", "order", "cancel", "change", "register"})
    fields = list(fields_of(call.result))
    # {"cancelled": false} is a refusal.
    types -= {
        verb for field in fields if parse_flag(field.value) is False for verb in _verbs(_tags_of(field.key), "done")
    }
    is_pending = any("pending" in _status_tags(field) for field in fields)
    return ActionEvidence(origin, call.id, call.tool, types, objects, is_pending)


def _status_tags(field: Field) -> frozenset[str]:
    """The tags of the record's own status. A pending payment leaves the booking as it is."""
    key = _tags_of(field.key)
    is_status = "status" in key and "a_payment" not in key | _tags_of(field.outer_key)
    return _tags_of(field.value[:100]) if is_status and isinstance(field.value, str) else frozenset()


def _evidence_in_fields(origin: Origin, call: ToolResult, language: Language) -> Iterator[ActionEvidence]:
    name, is_write = _tags_of(call.tool), _is_write(call)
    given = {field.value for field in fields_of(call.arguments) if isinstance(field.value, str)}
    is_standing, has_record = True, False
    for field in fields_of(call.result):
        key = _tags_of(field.key)
        objects = key & OBJECTS or _tags_of(field.outer_key) & OBJECTS or name & OBJECTS
        status = _status_tags(field)
        has_record = has_record or _is_content(field, given)
        is_standing = is_standing and not status & {"pending", "cancel:done", "not"}
        excerpt = f"{field.key}: {field.value}"[:200]
        if parse_flag(field.value) is False or field.value == 0:
            is_standing = is_standing and not key & {"confirm:done", "found"}
        elif "not" not in key and (verbs := _verbs(key, "done") - {"create", "change"}):
            yield ActionEvidence(origin, call.id, excerpt, _shown(verbs, objects))
        elif {"a_payment", "history"} <= _tags_of(field.outer_key) and isinstance(field.value, int | float):
            yield ActionEvidence(origin, call.id, excerpt, frozenset({"pay" if field.value > 0 else "refund"}))
        elif is_write and "a_refund" in key:
            yield ActionEvidence(origin, call.id, excerpt, frozenset({"refund"}))
        if not isinstance(field.value, str) or "articles" in key or ("offers" in name and "status" not in key):
            continue
        if "offers" not in name and (field.value not in given or is_write or "status" in key):
            for types, told in _actions_in_text(field.value, language, objects):
                yield ActionEvidence(origin, call.id, excerpt if told == field.value else told, types, objects)
        if "kind" in key and (moved := _tags_of(field.value[:100]) & {"a_refund", "a_payment"}):
            yield ActionEvidence(origin, call.id, excerpt, _action_types(set(), moved))
    if has_record and "a_document" in name and "reads" not in name:
        yield ActionEvidence(origin, call.id, call.tool, frozenset({"issue"}))
    lists_records = not is_write and "offers" not in name and name & {"a_booking", "an_order", "own_records"}
    if has_record and is_standing and lists_records:
        yield ActionEvidence(origin, call.id, call.tool, frozenset({"book"}), is_only_a_record=True)


def _is_content(field: Field, given: set[str]) -> bool:
    """Whether a field is data, and not the "ok", "total: 0" or quoted search that surround an empty list."""
    is_echo = isinstance(field.value, str) and field.value in given
    return bool(field.value) and not _is_success_key(field.key) and not is_echo


def _shown(verbs: set[str], objects: frozenset[str]) -> frozenset[str]:
    types = _action_types(verbs, objects)
    return types or frozenset({"book"} if verbs & {"confirm", "complete", "approve"} else ())


def _actions_in_text(content: str, language: Language, objects: frozenset[str]) -> Iterator[tuple[frozenset[str], str]]:
    """The types of action in a status such as "payment_received", or in a sentence, each with its excerpt."""
    if not _LETTER.search(content):
        return
    if len(content) < 60 and len(words_of_name(content)) <= LONGEST_STATUS and "?" not in content:
        tags = _tags_of(content)
        if not tags & {"not", "pending"}:
            verbs = _verbs(tags, "done") | ({"send"} if "on_its_way" in tags else set())
            if verbs or "in_force" in tags:
                yield _shown(verbs or {"confirm"}, tags & OBJECTS or objects), content
                if verbs & {"send", "pay"} and "an_order" in objects:
                    yield frozenset({"order"}), content
    text = Text(content, language)
    for action in text.extract(find_actions) if " " in content else ():
        yield frozenset({action.type}), text.excerpt(action.span[0])
