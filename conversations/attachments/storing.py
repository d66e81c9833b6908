"""Stores a file that came from a channel, within its inbox's daily quota."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import BigIntegerField, Sum
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm, Inbox
from plumbing.file_types import ENDINGS
from plumbing.files import save_file, validate_file
from plumbing.models import StoredFile

_SMALLEST_CHARGE = 16 * 1024  # Or tiny files could use up the disk's inodes.


def save_customer_file(
    inbox: Inbox, content: bytes, *, name: str, now: datetime, allowed: Collection[str] = ENDINGS
) -> StoredFile:
    """`save_file`, for a file that no public link may serve. Its `ValidationError` may have the code "over_quota"."""
    validate_file(content, name=name, allowed=allowed)
    source = f"inbox:{inbox.pk}"
    recent = StoredFile.objects.filter(source=source, created_at__gt=now - timedelta(days=1))
    used = recent.aggregate(total=Sum(Greatest("size", _SMALLEST_CHARGE, output_field=BigIntegerField())))["total"]
    if (used or 0) + len(content) > settings.INBOX_FILE_BYTES_PER_DAY:
        detail = _("This inbox has reached its daily limit for files.") + " (ROTEIRO_INBOX_FILE_BYTES_PER_DAY)"
        raise_alarm(Alarm.Kind.FILES, inbox.slug, detail, now=now)
        raise ValidationError(_("No more files can be received today. Please write instead."), code="over_quota")
    try:
        file = save_file(content, name=name, now=now, allowed=allowed, source=source)
    except ValidationError as error:
        raise_alarm(Alarm.Kind.FILES, inbox.slug, str(error.__cause__), now=now)
        raise
    clear_alarm(Alarm.Kind.FILES, inbox.slug, now=now)
    return file
