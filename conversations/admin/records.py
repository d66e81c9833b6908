from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import RecordAdmin


class ConversationRecordAdmin(RecordAdmin):
    """What happened in customers' conversations. What staff only tried out is left out."""

    when_empty = _("This list fills up by itself as the bot answers customers.")
    inbox_paths = ("conversation__inbox",)
    trial_flag = "conversation__is_trial"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(**{self.trial_flag: False})
