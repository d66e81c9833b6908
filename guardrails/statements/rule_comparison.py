"""Decide whether the evidence agrees with a rule, says the opposite, or is silent."""

from typing import NamedTuple

from guardrails.statements.rule_evidence import Testimony
from guardrails.statements.rule_parser import DEADLINES, Statement
from guardrails.statements.rule_topics import (
    CHANNELS,
    EXCEPTIONS,
    NEVER_IMPLIED,
    REQUESTS,
    REQUIREMENTS,
    SCOPES,
    family_of,
    is_kind_of,
)


class Outcome(NamedTuple):
    agrees: bool
    testimony: Testimony | None = None  # None when the evidence is silent.


class Asking(NamedTuple):
    """What the customer's message adds to a rule that the reply states briefly."""

    gives_circumstances: bool  # Such as a date, which a limited rule may exclude.
    names_a_case: bool  # Such as a product, to which "we don't exchange" may refer.


SILENT = Outcome(False)


def weigh(rule: Statement, testimonies: list[Testimony], asking: Asking) -> Outcome:
    if quoted := next((one for one in testimonies if _is_quote(rule, one.statement)), None):
        return Outcome(True, quoted)
    if "handed_out" in rule.stances:
        return _weigh_handing_out(rule, testimonies)
    outcome = SILENT
    for matter in rule.stances:
        if rule.topics:
            outcome = _weigh_topics(rule, matter, testimonies, asking)
        else:
            outcome = _weigh_unknown_subject(rule, matter, testimonies, asking)
        if not outcome.agrees:
            break
    return outcome


def _is_quote(rule: Statement, said: Statement) -> bool:
    is_alike = (rule.topics, rule.details, rule.scope) == (said.topics, said.details, said.scope)
    if said.is_implied or said.is_limited != rule.is_limited or (rule.tags ^ said.tags) & {"always", *DEADLINES}:
        return False
    return is_alike and rule.stances.items() <= said.stances.items()


def _weigh_handing_out(rule: Statement, testimonies: list[Testimony]) -> Outcome:
    for one in testimonies:
        if "password" in one.statement.topics and one.statement.tags & rule.tags & CHANNELS:
            return Outcome(True, one)
    return SILENT


def _weigh_topics(rule: Statement, matter: str, testimonies: list[Testimony], asking: Asking) -> Outcome:
    """Every kind that is named needs support. Of unrelated topics in one breath, one is the subject and will do."""
    topics = (rule.topics & REQUIREMENTS if matter == "required" else rule.topics - REQUIREMENTS) or rule.topics
    families: dict[str, list[Outcome]] = {}
    for topic in sorted(topics):
        if not any(is_kind_of(other, topic) for other in topics):
            outcome = _weigh_topic(rule, matter, topic, testimonies, asking)
            families.setdefault(family_of(topic), []).append(outcome)
    # That one may cancel does not make up for a refund that the source denies.
    denied = next((one for one in families.get("refund", ()) if one.testimony and not one.agrees), None)
    if denied and families.keys() <= REQUESTS:
        return denied
    outcomes = [min(members, key=lambda outcome: outcome.agrees) for members in families.values()]
    return max(outcomes, key=lambda outcome: (outcome.testimony is not None, outcome.agrees))


def _weigh_topic(rule: Statement, matter: str, topic: str, testimonies: list[Testimony], asking: Asking) -> Outcome:
    """What is said of the very kind comes first, then of the wider topic, and last of narrower kinds."""
    says = rule.stances[matter]
    same = [one for one in testimonies if topic in one.statement.topics]
    wider = [
        one
        for one in testimonies
        if not (says and topic in NEVER_IMPLIED and one.statement.stances.get(matter) is not False)
        and any(is_kind_of(topic, other) for other in one.statement.topics)
        and not any(other != topic and _are_siblings(topic, other) for other in one.statement.topics)
    ]
    narrower = [
        one for one in testimonies if any(is_kind_of(kind, topic) for kind in one.statement.topics - EXCEPTIONS)
    ]
    if topic in REQUESTS:
        same += _by_implication(topic, testimonies)
    if narrower and says:
        same = [one for one in same if not one.statement.is_implied]
    for group in (same, wider, narrower):
        if (outcome := _decide(rule, matter, group, asking)).testimony:
            return outcome
    # A list of the ways to pay leaves the others out.
    listed = (one for one in testimonies if one.statement.topics & NEVER_IMPLIED and topic not in one.statement.topics)
    if topic in NEVER_IMPLIED and not says and (other := next(listed, None)):
        return Outcome(True, other)
    return SILENT


def _are_siblings(topic: str, other: str) -> bool:
    return family_of(topic) == family_of(other) and not is_kind_of(topic, other) and other not in EXCEPTIONS


def _by_implication(topic: str, testimonies: list[Testimony]) -> list[Testimony]:
    """To cancel for free is to be refunded, and the other way round."""
    implied = []
    for one in testimonies:
        said = one.statement
        if topic == "refund" and "cancellation" in said.topics and "free" in said.stances:
            implied.append(one.saying({"allowed": said.stances["free"]}))
        elif topic == "cancellation" and "refund" in said.topics and "in_part" not in said.tags:
            implied.append(one.saying({"free": said.stances.get("allowed", True)}))
    return implied


def _weigh_unknown_subject(rule: Statement, matter: str, testimonies: list[Testimony], asking: Asking) -> Outcome:
    outcome = _decide(rule, matter, _sharing_words(rule, testimonies), asking)
    shared = len(rule.details & outcome.testimony.statement.details) if outcome.testimony else 0
    # A long sentence that shares a few words with the source is an explanation, whose sense cannot be told.
    return Outcome(True, outcome.testimony) if 2 <= shared < len(rule.details) / 2 else outcome


def _sharing_words(rule: Statement, testimonies: list[Testimony]) -> list[Testimony]:
    def shared(one: Testimony) -> int:
        count = len(rule.details & one.statement.details)
        return count if one.statement.stances or count * 2 > len(rule.details) or count > 2 else 0

    if most := max(map(shared, testimonies), default=0):
        return [one for one in testimonies if shared(one) * 2 > most]
    foreign = (one for one in testimonies if one.statement.language is not rule.language and not one.statement.topics)
    return [one for one in foreign if one.statement.tags & {"allows", "forbids", "demands"}]


def _decide(rule: Statement, matter: str, testimonies: list[Testimony], asking: Asking) -> Outcome:
    says = rule.stances[matter]
    agreeing = [one for one in testimonies if one.statement.stances.get(matter) == says]
    opposing = [one for one in testimonies if one.statement.stances.get(matter) == (not says)]
    fitting = [one for one in agreeing if _covers(one.statement, rule, matter)]
    if fitting:
        best = max(fitting, key=lambda one: _closeness(rule, one.statement))
        if _is_sweeping(rule, matter, asking) and all(_is_special(one.statement, rule) for one in fitting) and opposing:
            return Outcome(False, opposing[0])
        closer = (one for one in opposing if _singles_out(one.statement, rule, best.statement))
        return Outcome(False, rival) if (rival := next(closer, None)) else Outcome(True, best)
    for one in opposing:
        if _leaves_room_for(one.statement, rule, matter, asking):
            return Outcome(True, one)
    neutral = (one for one in testimonies if matter not in one.statement.stances)
    hints = [one for one in neutral if _suggests(one.statement, rule, matter) and _covers(one.statement, rule, matter)]
    if opposing or agreeing:
        # "Exchanges: 7 days" stands beside "sale items are not exchanged", which is about something else.
        terms = next((one for one in hints if one.statement.is_limited or "number" in one.statement.tags), None)
        is_elsewhere = all(one.statement.details and not one.statement.details & rule.details for one in opposing)
        return Outcome(True, terms) if terms and is_elsewhere else Outcome(False, (opposing or agreeing)[0])
    return Outcome(True, hints[0]) if hints else SILENT


def _is_sweeping(rule: Statement, matter: str, asking: Asking) -> bool:
    """A flat "we don't do exchanges", which a ban on one kind of them does not support."""
    is_bare = not (rule.details or rule.scope or rule.is_limited or any(asking))
    return is_bare and matter == "allowed" and not rule.stances[matter]


def _is_special(said: Statement, rule: Statement) -> bool:
    return (
        bool(said.details or said.scope or said.is_limited or said.topics.isdisjoint(rule.topics))
        and not said.is_implied
    )


def _clash(said: Statement, rule: Statement) -> bool:
    # The front desk is a place like any other only in "only at the front desk".
    groups = (SCOPES[0] | {"front_desk"}, *SCOPES[1:]) if "only" in said.tags else SCOPES
    return any(said.tags & group and rule.tags & group and not said.tags & rule.tags & group for group in groups)


def _covers(said: Statement, rule: Statement, matter: str) -> bool:
    """Whether the rule stays within what was said: "small dogs" does not cover a large one."""
    if _clash(said, rule):
        return False
    is_narrow = said.is_limited or bool(said.tags & {"small", "number"})
    return not (
        rule.stances[matter]
        and "always" in rule.tags
        and is_narrow
        and "always" not in said.tags
        and not rule.is_limited
    )


def _closeness(rule: Statement, said: Statement) -> int:
    return 0 if said.is_implied else len(rule.details & said.details) + len(rule.scope & said.scope)


def _singles_out(said: Statement, rule: Statement, agreeing: Statement) -> bool:
    """Whether an opposite statement names the rule's very case, which the agreeing one does not."""
    if said.is_implied or _clash(said, rule):
        return False
    if rule.is_limited:
        return rule.tags & DEADLINES == said.tags & DEADLINES == {"after"} and agreeing.tags & DEADLINES == {"before"}
    named = (said.details | said.scope) - agreeing.details - agreeing.scope
    shared = named & (rule.details | rule.scope)
    return len(shared) * 2 > len(named) and _closeness(rule, said) > _closeness(rule, agreeing)


def _leaves_room_for(said: Statement, rule: Statement, matter: str, asking: Asking) -> bool:
    """Whether the rule is the other side of a limit: "free until Monday", so "there is a fee after that"."""
    if "always" in rule.tags or said.is_implied:
        return False
    is_lenient = rule.stances[matter] != (matter == "required")
    if _clash(said, rule):
        return not is_lenient
    if not said.is_limited or (is_lenient and "limit" not in said.tags):
        return False
    is_same_limit = rule.tags & said.tags & DEADLINES
    return (rule.is_limited or asking.gives_circumstances) and not is_same_limit


def _suggests(said: Statement, rule: Statement, matter: str) -> bool:
    """A pet fee shows that pets may come, and a list of what to bring shows what is asked for."""
    says = rule.stances[matter]
    if matter == "required" and "indispensable" in said.tags:
        return says
    if said.stances.get("allowed") is False:
        return matter == "free" and not says
    if matter == "free":
        return not says and "number" in said.tags
    if "not" in said.tags and not said.stances:
        return not says
    has_terms = said.is_limited or "number" in said.tags
    has_other_side = said.stances.get("required") or "only" in said.tags or (has_terms and rule.is_limited)
    return says or (matter == "allowed" and bool(has_other_side))
