"""Connects a business to its channels, and says who is told when a person is needed."""

from copy import deepcopy
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import translation

from conversations.channels import CHANNELS
from conversations.channels.base import Channel
from conversations.channels.unconnected import UNCONNECTED
from conversations.models import Inbox
from workbench.alerts.recipients import start_alerting
from workbench.models.alert import AlertRecipient
from workbench.setup.businesses import inboxes_of_business, save_row

# What a second inbox takes from the first. The rest belongs to a channel, or has a default for each.
_SHARED_FIELDS = (
    "language",
    "time_zone",
    "business_hours",
    "closed_dates",
    "mode",
    "agent_id",
    "default_scenario_id",
    "policy_id",
    "house_rules",
    "variables",
    "retention_days",
)
_SHARED_RELATIONS = ("scenarios", "knowledge", "tools", "mcp_servers", "alert_recipients")


def offered_channels() -> dict[str, Channel]:
    """Those that work at once come first."""
    offered = [(name, channel) for name, channel in CHANNELS.items() if channel.setup_hint]
    return dict(sorted(offered, key=lambda item: bool(required_settings(item[1]))))


def required_settings(channel: Channel) -> list[str]:
    return [setting.name for setting in channel.settings if setting.is_required]


def inbox_to_connect(inbox: Inbox, channel: str) -> Inbox:
    """The business's inbox that has this channel, or has none yet. Otherwise an unsaved copy of `inbox`."""
    inboxes = inboxes_of_business(inbox)
    if found := inboxes.filter(channel=channel).first() or inboxes.filter(channel=UNCONNECTED).first():
        return found
    with translation.override(inbox.locale):  # A title such as "WhatsApp, through…" starts with its short form.
        name = f"{inbox.name} ({str(CHANNELS[channel].title).partition(',')[0]})"[:200]
    return Inbox(name=name, channel=UNCONNECTED, **{field: deepcopy(getattr(inbox, field)) for field in _SHARED_FIELDS})


def save_connected(connected: Inbox, first: Inbox, *, by: User) -> None:
    """Save what `inbox_to_connect` gave for `first`, now that it has its channel."""
    is_copy = connected.pk is None
    save_row(connected, by=by)
    for name in _SHARED_RELATIONS if is_copy else ():
        getattr(connected, name).set(getattr(first, name).all())


def own_recipient(inbox: Inbox) -> AlertRecipient | None:
    """The oldest mailbox that hears of this business alone."""
    others = Inbox.objects.exclude(pk__in=inboxes_of_business(inbox))
    mailboxes = inbox.alert_recipients.filter(kind=AlertRecipient.Kind.EMAIL, has_every_inbox=False)
    return mailboxes.exclude(inboxes__in=others).order_by("pk").first()


def recipients_of(inbox: Inbox) -> QuerySet[AlertRecipient]:
    enabled = AlertRecipient.objects.filter(enabled=True)
    return (enabled.filter(has_every_inbox=True) | enabled.filter(inboxes=inbox)).distinct()


def set_alert_email(inbox: Inbox, email: str, *, by: User, now: datetime) -> None:
    """With no address, the business's own mailbox is switched off."""
    if (recipient := own_recipient(inbox)) is None:
        if not email:
            return
        language = inbox.language if inbox.language in AlertRecipient.Language.values else Inbox.Language.ENGLISH
        recipient = AlertRecipient(
            name=inbox.name, kind=AlertRecipient.Kind.EMAIL, language=language, has_every_inbox=False
        )
    elif email == (recipient.email if recipient.enabled else ""):
        return
    recipient.email, recipient.enabled = email or recipient.email, bool(email)
    save_row(recipient, by=by)
    recipient.inboxes.add(*inboxes_of_business(inbox))
    start_alerting(recipient, now=now)
