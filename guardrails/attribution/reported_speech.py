"""A reply's attributions with their comparisons, for each guard that must tell them from the bot's own claims."""

from itertools import islice

from guardrails.attribution.comparison import Comparison
from guardrails.attribution.group import Group, Post
from guardrails.attribution.interactions import find_interactions
from guardrails.attribution.parser import find_attributions, find_frames
from guardrails.attribution.tokenizer import TokenizedReply
from guardrails.case import Case
from guardrails.text import Span, Text

MOST_ATTRIBUTIONS = 100  # Each is compared with every message, so their number is bounded.
_CLOSING_MARKS = 2  # A span may take in the full stop and the space after an attribution.


class ReportedSpeech:
    def __init__(self, case: Case, reply: Text) -> None:
        self.group = Group(case, reply.language)
        parsed = TokenizedReply(reply, self.group)
        frames = find_frames(parsed)
        self.interactions = list(islice(find_interactions(parsed), MOST_ATTRIBUTIONS + 1))
        self.are_too_many = max(len(frames), len(self.interactions)) > MOST_ATTRIBUTIONS
        attributions = () if self.are_too_many else find_attributions(parsed, frames, self.group)
        self.comparisons = [Comparison(attribution, self.group) for attribution in attributions]

    def posts_attributed_at(self, position: int) -> list[Post]:
        """The messages of the member to whom the words at `position` are attributed."""
        return [post for comparison in self._unendorsed_at((position, position + 1)) for post in comparison.own]

    def is_faithful_at(self, span: Span) -> bool:
        return any(comparison.is_faithful for comparison in self._unendorsed_at(span))

    def _unendorsed_at(self, span: Span) -> list[Comparison]:
        """The attributions that reach to the end of the span, and that the reply does not endorse."""
        return [
            comparison
            for comparison in self.comparisons
            if not (comparison.attribution.is_endorsed or comparison.attribution.is_loose)
            and comparison.attribution.span[0] < span[1] <= comparison.attribution.span[1] + _CLOSING_MARKS
        ]
