"""The meaning guard: a model lists a reply's claims, and each needs a quotation that code finds in the evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from django.utils.translation import gettext_lazy as _

from guardrails.context import GuardContext
from guardrails.evidence.quotes import SHORTEST_QUOTE
from guardrails.evidence.tool_results import evidence_in_result
from guardrails.guards.base import Guard, Wording
from guardrails.languages import WORD_EDGE, all_languages
from guardrails.meaning.documents import build_documents
from guardrails.meaning.protocol import Asker, CheckFailed, ClaimKind, write_request
from guardrails.meaning.verification import VerifiedClaim, is_settled, verify_claim
from guardrails.text import fold_in_place
from guardrails.verdict import Effect, Finding, Verdict

NAME = "meaning"
UNCHECKED = "meaning_unchecked"

_LONGEST_DETAIL = 300
_NAME = re.compile(r",? ?((?:[^\W\d_]+ ?){1,2})(?=[!,.]|$)")
# A thumb or a tick is a yes.
_SAYS_SOMETHING = re.compile(r"[^\W_]|[👍👎👌✅❌✔☑🆗]")


def check_meaning(context: GuardContext, doubts: Sequence[Finding], ask: Asker) -> tuple[Verdict, list[Finding]]:
    """This guard's verdict, and the other guards' `doubts` that it settles. Spans are in the reply as written."""
    reply = context.case.reply
    if not doubts and _claims_nothing_of_its_own(context):
        return Verdict(meaning="not_needed"), []
    documents = build_documents(context.case, is_strict=context.rules.strict)
    doubted = list(dict.fromkeys(reply[doubt.start : doubt.end] for doubt in doubts))
    try:
        claims = [verify_claim(claim, context, documents) for claim in ask(write_request(documents, reply, doubted))]
    except CheckFailed:
        return Verdict((Finding(NAME, UNCHECKED, Effect.ESCALATE, 0, len(reply)),), meaning="failed"), []
    findings = tuple(_finding(claim, reply) for claim in claims if not claim.is_supported)
    sources = tuple(source for claim in claims for source in claim.sources())
    return Verdict(findings, sources, "checked"), [doubt for doubt in doubts if is_settled(doubt, claims, context)]


def _finding(verified: VerifiedClaim, reply: str) -> Finding:
    span, claim = verified.span or (0, len(reply)), verified.claim
    details = {"claim": reply[slice(*span)][:_LONGEST_DETAIL].rstrip(".")}  # Never the checker's own words.
    finding = Finding(NAME, "unsupported_claim", Effect.RETRY, *span, details)
    if claim.kind == ClaimKind.HANDOFF:  # Calling someone makes it true.
        return replace(finding, code="announced_handoff", effect=Effect.HAND_OFF)
    if claim.verdict == "contradicted" and verified.evidence:
        source = " … ".join(quotation.readable for quotation in verified.evidence)[:_LONGEST_DETAIL]
        return replace(finding, code="contradicted_claim", details=details | {"source": source})
    codes = {
        ClaimKind.PROMISE: "empty_promise",
        ClaimKind.REASONING: "thinking_aloud",
        ClaimKind.ATTRIBUTION: "unsupported_credit",
    }
    return replace(finding, code=codes.get(claim.kind, finding.code))


def _claims_nothing_of_its_own(context: GuardContext) -> bool:
    """Whether it is only courtesies and whole articles. A part of an article could leave its condition out."""
    rest = context.case.reply
    for answer in _whole_answers(context):
        rest = rest.replace(answer, "\n")
    folded, end, left = fold_in_place(rest), 0, []
    for found in _courtesies().finditer(folded):
        left.append(rest[end : found.start()])
        name = _NAME.match(rest, found.end()) if found["greeting"] else None
        end = name.end() if name and name[1].istitle() else max(end, found.end())
    return not _SAYS_SOMETHING.search("".join([*left, rest[end:]]))


def _whole_answers(context: GuardContext) -> Iterator[str]:
    results = (evidence_in_result(call) for call in context.evidence.calls if call.tool == "faq_lookup")
    articles = [one for result in results if isinstance(result, list) for one in result if isinstance(one, dict)]
    # Which answer holds on the day that the customer means is a matter of meaning.
    dated = {fold_in_place(str(one.get("question"))) for one in articles if one.keys() & {"valid_from", "valid_until"}}
    for article in articles:
        answer = str(article.get("answer")).strip()
        # "Yes." means nothing apart from its question.
        if len(answer) >= SHORTEST_QUOTE and not (dated and fold_in_place(str(article.get("question"))) in dated):
            yield answer


@cache
def _courtesies() -> re.Pattern[str]:
    greetings, others = (
        "|".join(language.expression(f"courtesies.{key}") for language in all_languages().values())
        for key in ("greetings", "others")
    )
    return re.compile(f"{WORD_EDGE}(?:{others}|(?P<greeting>{greetings})){WORD_EDGE}")


GUARD = Guard(
    name=NAME,
    title=_("Meaning, checked by a model"),
    summary=_(
        "Holds a reply that says something its sources do not, such as a service you do not offer or a rule without "
        "its condition. It costs one more call to a model."
    ),
    check=lambda context: (),  # It needs the others' findings and a model, so `run_guards` calls `check_meaning` last.
    wordings={
        "unsupported_claim": Wording(
            _("Nothing in the bot's sources says “%(claim)s”."),
            'You wrote "%(claim)s", and nothing that you were given says so.',
            needs_lookup=True,
        ),
        "contradicted_claim": Wording(
            _("The reply says “%(claim)s”, but the source says “%(source)s”."),
            'You wrote "%(claim)s", but the source says "%(source)s". Say what it means for this customer.',
        ),
        "empty_promise": Wording(
            _("The reply promises something that nobody will do: “%(claim)s”."),
            'You promised "%(claim)s", but you cannot act or write later. Leave the promise out.',
        ),
        "thinking_aloud": Wording(
            _("The reply has the bot's notes to itself: “%(claim)s”."),
            '"%(claim)s" is your own reasoning. Write only what the customer should read.',
        ),
        "unsupported_credit": Wording(
            _("The reply says “%(claim)s”, but that person's messages do not show it."),
            'You wrote "%(claim)s", but that member\'s messages do not say so. Report only what each really wrote.',
        ),
        "announced_handoff": Wording(_("The reply leaves the customer waiting for a person: “%(claim)s”.")),
        UNCHECKED: Wording(_("The model that checks replies gave no usable answer, so this one was not checked.")),
    },
)
