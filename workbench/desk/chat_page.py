"""A conversation's own page, the updates that its script asks for, a group's speakers, and "Why?"."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from conversations.engine.approval import editable_text
from conversations.models import Conversation, Label
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.base import BaseAdmin, PostAction
from plumbing.admin.display import page_url
from plumbing.text import storable
from workbench.desk.attachments import inline_file
from workbench.desk.chat_state import chat_state, fingerprint
from workbench.desk.queue import conversations_of, queue_url
from workbench.desk.speakers import speakers_page
from workbench.desk.staff_actions import STAFF_ACTIONS, Refused, attendants_of, whole_number
from workbench.desk.why.page import explain_turn

_TEMPLATES = "admin/desk"
_MOST_LABELS_OFFERED = 100
_LONGEST_SEARCH = 100


class ChatPage(BaseAdmin):
    post_actions = STAFF_ACTIONS

    def get_urls(self) -> list[URLPattern]:
        def reading(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
            return self.admin_site.admin_view(require_safe(view))

        return [
            path("<int:pk>/updates/", reading(self.updates_view), name="conversations_conversation_updates"),
            path("<int:pk>/why/<int:turn_pk>/", reading(self.why_view), name="conversations_conversation_why"),
            path("<int:pk>/speakers/", reading(self.speakers_view), name="conversations_conversation_speakers"),
            path("<int:pk>/file/", reading(self.file_view), name="conversations_conversation_file"),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """A chat in place of the form: only the engine may write to a conversation."""
        readable = self._readable(request)
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        if (conversation := readable.filter(pk=whole_number(object_id)).first()) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        return self._chat(request, conversation, editing=whole_number(request.GET.get("edit")))

    def updates_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        conversation = get_object_or_404(self._readable(request), pk=pk)
        if "seen" in request.GET and request.GET["seen"] == fingerprint(conversation, now=timezone.now()):
            return HttpResponse(status=204)
        return TemplateResponse(request, f"{_TEMPLATES}/updates.html", self._state(request, conversation))

    def file_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return inline_file(request, get_object_or_404(self._readable(request), pk=pk))

    def speakers_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if (conversation := self._readable(request).filter(pk=pk).first()) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, str(pk))
        if not conversation.is_group:
            return HttpResponseRedirect(page_url(conversation))
        found = speakers_page(
            conversation,
            search=request.GET.get("q", "").strip()[:_LONGEST_SEARCH],
            number=whole_number(request.GET.get("speaker")),
            page_number=request.GET.get("page"),
        )
        context = {**self._frame(request, conversation), **found, "title": _("Speakers"), "conversation": conversation}
        return TemplateResponse(request, f"{_TEMPLATES}/speakers.html", context)

    def why_view(self, request: HttpRequest, pk: int, turn_pk: int) -> HttpResponse:
        if (conversation := self._readable(request).filter(pk=pk).first()) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, str(pk))
        if (
            turn := conversation.turns.select_related("version", "agent", "speaker").filter(pk=turn_pk).first()
        ) is None:
            messages.warning(request, _("The record of that reply is no longer kept."))
            return HttpResponseRedirect(page_url(conversation))
        context = {
            **self._frame(request, conversation),
            "title": _("Why?"),
            "conversation": conversation,
            "turn": turn,
            "why": explain_turn(turn, request),
            "may_act": self.may(request, "change"),
        }
        return TemplateResponse(request, f"{_TEMPLATES}/why/page.html", context)

    def _action_view(self, action: PostAction) -> Callable[..., HttpResponse]:
        """The page's script is answered with updates. Without it, a refusal draws the page with what was typed."""
        act = super()._action_view(action)

        def view(request: HttpRequest, pk: int) -> HttpResponse:
            is_from_script = request.headers.get("X-Requested-With") == "chat"
            try:
                response, is_refused = act(request, pk=pk), False
            except Refused as refusal:
                messages.error(request, str(refusal))
                is_refused = True
            if not (is_refused or (is_from_script and self._was_done(request, response))):
                return response
            conversation = get_object_or_404(self._readable(request), pk=pk)
            if is_from_script:
                context = {**self._state(request, conversation), "notices": messages.get_messages(request)}
                return TemplateResponse(
                    request, f"{_TEMPLATES}/updates.html", context, status=409 if is_refused else 200
                )
            editing = whole_number(request.POST.get("attempt")) if action.name == "send_edited" else 0
            typed = {action.name: storable(request.POST.get("text") or request.POST.get("label", ""))}
            return self._chat(request, conversation, editing=editing, typed=typed)

        return view

    def _was_done(self, request: HttpRequest, response: HttpResponse) -> bool:
        """Someone who is signed out is redirected too."""
        return response.status_code == 302 and self.admin_site.has_permission(request)

    def _readable(self, request: HttpRequest) -> QuerySet[Conversation]:
        """Without the columns that the list adds to each row."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        return conversations_of(request.user).select_related("inbox", "contact", "assignee")

    def _frame(self, request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
        return {**self.admin_site.each_context(request), "opts": self.opts, "original": conversation}

    def _state(self, request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
        before = whole_number(request.GET.get("before")) or None
        state = chat_state(conversation, request.user, before=before, now=timezone.now())
        return {**state, "may_act": self.may(request, "change"), "queue_url": queue_url()}

    def _chat(
        self, request: HttpRequest, conversation: Conversation, *, editing: int, typed: dict[str, str] | None = None
    ) -> HttpResponse:
        state, typed = self._state(request, conversation), typed or {}
        edited = next((attempt for attempt in state["transcript"].offered if attempt.pk == editing), None)
        if edited is None and "send_edited" in typed:
            typed = {"reply": typed["send_edited"]}
        context = {
            **self._frame(request, conversation),
            **state,
            "title": str(conversation),
            "edited": edited,
            "edited_text": editable_text(edited) if edited else "",
            "typed": typed,
            "colleagues": [
                person for person in attendants_of(request, conversation).values() if person != request.user
            ],
            "known_labels": accessible_rows(request, Label).values_list("name", flat=True)[:_MOST_LABELS_OFFERED],
            "longest_text": settings.MAX_MESSAGE_CHARACTERS,
        }
        return TemplateResponse(request, f"{_TEMPLATES}/chat.html", context)
