"""Find claims of availability (a free time or place, an item in stock) that no lookup shows."""

from collections.abc import Callable, Iterator
from itertools import islice

from guardrails.case import ToolResult
from guardrails.context import GuardContext
from guardrails.statements.action_evidence import is_knowledge
from guardrails.statements.assertions import (
    find_assertions,
    find_tags,
    has_reservations,
    opening_yes,
    tags_of_name,
)
from guardrails.statements.clauses import Clause
from guardrails.statements.lexicon import plain
from guardrails.statements.tool_fields import Field, fields_of, parse_flag, trusted_calls
from guardrails.text import Span, Text
from guardrails.values.dates import DATE
from guardrails.values.days import day_of
from guardrails.values.times import TIME
from guardrails.values.value import Value, values_in

MOST_CLAIMS = 20
MOST_FIELDS = 2000

_OFFERS = frozenset({"vacant", "stocked", "open", "unbooked"})


def find_unsupported_availability(context: GuardContext) -> Iterator[Span]:
    reply = context.reply
    if {*_OFFERS, "yes"}.isdisjoint(reply.extract(find_tags)):
        return
    offers = [clause for clause in reply.extract(find_assertions) if _is_an_offer(clause)][:MOST_CLAIMS]
    if offers and _is_sold_out(context) and not has_reservations(reply):
        yield offers[0].span
        return
    claims = [clause for clause in offers if _is_about_now(clause, reply)] or _plain_yes(reply)
    yield from (clause.span for clause in claims if not _is_shown(clause, context))


def _is_an_offer(clause: Clause) -> bool:
    tags = clause.tags
    is_said_to_be = not tags.isdisjoint({"is", "have", "still"})
    return is_said_to_be and not tags.isdisjoint(_OFFERS) and tags.isdisjoint({"checking", "taken", "usually"})


def _is_about_now(clause: Clause, reply: Text) -> bool:
    """Whether it is about one moment, and not what the business always has, such as breakfast from seven."""
    tags, question = clause.tags, reply.preceding
    if "stocked" in tags:
        return True
    if "vacant" in tags:
        return "still" in tags or _names_a_moment(reply, clause.span)
    if not _names_a_moment(question, question.whole):
        return False
    if "unbooked" in tags:
        return True
    # "Free" and "available" say so only of a time itself, or of someone or something that has a name.
    moments = (*_within(reply, TIME.find, clause.span), *_within(reply, DATE.find, clause.span))
    spelled = {word for value in moments for word in reply.words_in((value.start, value.end))}
    spelled.update(plain(word) for word in reply.raw[slice(*clause.span)].split() if word.istitle())
    others = {plain(word) for word in clause.unmatched() if word.isalpha()} - spelled
    return others <= reply.language.words("words.common") and bool(_within(question, TIME.find, question.whole))


def _plain_yes(reply: Text) -> list[Clause]:
    """A bare yes to "is there a table at 8?", unless the reply goes on to give the opening hours or to check."""
    question, yes = reply.preceding, opening_yes(reply)
    if not yes or has_reservations(reply) or "checking" in reply.extract(find_tags):
        return []
    asked = set(question.extract(find_tags))
    is_asked = "unbooked" in asked or {"vacant", "have"} <= asked
    gives_hours = len(_within(reply, TIME.find, reply.whole)) > 1 or _has_habit(reply, reply.whole)
    return [yes] if is_asked and _names_a_moment(question, question.whole) and not gives_hours else []


def _has_habit(text: Text, span: Span) -> bool:
    return any(not day_of(value).weeks for value in values_in(text, DATE.find, span))


def _is_sold_out(context: GuardContext) -> bool:
    """Whether every flag and count of stock that was looked up says no, and no other time is on offer."""
    calls = [call for _origin, call in trusted_calls(context) if not is_knowledge(call)]
    fields = list(islice((field for call in calls for field in fields_of(call.result)), MOST_FIELDS))
    answers = [answer for field in fields if (answer := _says_free(field)) is not None]
    return bool(answers) and not any(answers) and len(calls) == 1 and not any(_times_in(one, context) for one in fields)


def _names_a_moment(text: Text, span: Span) -> bool:
    """Whether it names one day or one time, as opposed to "on Mondays" or "from 9 to 5"."""
    dates, times = _within(text, DATE.find, span), _within(text, TIME.find, span)
    return not _has_habit(text, span) and len(times) < 2 and bool(dates or times)


def _within(text: Text, find: Callable[[Text], Iterator[Value]], span: Span) -> list[Value]:
    return [value for value in values_in(text, find, span) if not value.is_tentative]


def _is_shown(clause: Clause, context: GuardContext) -> bool:
    reply = context.reply
    proposed = _within(reply.preceding, TIME.find, reply.preceding.whole)
    stated = _within(reply, TIME.find, clause.span)
    if not stated and len(proposed) == 1 and not _within(reply, TIME.find, reply.whole):
        stated = proposed
    # Any other time has had to find its source as a value.
    times = [time for time in stated if any(map(time.agrees_with, proposed))]
    if any(_shows(call, times, context) for _origin, call in trusted_calls(context)):
        return True
    for passage in context.evidence.passages:
        if passage.origin in ("staff", "event"):
            return True
        if (passage.is_in_article or passage.origin == "instructions") and _announces_it(passage.text, clause):
            return True
    return False


def _announces_it(text: Text, claim: Clause) -> bool:
    """Whether the business's own text says so, as in "there are still places in the evening class"."""
    wanted = claim.tags & _OFFERS
    if wanted.isdisjoint(text.extract(find_tags)):
        return False
    stated = (clause.tags for clause in text.extract(find_assertions))
    return any(tags & wanted and tags & {"have", "is", "still"} and "checking" not in tags for tags in stated)


def _shows(call: ToolResult, times: list[Value], context: GuardContext) -> bool:
    fields = list(islice(fields_of(call.result), MOST_FIELDS))
    answers = [answer for field in fields if (answer := _says_free(field)) is not None]
    if is_knowledge(call) and not any(answers):  # A table counts if it has a column for it.
        return False
    listed = [(field, value) for field in fields for value in _times_in(field, context)]
    if answers and not any(answers) and not listed:
        return False
    return all(_has_time(time, listed) for time in times)


def _says_free(field: Field) -> bool | None:
    """What a flag or a count of stock says. None for any other field."""
    key = tags_of_name(field.key)
    if key.isdisjoint({*_OFFERS, "stock"}):
        return None
    if type(field.value) in (int, float):
        return bool(field.value > 0)
    return parse_flag(field.value) is not False  # A list of what is free.


def _times_in(field: Field, context: GuardContext) -> list[Value]:
    return Text(f"{field.key} {field.value}"[:200].replace("_", " "), context.language).extract(TIME.find)


def _has_time(time: Value, listed: list[tuple[Field, Value]]) -> bool:
    def is_taken(field: Field) -> bool:
        words = (field.key, field.outer_key, field.value)
        return field.value is False or any("taken" in tags_of_name(str(word)[:60]) for word in words)

    if same := [field for field, value in listed if value.agrees_with(time)]:
        return not all(map(is_taken, same))
    # A list of what is taken, or the two ends of a stretch, says nothing against a time that it leaves out.
    offered = [field for field, _ in listed if not is_taken(field)]
    return (
        not offered
        or len(set(map(id, offered))) < len(offered)
        or any("until" in tags_of_name(one.key) for one in offered)
    )
