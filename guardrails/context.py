"""The state that the guards share while they check one reply. Each part is computed once, and only if needed."""

from dataclasses import dataclass

from django.utils.functional import cached_property

from guardrails.attribution.reported_speech import ReportedSpeech
from guardrails.case import Case
from guardrails.evidence.index import Evidence
from guardrails.evidence.relevance import Relevance
from guardrails.languages import Language, get_language
from guardrails.rules import Rules
from guardrails.text import Span, Text

LONGEST_QUESTION = 1000


@dataclass
class GuardContext:
    case: Case
    rules: Rules

    @cached_property
    def language(self) -> Language:
        return get_language(self.case.language)

    @cached_property
    def reply(self) -> Text:
        question = "\n".join(message.text for message in self.case.asked)
        return Text(self.case.reply, self.language, above=question[-LONGEST_QUESTION:])

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.case, self.language, is_strict=self.rules.strict)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.reply, self.evidence)

    @cached_property
    def reported_speech(self) -> ReportedSpeech | None:
        """What the reply attributes to a group's members. None in a direct chat."""
        return ReportedSpeech(self.case, self.reply) if self.case.is_group else None

    def is_reported_speech(self, span: Span) -> bool:
        """Whether these words are attributed to a member, who did say them."""
        return self.reported_speech is not None and self.reported_speech.is_faithful_at(span)
