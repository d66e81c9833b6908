"""Verify the checker's claims, and decide which of the other guards' doubts they settle."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal, DecimalException

from rapidfuzz import fuzz

from guardrails.context import GuardContext
from guardrails.languages import Language, get_language
from guardrails.meaning.documents import Document, Quotation, find_quotation, find_words
from guardrails.meaning.protocol import CheckerClaim, ClaimKind
from guardrails.text import Span, Text, fold_in_place
from guardrails.values import kinds
from guardrails.values.money import CENT
from guardrails.values.numbers import find_numerals
from guardrails.values.times import DAY, TIME
from guardrails.verdict import Finding, Source

_LONGEST_FORMULA = 200
_CLOCK = re.compile(r"\b(\d\d?):(\d\d)\b")
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-"})
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Nights, people and units are often counted and not written: "Friday to Sunday", "me and my wife", "half".
_COUNTS = frozenset(map(Decimal, [*range(1, 32), 60, 100, 1000]))
_NEAR_ENOUGH = 85  # Of 100, for the claim's own words. They only say where it stands, and prove nothing.
_AMOUNTS = (kinds.MONEY, kinds.PERCENT)
_MEASURES = (kinds.TIME, kinds.DATE, kinds.QUANTITY, kinds.COUNT, kinds.RATING)


@dataclass(frozen=True)
class VerifiedClaim:
    claim: CheckerClaim
    span: Span | None  # In the reply, if its words are there.
    quotations: Sequence[Quotation]  # Those that were found.
    is_supported: bool
    result: Decimal | None = None  # Of its sum, if code could repeat that.

    @property
    def evidence(self) -> list[Quotation]:
        return [quotation for quotation in self.quotations if quotation.document.is_evidence]

    def sources(self) -> Iterator[Source]:
        if not (self.span and self.is_supported):
            return
        if self.claim.kind == ClaimKind.GENERAL:
            yield Source(*self.span, "general", is_claim=True)
            return
        for quotation in self.evidence or self.quotations:
            yield Source(*self.span, quotation.document.origin, quotation.document.origin_id, quotation.readable, True)
        if self.result is not None:
            formula = self.claim.sum.partition("=")[0].strip().replace("*", "×")
            yield Source(*self.span, "arithmetic", excerpt=formula, is_claim=True)


def verify_claim(claim: CheckerClaim, context: GuardContext, documents: Sequence[Document]) -> VerifiedClaim:
    if claim.kind == ClaimKind.ATTRIBUTION and context.case.is_group:
        documents = [document for document in documents if _is_by(claim.member, document)]
    found = [quotation for quoted in claim.quotes if (quotation := find_quotation(quoted, documents))]
    is_found = len(found) == len(claim.quotes)
    is_quoted = bool(found) and is_found and claim.verdict == "supported"
    is_supported = {
        ClaimKind.GENERAL: claim.verdict != "contradicted",
        ClaimKind.READBACK: is_found and claim.verdict in ("supported", ""),
        ClaimKind.ATTRIBUTION: is_quoted,
        ClaimKind.REASONING: False,
        ClaimKind.HANDOFF: False,
    }.get(claim.kind, is_quoted and any(quotation.document.is_evidence for quotation in found))
    result = evaluate_formula(claim.sum, _numbers(found, context.language)) if claim.sum and is_supported else None
    return VerifiedClaim(claim, _span_of(claim.text, context.case.reply), found, is_supported, result)


def is_settled(finding: Finding, claims: Sequence[VerifiedClaim], context: GuardContext) -> bool:
    """Whether verified claims answer another guard's doubt. Each value in it must still be accounted for."""
    covering = [one for one in claims if one.span and one.span[0] < finding.end and finding.start < one.span[1]]
    if not covering or not all(one.is_supported for one in covering):
        return False
    if finding.guard == "actions" and not any(one.quotations for one in covering):
        return False
    values = [
        value
        for value in context.reply.extract(kinds.find_claims)
        if context.reply.original_span(*value.value.span) == (finding.start, finding.end)
    ]
    return all(any(_accounts_for(one, value, context) for one in covering) for value in values)


def _accounts_for(verified: VerifiedClaim, value: kinds.Claim, context: GuardContext) -> bool:
    written, kind = context.reply.raw[value.value.start : value.value.end], verified.claim.kind
    if value.kind in _AMOUNTS:
        # The customer's own figure may be read back, and is never the business's price.
        quoted = verified.quotations if kind in (ClaimKind.READBACK, ClaimKind.ATTRIBUTION) else verified.evidence
        readings = {reading for reading in value.value.readings if isinstance(reading, Decimal)}
        is_derived = bool(quoted) and any(_is_result(reading, verified.result) for reading in readings)
        return kind != ClaimKind.GENERAL and (is_derived or not readings.isdisjoint(_numbers(quoted, context.language)))
    if value.kind not in _MEASURES:  # A phone, a link, a password or a code.
        return any(written in quotation.text for quotation in verified.evidence)
    origins = {quotation.document.origin for quotation in verified.quotations}
    # "Friday to Sunday" is read back as two nights, and "next Saturday" as the 13th.
    if (
        kind == ClaimKind.GENERAL
        or (kind == ClaimKind.READBACK and origins)
        or (value.kind is kinds.DATE and "calendar" in origins)
    ):
        return True
    text = Text(written, context.reply.language)
    known = _numbers(verified.quotations, context.language) | {verified.result}
    known |= numbers_in(Text(verified.claim.sum, get_language("en"))) if verified.result is not None else set()
    known |= {number for passage in context.evidence.customer_passages for number in numbers_in(passage.text)}
    if value.kind is kinds.TIME and not known.isdisjoint(value.value.readings):
        return True
    return all(not known.isdisjoint(numeral.readings) for numeral in text.extract(find_numerals))


def _is_result(stated: Decimal, result: Decimal | None) -> bool:
    """Whether the amount is the result, to the cent or rounded to a whole."""
    return result is not None and (abs(stated - result) < CENT or stated == round(result))


def _numbers(quotations: Sequence[Quotation], language: Language) -> set[Decimal]:
    return {number for quotation in quotations for number in numbers_in(Text(quotation.text, language))}


def _is_by(member: str, document: Document) -> bool:
    """Whether the member wrote it, by their full name or a part of it."""
    return bool(document.author and find_words(member, document.author))


def _span_of(words: str, reply: str) -> Span | None:
    if (start := reply.find(words)) >= 0:
        return start, start + len(words)
    near = fuzz.partial_ratio_alignment(fold_in_place(words), fold_in_place(reply), score_cutoff=_NEAR_ENOUGH)
    return find_words(words, reply) or ((near.dest_start, near.dest_end) if near else None)


def numbers_in(text: Text) -> set[Decimal]:
    """A text's numbers, in digits or words, and each time of day in minutes."""
    numbers = {reading for numeral in text.extract(find_numerals) for reading in numeral.readings}
    minutes = {reading for value in text.extract(TIME.find) for reading in value.readings if isinstance(reading, int)}
    return numbers | {Decimal(minute) for minute in minutes | ({DAY} if 0 in minutes else set())}


def evaluate_formula(formula: str, sourced: Set[Decimal]) -> Decimal | None:
    """The result, or None unless each amount has a source. Only a multiplier or a divisor may be a plain count."""
    expression = formula.partition("=")[0].translate(_SIGNS).strip()
    expression = _CLOCK.sub(lambda clock: str(int(clock[1]) * 60 + int(clock[2])), expression).replace("%", "*0.01")
    shares = {share for number in sourced for share in (number / 100, 1 - number / 100, 1 + number / 100)}
    try:
        tree = ast.parse(expression[: _LONGEST_FORMULA + 1], mode="eval").body
        if len(expression) > _LONGEST_FORMULA or not isinstance(tree, ast.BinOp):
            return None
        result, is_sourced = _evaluate(tree, sourced, _COUNTS | shares | {Decimal("0.01"), Decimal("0.5")})
    except (SyntaxError, ValueError, DecimalException, RecursionError):
        return None
    return result if is_sourced else None


def _evaluate(node: ast.expr, sourced: Set[Decimal], factors: Set[Decimal]) -> tuple[Decimal, bool]:
    """The value, and whether it is an amount with a source as opposed to a factor."""
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        number = Decimal(str(node.value))
        if number in sourced or number in factors:
            return number, number in sourced
    elif isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        (left, has_left), (right, has_right) = (_evaluate(side, sourced, factors) for side in (node.left, node.right))
        result = _OPERATORS[type(node.op)](left, right)
        if isinstance(node.op, ast.Mult | ast.Div) or has_left == has_right:
            return result, has_left or has_right
        if left in (1, 100) and not has_left:  # As in "100 - 7", for a discount of 7%.
            return result, False
    raise ValueError("This part has no source.")
