"""What the guards share while they judge one reply. Each part is worked out once, and only if a guard asks."""

from dataclasses import dataclass
from functools import cached_property

from guardrails.case import Case
from guardrails.evidence.collect import Evidence
from guardrails.language import Language, get_language
from guardrails.rules import Rules
from guardrails.text import Text


@dataclass
class Review:
    case: Case
    rules: Rules

    @cached_property
    def language(self) -> Language:
        return get_language(self.case.language)

    @cached_property
    def reply(self) -> Text:
        return Text(self.case.reply, self.language)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.case, self.language)
