"""Gets an attachment's bytes from where its channel left them: inline, at a URL, or behind the channel's token."""

import base64
from datetime import timedelta

from django.conf import settings

from conversations.attachments.kinds import Attachment, attachment_url, is_card, is_inline
from conversations.attachments.problems import FileNotKept, FileProblem
from conversations.models import Inbox
from plumbing.http import AnswerTooLarge, OutboundError, download

_DOWNLOAD_SECONDS = 45
_MAY_BE_UPLOADING_FOR = timedelta(seconds=60)  # A channel may announce a message before it has stored its file.


def can_fetch(attachment: Attachment, inbox: Inbox) -> bool:
    if attachment_url(attachment):
        return not is_card(attachment)
    return "media_id" in attachment and inbox.channel_type.download is not None


def fetch_attachment(attachment: Attachment, inbox: Inbox, *, age: timedelta) -> bytes:
    """Asks once. Raises `FileNotKept`."""
    if is_inline(attachment):
        return decode_inline(attachment)
    channel, most = inbox.channel_type, settings.MAX_FILE_BYTES
    needs_token = not attachment_url(attachment)
    try:
        if channel.download and needs_token:
            return channel.download(inbox, attachment, most, _DOWNLOAD_SECONDS)
        own_url = channel.own_url(inbox)
        return download(attachment_url(attachment), own_url=own_url, timeout=_DOWNLOAD_SECONDS, max_bytes=most).body
    except AnswerTooLarge:
        raise FileNotKept(FileProblem.TOO_LARGE) from None
    except OutboundError as error:
        may_pass = not error.is_permanent or (error.status == 404 and age < _MAY_BE_UPLOADING_FOR)
        may_pass |= needs_token and error.status in (401, 403)  # An administrator can paste a new one.
        raise FileNotKept(FileProblem.NOT_FETCHED, may_pass=may_pass, retry_after=error.retry_after or 0) from None


def decode_inline(attachment: Attachment) -> bytes:
    header, _comma, encoded = attachment_url(attachment).partition(",")
    if not is_inline(attachment) or not header.lower().endswith(";base64"):
        raise FileNotKept(FileProblem.NOT_FETCHED)
    try:
        return base64.b64decode(encoded + "==", altchars=b"-_")
    except ValueError:
        raise FileNotKept(FileProblem.NOT_FETCHED) from None
