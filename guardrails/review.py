"""What the guards share while they judge one reply. Each part is worked out once, and only if a guard asks."""

from dataclasses import dataclass
from itertools import takewhile

from django.utils.functional import cached_property

from guardrails.case import Case
from guardrails.evidence.collect import Evidence
from guardrails.language import Language, get_language
from guardrails.rules import Rules
from guardrails.text import Text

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
        latest = takewhile(lambda said: said.role == "customer", reversed(self.case.history))
        question = "\n".join(reversed([said.text for said in latest]))
        return Text(self.case.reply, self.language, above=question[-LONGEST_QUESTION:])

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.case, self.language, is_strict=self.rules.strict)
