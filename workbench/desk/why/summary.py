"""A turn in a few sentences, for someone who will read no further."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.engine.approval import is_unedited
from conversations.models import Attempt, Message, ToolCall, TriageReason, Turn
from conversations.tools.gateway import NOT_ASKED
from guardrails.rules import Mode
from scenarios.knowledge.lookup import found_nothing
from scenarios.routing.choices import RouteReason
from scenarios.tools.catalogue import tool_title

_NOT_RECEIVED = (Message.Status.FAILED, Message.Status.CANCELLED)


def outcome_of(turn: Turn, attempts: list[Attempt], answer: Message | None) -> str:
    last = attempts[-1] if attempts else None
    was_lost = answer is not None and answer.status in _NOT_RECEIVED
    if sent := next((attempt for attempt in attempts if attempt.sent_at), None):
        return " ".join([_sent_by_staff(sent, answer), *[_("The reply did not reach the customer.")] * was_lost])
    if last and last.status == Attempt.Status.DRAFTED:
        return _("The bot wrote a reply for staff to approve. It has not been sent.")
    if last and last.status == Attempt.Status.HANDED_OFF and last.reply_text and (answer is None or was_lost):
        called = _("A person was called. %(reason)s.") % {"reason": turn.get_triage_reason_display()}
        return " ".join([called, _("The reply did not reach the customer.")])
    if turn.triage_reason == TriageReason.NEEDS_APPROVAL:
        return f"{turn.get_triage_reason_display()}."
    if turn.status == Turn.Status.STALE and turn.messages.filter(status__in=Message.WITHDRAWN).exists():
        return _("The message was edited or deleted before the reply left, so that reply was dropped.")
    if turn.status == Turn.Status.ANSWERED and was_lost:
        return _("The bot answered, but the reply did not reach the customer.")
    return {
        Turn.Status.OPEN: _("The bot is still working on its reply."),
        Turn.Status.ANSWERED: _("The bot answered by itself."),
        Turn.Status.SILENT: _("The bot decided that this needed no answer."),
        Turn.Status.STALE: _("The customer wrote again before the reply left, so it was all answered together."),
        Turn.Status.CANCELLED: _("Staff stepped in before the bot had answered."),
        Turn.Status.ESCALATED: _("A person was called. %(reason)s.") % {"reason": turn.get_triage_reason_display()},
    }[Turn.Status(turn.status)]


def _sent_by_staff(attempt: Attempt, answer: Message | None) -> str:
    if answer is None or not (attempt.reply_text or attempt.parts):
        return _("Staff answered the customer. The words are no longer kept.")
    is_held = attempt.status == Attempt.Status.HELD
    if is_unedited(attempt, answer.text):
        if is_held:
            return _("The bot's reply was held, and staff sent it as it was.")
        return _("The bot wrote a reply, and staff approved it.")
    if is_held:
        return _("The bot's reply was held, and staff rewrote it before sending it.")
    return _("The bot wrote a reply, and staff edited it before sending it.")


def steps_of(turn: Turn, attempts: list[Attempt], calls: list[ToolCall]) -> list[str]:
    whom = [_("In this group, it was answering %(name)s.") % {"name": turn.speaker}] if turn.speaker else []
    if turn.version is None:
        return [_("This was decided before the bot saw the message, so it wrote nothing.")]
    work = [*_knowledge(attempts), *_tools(calls), *_checks(attempts)]
    return [*whom, _route(turn, turn.version.name), *_experiment(turn), *work]


def _route(turn: Turn, name: str) -> str:
    wordings: dict[str, str] = {
        RouteReason.KEYWORD: _("It followed the scenario “%(name)s”, because the message has “%(words)s”."),
        RouteReason.EXAMPLE: _("It followed the scenario “%(name)s”, because the message is like “%(words)s”."),
        RouteReason.STICKY: _("It stayed in the scenario “%(name)s”, which the conversation was already in."),
        RouteReason.DEFAULT: _("It followed the default scenario, “%(name)s”, because no other matched."),
    }
    wording = wordings.get(turn.route_reason, "")
    if not wording or ("%(words)s" in wording and not turn.matched):
        wording = _("It followed the scenario “%(name)s”.")
    return wording % {"name": name, "words": "”, “".join(turn.matched)}


def _experiment(turn: Turn) -> list[str]:
    if not turn.arm or turn.experiment is None:
        return []
    wording = _("This customer got version %(arm)s of the experiment “%(name)s”.")
    return [wording % {"arm": turn.get_arm_display(), "name": turn.experiment}]


def _tools(calls: list[ToolCall]) -> list[str]:
    done = [call for call in calls if call.status == ToolCall.Status.OK]
    steps = []
    if titles := dict.fromkeys(tool_title(call.tool) for call in done):
        steps.append(_("It used: %(tools)s.") % {"tools": ", ".join(titles)})
    if empty := sum(found_nothing(call.result) for call in done):
        wording = ngettext("%(count)d search found nothing.", "%(count)d searches found nothing.", empty)
        steps.append(wording % {"count": empty})
    if unasked := dict.fromkeys(tool_title(call.tool) for call in calls if call.error_code == NOT_ASKED):
        wording = _("It was not allowed to use “%(tools)s”, because the customer had not asked for anything.")
        steps.append(wording % {"tools": "”, “".join(unasked)})
    if failed := sum(call.error_code not in ("", NOT_ASKED) for call in calls):
        wording = ngettext("%(count)d use of a tool did not work.", "%(count)d uses of a tool did not work.", failed)
        steps.append(wording % {"count": failed})
    return steps


def _knowledge(attempts: list[Attempt]) -> list[str]:
    if not (shown := next((attempt.knowledge for attempt in reversed(attempts) if attempt.knowledge), None)):
        return []
    articles, rows = len(shown["articles"]), sum(map(len, shown["rows"].values()))
    parts = [
        *[ngettext("%(count)d article", "%(count)d articles", articles) % {"count": articles}] * bool(articles),
        *[ngettext("%(count)d table row", "%(count)d table rows", rows) % {"count": rows}] * bool(rows),
    ]
    return [_("It was shown this much of the knowledge: %(parts)s.") % {"parts": ", ".join(parts)}]


def _checks(attempts: list[Attempt]) -> list[str]:
    steps = []
    for attempt in attempts:
        reasons = " ".join(dict.fromkeys(map(str, attempt.objections)))
        if attempt.status == Attempt.Status.HELD:
            several = _("Reply %(number)d was held.") % {"number": attempt.number}
            steps.append(" ".join([several if len(attempts) > 1 else _("Its reply was held."), reasons]))
        elif attempt.status == Attempt.Status.FLAGGED:
            steps.append(" ".join([_("This reply failed a check, and was sent because the policy says so."), reasons]))
        elif attempt.remarks:
            noted = " ".join(dict.fromkeys(map(str, attempt.remarks)))
            steps.append(_("A check noticed something, but did not hold the reply: %(reasons)s") % {"reasons": noted})
        elif set(attempt.guard_modes.values()) == {Mode.OFF}:
            steps.append(_("Every check was switched off."))
        elif attempt.guard_modes and not reasons:
            is_corrected = attempt.number > 1
            steps.append(
                _("It tried again, and no check held that reply.") if is_corrected else _("No check held its reply.")
            )
    return steps
