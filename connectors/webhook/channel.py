"""The signed-webhook channel, through which a program can connect any messaging service."""

import uuid
from operator import attrgetter
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.base import Channel, Outgoing
from conversations.channels.formatting import render_parts
from conversations.channels.parts import TemplatePart, describe_part
from conversations.channels.settings import MESSAGING_APP_SETTINGS, Setting
from conversations.models import Inbox, Message
from plumbing.diagnostics.advice import advise, is_web_page
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, OutboundResponse, post_signed
from plumbing.json_input import read_json_object
from plumbing.signatures import new_secret

_TIMEOUT_SECONDS = 15


def prepare(inbox: Inbox, message: Message) -> list[str]:
    text_format: Any = inbox.format
    return render_parts(message.text, text_format, inbox.split_at_characters, is_literal=message.is_literal)


def send(inbox: Inbox, outgoing: Outgoing) -> str:
    return _id_in(_post(inbox, outgoing).body)


def setup_context(inbox: Inbox, site: str) -> dict[str, str]:
    return {"messages_url": site + reverse("webhook-messages", args=[inbox.slug])}


def check_readiness(inbox: Inbox) -> list[Check]:
    text = gettext("No customer's message has arrived here yet. To test the way in, write to it yourself.")
    has_arrived = Message.objects.filter(conversation__inbox=inbox, role=Message.Role.CUSTOMER).exists()
    return [] if has_arrived else [Check(Level.WARNING, text)]


def check_connection(inbox: Inbox) -> list[Check]:
    """Posts a test event. Receivers ignore a type that they do not know, and it names no real conversation."""
    try:
        answer = _post(inbox, Outgoing(id=str(uuid.uuid4()), type="test", conversation_id="connection-test"))
    except OutboundError as error:
        if error.status in (400, 422):
            text = gettext(
                "The receiver refused the test event. It must have this inbox's signing secret, and answer 2xx to "
                "types of event that it does not know."
            )
            return [Check(Level.FAILED, text, str(error))]
        refused = gettext("Give the receiver the same signing secret as this inbox, and check both machines' clocks.")
        missing = gettext("Check the path of the delivery URL, which must accept POST.")
        return [advise(error, url=inbox.delivery_url, if_refused=refused, if_missing=missing)]
    if is_web_page(answer.body):
        text = gettext("The delivery URL answered with a web page. If it is a site's address, replies will be lost.")
        return [Check(Level.WARNING, text)]
    return [Check(Level.OK, gettext("The delivery URL accepted a signed test event. No customer was sent anything."))]


def _post(inbox: Inbox, outgoing: Outgoing) -> OutboundResponse:
    payload: dict[str, Any] = {
        "type": outgoing.type,
        "id": outgoing.id,
        "conversation": {"id": outgoing.conversation_id},
    }
    if outgoing.type == "message":
        payload |= {"author": outgoing.author, "text": outgoing.text}
        if outgoing.part:
            payload["parts"] = [describe_part(outgoing.part)]
        if outgoing.refers_to:
            payload["reply_to"] = {"id": outgoing.refers_to}
    elif outgoing.type == "handoff":
        payload |= {"reason": outgoing.reason}
    elif outgoing.type == "reaction":
        payload |= {"message": {"id": outgoing.refers_to}, "emoji": outgoing.text}
    return post_signed(
        inbox.delivery_url, payload, secret=inbox.secret, webhook_id=outgoing.id, timeout=_TIMEOUT_SECONDS
    )


def _id_in(body: bytes) -> str:
    """A receiver may answer {"id": …} with its own id for the message, by which quotes and echoes are recognised."""
    answer = read_json_object(body)
    return str(answer["id"]) if isinstance(answer.get("id"), str | int) else ""


CHANNEL = Channel(
    title=_("Signed webhook"),
    prepare=prepare,
    send=send,
    carries=lambda inbox, part: not isinstance(part, TemplatePart),
    signals=frozenset({"handoff", "typing", "reaction"}),
    normalize_address=str.strip,  # The receiver decides what an id means.
    own_url=attrgetter("delivery_url"),
    settings=(
        Setting("delivery_url", is_required=True),
        Setting(
            "secret",
            is_required=True,
            generate=new_secret,
            help_text=_("For a signed webhook, leave it empty to have one made and shown once."),
        ),
        Setting("format", is_advanced=True),
        *MESSAGING_APP_SETTINGS,
    ),
    setup_template="webhook/setup.html",
    setup_context=setup_context,
    check=check_connection,
    check_readiness=check_readiness,
)
