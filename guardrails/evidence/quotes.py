"""The parts of a reply that repeat a passage word for word. Nothing in them is the agent's invention."""

from bisect import bisect_right

from django.utils.functional import cached_property

from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Passage
from guardrails.text import Text
from guardrails.values.value import Value
from guardrails.verdict import Source

SHORTEST_QUOTE = 24  # A shorter text may be one row's field, put under another row's name.


class Quotes:
    def __init__(self, reply: Text, evidence: Evidence) -> None:
        self.reply = reply
        self.evidence = evidence

    def source_of(self, value: Value) -> Source | None:
        start, end = self.reply.original_span(*value.span)
        index = bisect_right(self._quotes, start, key=lambda quote: quote[0]) - 1
        if index < 0 or end > self._quotes[index][1]:
            return None
        passage = self._quotes[index][2]
        return Source(*value.span, passage.origin, passage.origin_id, self.reply.excerpt(value.start))

    @cached_property
    def _quotes(self) -> list[tuple[int, int, Passage]]:
        """The quoted spans with their passages, in the order of the reply, and none inside another."""
        written = self.evidence.case.reply
        found = []
        for passage in self.evidence.passages:
            content = passage.content.strip()
            start = written.find(content) if len(content) >= SHORTEST_QUOTE or content == written.strip() else -1
            while start >= 0 and content:
                end = start + len(content)
                if _is_boundary(written[max(0, start - 4) : start]) and not written[end : end + 1].isalnum():
                    found.append((start, end, passage))
                start = written.find(content, end)
        quotes: list[tuple[int, int, Passage]] = []
        for quote in sorted(found, key=lambda quote: (quote[0], -quote[1])):
            if not quotes or quote[1] > quotes[-1][1]:
                quotes.append(quote)
        return quotes


def _is_boundary(before: str) -> bool:
    return before.rstrip(" ")[-1:] in ("", "\n", ".", "!", "?")
