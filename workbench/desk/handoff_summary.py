"""Two lines on a hand-off: what the customer wants, and what the bot has done. Read from the record, never stored."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Attempt, Conversation, Message, ToolCall, Turn
from scenarios.knowledge.lookup import found_nothing
from scenarios.routing.choices import RouteReason
from scenarios.text.requests.speech_acts import is_request
from scenarios.tools.catalogue import tool_title
from scenarios.tools.definitions import PART_TOOLS
from workbench.desk.open_request import CustomerRequest, find_requests

_TURNS_READ = 20
_LONGEST_WISH = 140
_MOST_WORDS_IN_A_DETAIL = 3
_KNOWLEDGE_TOOLS = ("faq_lookup", "table_lookup")


@dataclass(frozen=True)
class HandoffSummary:
    wants: str  # The customer's words. Empty if they have not said.
    scenario: str  # Empty for the default one, which says nothing of the subject.
    done: str


def summarize_handoff(conversation: Conversation) -> HandoffSummary | None:
    """From the hand-off until a person answers."""
    if not (conversation.triage_reason and conversation.waiting_since) or conversation.awaits_approval:
        return None
    handoff = conversation.state_changes.filter(state=Conversation.State.TRIAGE).order_by("-at").first()
    if handoff and conversation.staff_wrote_at and conversation.staff_wrote_at > handoff.at:
        return None
    requests = find_requests(conversation)
    latest = conversation.turns.select_related("version", "speaker").order_by("-started_at", "-pk")[:_TURNS_READ]
    turns = [turn for turn in latest if turn.episode == conversation.episode]
    if conversation.is_group:
        members = [requests[0].messages[0].sender_id] if requests else conversation.triage_contact_ids or []
        turns = [turn for turn in turns if turn.speaker and turn.speaker.contact_id in members]
    routed = next((turn for turn in turns if turn.version), None)
    return HandoffSummary(
        wants=_describe_wish(requests, conversation.inbox.language),
        scenario=routed.version.name if routed and routed.version and _has_own_subject(routed) else "",
        done=" ".join([*_describe_calls(turns), *_describe_replies(turns)]),
    )


def _has_own_subject(turn: Turn) -> bool:
    return turn.route_reason != RouteReason.DEFAULT


def _describe_wish(requests: list[CustomerRequest], language: str) -> str:
    """A mere detail, such as "two adults", follows the request that it is about."""
    texts = [" ".join(request.text.split()) for request in requests]
    if not texts:
        return ""
    is_detail = len(texts[0].split()) <= _MOST_WORDS_IN_A_DETAIL and not is_request(texts[0], language)
    if is_detail and (asked := next((text for text in texts[1:] if is_request(text, language)), "")):
        return f"{Truncator(asked).chars(_LONGEST_WISH - 40)} … {Truncator(texts[0]).chars(40)}"
    return Truncator(texts[0]).chars(_LONGEST_WISH)


def _describe_calls(turns: list[Turn]) -> list[str]:
    """What changed something comes first. A change that failed may have been made all the same."""
    calls = ToolCall.objects.filter(attempt__turn__in=turns, repeat_of=None).exclude(tool__in=PART_TOOLS)
    own = [call for call in calls if not (call.changes_something and call.echoes_input)]
    worked = [call for call in own if call.status == ToolCall.Status.OK]
    broke = [call for call in own if call.status in (ToolCall.Status.FAILED, ToolCall.Status.STARTED)]
    tried = {call.tool for call in worked + broke}
    refused = [call for call in own if call.changes_something and call.tool not in tried]
    lookups = [call for call in worked if not call.changes_something]
    searches = [call for call in lookups if call.tool in _KNOWLEDGE_TOOLS]
    groups = [
        (_("Done: %(tools)s."), [call for call in worked if call.changes_something]),
        (_("Tried, so check whether it was done: %(tools)s."), [call for call in broke if call.changes_something]),
        (_("Not done: %(tools)s."), refused),
        (_("Failed: %(tools)s."), [call for call in broke if not call.changes_something]),
        (_("Looked up: %(tools)s."), [call for call in lookups if call not in searches]),
    ]
    sentences = [wording % {"tools": _titles(group)} for wording, group in groups if group]
    if searches:
        is_empty = all(found_nothing(call.result) for call in searches if call.attempt_id == searches[-1].attempt_id)
        sentences.append(_("Found nothing in the knowledge.") if is_empty else _("Searched the knowledge."))
    return sentences


def _titles(calls: Iterable[ToolCall]) -> str:
    return ", ".join(dict.fromkeys(tool_title(call.tool) for call in calls))


def _describe_replies(turns: list[Turn]) -> list[str]:
    said = Message.objects.filter(turn__in=turns, role=Message.Role.AGENT)
    sent = said.exclude(status__in=[Message.Status.FAILED, Message.Status.CANCELLED]).count()
    last_tries = dict(Attempt.objects.filter(turn__in=turns).order_by("pk").values_list("turn", "status"))
    held = sum(status == Attempt.Status.HELD for status in last_tries.values())
    sentences = [ngettext("Sent %(count)d reply.", "Sent %(count)d replies.", sent) % {"count": sent}] if sent else []
    if held:
        sentences.append(ngettext("%(count)d reply was held.", "%(count)d replies were held.", held) % {"count": held})
    return sentences or [_("Sent no reply.")]
