"""Gathers what a proposal may be made from."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from conversations.models import Inbox, Turn
from scenarios.knowledge.questions import questions_in
from scenarios.models import Article, Scenario
from workbench.drafting.sentences import split_sentences
from workbench.improvements.cases import Cause, CauseKind
from workbench.improvements.proposals.staff_answers import StaffAnswer, read_staff_answer
from workbench.personal_details import PersonalDetails
from workbench.teaching.answers import similar_articles

FIXABLE_KINDS = (CauseKind.MISSING_ANSWER, CauseKind.HELD_CLAIM, CauseKind.INSTRUCTIONS, CauseKind.WRONG_SCENARIO)

_MOST_CASES = 12


@dataclass(frozen=True)
class Material:
    inbox: Inbox
    scenario: Scenario | None  # Its draft is what may be changed.
    personal: PersonalDetails
    wish: str = ""
    cause: Cause | None = None
    answers: tuple[StaffAnswer, ...] = ()  # One for each case that was read, even if staff said nothing.
    articles: tuple[Article, ...] = ()  # Those that may be changed.

    @property
    def language(self) -> str:
        return self.inbox.language

    @property
    def is_about_routing(self) -> bool:
        return self.cause is not None and self.cause.kind == CauseKind.WRONG_SCENARIO

    @cached_property
    def staff_sentences(self) -> list[str]:
        return list(dict.fromkeys(sentence for answer in self.answers for sentence in answer.sentences))

    @cached_property
    def instruction_sentences(self) -> list[str]:
        return split_sentences(self.scenario.instructions) if self.scenario else []

    @cached_property
    def customer_questions(self) -> list[str]:
        """One for each answer, without personal details. No model is shown these."""
        cases = (answer.case for answer in self.answers)
        asked = (case.question or " ".join(questions_in(case.asked, self.language)) for case in cases)
        return [self.personal.removed_from(question) for question in asked]


def material_for_wish(inbox: Inbox, scenario: Scenario, wish: str) -> Material:
    return Material(inbox, scenario, PersonalDetails(inbox, []), wish=wish)


def material_for_cause(cause: Cause, *, now: datetime) -> Material:
    inbox, cases = cause.inbox, sorted(cause.cases, key=lambda case: not case.staff_said)[:_MOST_CASES]
    personal = PersonalDetails(inbox, [case.conversation_id for case in cases])
    answers = tuple(read_staff_answer(case, personal, inbox.language) for case in cases)
    scenario_id = cause.scenario.pk if cause.scenario else _usual_scenario_id([case.turn_id for case in cases])
    articles = similar_articles(inbox, cases[0].question or cases[0].asked, answers[0].text, now=now) if cases else []
    scenario = inbox.all_scenarios().filter(pk=scenario_id or 0).first()
    return Material(inbox, scenario, personal, cause=cause, answers=answers, articles=tuple(articles))


def _usual_scenario_id(turn_ids: list[int]) -> int | None:
    ids = Turn.objects.filter(pk__in=turn_ids).exclude(version=None).values_list("version__scenario", flat=True)
    return next((pk for pk, _count in Counter(ids).most_common(1)), None)
