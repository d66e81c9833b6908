"""`{% load workbench %}`: the filters and tags of the workbench's pages, and of the frame around every admin page."""

from typing import Any

from django import template
from django.utils import timezone

from conversations.admin.alarms import banner_alarms
from conversations.admin.modes import not_live, switches_of
from conversations.admin.records import status_badge
from conversations.alarms import work_problem
from conversations.models.label import label_title
from guardrails.verdict_html import source_list
from plumbing.outages import disk_warning
from scenarios.tools.catalogue import tool_title
from workbench.admin.menu import section_tabs
from workbench.connection_tests.views import connection_test_url
from workbench.desk.badges import label_badge
from workbench.desk.contact_details import details_context
from workbench.desk.parts import attached_parts, draft_parts, parts_of
from workbench.desk.why.plain_text import plain_with_faults
from workbench.drafting.views import wish_cost
from workbench.experiments.serving import is_served, why_not_served
from workbench.improvements.proposals.pages import proposal_offer
from workbench.playground.views import panel_form
from workbench.policies.try_a_reply import TrialForm
from workbench.push.devices import current_device
from workbench.triggers.warnings import trigger_warnings

register = template.Library()

for _filter in (is_served, label_badge, parts_of, source_list, status_badge, tool_title, why_not_served):
    register.filter(_filter)
for _desk_filter in (attached_parts, draft_parts, label_title, plain_with_faults):
    register.filter(_desk_filter)
for _tag in (connection_test_url, current_device, not_live, panel_form, section_tabs, switches_of, trigger_warnings):
    register.simple_tag(_tag)
for _proposal_tag in (proposal_offer, wish_cost):
    register.simple_tag(_proposal_tag)

register.simple_tag(details_context, name="contact_details")


@register.simple_tag
def trial_form(user: Any) -> TrialForm:
    return TrialForm(user=user)


@register.simple_tag
def banner_problems(request: Any) -> dict[str, Any]:
    alarms = banner_alarms(request)
    work = work_problem(now=timezone.now()) or disk_warning()
    return {"work": work, "alarms": alarms, "count": len(alarms) + bool(work)}
