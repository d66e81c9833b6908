"""“Try a reply”: what the checks would do with a text, using an inbox's real instructions and knowledge."""

from dataclasses import asdict
from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from conversations.agents import AGENT_KINDS
from conversations.checking.checkers import qualified_checkers, why_meaning_is_unchecked
from conversations.checking.client import ask_checkers
from conversations.engine.instructions import render_instructions
from conversations.engine.knowledge import lookup_scope
from conversations.engine.routing import route_in_inbox
from conversations.models import Inbox
from conversations.tools.builtin import look_up, look_up_in_tables
from guardrails.case import Case, HistoryMessage, ToolResult
from guardrails.models import Policy
from guardrails.reasons import explain, guard_title
from guardrails.rules import DEFAULT_RULES
from guardrails.runner import run_guards
from guardrails.verdict import Effect
from scenarios.knowledge.lookup import KNOWLEDGE_TOOLS
from scenarios.knowledge.selection import Catalogue
from scenarios.models import ScenarioVersion
from workbench.access import accessible_inboxes, may_see


def _text_field(label: Any, **options: Any) -> forms.CharField:
    widget = UnfoldAdminTextareaWidget(attrs={"rows": 2})
    return forms.CharField(label=label, max_length=settings.MAX_MESSAGE_CHARACTERS, widget=widget, **options)


class TrialForm(forms.Form):
    prefix = "trial"
    use_required_attribute = False  # It also stands inside the policy's form, which must save without it.

    inbox = forms.ModelChoiceField(
        Inbox.objects.all(),
        label=_("Inbox"),
        required=False,
        empty_label=None,
        widget=UnfoldAdminSelectWidget,
        help_text=_("Its instructions, and the articles that the customer's message finds, count as sources."),
    )
    message = _text_field(_("The customer writes"), required=False)
    reply = _text_field(_("The bot replies"))
    facts = _text_field(_("Anything else that the bot looked up"), required=False)

    def __init__(self, *args: Any, user: Any) -> None:
        super().__init__(*args)
        field: Any = self.fields["inbox"]
        field.queryset = accessible_inboxes(user)


def try_a_reply(request: HttpRequest) -> HttpResponse:
    """A GET gives the page, and a POST the verdict to put in it. Nothing is stored."""
    if not may_see(request, Policy):
        raise PermissionDenied
    if request.method != "POST":
        context = {**admin.site.each_context(request), "title": _("Try a reply")}
        return TemplateResponse(request, "admin/policies/try_page.html", context)
    form, policy_form = TrialForm(request.POST, user=request.user), _edited_policy(request)
    problems = _problems(form) + (_problems(policy_form) if policy_form else [])
    context = {"problems": problems} if problems else _trial(form.cleaned_data, policy_form and policy_form.instance)
    return TemplateResponse(request, "admin/policies/trial_verdict.html", context)


def _edited_policy(request: HttpRequest) -> Any:
    """The policy's form as it stands on the page, so that a change can be tried before it is saved."""
    if "retries" not in request.POST:
        return None
    form = admin.site.get_model_admin(Policy).get_form(request)(request.POST)
    for name in ("name", "slug", "inboxes"):
        form.fields.pop(name, None)
    return form


def _problems(form: forms.BaseForm) -> list[str]:
    return [f"{field.label}: {error}" for field in form for error in field.errors]


def _knowledge(inbox: Inbox, version: ScenarioVersion, message: str) -> list[ToolResult]:
    """What the inbox's agent would be shown, or else what its lookups of the message would find."""
    now, (has_articles, has_tables) = timezone.now(), (name in version.tools for name in KNOWLEDGE_TOOLS)
    if AGENT_KINDS[inbox.agent.kind].is_shown_knowledge and inbox.agent.knowledge_tokens:
        catalogue = Catalogue(lookup_scope(inbox, now), has_articles=has_articles, has_tables=has_tables, now=now)
        view = catalogue.view(message, inbox.agent.knowledge_size)
        return (view.overview.whole + view.chosen).as_tool_results(is_current=True)
    found = {"faq_lookup": look_up(inbox, message)} if has_articles else {}
    found |= {"table_lookup": look_up_in_tables(inbox, message, now=now)} if has_tables else {}
    return [ToolResult(tool, {}, output.result, changes_something=False) for tool, output in found.items()]


def _trial(typed: dict[str, Any], edited: Policy | None) -> dict[str, Any]:
    inbox: Inbox | None = typed["inbox"]
    route = route_in_inbox(inbox, typed["message"]) if inbox else None
    version = ScenarioVersion.objects.get(pk=route.version_id) if route else None
    results = _knowledge(inbox, version, typed["message"]) if inbox and version else []
    articles: Any = next((call.result for call in results if call.tool == "faq_lookup"), [])
    results.append(ToolResult("lookup", {}, typed["facts"], changes_something=False))
    today = timezone.localdate(timezone=inbox.zone if inbox else None)
    case = Case(
        language=inbox.language if inbox else translation.get_language() or settings.LANGUAGE_CODE,
        reply=typed["reply"].replace("\r\n", "\n"),
        instructions=render_instructions(inbox, version, today=today).as_evidence if inbox else "",
        history=[HistoryMessage("customer", typed["message"])],
        tool_results=results,
        today=today,
        names=[inbox.name] if inbox else [],
    )
    rules = edited.rules if edited else inbox.rules_for(version) if inbox else DEFAULT_RULES
    checkers = qualified_checkers(inbox.agent, inbox.language) if inbox else []
    verdict = run_guards(case, rules, partial(ask_checkers, checkers) if checkers else None)
    return {
        "reply": case.reply,
        "verdict": verdict,
        "is_status_line": verdict.has(Effect.DROP),
        "findings": [
            (guard_title(finding.guard), explain(finding.code, finding.details)) for finding in verdict.findings
        ],
        "sources": [asdict(source) for source in verdict.sources],
        "version": version,
        "unchecked": inbox and not checkers and why_meaning_is_unchecked(inbox),
        "articles": len(articles),
    }
