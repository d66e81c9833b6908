"""A rule stated in words, such as "pets are welcome", needs a passage on that topic that agrees with it."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from guardrails.context import Review
from guardrails.guards.base import Guard, Wording
from guardrails.statements.free_offers import is_free_offer, support_free_offer
from guardrails.statements.rule_claims import find_rules
from guardrails.statements.rule_comparison import Asking, weigh
from guardrails.statements.rule_evidence import gather
from guardrails.statements.rule_parser import Statement, read_statements
from guardrails.text import Text
from guardrails.verdict import Effect, Finding, Source

NAME = "rules"
MOST_RULES = 40  # Each is weighed against all the evidence, so their number is bounded.


def check(review: Review) -> Iterator[Finding | Source]:
    reply = review.reply
    rules = [rule for rule in reply.read(find_rules) if not review.only_reports(rule.span)]
    if not rules:
        return
    if len(rules) > MOST_RULES:
        yield Finding(NAME, "too_many_rules", Effect.RETRY, *reply.whole)
        return
    testimonies = gather(review, rules)
    question = reply.heading.read(read_statements)
    asking = Asking(
        gives_circumstances=any(said.tags & {"number", "limit", "circumstance"} for said in question),
        names_a_case=not question or any(said.details or said.scope for said in question),
    )
    for rule in rules:
        if is_free_offer(rule):
            agrees, testimony = True, support_free_offer(rule, review)
        else:
            agrees, testimony = weigh(rule, testimonies, asking)
        details = {"rule": reply.raw[slice(*rule.span)][:200]}
        if testimony is None and _is_about_their_child(rule, reply):
            continue
        if testimony is None:
            yield Finding(NAME, "unsupported_rule", Effect.RETRY, *rule.span, details)
        elif agrees:
            yield Source(*rule.span, testimony.origin, testimony.origin_id, testimony.excerpt)
        else:
            yield Finding(NAME, "contradicted_rule", Effect.RETRY, *rule.span, details | {"source": testimony.excerpt})


def _is_about_their_child(rule: Statement, reply: Text) -> bool:
    """A short answer to "can my son have it?" is about whatever "it" is, which the rest of the reply explains."""
    statements = reply.read(read_statements)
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
