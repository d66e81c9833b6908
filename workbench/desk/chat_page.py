"""A conversation's own page, the updates that its script asks for, a group's speakers, and "Why?"."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from conversations.engine.approval import editable_text
from conversations.engine.trials import is_answering
from conversations.models import Attempt, Conversation, Inbox, Label, Turn
from plumbing.access import display_name
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.base import BaseAdmin, PostAction
from plumbing.admin.display import page_url
from plumbing.request_limits import limit_request_size
from plumbing.text import storable
from workbench.desk import transcript, uploads
from workbench.desk.attachments import serve_attachment
from workbench.desk.badges import state_and_reason, wait
from workbench.desk.handoff_summary import summarize_handoff
from workbench.desk.queue import WAITING, conversations_of, queue_url
from workbench.desk.saved_replies import list_saved_replies, save_typed_reply
from workbench.desk.speakers import latest_speakers_context, speakers_context
from workbench.desk.staff_actions import STAFF_ACTIONS, ActionRefused, attendants_of, id_or_zero
from workbench.desk.suggestions.views import show_suggestion, suggest_reply
from workbench.desk.why.page import explain_turn
from workbench.scheduled.actions import SCHEDULED_ACTIONS
from workbench.scheduled.panel import panel_context

_MOST_LABELS_OFFERED = 100
_LONGEST_SEARCH = 100


class ChatPage(BaseAdmin):
    post_actions = (*STAFF_ACTIONS, *SCHEDULED_ACTIONS)

    def get_urls(self) -> list[URLPattern]:
        def read_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
            return self.admin_site.admin_view(require_safe(view))

        upload = limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)(
            self.admin_site.admin_view(require_POST(self._composer_view(uploads.upload_file)))
        )
        preview = read_only(self._composer_view(uploads.preview_file))
        knowledge_files = read_only(self._composer_view(uploads.list_knowledge_files))
        reply_aids = {
            "saved_replies": require_safe(self._composer_view(list_saved_replies)),
            "save_reply": require_POST(self._composer_view(save_typed_reply)),
            "suggest": require_POST(self._composer_view(suggest_reply)),
            "suggestion": require_safe(self._composer_view(show_suggestion)),
        }
        return [
            *(
                path(f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"conversations_conversation_{name}")
                for name, view in reply_aids.items()
            ),
            path("<int:pk>/upload/", upload, name="conversations_conversation_upload"),
            path("<int:pk>/preview/", preview, name="conversations_conversation_preview"),
            path("<int:pk>/knowledge-files/", knowledge_files, name="conversations_conversation_knowledge_files"),
            path("<int:pk>/updates/", read_only(self.updates_view), name="conversations_conversation_updates"),
            path("<int:pk>/why/<int:turn_pk>/", read_only(self.why_view), name="conversations_conversation_why"),
            path("<int:pk>/speakers/", read_only(self.speakers_view), name="conversations_conversation_speakers"),
            path("<int:pk>/file/", read_only(self.file_view), name="conversations_conversation_file"),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """A chat in place of the form: only the engine may write to a conversation."""
        readable = self._readable(request)
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        if (conversation := readable.filter(pk=id_or_zero(object_id)).first()) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        return self._chat(request, conversation, editing=id_or_zero(request.GET.get("edit")))

    def updates_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        conversation = get_object_or_404(self._readable(request), pk=pk)
        if "seen" in request.GET and request.GET["seen"] == fingerprint(conversation, now=timezone.now()):
            return HttpResponse(status=204)
        return TemplateResponse(request, "admin/desk/updates.html", self._state(request, conversation))

    def file_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return serve_attachment(request, get_object_or_404(self._readable(request), pk=pk))

    def speakers_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if (conversation := self._readable(request).filter(pk=pk).first()) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, str(pk))
        if not conversation.is_group:
            return HttpResponseRedirect(page_url(conversation))
        found = speakers_context(
            conversation,
            search=request.GET.get("q", "").strip()[:_LONGEST_SEARCH],
            number=id_or_zero(request.GET.get("speaker")),
            page_number=request.GET.get("page"),
        )
        context = {**self._frame(request, conversation), **found, "title": _("Speakers"), "conversation": conversation}
        return TemplateResponse(request, "admin/desk/speakers.html", context)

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
        return TemplateResponse(request, "admin/desk/why/page.html", context)

    def _composer_view(self, run: Callable[[HttpRequest, Conversation], HttpResponse]) -> Callable[..., HttpResponse]:
        def view(request: HttpRequest, pk: int) -> HttpResponse:
            if not self.may(request, "change"):
                raise PermissionDenied
            return run(request, get_object_or_404(self._readable(request), pk=pk))

        return view

    def _action_view(self, action: PostAction) -> Callable[..., HttpResponse]:
        """The page's script is answered with updates. Without it, a refusal draws the page with what was typed."""
        act = super()._action_view(action)

        def view(request: HttpRequest, pk: int) -> HttpResponse:
            is_from_script = request.headers.get("X-Requested-With") == "chat"
            try:
                response, is_refused = act(request, pk=pk), False
            except ActionRefused as refusal:
                messages.error(request, str(refusal))
                is_refused = True
            if not (is_refused or (is_from_script and self._was_done(request, response))):
                return response
            conversation = get_object_or_404(self._readable(request), pk=pk)
            if is_from_script:
                context = {**self._state(request, conversation), "notices": messages.get_messages(request)}
                return TemplateResponse(request, "admin/desk/updates.html", context, status=409 if is_refused else 200)
            editing = id_or_zero(request.POST.get("attempt")) if action.name == "send_edited" else 0
            typed = {action.name: storable(request.POST.get("text") or request.POST.get("label", ""))}
            return self._chat(request, conversation, editing=editing, typed=typed)

        return view

    def _was_done(self, request: HttpRequest, response: HttpResponse) -> bool:
        """Whether the action ran. A redirect alone does not say: someone who is signed out gets one too."""
        return response.status_code == 302 and self.admin_site.has_permission(request)

    def _readable(self, request: HttpRequest) -> QuerySet[Conversation]:
        """The conversations that they may open, without the columns that the list adds to each row."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        return conversations_of(request.user).select_related("inbox", "contact", "assignee")

    def _frame(self, request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
        return {**self.admin_site.each_context(request), "opts": self.opts, "original": conversation}

    def _state(self, request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
        before = id_or_zero(request.GET.get("before")) or None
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
            "known_labels": accessible_rows(request, Label)[:_MOST_LABELS_OFFERED],
            "attaching": uploads.attaching_context(),
            "longest_text": settings.MAX_MESSAGE_CHARACTERS,
        }
        return TemplateResponse(request, "admin/desk/chat.html", context)


def fingerprint(conversation: Conversation, *, now: datetime) -> str:
    """A hash that changes when the page would. It includes the minute, so waits and all else are soon fresh too."""
    latest = transcript.newest_first(conversation.pk).values_list("pk", "status", "transcript_due_at", "files_due_at")[
        : transcript.PAGE_SIZE
    ]
    running = Attempt.objects.filter(turn__conversation=conversation, turn__status=Turn.Status.OPEN)
    scheduled = conversation.scheduled_messages.open().order_by().values_list("pk", "status", "reason")
    facts = (
        (conversation.state, conversation.triage_reason, conversation.assignee_id, conversation.mode),
        conversation.customer_name,
        list(latest),
        sorted(running.order_by().values_list("pk", "status", "reply_type").union(scheduled)),
        sorted(conversation.labellings.values_list("pk", flat=True)),
        conversation.inbox.channel_type.is_window_closed(conversation, now),
        now.replace(second=0, microsecond=0),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def chat_state(conversation: Conversation, user: Any, *, before: int | None, now: datetime) -> dict[str, Any]:
    # Taken first, so that a change made while the rest is read is found by the next poll.
    seen = fingerprint(conversation, now=now)
    page = transcript.read_transcript(conversation, before=before)
    holder = conversation.assignee if conversation.state == Conversation.State.HUMAN else None
    return {
        "conversation": conversation,
        "fingerprint": seen,
        "transcript": page,
        "is_latest_page": before is None,
        "state": state_and_reason(conversation),
        "wait": wait(conversation),
        # Its wait then says all that its state would.
        "is_in_the_queue": conversation.state == Conversation.State.TRIAGE and not conversation.awaits_approval,
        "handoff": summarize_handoff(conversation),
        "awaits_approval": conversation.awaits_approval,
        "is_mine": holder == user,
        "colleague": display_name(holder) if holder and holder != user else "",
        "is_live": conversation.mode == Inbox.Mode.LIVE,
        "is_paused": conversation.mode == Inbox.Mode.PAUSED,
        "is_answering": conversation.is_bot_active and is_answering(conversation.pk),
        **panel_context(conversation, now=now),
        "labellings": conversation.labellings.select_related("tag").order_by("pk"),
        "next_waiting": None if conversation.waiting_since else _next_waiting(user),
        **latest_speakers_context(conversation),
    }


def _next_waiting(user: Any) -> Conversation | None:
    """The conversation that has waited longest, leaving out those that a colleague has."""
    is_free = Q(state=Conversation.State.TRIAGE) | Q(assignee=None) | Q(assignee=user)
    waiting = conversations_of(user).filter(WAITING, is_free)
    return waiting.select_related("inbox", "contact").order_by("waiting_since", "pk").first()
