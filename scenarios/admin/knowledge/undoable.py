"""What the admins of articles, tables and bases share: limits by inbox, and an Undo button after each change."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext

from plumbing.admin.base import SharedAdmin
from plumbing.admin.deletion import PlainDeletionAdmin
from plumbing.admin.display import list_url
from scenarios.admin.knowledge.access import changeable_bases, has_permissions_for
from scenarios.knowledge.editing import delete_knowledge
from scenarios.models import KnowledgeBase, KnowledgeChange

AFTER_FIRST_BASE = "after_first_base"  # In the session: the page that had to wait for one.


def with_undo_button(request: HttpRequest, text: str, change: KnowledgeChange | None) -> str:
    if change is None or not has_permissions_for(request.user, change.edits):
        return text
    context = {"text": text, "change": change}
    return render_to_string("admin/scenarios/knowledge/undo_message.html", context, request)


class UndoableAdmin(SharedAdmin, PlainDeletionAdmin):
    delete_confirmation_template = "admin/scenarios/knowledge/deletion.html"
    change_list_template = "admin/scenarios/knowledge/change_list.html"

    class Media:
        css = {"all": ["roteiro/knowledge.css"]}

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.offer_undo(request, delete_knowledge(obj, author=request.user, now=timezone.now()))

    def offer_undo(self, request: HttpRequest, change: KnowledgeChange | None) -> None:
        vars(request)["knowledge_change"] = change

    def message_user(self, request: HttpRequest, message: Any, *args: Any, **kwargs: Any) -> None:
        if change := vars(request).pop("knowledge_change", None):
            message = with_undo_button(request, f"{change}.", change)
        super().message_user(request, message, *args, **kwargs)


class ContentAdmin(UndoableAdmin):
    """For what a knowledge base holds."""

    inbox_paths = ("knowledge_base__inboxes",)
    warn_unsaved_form = True
    list_select_related = ["knowledge_base"]
    list_filter = ["knowledge_base"]

    def lock_row(self, pk: int) -> None:
        """Its base first, as an import does, or the two could deadlock."""
        its_base = self.model.objects.filter(pk=pk).values("knowledge_base")
        KnowledgeBase.objects.select_for_update(no_key=True).filter(pk__in=its_base).exists()
        super().lock_row(pk)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, queryset=changeable_bases(request.user), **kwargs)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        bases = changeable_bases(request.user)[:2]
        only_base = {"knowledge_base": bases[0].pk} if len(bases) == 1 else {}
        return only_base | super().get_changeform_initial_data(request)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return ask_for_a_base(request) or super().add_view(request, *args, **kwargs)


def ask_for_a_base(request: HttpRequest) -> HttpResponse | None:
    if not request.user.has_perm("scenarios.add_knowledgebase") or changeable_bases(request.user).exists():
        return None
    messages.info(request, gettext("Articles and tables are kept in a knowledge base. Give the first one a name."))
    request.session[AFTER_FIRST_BASE] = request.path
    return HttpResponseRedirect(list_url(KnowledgeBase, "add"))
