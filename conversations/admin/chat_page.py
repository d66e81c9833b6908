"""A conversation's own page."""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.template.response import TemplateResponse

from conversations.admin.badges import holder, state_and_reason, wait
from conversations.admin.queue import LabelFilter
from conversations.admin.staff_actions import STAFF_ACTIONS
from conversations.admin.transcript import read_transcript
from conversations.models import Label
from plumbing.admin.base import BaseAdmin
from plumbing.admin.reach import reachable


class ChatPage(BaseAdmin):
    post_actions = STAFF_ACTIONS

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """A chat in place of the form: only the engine may write to a conversation."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        if (conversation := self.get_object(request, object_id)) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        wanted = request.GET.get("before", "")
        before = int(wanted) if wanted.isdecimal() and len(wanted) < 19 else None
        context = {
            **self.admin_site.each_context(request),
            "title": str(conversation),
            "opts": self.opts,
            "original": conversation,
            "conversation": conversation,
            "state": state_and_reason(conversation),
            "wait": wait(conversation),
            "holder": holder(conversation),
            "transcript": read_transcript(conversation, before=before),
            "is_latest_page": before is None,
            "known_labels": reachable(request, Label).values_list("name", flat=True)[: LabelFilter.most_listed],
            "may_act": self.may(request, "change"),
            "longest_text": settings.MAX_MESSAGE_CHARACTERS,
        }
        return TemplateResponse(request, "admin/conversations/conversation/chat.html", context)
