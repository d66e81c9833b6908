"""The rules guard: a rule stated in words, such as "pets are welcome", needs a passage that agrees with it."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from guardrails.context import GuardContext
from guardrails.guards.base import Guard, Wording
from guardrails.statements.rule_claims import find_rules
from guardrails.statements.rule_comparison import QuestionTraits, compare_rule
from guardrails.statements.rule_evidence import find_free_offer_evidence, gather_rule_evidence, is_free_offer
from guardrails.statements.rule_parser import Statement, parse_statements
from guardrails.text import Text
from guardrails.verdict import Effect, Finding, Source

NAME = "rules"
MOST_RULES = 40  # Each is compared with all the evidence, so their number is bounded.


def check(context: GuardContext) -> Iterator[Finding | Source]:
    reply = context.reply
    rules = [rule for rule in reply.extract(find_rules) if not context.is_reported_speech(rule.span)]
    if not rules:
        return
    if len(rules) > MOST_RULES:
        yield Finding(NAME, "too_many_rules", Effect.RETRY, *reply.whole)
        return
    evidence = gather_rule_evidence(context, rules)
    asked = reply.preceding.extract(parse_statements)
    question = QuestionTraits(
        gives_circumstances=any(said.tags & {"number", "limit", "circumstance"} for said in asked),
        names_a_case=not asked or any(said.details or said.scope for said in asked),
    )
    for rule in rules:
        if is_free_offer(rule):
            agrees, source = True, find_free_offer_evidence(rule, context)
        else:
            agrees, source = compare_rule(rule, evidence, question)
        details = {"rule": reply.quote(rule.span)}
        if source is None and _is_about_their_child(rule, reply):
            continue
        if source is None:
            yield Finding(NAME, "unsupported_rule", Effect.RETRY, *rule.span, details)
        elif agrees:
            yield Source(*rule.span, source.origin, source.origin_id, source.excerpt)
        else:
            yield Finding(NAME, "contradicted_rule", Effect.RETRY, *rule.span, details | {"source": source.excerpt})


def _is_about_their_child(rule: Statement, reply: Text) -> bool:
    """Whether it answers "can my son have it?", which is about the "it" that the reply explains, and is no rule."""
    statements = reply.extract(parse_statements)
    is_explained = any(len(one.details) > 1 and not one.is_question for one in statements)
    return rule.topics == {"children"} and is_explained and not any("children" in one.tags for one in statements)


GUARD = Guard(
    name=NAME,
    title=_("Invented rules"),
    summary=_("Holds a reply that states a rule, like “pets are welcome”, that none of the bot's sources agrees with."),
    check=check,
    wordings={
        "unsupported_rule": Wording(
            _("The reply states a rule that is in none of the bot's sources: “%(rule)s”."),
            'You stated a rule ("%(rule)s"), and no source of yours says so.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "contradicted_rule": Wording(
            _("The reply says “%(rule)s”, but the source says “%(source)s”."),
            'You said "%(rule)s", but the source says "%(source)s". State the rule as the source does.',
            is_doubt=True,
        ),
        "too_many_rules": Wording(
            _("The reply states too many rules to check."),
            "You stated too many rules to check. Give only those that the customer asked about.",
        ),
    },
)
