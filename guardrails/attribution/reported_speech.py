"""What a reply says that members said, for every guard that must tell it from what the bot says itself."""

from itertools import islice

from guardrails.attribution.comparison import Comparison
from guardrails.attribution.group import Group, Post
from guardrails.attribution.interactions import find_exchanges
from guardrails.attribution.parser import find_credits, find_frames
from guardrails.attribution.tokenizer import Outline
from guardrails.case import Case
from guardrails.text import Span, Text

MOST_CREDITS = 100  # Each is compared with every message, so their number is bounded.
_CLOSING_MARKS = 2  # A span may take in the full stop and the space after a credit.


class Reports:
    def __init__(self, case: Case, reply: Text) -> None:
        self.group = Group(case, reply.language)
        outline = Outline(reply, self.group)
        frames = find_frames(outline)
        self.exchanges = list(islice(find_exchanges(outline), MOST_CREDITS + 1))
        self.are_too_many = max(len(frames), len(self.exchanges)) > MOST_CREDITS
        credits = () if self.are_too_many else find_credits(outline, frames, self.group)
        self.comparisons = [Comparison(credit, self.group) for credit in credits]

    def posts_behind(self, position: int) -> list[Post]:
        """The messages of whoever is credited with the words at `position`."""
        return [post for comparison in self._passed_on((position, position + 1)) for post in comparison.own]

    def is_faithful_at(self, span: Span) -> bool:
        return any(comparison.is_faithful for comparison in self._passed_on(span))

    def _passed_on(self, span: Span) -> list[Comparison]:
        """The credits that reach to the end of the span, and that the reply does not vouch for."""
        return [
            comparison
            for comparison in self.comparisons
            if not (comparison.credit.is_endorsed or comparison.credit.is_loose)
            and comparison.credit.span[0] < span[1] <= comparison.credit.span[1] + _CLOSING_MARKS
        ]
