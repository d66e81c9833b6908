"""The one-tap switch of an inbox's mode, and the banner while one is not live."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.channels.unconnected import UNCONNECTED
from conversations.models import Inbox
from conversations.modes import MODE_FIELDS, PausedMeanwhile, switch_mode
from plumbing.access import display_name, filter_accessible
from plumbing.admin.base import PostAction
from plumbing.admin.display import Tone, page_url

HOLD_BACK = "hold_back"  # Not a stored permission: see `may_hold_back`.


@dataclass(frozen=True)
class Position:
    mode: Inbox.Mode
    action: str
    permission: str
    tone: Tone
    title: StrOrPromise
    effect: StrOrPromise


POSITIONS = (
    Position(
        Inbox.Mode.LIVE,
        "go_live",
        "change",
        "good",
        _("Bot live"),
        _("The bot answers by itself."),
    ),
    Position(
        Inbox.Mode.DRAFT_ONLY,
        "draft_only",
        HOLD_BACK,
        "info",
        _("Drafts only"),
        _("The bot writes drafts, and nothing that it writes is sent until someone approves it."),
    ),
    Position(
        Inbox.Mode.PAUSED,
        "pause",
        HOLD_BACK,
        "warning",
        _("Bot paused"),
        _("The bot answers nobody. Every customer waits for a person."),
    ),
)


def may_hold_back(user: Any) -> bool:
    """Whoever sees the bot go wrong must be able to stop it."""
    return user.has_perm("conversations.change_conversation") or user.has_perm("conversations.change_inbox")


def switch_of(inbox: Inbox, user: Any) -> dict[str, Any]:
    allowed = {HOLD_BACK: may_hold_back(user), "change": user.has_perm("conversations.change_inbox")}
    buttons = [
        {
            "position": position,
            "url": f"{page_url(inbox, position.action)}?seen={inbox.mode}",
            "is_current": position.mode == inbox.mode,
            "is_allowed": allowed[position.permission],
        }
        for position in POSITIONS
    ]
    current = next(position for position in POSITIONS if position.mode == inbox.mode)
    cannot_go_live = allowed[HOLD_BACK] and not allowed["change"]  # Said before they tap, too.
    return {"inbox": inbox, "current": current, "buttons": buttons, "cannot_go_live": cannot_go_live}


def switches_of(user: Any) -> list[dict[str, Any]]:
    """An inbox with no channel answers nobody, whatever its switch would say."""
    return [switch_of(inbox, user) for inbox in _inboxes(user).exclude(channel=UNCONNECTED)]


def not_live(user: Any) -> dict[str, list[str]]:
    """The names of the person's inboxes that are not live, by mode."""
    names: dict[str, list[str]] = {}
    for inbox in _inboxes(user).exclude(mode=Inbox.Mode.LIVE):
        names.setdefault(inbox.mode, []).append(inbox.name)
    return names


def _inboxes(user: Any) -> QuerySet[Inbox]:
    return filter_accessible(Inbox.objects.only("name", "slug", *MODE_FIELDS), user, ["pk"])


def _switch(position: Position, request: HttpRequest, inbox: Inbox) -> None:
    user: Any = request.user
    name = display_name(user)
    try:
        has_changed = switch_mode(inbox, position.mode, now=timezone.now(), by=name, seen=request.GET.get("seen"))
    except PausedMeanwhile:
        message = gettext("Someone paused “%(name)s” after you opened the page, so it is still paused.")
        messages.warning(request, message % {"name": inbox.name})
        return
    if has_changed:
        admin.site.get_model_admin(Inbox).log_change(request, inbox, str(position.mode.label))
    said = [f"{inbox.name}: {position.effect}"]
    if position.mode == Inbox.Mode.LIVE:
        said.append(gettext("Customers who are already waiting for a person stay in the queue."))
    messages.success(request, " ".join(said))


MODE_ACTIONS = tuple(PostAction(each.action, partial(_switch, each), each.permission) for each in POSITIONS)
