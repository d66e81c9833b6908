"""Groups what went wrong in an inbox by cause. Causes are worked out afresh from the conversations, and not stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.contrib.auth.models import User

from conversations.models import Inbox
from plumbing.database import write_transaction
from plumbing.key_rotation import lasting_digest
from workbench.improvements.accepted_offers import trace_accepted_offers
from workbench.improvements.cases import Case, Cause, CauseKind, make_key
from workbench.improvements.diagnosis import Diagnoser, Diagnosis
from workbench.improvements.grouping import group_by_wording, merge_by_subject
from workbench.improvements.incidents import read_incidents
from workbench.improvements.reader import Reader, reader_for
from workbench.improvements.titles import write_title
from workbench.models.gap import IgnoredGap
from workbench.personal_details import PersonalDetails
from workbench.teaching.lookups import read_lookups, unanswered_lookups

__all__ = ["Case", "Cause", "CauseKind", "find_cause", "find_causes"]

PERIODS, USUAL_PERIOD = (7, 30, 90), 30  # In days.

_TITLES_AT_ONCE = 20  # `PersonalDetails` reads only so many messages.


@dataclass(frozen=True)
class Group:
    """A cause that has no title yet, since looking for personal details is slow."""

    cause: Cause
    lead: Diagnosis


@dataclass(frozen=True)
class Survey:
    groups: list[Group]  # Largest first, with the ignored ones.
    cut_at: datetime | None  # How far back it got, if not to the start of the period.


def find_causes(
    inbox: Inbox, *, since: datetime, now: datetime, until: datetime | None = None, limit: int | None = None
) -> list[Cause]:
    """The causes that are neither ignored nor dealt with, largest first."""
    groups = survey_inbox(inbox, since=since, until=until, now=now).groups
    return add_titles([group for group in groups if not group.cause.is_ignored][:limit])


def find_cause(inbox: Inbox, key: str, *, now: datetime, days: int = USUAL_PERIOD) -> Cause | None:
    """As it is over the last `days`, or else over the longest period. None if it has been dealt with."""
    for period in dict.fromkeys([days, max(PERIODS)]):
        groups = survey_inbox(inbox, since=now - timedelta(days=period), now=now).groups
        if found := [group for group in groups if key in group.cause.keys]:
            return add_titles(found[:1])[0]
    return None


def survey_inbox(inbox: Inbox, *, since: datetime, now: datetime, until: datetime | None = None) -> Survey:
    incidents, start = read_incidents(inbox.pk, since=since)
    incidents = [incident for incident in incidents if until is None or incident.at < until]
    if not incidents:
        return Survey([], start if start > since else None)
    reader, misses = reader_for(inbox, now=now), defaultdict(list)
    incidents = trace_accepted_offers(incidents, reader, inbox.language)
    lookups = read_lookups((incident.turn_id for incident in incidents), inbox.language, reader.gist)
    for lookup in unanswered_lookups(lookups, inbox.language):
        misses[lookup.turn_id].append(lookup)
    diagnoser = Diagnoser(inbox, reader)
    found = [one for incident in incidents for one in diagnoser.diagnose(incident, misses[incident.turn_id])]
    ignored = set(IgnoredGap.objects.filter(inbox=inbox).values_list("digest", flat=True))
    questions = [one.case for one in found if one.kind == CauseKind.MISSING_ANSWER]
    groups = [
        *_group_questions(inbox, questions, reader, ignored),
        *_group_others(inbox, [one for one in found if one.kind != CauseKind.MISSING_ANSWER], reader, ignored),
    ]
    groups.sort(key=lambda group: _size(group.cause), reverse=True)
    return Survey(groups, start if start > since else None)


def add_titles(groups: Sequence[Group]) -> list[Cause]:
    """The groups must be of one inbox."""
    causes = []
    for start in range(0, len(groups), _TITLES_AT_ONCE):
        some = groups[start : start + _TITLES_AT_ONCE]
        quoting = [one for one in some if one.lead.claim or one.lead.case.question]
        personal = PersonalDetails(some[0].cause.inbox, {one.lead.case.conversation_id for one in quoting})
        causes += [replace(one.cause, title=write_title(one.lead, personal)) for one in some]
    return causes


def ignore_cause(cause: Cause, *, by: User, now: datetime) -> None:
    rows = [IgnoredGap(inbox=cause.inbox, digest=digest, ignored_at=now, ignored_by=by) for digest in cause.digests]
    with write_transaction():
        IgnoredGap.objects.bulk_create(rows, ignore_conflicts=True)


def stop_ignoring(cause: Cause) -> None:
    with write_transaction():
        IgnoredGap.objects.filter(inbox=cause.inbox, digest__in=cause.digests).delete()


def _group_questions(inbox: Inbox, cases: list[Case], reader: Reader, ignored: set[str]) -> Iterator[Group]:
    """Ignored wordings are merged apart from the rest, so that none hides a subject that it only resembles."""
    digests = {case.query: _digest(inbox, reader.gist(case.query).key) for case in cases}
    wordings: dict[bool, list[list[Case]]] = defaultdict(list)
    for alike in group_by_wording(cases, reader):
        wordings[any(digests[case.query] in ignored for case in alike)].append(alike)
    for is_ignored, groups in wordings.items():
        for subject in merge_by_subject(groups, reader):
            kind, oldest = CauseKind.MISSING_ANSWER, min(subject, key=lambda case: (case.turn_id, case.query))
            cause = Cause(
                *(make_key(kind, digests[oldest.query]), kind, "", inbox, _one_for_each_conversation(subject)),
                digests=frozenset(digests[case.query] for case in subject),
                is_ignored=is_ignored,
            )
            yield Group(cause, Diagnosis(kind, subject[0]))


def _group_others(inbox: Inbox, diagnoses: list[Diagnosis], reader: Reader, ignored: set[str]) -> Iterator[Group]:
    alike = defaultdict(list)
    for one in reversed(diagnoses):
        if one.kind == CauseKind.HELD_CLAIM:  # Whichever scenario says it.
            identity = ",".join(sorted(reader.terms(one.claim))) or one.subject
        else:
            identity = f"{one.subject}|{one.tool}|{one.scenario.pk if one.scenario else ''}"
        alike[f"{one.kind}|{identity}"].append(one)
    for identity, group in alike.items():
        group.sort(key=lambda one: not one.case.staff_said)
        lead, digest = group[0], _digest(inbox, identity)
        cases = _one_for_each_conversation(one.case for one in group)
        if len(cases) > 1 or any(one.needed_a_person for one in group):  # The bot mended a slip by itself.
            cause = Cause(
                *(make_key(lead.kind, digest), lead.kind, "", inbox, cases, lead.scenario, lead.tool),
                reason=lead.subject if lead.kind == CauseKind.FAILURE else "",
                digests=frozenset([digest]),
                is_ignored=digest in ignored,
            )
            yield Group(cause, lead)


def _one_for_each_conversation(cases: Iterable[Case]) -> tuple[Case, ...]:
    """The first of each, unless staff answered only a later one."""
    chosen: dict[int, Case] = {}
    for case in cases:
        if not chosen.setdefault(case.conversation_id, case).staff_said and case.staff_said:
            chosen[case.conversation_id] = case
    return tuple(chosen.values())


def _digest(inbox: Inbox, identity: str) -> str:
    return lasting_digest("roteiro.gap", f"{inbox.pk}|{identity}")


def _size(cause: Cause) -> tuple[int, datetime]:
    return cause.count, cause.last_at
