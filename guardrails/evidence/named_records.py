"""The prices of the records that a conversation names by a code, such as an item's or a flight's number."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Fact, Row
from guardrails.text import Text
from guardrails.values.kinds import Claim

MOST_PRICES = 12
MOST_LISTS = 4
LONGEST_LIST = 4

_CODE = re.compile(r"(?<![\w.,])(?=[A-Z]{0,8}\d{3})[A-Z\d]{5,20}(?!\w)")


class NamedRecords:
    def __init__(self, reply: Text, evidence: Evidence, prices: list[Fact]) -> None:
        self._reply = reply
        self._in_reply = [(found.start(), found[0]) for found in _CODE.finditer(reply.raw)]
        self._earlier = [code for message in evidence.recent for code in _CODE.findall(message.raw)]
        codes = {code for _, code in self._in_reply}.union(self._earlier)
        self._prices: dict[str, list[Fact]] = {}
        for fact in prices if codes else ():
            for code in codes.intersection(_codes_of(fact.passage.row)):
                self._prices.setdefault(code, []).append(fact)

    def prices_near(self, claim: Claim) -> list[Decimal]:
        """The named records' prices: nearest to the claim first, then those of the last messages."""
        nearest = [code for _, code in sorted(self._in_reply, key=lambda one: abs(one[0] - claim.value.start))]
        own = (self._prices.get(code, []) for code in dict.fromkeys([*nearest, *self._earlier]))
        # A code with many prices is a product's, and says nothing of which variant is meant.
        amounts = (dict.fromkeys(fact.value.number for fact in facts) for facts in own)
        return list(dict.fromkeys(amount for some in amounts if len(some) <= 3 for amount in some))[:MOST_PRICES]

    def columns_beside(self, claim: Claim) -> Iterator[list[Decimal]]:
        """For the records that the claim's line lists, or else a paragraph, their prices in each column."""
        line = self._listed_in(self._reply.raw[slice(*self._reply.line_at(claim.value.start))])
        lists = [line] if line else filter(None, map(self._listed_in, self._reply.raw.split("\n\n")))
        for codes in islice(lists, MOST_LISTS):
            records = [
                {fact.passage.label.key: fact.value.number for fact in self._prices[code][::-1] if fact.passage.label}
                for code in codes
            ]
            yield from ([one[key] for one in records] for key in records[0] if all(key in one for one in records))

    def _listed_in(self, text: str) -> list[str]:
        codes = [code for code in dict.fromkeys(_CODE.findall(text)) if code in self._prices]
        return codes if 1 < len(codes) <= LONGEST_LIST else []


def _codes_of(row: Row | None) -> Iterator[str]:
    """The texts of the nearest row that has any, which may be its codes."""
    while row:
        texts = [value for value in row.record.values() if type(value) is str]
        yield from (row.key, *texts)
        row = None if texts else row.parent
