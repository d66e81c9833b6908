"""What the guards share while they judge one reply. Each part is worked out once, and only if a guard asks."""

from dataclasses import dataclass

from django.utils.functional import cached_property

from guardrails.attribution.reported_speech import Reports
from guardrails.case import Case
from guardrails.evidence.index import Evidence
from guardrails.evidence.relevance import Relevance
from guardrails.languages import Language, get_language
from guardrails.rules import Rules
from guardrails.text import Span, Text

LONGEST_QUESTION = 1000


@dataclass
class Review:
    case: Case
    rules: Rules

    @cached_property
    def language(self) -> Language:
        return get_language(self.case.language)

    @cached_property
    def reply(self) -> Text:
        question = "\n".join(said.text for said in self.case.asked)
        return Text(self.case.reply, self.language, above=question[-LONGEST_QUESTION:])

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.case, self.language, is_strict=self.rules.strict)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.reply, self.evidence)

    @cached_property
    def reports(self) -> Reports | None:
        """What the reply says that members said. A direct chat has none."""
        return Reports(self.case, self.reply) if self.case.is_group else None

    def only_reports(self, span: Span) -> bool:
        """Whether these words are passed on as a member's, who did say them."""
        return self.reports is not None and self.reports.is_faithful_at(span)
