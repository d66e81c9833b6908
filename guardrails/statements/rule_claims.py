"""Extract the statements of a reply that claim a rule of the business."""

from collections.abc import Iterator
from dataclasses import replace

from guardrails.statements.clauses import words_in
from guardrails.statements.rule_evidence import is_free_offer
from guardrails.statements.rule_parser import CUES, Statement, cue_lexicon, parse_statements, rule_lexicon
from guardrails.statements.rule_topics import BANNED_BY_NO, CHANNELS, COMPANIONS, REQUESTS, REQUIREMENTS, TERMS
from guardrails.text import Text

_OUTRIGHT = frozenset({"allows", "forbids", "demands"})  # These make a rule of any subject.
_ANSWERS = frozenset({"yes", "no", "sure"})
# Without one of these a reply only mentions its topics.
_TAKING_A_SIDE = frozenset({*CUES, *_ANSWERS, "gratis", "hands_out", "not", "only", "plain_ban", "without"})
_ASKING = frozenset({*CUES, "may_i"})


def find_rules(reply: Text) -> Iterator[Statement]:
    if not _may_state_a_rule(reply):
        return
    statements = [statement for statement in reply.extract(parse_statements) if not statement.is_implied]
    asked = _asked(reply)
    rules = []
    for statement in statements:
        if statement.is_question or statement.is_unsure:
            continue
        if asked and not statement.topics and _is_about_the_question(statement):
            statement = statement.about(asked)
            if not statement.scope:
                statement.tags |= asked.scope
            statement.tags |= asked.tags & {"allows", "may_i"}
        if stances := _stances_to_check(statement) or ({"free": True} if is_free_offer(statement) else {}):
            rules.append(replace(statement, stances=stances))
    if asked and not rules and (answer := _bare_answer(statements, asked)):
        rules.append(answer)
    yield from rules


def _may_state_a_rule(reply: Text) -> bool:
    if cue_lexicon(reply.language).tags_in(reply.extract(words_in)).isdisjoint(_TAKING_A_SIDE):
        return False
    tags = _tags_in(reply)
    topics = reply.language.entries["rules.topics"].keys()
    if not tags.isdisjoint(_OUTRIGHT) or tags & {"plain_ban", "gratis"} or not tags.isdisjoint(topics):
        return True
    if tags.isdisjoint(CUES) and tags.isdisjoint(_ANSWERS) and "hands_out" not in tags:
        return False
    asked = _tags_in(reply.preceding)
    return "allows" in asked or not asked.isdisjoint(topics)


def _tags_in(text: Text) -> set[str]:
    return {tag for match in rule_lexicon(text.language).matches(text.extract(words_in)) for tag in match.tags}


def _asked(reply: Text) -> Statement | None:
    """The statement that the customer's message asks about. They often leave the question mark out."""
    statements = [
        statement
        for statement in reply.preceding.extract(parse_statements)
        if not statement.is_implied and (statement.topics or "allows" in statement.tags)
    ]
    return max(reversed(statements), key=lambda one: (one.is_question, bool(one.tags & _ASKING)), default=None)


def _is_about_the_question(statement: Statement) -> bool:
    return not statement.details and bool(statement.stances or "hands_out" in statement.tags)


def _stances_to_check(statement: Statement) -> dict[str, bool]:
    """The stances that need support."""
    topics, tags, stances = statement.topics, statement.tags, statement.stances
    if "password" in topics:
        is_handed_out = "hands_out" in tags and "not" not in tags and not tags.isdisjoint(CHANNELS)
        return {"handed_out": True} if is_handed_out else {}
    if statement.borrows_topic and statement.details and tags.isdisjoint(_OUTRIGHT):
        return {}
    if not stances:
        return {"allowed": False} if "no_topic" in tags and topics & BANNED_BY_NO and len(statement.details) < 2 else {}
    to_check = {}
    if "allowed" in stances and _rules_on_permission(statement):
        to_check["allowed"] = stances["allowed"]
    # An amount is the grounding guard's to check.
    if "free" in stances and topics - REQUIREMENTS and (stances["free"] or "number" not in tags):
        to_check["free"] = stances["free"]
    if "required" in stances and (topics & REQUIREMENTS or ("demands" in tags and (topics or statement.details))):
        to_check["required"] = stances["required"]
    return to_check


def _rules_on_permission(statement: Statement) -> bool:
    topics, tags = statement.topics, statement.tags
    if tags & {"allows", "forbids"}:
        return bool(topics - {"appointment"} or statement.details)
    if tags & {"may", "may_not"}:
        if topics <= COMPANIONS and len(statement.details) > 3:
            return False  # They are named in passing: "this one may suit your son", "dogs may not eat chocolate".
        is_plain_ban = not statement.stances["allowed"] and "plain_ban" in tags and bool(statement.details)
        return bool(topics - REQUIREMENTS - {"payment"}) or (is_plain_ban and not topics)
    # "We have dog food" offers goods. Only terms of sale are rules when they are merely offered.
    return bool(topics & TERMS) and not statement.borrows_topic


def _bare_answer(statements: list[Statement], asked: Statement) -> Statement | None:
    """The rule claimed by a "Yes!" or a "No, sorry", which is whatever the customer asked about."""
    if not asked.tags & _ASKING or "open_question" in asked.tags or "password" in asked.topics:
        return None
    answer = next((statement for statement in statements[:3] if statement.tags & _ANSWERS), None)
    if not answer or answer.details or answer.is_question or any("doubt" in one.tags for one in statements):
        return None
    is_firm = bool(answer.tags & {"yes", "no"})
    if asked.topics & REQUESTS and not (is_firm and asked.tags & (_ASKING - {"may"})):
        return None
    if not is_firm and not asked.tags & {"may_i", "allows"} and any(one.is_question for one in statements):
        return None
    stances = asked.stances or {"allowed": True}
    aspect = next(aspect for aspect in ("free", "required", "allowed") if aspect in stances)
    # A denial in the question changes nothing: "no" to "can't I smoke?" still forbids it.
    says = stances[aspect] != ("not" in asked.tags)
    tags = asked.tags | {"may"} if "may_i" in asked.tags else asked.tags
    stances = {aspect: says != ("no" in answer.tags)}
    claim = replace(answer.about(asked), stances=stances, tags=tags, borrows_topic=False)
    return claim if _stances_to_check(claim) else None
