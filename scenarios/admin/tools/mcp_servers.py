from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import folded
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import link, page_url
from plumbing.admin.inbox_choice import InboxChoiceAdmin, InboxChoiceForm, used_in_column
from plumbing.admin.secrets import SecretsAdmin
from plumbing.http import OutboundError
from scenarios.admin.key_form import KeyForm
from scenarios.models import CustomTool, McpServer
from scenarios.tools.mcp.advice import advise_on
from scenarios.tools.mcp.offers import Offer, fetch_offers, import_offer, vanished_tools


class McpServerForm(InboxChoiceForm, KeyForm):
    address_field = "url"


@admin.register(McpServer)
class McpServerAdmin(InboxChoiceAdmin, SecretsAdmin, PlainDeletionAdmin):
    introduction = _("Other systems that offer tools by the Model Context Protocol. You pick which tools to import.")
    when_empty = _("If your booking system or shop has an MCP server, add its address to see the tools that it offers.")
    deletion_effect = _("Its stored key will be deleted too.")
    for_administrators = serves_every_inbox = True
    form = McpServerForm
    readonly_fields = ["tools_link"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[McpServer]:
        return (
            super()
            .get_queryset(request)
            .annotate(tool_count=Count("tools"))
            .order_by("name")
            .prefetch_related("inboxes")
        )

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return ["name", "imported", used_in_column(request.user, lambda server: server.inboxes.all()), "tools_link"]

    @admin.display(description=_("imported tools"))
    def imported(self, server: Any) -> int:
        return server.tool_count

    @admin.display(description=_("tools"))
    def tools_link(self, server: McpServer) -> str:
        return link(page_url(server, "tools"), _("Test the connection and see its tools"))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fields = ["name", "url"]
        if obj is None or self.has_change_permission(request, obj):
            fields += ["api_key", "forget_key"] if obj and obj.api_key else ["api_key"]
            fields += ["inboxes"] if self.may_choose_inboxes(request, obj) else []
        return [
            (None, {"fields": [*fields, "tools_link"] if obj else fields}),
            folded(_("Advanced"), ["key_header", "slug"]),
        ]

    def why_not_delete(self, row: Any) -> str:
        if tools := join_names(row.tools.all()):
            return gettext("These tools come from it: %(names)s. Delete them first.") % {"names": tools}
        return ""

    def response_post_save_add(self, request: HttpRequest, obj: McpServer) -> HttpResponse:
        return HttpResponseRedirect(page_url(obj, "tools"))

    response_post_save_change = response_post_save_add

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.tools_view)
        return [path("<int:pk>/tools/", view, name="scenarios_mcpserver_tools"), *super().get_urls()]

    def tools_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Asks the server each time, so opening the page is both the connection test and the refresh."""
        may_import = request.user.has_perms(["scenarios.add_customtool", "scenarios.change_customtool"])
        if not (self.may(request, "change") and may_import):
            raise PermissionDenied
        if (server := self.get_object(request, str(pk))) is None:
            raise Http404
        context = {**self.admin_site.each_context(request), "opts": self.opts, "original": server}
        context["title"] = gettext("Tools of %(name)s") % {"name": server.name}
        try:
            offers = fetch_offers(server)
        except OutboundError as error:
            context["failure"] = advise_on(error, server)
        else:
            if request.method == "POST":
                _import_ticked(request, server, offers)
                return HttpResponseRedirect(request.path)
            context["new"] = [offer for offer in offers if not offer.tool]
            context["changed"] = [offer for offer in offers if offer.changes()]
            context["unchanged"] = [offer for offer in offers if offer.tool and not offer.changes()]
            context["vanished"] = vanished_tools(server, offers)
            context["count"] = len(offers)
        return TemplateResponse(request, "admin/scenarios/mcpserver/tools.html", context)


def _import_ticked(request: HttpRequest, server: McpServer, offers: list[Offer]) -> None:
    ticked, changing = set(request.POST.getlist("tool")), request.POST.getlist("changes_something")
    chosen = [offer for offer in offers if offer.digest in ticked]
    added: list[CustomTool] = []
    updated: list[CustomTool] = []
    for offer in chosen:
        tool = import_offer(server, offer, changes_something=offer.digest in changing)
        (updated if offer.tool else added).append(tool)
    if added:
        text = gettext("Imported: %(names)s. For the bot to use a tool, tick it in a scenario and publish that.")
        messages.success(request, text % {"names": join_names(added)})
    if updated:
        messages.success(request, gettext("Brought up to date: %(names)s.") % {"names": join_names(updated)})
    if len(chosen) < len(ticked):
        messages.warning(request, gettext("The server has just changed a tool that you ticked. Read it again."))
    if not ticked:
        messages.warning(request, gettext("Tick at least one tool."))
