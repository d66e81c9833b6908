"""Saved replies: their admin, the list in a chat, and saving what has just been typed."""

import re
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.engine.lock import locked_without_saving
from conversations.models import Conversation
from plumbing.access import is_limited
from plumbing.admin.base import SharedAdmin
from plumbing.admin.deletion import PlainDeletionAdmin
from plumbing.admin.display import list_url
from plumbing.text import fold
from workbench.access import may_see
from workbench.models.saved_reply import SavedReply

_NAME = r"\[(?:name|nome|nombre)\]"
_PLACEHOLDER = re.compile(_NAME, re.IGNORECASE)
# With no name to put there, "Hello, [name]!" becomes "Hello!", and "[name], hello" becomes "hello".
_PLACEHOLDER_WITH_COMMA = re.compile(rf"^{_NAME}[,!]? *|,? *{_NAME}", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*(?![\w.])")


@admin.register(SavedReply)
class SavedReplyAdmin(SharedAdmin, PlainDeletionAdmin):
    introduction = _("Texts that you send often. In a conversation, tap “Saved” or type / to insert one.")
    when_empty = _("Add one here, or save what you have typed in any conversation.")
    deletion_effect = _("Messages that were already sent are kept.")
    inbox_paths = ("inbox",)
    list_display = ["name", "beginning", "where"]
    list_select_related = ["inbox"]
    search_fields = ["name", "text"]
    fields = ["name", "text", "inbox"]

    def reaches_every_inbox_of(self, request: HttpRequest, row: Any) -> bool:
        is_for_all = row is not None and row.inbox_id is None
        return not (is_for_all and is_limited(request.user)) and super().reaches_every_inbox_of(request, row)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_foreignkey(db_field, request, **kwargs)
        field.required = is_limited(request.user)
        field.empty_label = None if field.required else _("Every inbox")
        return field

    @admin.display(description=_("text"))
    def beginning(self, reply: SavedReply) -> str:
        return Truncator(reply.text).chars(100)

    @admin.display(description=_("inbox"))
    def where(self, reply: SavedReply) -> str:
        return str(reply.inbox or _("Every inbox"))


class _TypedReplyForm(forms.ModelForm):
    class Meta:
        model = SavedReply
        fields = ["name", "text"]


def list_saved_replies(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    if not may_see(request, SavedReply):
        raise PermissionDenied
    name = first_name(conversation)
    replies = SavedReply.objects.filter(Q(inbox=None) | Q(inbox=conversation.inbox_id))
    offered = [{"name": one.name, "text": fill_in_name(one.text, name)} for one in replies]
    context = {"replies": sorted(offered, key=lambda one: fold(one["name"])), "list_url": list_url(SavedReply)}
    return TemplateResponse(request, "admin/desk/saved_replies.html", context)


def save_typed_reply(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    """For this conversation's inbox, with a placeholder where this customer's name was. A second tap adds nothing."""
    if not request.user.has_perm("workbench.add_savedreply"):
        raise PermissionDenied
    typed = {field: _without_name(request.POST.get(field, ""), conversation) for field in ("name", "text")}
    form = _TypedReplyForm(typed, instance=SavedReply(inbox=conversation.inbox))
    with locked_without_saving(conversation.pk):
        if not form.is_valid():
            problems = (f"{form[field].label}: {errors[0]}" for field, errors in form.errors.items())
            return JsonResponse({"message": " ".join(problems)}, status=400)
        if not conversation.inbox.saved_replies.filter(**form.cleaned_data).exists():
            form.save()
    return JsonResponse({"message": gettext("Saved for everyone who answers this inbox. Nothing was sent.")})


def first_name(conversation: Conversation) -> str:
    """Empty in a group, and where the channel gave a number or an address for a name."""
    name = conversation.customer_name
    words = (found[0] for word in name.split() if (found := _WORD.match(word.lstrip("~"))) and "@" not in word)
    word = next(words, "")
    return word.title() if word.islower() or word.isupper() else word


def fill_in_name(text: str, name: str) -> str:
    return _PLACEHOLDER.sub(lambda _found: name, text) if name else _PLACEHOLDER_WITH_COMMA.sub("", text)


def _without_name(text: str, conversation: Conversation) -> str:
    """Case counts, since a customer may be called Rosa or Will."""
    if not (first := first_name(conversation)):
        return text
    names = "|".join(map(re.escape, [conversation.customer_name, first]))
    return re.sub(rf"(?<![\w[])(?:{names})(?![\w\]])", gettext("[name]"), text)
