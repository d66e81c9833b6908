"""What the two jobs of a message's attachments share. One keeps its files, and the other then transcribes them."""

from datetime import datetime, timedelta

from conversations.attachments.fetching import can_fetch
from conversations.attachments.kinds import Attachment, file_uid
from conversations.models import Inbox, Message

KEEP_FILES_JOB = "keep_files"
TRANSCRIBE_JOB = "transcribe"

_TRIED_FOR = timedelta(days=1)
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=0.5), timedelta(hours=1)


def is_unfetched(attachment: Attachment, inbox: Inbox) -> bool:
    return not file_uid(attachment) and "file_error" not in attachment and can_fetch(attachment, inbox)


def retry_time(message: Message, *, now: datetime, least: float = 0) -> datetime | None:
    """Each pause is half the message's age, or `least` seconds. None when it is time to give up."""
    if (age := now - message.created_at) >= _TRIED_FOR:
        return None
    return now + min(max(age / 2, _SHORTEST_PAUSE, timedelta(seconds=least)), _LONGEST_PAUSE)
