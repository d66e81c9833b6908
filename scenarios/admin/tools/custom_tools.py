from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget, UnfoldAdminTextareaWidget

from plumbing.admin.base import PostAction, folded
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, link, links, page_url
from plumbing.admin.inbox_choice import InboxChoiceAdmin, InboxChoiceForm, used_in_column
from plumbing.admin.secrets import SecretsAdmin
from plumbing.text import storable
from scenarios.admin.key_form import SecretHeadersForm
from scenarios.admin.tools.manual_call import ArgumentsForm, call_manually
from scenarios.admin.tools.parameter_rows import ParametersField
from scenarios.models import CustomTool
from scenarios.tools.catalogue import find_scenarios_using_tool


class CustomToolForm(InboxChoiceForm, SecretHeadersForm):
    address_field = "url"
    parameters = ParametersField(
        label=_("Parameters"),
        required=False,
        help_text=_("Roteiro fills in the automatic types itself, so no customer can pass for another."),
    )

    class Meta:
        widgets = {"changes_something": UnfoldAdminRadioSelectWidget}
        help_texts = {"slug": _("What the bot calls it, such as check_rooms. Empty, it is made from the name.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in {"description", "headers", "response_fields"} & self.fields.keys():
            self.fields[name].widget = UnfoldAdminTextareaWidget(attrs={"rows": 3})
        if "url" in self.fields:
            self.fields["url"].required = True


def pick_fields(request: HttpRequest, tool: CustomTool) -> None:
    tool.response_fields = list(dict.fromkeys(storable(path) for path in request.POST.getlist("fields") if path))
    tool.save(update_fields=["response_fields"])
    admin.site.get_model_admin(CustomTool).log_change(request, tool, [{"changed": {"fields": ["fields to keep"]}}])
    if tool.response_fields:
        messages.success(request, gettext("Saved. The bot now gets only the fields that you ticked."))
    else:
        messages.success(request, gettext("Saved. The bot now gets the whole answer."))


@admin.register(CustomTool)
class CustomToolAdmin(InboxChoiceAdmin, SecretsAdmin, PlainDeletionAdmin):
    introduction = _("Tools let the bot consult your own systems, or act in them. Each scenario chooses its own.")
    when_empty = _("Add one to let the bot check an order or make a booking. Have your API's address and key at hand.")
    deletion_effect = _("Its secret headers will be deleted too. The record of its calls stays.")
    for_administrators = serves_every_inbox = True
    form = CustomToolForm
    post_actions = (PostAction("pick", pick_fields),)
    list_select_related = ["server"]
    search_fields = ["name", "slug"]
    readonly_fields = ["server", "remote_name", "inbox_list", "scenario_list"]
    change_form_outer_before_template = "admin/scenarios/customtool/status.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[CustomTool]:
        return super().get_queryset(request).prefetch_related("inboxes", "server__inboxes")

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return ["name", "slug", "kind", "effect", used_in_column(request.user, CustomTool.inboxes_using), "test_button"]

    def may_choose_inboxes(self, request: HttpRequest, obj: Any) -> bool:
        return obj is None or (obj.kind == CustomTool.Kind.HTTP and self.has_change_permission(request, obj))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        inboxes = "inboxes" if self.may_choose_inboxes(request, obj) else "inbox_list"
        what = ["name", "description", "changes_something", inboxes, *(["scenario_list"] if obj else [])]
        advanced = ["timeout_seconds", "max_result_kilobytes", "slug"]
        if obj and obj.kind != CustomTool.Kind.HTTP:
            call = ["server", "remote_name"]
        elif obj and not self.has_change_permission(request, obj):
            call = ["method", "url"]
        else:
            forget = ["forget_secret_headers"] if obj and obj.secret_headers else []
            call, advanced = ["method", "url", "parameters", "secret_headers", *forget], ["headers", *advanced]
        return [
            (None, {"fields": what}),
            (_("The call"), {"fields": call}),
            folded(_("The answer"), ["response_fields", "success_label"]),
            folded(_("Advanced"), advanced),
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if obj and obj.kind != CustomTool.Kind.HTTP:
            del form.base_fields["parameters"]  # Django keeps a declared field even where no fieldset shows it.
        return form

    @admin.display(description=_("changes something"))
    def effect(self, tool: CustomTool) -> str:
        return badge(_("Yes"), "info") if tool.may_change_something else badge(_("No"))

    @admin.display(description="")
    def test_button(self, tool: CustomTool) -> str:
        return format_html('<a class="r-button r-small" href="{}">{}</a>', page_url(tool, "test"), _("Test"))

    @admin.display(description=_("Used in"))
    def inbox_list(self, tool: CustomTool) -> str:
        inboxes = join_names(tool.inboxes_using()) or gettext("No inbox")
        if tool.kind == CustomTool.Kind.HTTP:
            return inboxes
        return format_html("{}. {}", inboxes, link(page_url(tool.owner), _("Change this on its server's page")))

    @admin.display(description=_("scenarios"))
    def scenario_list(self, tool: CustomTool) -> str:
        scenarios = find_scenarios_using_tool(tool.slug)
        return (
            links(scenarios) if scenarios else gettext("No scenario yet. Tick it under “What the bot may do” in one.")
        )

    def why_not_delete(self, row: CustomTool) -> str:
        return row.why_it_must_stay()

    def response_post_save_add(self, request: HttpRequest, obj: Any) -> HttpResponseRedirect:
        if self.may(request, "change"):
            return HttpResponseRedirect(page_url(obj, "test"))
        return super().response_post_save_add(request, obj)

    def get_urls(self) -> list[URLPattern]:
        test = path("<int:pk>/test/", self.admin_site.admin_view(self.test_view), name="scenarios_customtool_test")
        return [test, *super().get_urls()]

    def test_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.may(request, "change"):
            raise PermissionDenied
        tool = get_object_or_404(CustomTool, pk=pk)
        form = ArgumentsForm(tool, request.POST if request.method == "POST" else None)
        context = {
            **self.admin_site.each_context(request),
            "title": gettext("Test the tool “%(name)s”") % {"name": tool.name},
            "opts": self.opts,
            "tool": tool,
            "form": form,
            "tried": call_manually(tool, form.arguments, form.caller) if form.is_valid() else None,
        }
        return TemplateResponse(request, "admin/scenarios/customtool/test.html", context)
