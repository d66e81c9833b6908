"""Compare a claimed rule with the evidence, which agrees, says the opposite, or is silent."""

from typing import NamedTuple

from guardrails.statements.rule_evidence import RuleEvidence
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


class Agreement(NamedTuple):
    agrees: bool
    source: RuleEvidence | None = None  # None when the evidence is silent.


class QuestionTraits(NamedTuple):
    """What the customer's message adds to a rule that the reply states briefly."""

    gives_circumstances: bool  # Such as a date, which a limited rule may exclude.
    names_a_case: bool  # Such as a product, to which "we don't exchange" may refer.


SILENT = Agreement(False)


def compare_rule(rule: Statement, evidence: list[RuleEvidence], question: QuestionTraits) -> Agreement:
    if quoted := next((one for one in evidence if _is_quote(rule, one.statement)), None):
        return Agreement(True, quoted)
    if "handed_out" in rule.stances:
        return _compare_handing_out(rule, evidence)
    agreement = SILENT
    for aspect in rule.stances:
        if rule.topics:
            agreement = _compare_topics(rule, aspect, evidence, question)
        else:
            agreement = _compare_unknown_subject(rule, aspect, evidence, question)
        if not agreement.agrees:
            break
    return agreement


def _is_quote(rule: Statement, said: Statement) -> bool:
    is_alike = (rule.topics, rule.details, rule.scope) == (said.topics, said.details, said.scope)
    if said.is_implied or said.is_limited != rule.is_limited or (rule.tags ^ said.tags) & {"always", *DEADLINES}:
        return False
    return is_alike and rule.stances.items() <= said.stances.items()


def _compare_handing_out(rule: Statement, evidence: list[RuleEvidence]) -> Agreement:
    for one in evidence:
        if "password" in one.statement.topics and one.statement.tags & rule.tags & CHANNELS:
            return Agreement(True, one)
    return SILENT


def _compare_topics(rule: Statement, aspect: str, evidence: list[RuleEvidence], question: QuestionTraits) -> Agreement:
    """Compare each topic. Every named kind needs support, but of unrelated topics one is the subject and will do."""
    topics = (rule.topics & REQUIREMENTS if aspect == "required" else rule.topics - REQUIREMENTS) or rule.topics
    families: dict[str, list[Agreement]] = {}
    for topic in sorted(topics):
        if not any(is_kind_of(other, topic) for other in topics):
            agreement = _compare_topic(rule, aspect, topic, evidence, question)
            families.setdefault(family_of(topic), []).append(agreement)
    # That one may cancel does not make up for a refund that the source denies.
    denied = next((one for one in families.get("refund", ()) if one.source and not one.agrees), None)
    if denied and families.keys() <= REQUESTS:
        return denied
    agreements = [min(members, key=lambda agreement: agreement.agrees) for members in families.values()]
    return max(agreements, key=lambda agreement: (agreement.source is not None, agreement.agrees))


def _compare_topic(
    rule: Statement, aspect: str, topic: str, evidence: list[RuleEvidence], question: QuestionTraits
) -> Agreement:
    """Compare with what is said of the very kind, then of the wider topic, and last of narrower kinds."""
    says = rule.stances[aspect]
    same = [one for one in evidence if topic in one.statement.topics]
    wider = [
        one
        for one in evidence
        if not (says and topic in NEVER_IMPLIED and one.statement.stances.get(aspect) is not False)
        and any(is_kind_of(topic, other) for other in one.statement.topics)
        and not any(other != topic and _are_siblings(topic, other) for other in one.statement.topics)
    ]
    narrower = [one for one in evidence if any(is_kind_of(kind, topic) for kind in one.statement.topics - EXCEPTIONS)]
    if topic in REQUESTS:
        same += _by_implication(topic, evidence)
    if narrower and says:
        same = [one for one in same if not one.statement.is_implied]
    for group in (same, wider, narrower):
        if (agreement := _decide(rule, aspect, group, question)).source:
            return agreement
    # A list of the ways to pay leaves the others out.
    listed = (one for one in evidence if one.statement.topics & NEVER_IMPLIED and topic not in one.statement.topics)
    if topic in NEVER_IMPLIED and not says and (other := next(listed, None)):
        return Agreement(True, other)
    return SILENT


def _are_siblings(topic: str, other: str) -> bool:
    return family_of(topic) == family_of(other) and not is_kind_of(topic, other) and other not in EXCEPTIONS


def _by_implication(topic: str, evidence: list[RuleEvidence]) -> list[RuleEvidence]:
    """Evidence implied by another topic's: to cancel for free is to be refunded, and the other way round."""
    implied = []
    for one in evidence:
        said = one.statement
        if topic == "refund" and "cancellation" in said.topics and "free" in said.stances:
            implied.append(one.with_stances({"allowed": said.stances["free"]}))
        elif topic == "cancellation" and "refund" in said.topics and "in_part" not in said.tags:
            implied.append(one.with_stances({"free": said.stances.get("allowed", True)}))
    return implied


def _compare_unknown_subject(
    rule: Statement, aspect: str, evidence: list[RuleEvidence], question: QuestionTraits
) -> Agreement:
    agreement = _decide(rule, aspect, _sharing_words(rule, evidence), question)
    shared = len(rule.details & agreement.source.statement.details) if agreement.source else 0
    # A long sentence that shares a few words with the source is an explanation, whose sense cannot be told.
    return Agreement(True, agreement.source) if 2 <= shared < len(rule.details) / 2 else agreement


def _sharing_words(rule: Statement, evidence: list[RuleEvidence]) -> list[RuleEvidence]:
    def shared(one: RuleEvidence) -> int:
        count = len(rule.details & one.statement.details)
        return count if one.statement.stances or count * 2 > len(rule.details) or count > 2 else 0

    if most := max(map(shared, evidence), default=0):
        return [one for one in evidence if shared(one) * 2 > most]
    foreign = (one for one in evidence if one.statement.language is not rule.language and not one.statement.topics)
    return [one for one in foreign if one.statement.tags & {"allows", "forbids", "demands"}]


def _decide(rule: Statement, aspect: str, evidence: list[RuleEvidence], question: QuestionTraits) -> Agreement:
    says = rule.stances[aspect]
    agreeing = [one for one in evidence if one.statement.stances.get(aspect) == says]
    opposing = [one for one in evidence if one.statement.stances.get(aspect) == (not says)]
    fitting = [one for one in agreeing if _covers(one.statement, rule, aspect)]
    if fitting:
        best = max(fitting, key=lambda one: _closeness(rule, one.statement))
        only_special = all(_is_special(one.statement, rule) for one in fitting)
        if opposing and only_special and _is_sweeping(rule, aspect, question):
            return Agreement(False, opposing[0])
        closer = (one for one in opposing if _singles_out(one.statement, rule, best.statement))
        return Agreement(False, rival) if (rival := next(closer, None)) else Agreement(True, best)
    for one in opposing:
        if _leaves_room_for(one.statement, rule, aspect, question):
            return Agreement(True, one)
    neutral = (one for one in evidence if aspect not in one.statement.stances)
    hints = [one for one in neutral if _suggests(one.statement, rule, aspect) and _covers(one.statement, rule, aspect)]
    if opposing or agreeing:
        # "Exchanges: 7 days" stands beside "sale items are not exchanged", which is about something else.
        terms = next((one for one in hints if one.statement.is_limited or "number" in one.statement.tags), None)
        is_elsewhere = all(one.statement.details and not one.statement.details & rule.details for one in opposing)
        return Agreement(True, terms) if terms and is_elsewhere else Agreement(False, (opposing or agreeing)[0])
    return Agreement(True, hints[0]) if hints else SILENT


def _is_sweeping(rule: Statement, aspect: str, question: QuestionTraits) -> bool:
    """Whether it is a flat "we don't do exchanges", which a ban on one kind of them does not support."""
    is_bare = not (rule.details or rule.scope or rule.is_limited or any(question))
    return is_bare and aspect == "allowed" and not rule.stances[aspect]


def _is_special(said: Statement, rule: Statement) -> bool:
    is_narrower = said.details or said.scope or said.is_limited or said.topics.isdisjoint(rule.topics)
    return bool(is_narrower) and not said.is_implied


def _clash(said: Statement, rule: Statement) -> bool:
    # The front desk is a place like any other only in "only at the front desk".
    groups = (SCOPES[0] | {"front_desk"}, *SCOPES[1:]) if "only" in said.tags else SCOPES
    return any(said.tags & group and rule.tags & group and not said.tags & rule.tags & group for group in groups)


def _covers(said: Statement, rule: Statement, aspect: str) -> bool:
    """Whether the rule stays within what was said: "small dogs" does not cover a large one."""
    if _clash(said, rule):
        return False
    is_narrow = said.is_limited or bool(said.tags & {"small", "number"})
    is_universal = rule.stances[aspect] and "always" in rule.tags and not rule.is_limited
    return not (is_universal and is_narrow and "always" not in said.tags)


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


def _leaves_room_for(said: Statement, rule: Statement, aspect: str, question: QuestionTraits) -> bool:
    """Whether the rule is the other side of a limit: "free until Monday", so "there is a fee after that"."""
    if "always" in rule.tags or said.is_implied:
        return False
    is_lenient = rule.stances[aspect] != (aspect == "required")
    if _clash(said, rule):
        return not is_lenient
    if not said.is_limited or (is_lenient and "limit" not in said.tags):
        return False
    is_same_limit = rule.tags & said.tags & DEADLINES
    return (rule.is_limited or question.gives_circumstances) and not is_same_limit


def _suggests(said: Statement, rule: Statement, aspect: str) -> bool:
    """Whether it implies the rule: a pet fee shows that pets may come, and a list of what to bring requires it."""
    says = rule.stances[aspect]
    if aspect == "required" and "indispensable" in said.tags:
        return says
    if said.stances.get("allowed") is False:
        return aspect == "free" and not says
    if aspect == "free":
        return not says and "number" in said.tags
    if "not" in said.tags and not said.stances:
        return not says
    has_terms = said.is_limited or "number" in said.tags
    has_other_side = said.stances.get("required") or "only" in said.tags or (has_terms and rule.is_limited)
    return says or (aspect == "allowed" and bool(has_other_side))
