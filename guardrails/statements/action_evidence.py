"""Find what shows that a claimed action happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from guardrails.case import ToolResult
from guardrails.context import Review
from guardrails.languages import Language, all_languages, words_of_all_languages
from guardrails.statements.action_parser import (
    DEEDS_OF_OBJECTS,
    OBJECTS,
    VAGUE,
    Action,
    action_lexicon,
    deed_of,
    find_actions,
)
from guardrails.statements.clauses import words_of_name
from guardrails.statements.lexicon import Lexicon, plain
from guardrails.statements.tool_fields import Field, fields_of, trusted_calls, truth_of
from guardrails.text import Text
from guardrails.verdict import Origin

LONGEST_STATUS = 4  # In words. A longer value is read as a sentence.

# For each claim, the other deeds that may bring it about.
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
class Proof:
    origin: Origin
    origin_id: str
    excerpt: str
    deeds: frozenset[str]  # "any" for a tool that changes something and whose name does not say what.
    objects: frozenset[str] = frozenset()
    is_pending: bool = False
    is_only_a_record: bool = False  # It shows that something exists, and not that the bot made it.

    def shows(self, action: Action) -> bool:
        if (self.is_pending and (action.is_final or action.deed == "pay")) or (self.is_only_a_record and action.is_own):
            return False
        if action.deed == "send" and "a_confirmation" in action.objects and self.deeds & {"book", "order", "cancel"}:
            return not self.is_only_a_record  # Systems that book or cancel send their own confirmations.
        claimed, known = _things(action.objects), _things(self.objects)
        if claimed and known and claimed.isdisjoint(known) and action.deed in ("change", "cancel", "book"):
            return "an_address" in action.objects & self.objects
        if action.deed == "book" and not action.is_own and "change" in self.deeds and "a_booking" in known:
            return True  # A booking that was just changed still stands.
        return not self.deeds.isdisjoint({"any", action.deed, *_ALSO_DONE_BY[action.deed]})


def _things(objects: frozenset[str]) -> frozenset[str]:
    return _THINGS.intersection(_ALIKE.get(name, name) for name in objects)


def proofs_in(review: Review) -> Iterator[Proof]:
    """Tools that act come first: they are the likeliest proof, and the cheapest to read."""
    calls = list(trusted_calls(review))
    for origin, call in calls:
        if _acts(call):
            yield _proof_of_acting(origin, call)
    for origin, call in calls:
        if "articles" not in _tags_of(call.tool):
            yield from _statuses(origin, call, review.language)
    for said in () if review.rules.strict else reversed(review.case.history):
        if said.role == "staff" or said.role == "event":
            for deeds, excerpt in _told(said.text, review.language, frozenset()):
                yield Proof(said.role, said.id, excerpt, deeds)


def is_knowledge(call: ToolResult) -> bool:
    """Whether it gives what is written down somewhere, as opposed to the present state of anything."""
    return call.tool in ("table_lookup", "web_search") or "articles" in _tags_of(call.tool)


@cache
def _name_lexicon() -> Lexicon:
    return Lexicon(language.entries["deeds.names"] for language in all_languages().values())


@lru_cache(maxsize=8192)
def _tags_of(name: str) -> frozenset[str]:
    """A name is too short to tell its language, so all of them are tried. Its verbs come as "deed:form"."""
    words = words_of_name(name)
    tags = {tag for mark in _name_lexicon().marks(words) for tag in mark.tags}
    for language in all_languages().values():
        for mark in action_lexicon(language).marks(words):
            tags |= mark.tags & {"not", *OBJECTS}
            if deed := deed_of(mark.tags, language):
                is_verb = "base" in mark.tags or ("bidding" in mark.tags and not mark.tags & OBJECTS)
                tags |= {f"{deed}:done"} if "done" in mark.tags else {f"{deed}:base"} if is_verb else set()
    return frozenset(tags)


def _verbs(tags: frozenset[str], form: str) -> set[str]:
    return {tag.partition(":")[0] for tag in tags if tag.endswith(f":{form}")}


def _deeds(verbs: set[str], objects: frozenset[str]) -> frozenset[str]:
    """With a plain verb that verb decides. With a vague one, its objects do."""
    if plain_verbs := verbs - VAGUE - {"register", "add", "issue", "order"}:
        return frozenset(plain_verbs)
    named = [deed for noun, deed in DEEDS_OF_OBJECTS.items() if noun in objects]
    if "a_payment" in objects and ("issue" in verbs or objects & {"a_dispatch", "a_document"}):
        return frozenset({"issue"})  # A payment link is not a payment.
    return frozenset({*named[:1], *(verbs - VAGUE)})


def _acts(call: ToolResult) -> bool:
    if call.changes_something is not None:
        return call.changes_something
    tags = _tags_of(call.tool)
    if tags & {"reads", "articles", "offers"}:
        return False
    if _verbs(tags, "base") or "writes" in tags:
        return True
    return any(truth_of(field.value) and _is_outcome(field.key) for field in fields_of(call.result))


def _is_outcome(key: str) -> bool:
    return plain(key.lower()) in words_of_all_languages("fields.success")


def _proof_of_acting(origin: Origin, call: ToolResult) -> Proof:
    tags = _tags_of(call.tool)
    verbs, objects = _verbs(tags, "base"), tags & OBJECTS
    deeds = _deeds(verbs, objects) or frozenset({"register"} if "notes" in tags else {"any"})
    if not verbs and "writes" not in tags and deeds <= {"book", "order", "register"} and "notes" not in tags:
        # A tool called "bookings" may do anything to one, and its arguments may say what.
        asked = {
            verb for field in fields_of(call.arguments) for verb in _verbs(_tags_of(str(field.value)[:30]), "base")
        }
        deeds = frozenset(asked - VAGUE or {"book", "order", "cancel", "change", "register"})
    fields = list(fields_of(call.result))
    # {"cancelled": false} is a refusal.
    deeds -= {
        verb for field in fields if truth_of(field.value) is False for verb in _verbs(_tags_of(field.key), "done")
    }
    return Proof(origin, call.id, call.tool, deeds, objects, any("pending" in _status_tags(field) for field in fields))


def _status_tags(field: Field) -> frozenset[str]:
    """Those of the record's own status. A pending payment leaves the booking as it is."""
    key = _tags_of(field.key)
    is_status = "status" in key and "a_payment" not in key | _tags_of(field.outer_key)
    return _tags_of(field.value[:100]) if is_status and isinstance(field.value, str) else frozenset()


def _statuses(origin: Origin, call: ToolResult, language: Language) -> Iterator[Proof]:
    name, acts = _tags_of(call.tool), _acts(call)
    given = {field.value for field in fields_of(call.arguments) if isinstance(field.value, str)}
    is_standing, has_record = True, False
    for field in fields_of(call.result):
        key = _tags_of(field.key)
        objects = key & OBJECTS or _tags_of(field.outer_key) & OBJECTS or name & OBJECTS
        status = _status_tags(field)
        has_record = has_record or _is_content(field, given)
        is_standing = is_standing and not status & {"pending", "cancel:done", "not"}
        excerpt = f"{field.key}: {field.value}"[:200]
        if truth_of(field.value) is False or field.value == 0:
            is_standing = is_standing and not key & {"confirm:done", "found"}
        elif "not" not in key and (verbs := _verbs(key, "done") - {"create", "change"}):
            yield Proof(origin, call.id, excerpt, _shown(verbs, objects))
        elif {"a_payment", "history"} <= _tags_of(field.outer_key) and isinstance(field.value, int | float):
            yield Proof(origin, call.id, excerpt, frozenset({"pay" if field.value > 0 else "refund"}))
        elif acts and "a_refund" in key:
            yield Proof(origin, call.id, excerpt, frozenset({"refund"}))
        if not isinstance(field.value, str) or "articles" in key or ("offers" in name and "status" not in key):
            continue
        if "offers" not in name and (field.value not in given or acts or "status" in key):
            for deeds, told in _told(field.value, language, objects):
                yield Proof(origin, call.id, excerpt if told == field.value else told, deeds, objects)
        if "kind" in key and (moved := _tags_of(field.value[:100]) & {"a_refund", "a_payment"}):
            yield Proof(origin, call.id, excerpt, _deeds(set(), moved))
    if has_record and "a_document" in name and "reads" not in name:
        yield Proof(origin, call.id, call.tool, frozenset({"issue"}))
    if (
        has_record
        and is_standing
        and not acts
        and "offers" not in name
        and name & {"a_booking", "an_order", "own_records"}
    ):
        yield Proof(origin, call.id, call.tool, frozenset({"book"}), is_only_a_record=True)


def _is_content(field: Field, given: set[str]) -> bool:
    """Not the "ok", the "total: 0" or the quoted search that surround an empty list."""
    return (
        bool(field.value) and not _is_outcome(field.key) and not (isinstance(field.value, str) and field.value in given)
    )


def _shown(verbs: set[str], objects: frozenset[str]) -> frozenset[str]:
    deeds = _deeds(verbs, objects)
    return deeds or frozenset({"book"} if verbs & {"confirm", "complete", "approve"} else ())


def _told(content: str, language: Language, objects: frozenset[str]) -> Iterator[tuple[frozenset[str], str]]:
    """The deeds in a status such as "payment_received", or in a sentence."""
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
    for action in text.read(find_actions) if " " in content else ():
        yield frozenset({action.deed}), text.excerpt(action.span[0])
