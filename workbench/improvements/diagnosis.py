"""Decides why one incident happened. What staff answered tells a missing answer from one that the bot did not use."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from conversations.models import Inbox, TriageReason
from scenarios.knowledge.coverage import Passage
from scenarios.knowledge.lookup import KNOWLEDGE_TOOLS
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Scenario, ScenarioVersion
from scenarios.routing.choices import RouteReason
from workbench.improvements.cases import Case, CauseKind
from workbench.improvements.incidents import FAILURES, HANDOFFS, Incident
from workbench.improvements.reader import Reader
from workbench.teaching.lookups import Lookup

_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+")
_RELATED = 0.3  # Of staff's answer. With less in common, a passage that the search finds is about something else.
_NEARLY_ALL = 0.75
_ECHOED = 0.5  # Of a sentence of the instructions.


class Fault(StrEnum):
    """What a scenario does wrong."""

    WITHHOLDS = "withholds"  # It hands off although the knowledge has the answer.
    HANDS_OFF = "hands_off"  # For a request that is no question.
    IS_CORRECTED = "is_corrected"


@dataclass(frozen=True)
class Diagnosis:
    kind: CauseKind
    case: Case
    scenario: Scenario | None = None
    subject: str = ""  # A `Fault`, a guard's name or a `TriageReason`, by kind.
    tool: str = ""
    claim: str = ""
    needed_a_person: bool = True


class Diagnoser:
    def __init__(self, inbox: Inbox, reader: Reader) -> None:
        self._inbox, self._reader = inbox, reader
        published = inbox.all_scenarios().filter(live_version__isnull=False).select_related("live_version")
        self._scenarios = {scenario.pk: scenario for scenario in published}
        self._sees_knowledge = inbox.agent.kind == "llm"  # Any other agent knows only what its lookups find.

    def diagnose(self, incident: Incident, misses: Sequence[Lookup]) -> Iterator[Diagnosis]:
        """Nothing for an incident that has been dealt with. `misses` are its lookups that found nothing."""
        case = Case(
            *(incident.conversation_id, incident.turn_id, incident.at, incident.asked),
            *(incident.bot_said, incident.staff_said, incident.staff_message_id),
        )
        if incident.reason == TriageReason.CUSTOMER_ASKED:
            yield Diagnosis(CauseKind.ASKED_FOR_PERSON, case)
        elif incident.failed_tools:
            yield from (Diagnosis(CauseKind.FAILURE, case, tool=tool) for tool in incident.failed_tools)
        elif incident.reason in FAILURES:
            yield Diagnosis(CauseKind.FAILURE, case, subject=incident.reason)
        else:
            found = self._diagnose_reply(incident, case, misses)
            yield from (one for one in found if not self._was_republished(one, incident))

    def _diagnose_reply(self, incident: Incident, case: Case, misses: Sequence[Lookup]) -> list[Diagnosis]:
        reader, scenario = self._reader, self._scenarios.get(incident.scenario_id or 0)
        held = [
            Diagnosis(
                *(CauseKind.HELD_CLAIM, replace(case, bot_said=objection.reply), scenario, objection.guard),
                claim=objection.claim,
                needed_a_person=bool(incident.reason),
            )
            for objection in incident.objections
        ]
        needed_staff = incident.reason in HANDOFFS or incident.was_corrected
        if not (misses or needed_staff):
            return held
        if (intended := self._taught_scenarios.get(normalize_name(incident.asked))) and intended != scenario:
            return [Diagnosis(CauseKind.WRONG_SCENARIO, case, intended)]

        answer = self._find_answer(incident, misses)
        if answer and answer.edited_at >= incident.at:
            return []
        missed = [
            replace(case, question=reader.question_behind(miss.query, miss.said), query=miss.query)
            for miss in misses
            if not (found := reader.find_answer(miss.query, miss.day)) or found.edited_at < incident.at
        ]
        if misses and not (answer and needed_staff and self._sees_knowledge):
            return [Diagnosis(CauseKind.MISSING_ANSWER, one) for one in missed]
        if not answer and not self._echoes_instructions(incident, scenario):
            if rival := self._find_rival(incident):
                return [Diagnosis(CauseKind.WRONG_SCENARIO, case, rival)]
            if unanswered := self._find_unanswered(incident, case, is_held=bool(held)):
                return [Diagnosis(CauseKind.MISSING_ANSWER, one) for one in unanswered]
        return held or self._blame(scenario, case, incident, has_answer=bool(answer))

    def _blame(self, scenario: Scenario | None, case: Case, incident: Incident, *, has_answer: bool) -> list[Diagnosis]:
        if scenario is None:
            return []
        default = self._scenarios.get(self._inbox.default_scenario_id)
        if has_answer and default and _may_search(default) and not _may_search(scenario):
            return [Diagnosis(CauseKind.WRONG_SCENARIO, case, default)]
        fault = Fault.IS_CORRECTED if incident.was_corrected else Fault.WITHHOLDS if has_answer else Fault.HANDS_OFF
        return [Diagnosis(CauseKind.INSTRUCTIONS, case, scenario, fault)]

    def _find_answer(self, incident: Incident, misses: Sequence[Lookup]) -> Passage | None:
        """The passage that answers the customer today: by what staff said, or else by searching for each question."""
        reader, staff_said = self._reader, incident.staff_said
        source = reader.find_source(staff_said)
        # An article made from another answer may have only the same greeting in common with this one.
        if source and (
            source.edited_at < incident.at
            or reader.share_in(incident.asked, source.text)
            or reader.share_in(staff_said, source.text) >= _NEARLY_ALL
        ):
            return source
        queries = [(miss.query, miss.day) for miss in misses] or [(q, "") for q, _ in reader.questions(incident.asked)]
        passages = [passage for query, day in queries if (passage := reader.find_answer(query, day))]
        if not passages or len(passages) < len(queries):
            return None
        latest = max(passages, key=lambda passage: passage.edited_at)
        is_unrelated = reader.is_informative(staff_said) and reader.share_in(staff_said, latest.text) < _RELATED
        return None if is_unrelated and latest.edited_at < incident.at else latest

    def _find_unanswered(self, incident: Incident, case: Case, *, is_held: bool) -> list[Case]:
        """The questions of a turn in which the agent looked nothing up, or found only unrelated passages."""
        reader = self._reader
        has_staff_answer, questions = reader.is_informative(incident.staff_said), reader.questions(incident.asked)
        if is_held and not has_staff_answer:
            return []
        asked = [question for question, asks in questions if asks or has_staff_answer]
        unfound = [question for question in asked if not reader.find_answer(question, "")]
        chosen = unfound or (asked if has_staff_answer else [])
        return [replace(case, question=question, query=question) for question in chosen]

    def _echoes_instructions(self, incident: Incident, scenario: Scenario | None) -> bool:
        """Whether the reply that staff corrected repeats a sentence of the instructions."""
        if not (scenario and incident.was_corrected):
            return False
        sentences = filter(self._reader.is_informative, _SENTENCE_END.split(_live(scenario).instructions))
        return any(self._reader.share_in(sentence, incident.bot_said) >= _ECHOED for sentence in sentences)

    def _find_rival(self, incident: Incident) -> Scenario | None:
        """The only scenario whose name or keywords share a topic with a message that matched no trigger."""
        if incident.route_reason not in (RouteReason.DEFAULT, RouteReason.STICKY):
            return None
        topics = self._reader.terms(incident.asked)
        sharing = [pk for pk, theirs in self._topics.items() if not topics.isdisjoint(theirs)]
        return self._scenarios[sharing[0]] if len(sharing) == 1 and sharing != [incident.scenario_id] else None

    def _was_republished(self, diagnosis: Diagnosis, incident: Incident) -> bool:
        if diagnosis.scenario is None:
            return False
        involved = filter(None, [diagnosis.scenario, self._scenarios.get(incident.scenario_id or 0)])
        return any((at := _live(scenario).published_at) and at > incident.at for scenario in involved)

    @cached_property
    def _topics(self) -> dict[int, frozenset[str]]:
        versions = {pk: _live(scenario) for pk, scenario in self._scenarios.items() if scenario.enabled}
        return {pk: self._reader.terms("\n".join([one.name, *one.keywords])) for pk, one in versions.items()}

    @cached_property
    def _taught_scenarios(self) -> dict[str, Scenario]:
        """By message: the scenario to whose draft staff have added it as an example."""
        return {
            normalize_name(example): scenario
            for scenario in self._scenarios.values()
            for example in set(scenario.examples) - set(_live(scenario).examples)
        }


def _live(scenario: Scenario) -> ScenarioVersion:
    assert scenario.live_version is not None
    return scenario.live_version


def _may_search(scenario: Scenario) -> bool:
    return any(tool in _live(scenario).tools for tool in KNOWLEDGE_TOOLS)
