"""Applies the webhooks about messages, edits and deletions. Each function says whether it changed anything."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from connectors.evolution import client, jids
from connectors.evolution.content import Body, read_body
from connectors.evolution.mentions import resolve_mentions
from connectors.evolution.payloads import Context, Deletion, Edit, Event, Key, MessageData
from connectors.evolution.settings import is_chosen_group
from conversations.channels.base import Incoming
from conversations.contact_ids import find_contact_id, resolve_contact_id
from conversations.engine.delivery import find_delivery
from conversations.engine.edits import delete_message, edit_message
from conversations.engine.intake import accept_direct_message, accept_message
from conversations.models import Conversation, Inbox, Message
from plumbing.http import OutboundError

_CHANGEABLE_FOR = timedelta(days=3)  # WhatsApp lets a message be deleted for about two, and edited for 15 minutes.
_LONGEST_EMOJI = 32
_LOOKUP_TIMEOUT_SECONDS = 3


def apply_message(inbox: Inbox, event: Event, now: datetime) -> bool:
    return _store_message(inbox, MessageData.read(event.data), jids.to_contact_id(event.sender), now)


def _store_message(inbox: Inbox, data: MessageData, own_number: str, now: datetime) -> bool:
    key = data.key
    is_group = jids.is_group(key.remote_jid)
    person_ids = _speaker_ids(key) if is_group else _chat_ids(key)
    if is_group:
        is_wanted = is_chosen_group(inbox, key.remote_jid) and bool(person_ids or key.from_me)
    else:
        is_wanted = bool(person_ids) and person_ids[0] != own_number  # The owner's notes to themselves.
    if not is_wanted or (incoming := _to_incoming(inbox, data, own_number)) is None:
        return False
    if key.from_me:  # Its second id may be the business's own, so it must not join two people.
        chat_id = find_conversation_id(inbox, key) or resolve_contact_id(inbox, person_ids[:1], now=now)
        return accept_message(inbox, replace(incoming, conversation_id=chat_id), now=now)
    if is_group:
        speaker_id = resolve_contact_id(inbox, person_ids, now=now, sent_at=data.sent_at)
        return accept_message(inbox, replace(incoming, sender_id=speaker_id), now=now)
    return accept_direct_message(inbox, person_ids, incoming, now=now)


def apply_edit(inbox: Inbox, event: Event, now: datetime) -> bool:
    edit = Edit.read(event.data)
    if edit.key is None or (body := read_body(edit.edited_message, edit.key.id)).is_empty:
        return False
    own_number = jids.to_contact_id(event.sender)
    old = _find_recent_message(inbox, edit.key, now) or _fetch_overtaken_message(inbox, edit.key, own_number, now)
    if old is None or old.sender is None:
        return False
    chat, mentions_bot = old.conversation, False
    if chat.is_group and body.context:
        mentioned = body.context.mentioned_jid
        body, mentions_bot = resolve_mentions(inbox, chat.external_id, body, mentioned, own_number=own_number)
    incoming = Incoming(
        id=old.external_id,
        conversation_id=chat.external_id,
        kind=chat.kind,
        sender_id=old.sender.external_id,
        role=old.role,
        text=body.words,
        mentions_bot=mentions_bot,
        edited_at=edit.edited_at,
    )
    return edit_message(inbox, incoming, now=now)


def apply_deletion(inbox: Inbox, event: Event, now: datetime) -> bool:
    deletion = Deletion.read(event.data)
    key = deletion.key or deletion
    message = _find_recent_message(inbox, key, now)
    conversation_id = message.conversation.external_id if message else find_conversation_id(inbox, key)
    return bool(conversation_id) and delete_message(inbox, conversation_id, key.id, now=now)


def find_conversation_id(inbox: Inbox, key: Key) -> str:
    """Empty for a person who is not known here, and for a group that was not chosen."""
    if jids.is_group(key.remote_jid):
        return key.remote_jid if is_chosen_group(inbox, key.remote_jid) else ""
    return next(filter(None, (find_contact_id(inbox, one) for one in _chat_ids(key))), "")


def _chat_ids(key: Key) -> Sequence[str]:
    """The ids of the other person in a direct chat. Empty for any other kind of chat."""
    if not jids.to_contact_id(key.remote_jid):
        return []
    return jids.to_contact_ids(key.remote_jid, key.remote_jid_alt, "" if key.from_me else key.sender_pn)


def _speaker_ids(key: Key) -> Sequence[str]:
    return jids.to_contact_ids(key.participant, key.participant_alt, key.participant_pn)


def _to_incoming(inbox: Inbox, data: MessageData, own_number: str) -> Incoming | None:
    """With no customer's id yet. None if there is nothing to keep, as for a reaction to what Roteiro did not send."""
    key, body, mentions_bot = data.key, read_body(data.message, data.key.id), False
    reaction = data.message.reaction_message if data.message else None
    if reaction and not key.from_me and find_delivery(inbox, external_id=reaction.key.id):
        body = Body(reaction.text[:_LONGEST_EMOJI])
    if body.is_empty:
        return None
    context = body.context or data.context_info or Context()
    if is_group := jids.is_group(key.remote_jid):
        body, mentions_bot = resolve_mentions(inbox, key.remote_jid, body, context.mentioned_jid, own_number=own_number)
    # Evolution fills in a missing name with digits, and names the business in what its phone sends.
    has_name = not (key.from_me or data.push_name.isdecimal())
    return Incoming(
        id=key.id,
        conversation_id=key.remote_jid if is_group else "",
        kind=Conversation.Kind.GROUP if is_group else Conversation.Kind.DIRECT,
        sender_id=(own_number or "phone") if key.from_me else "",
        sender_name=data.push_name.strip() if has_name else "",
        role=Message.Role.STAFF if key.from_me else Message.Role.CUSTOMER,
        is_from_phone=key.from_me,
        text=body.text,
        attachments=body.attachments,
        reply_to_id=reaction.key.id if reaction else context.stanza_id,
        quoted_text=_read_quote(context),
        mentions_bot=mentions_bot,
        is_automatic=reaction is not None,  # It is shown, and never answered.
        sent_at=data.sent_at,
    )


def _read_quote(context: Context) -> str:
    """The quoted words or, for someone who tapped an advert, the advert's."""
    if advert := context.external_ad_reply:
        return "\n".join(filter(None, [advert.title, advert.body]))[:1000]
    return read_body(context.quoted_message, context.stanza_id).words


def _fetch_overtaken_message(inbox: Inbox, key: Key, own_number: str, now: datetime) -> Message | None:
    """Stores a customer's message whose edit came first. Its own webhook is then a repeat.

    Refusing the edit until then is no option: Evolution holds back every later message while it retries an edit.
    """
    if jids.is_group(key.remote_jid) and not is_chosen_group(inbox, key.remote_jid):
        return None
    with suppress(OutboundError):
        data = client.fetch_message(inbox, key.id, timeout=_LOOKUP_TIMEOUT_SECONDS)
        if data and not data.key.from_me:  # Another program's message would pass for a reply from the phone.
            _store_message(inbox, data, own_number, now)
    return _find_recent_message(inbox, key, now)


def _find_recent_message(inbox: Inbox, key: Key, now: datetime) -> Message | None:
    """By its id. An edit does not say which direct chat it is in, and a deletion may give a LID that is not known."""
    chats = inbox.conversations.filter(kind=Conversation.Kind.DIRECT, last_message_at__gte=now - _CHANGEABLE_FOR)
    if jids.is_group(key.remote_jid):
        chats = inbox.conversations.filter(external_id=find_conversation_id(inbox, key))
    # Excluding the empty id lets SQLite use the partial index.
    named = Message.objects.filter(conversation__in=chats.values("pk"), external_id=key.id).exclude(external_id="")
    return named.select_related("conversation", "sender").first()
