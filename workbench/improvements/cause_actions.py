"""What can be done about a cause without a model, and the sentence that says why."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from conversations.models import Agent, Alarm, Inbox, TriageReason
from plumbing.access import is_administrator
from plumbing.admin.display import list_url, page_url
from scenarios.models import CustomTool, Scenario
from workbench.access import may_see
from workbench.improvements.cases import Cause, CauseKind

_OF_THE_INBOX = (TriageReason.OVER_BUDGET, TriageReason.NO_SCENARIO)
_OF_THE_AGENT = (TriageReason.TIMEOUT, TriageReason.AGENT_ERROR, TriageReason.TOOL_LIMIT)


class Action(NamedTuple):
    label: str
    url: str


def cause_url(cause: Cause, name: str = "cause", *, days: int) -> str:
    return f"{reverse(f'workbench:{name}', args=[cause.inbox.pk, cause.key])}?days={days}"


def advice_for(cause: Cause) -> str:
    return {
        CauseKind.MISSING_ANSWER: _("Give the bot the answer, and it will reply by itself next time."),
        CauseKind.HELD_CLAIM: _(
            "If it is true, add it to the knowledge. If not, see whether the instructions ask for it."
        ),
        CauseKind.INSTRUCTIONS: _("Read the scenario's instructions: a line there may be causing this."),
        CauseKind.WRONG_SCENARIO: _("Add one of these messages to that scenario's examples, and publish it."),
        CauseKind.FAILURE: _("This is a technical fault, which an administrator can look into."),
        CauseKind.ASKED_FOR_PERSON: _("Often nothing is wrong. Read a few to see whether the bot had let them down."),
    }[cause.kind]


def actions_for(request: HttpRequest, cause: Cause, *, days: int) -> list[Action]:
    """Those that this person may take, the obvious one first."""
    may, lead, actions = request.user.has_perm, cause.cases[0], []
    if cause.kind == CauseKind.FAILURE:
        return _failure_actions(request, cause)
    if cause.kind in (CauseKind.MISSING_ANSWER, CauseKind.HELD_CLAIM) and may("scenarios.add_article"):
        actions.append(Action(_("Write the answer"), cause_url(cause, "cause-answer", days=days)))
    if cause.kind == CauseKind.MISSING_ANSWER and may("scenarios.change_article"):
        actions.append(Action(_("Add to an existing article"), cause_url(cause, "cause-article", days=days)))
    if cause.kind == CauseKind.WRONG_SCENARIO and cause.scenario and may("scenarios.change_scenario"):
        url = reverse("workbench:teach-example", args=[lead.conversation_id])
        actions.append(Action(_("Add the example"), f"{url}?turn={lead.turn_id}&scenario={cause.scenario.pk}"))
    if cause.scenario and may_see(request, Scenario):
        actions.append(Action(_("Open the scenario"), page_url(cause.scenario)))
    return actions


def _failure_actions(request: HttpRequest, cause: Cause) -> list[Action]:
    if cause.tool and may_see(request, CustomTool) and (tool := CustomTool.objects.filter(slug=cause.tool).first()):
        return [Action(_("Open the tool"), page_url(tool))]
    if cause.reason in _OF_THE_INBOX and may_see(request, Inbox):
        return [Action(_("Open the inbox"), page_url(cause.inbox))]
    if cause.reason in _OF_THE_AGENT and is_administrator(request.user) and may_see(request, Agent):
        return [Action(_("Open the agent"), page_url(cause.inbox.agent))]
    return [Action(_("See the alarms"), list_url(Alarm))] if may_see(request, Alarm) else []
