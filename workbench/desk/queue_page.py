"""What the list of conversations shows: its tabs, its filters and a card for each conversation."""

import re
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from plumbing.admin.display import page_url
from plumbing.admin.filters import ChoiceFilter
from plumbing.search.keys import keys_of_search, keys_of_text
from workbench.desk import badges
from workbench.desk.bulk_actions import tick_value
from workbench.desk.colleagues import colleagues_of
from workbench.desk.queue import TO_APPROVE, WAITING, WITH_STAFF, LabelFilter, conversations_of, latest_wait

_PREVIEW_CHARACTERS = 120
_BEFORE_A_MATCH = 30


@dataclass(frozen=True)
class Tab:
    title: str
    parameters: dict[str, str]
    count: int | None = None
    is_current: bool = False

    @property
    def url(self) -> str:
        return "?" + "&".join(f"{name}={value}" for name, value in self.parameters.items())


def tabs_context(request: Any, *, may_act: bool, is_reminders: bool = False) -> dict[str, Any]:
    """For the tabs above the queue, and above the list of reminders."""
    counts = (
        conversations_of(request.user)
        .filter(WITH_STAFF)
        .aggregate(
            waiting=Count("pk", filter=WAITING),
            to_approve=Count("pk", filter=TO_APPROVE),
            latest=latest_wait(request.user),
            mine=Count("pk", filter=Q(assignee=request.user)),
        )
    )
    tabs = _tabs(request, counts, may_act=may_act)
    latest = counts["latest"].timestamp() if counts["latest"] else 0
    return {"waiting_count": counts["waiting"], "latest_wait": latest, "tabs": tabs, "is_reminders": is_reminders}


def queue_context(request: Any, changelist: Any) -> dict[str, Any]:
    may_act = changelist.model_admin.may(request, "change")
    above = tabs_context(request, may_act=may_act)
    of_the_tab = next(tab.parameters for tab in above["tabs"] if tab.is_current)
    choosers = [spec for spec in changelist.filter_specs if isinstance(spec, ChoiceFilter)]
    in_the_form = {"q", *(spec.parameter_name for spec in choosers)}
    chips = _chips(changelist, of_the_tab)
    keys = set(keys_of_search(changelist.query))
    return {
        **above,
        "tab_url": Tab("", of_the_tab).url,
        "choosers": choosers,
        "kept_parameters": [
            (name, value)
            for name, values in changelist.filter_params.items()
            for value in values
            if name not in in_the_form
        ],
        "chips": chips,
        "is_narrowed": any(value and of_the_tab.get(name) != value for name, value in changelist.params.items()),
        "cards": [_card(conversation, keys) for conversation in changelist.result_list],
        "may_act": may_act,
        "colleagues": colleagues_of(request),
        "known_labels": [
            name for spec in choosers if isinstance(spec, LabelFilter) for _pk, name in spec.lookup_choices
        ],
    }


def _tabs(request: Any, counts: dict[str, int], *, may_act: bool) -> list[Tab]:
    waiting = request.GET.get("waiting")
    is_mine = not waiting and request.GET.get("assignee") == "me"
    is_waiting, is_approving = waiting in ("yes", "overdue"), waiting == "approval"
    tabs = [Tab(pgettext("tab", "Waiting"), {"waiting": "yes"}, counts["waiting"], is_waiting)]
    if counts["to_approve"] or is_approving:
        tabs.append(Tab(pgettext("tab", "Approve"), {"waiting": "approval"}, counts["to_approve"], is_approving))
    if may_act or is_mine:
        tabs.append(Tab(pgettext("tab", "Mine"), {"assignee": "me"}, counts["mine"], is_mine))
    return [*tabs, Tab(pgettext("tab", "All"), {}, None, not any(tab.is_current for tab in tabs))]


def _chips(changelist: Any, of_the_tab: dict[str, str]) -> list[dict[str, str]]:
    """Each filter that is in use, in words, with the address that drops it."""
    chips = []
    for spec in changelist.filter_specs:
        used = {name: value for name in spec.expected_parameters() if (value := changelist.params.get(name))}
        if used.items() <= of_the_tab.items():
            continue
        chosen = ", ".join(str(choice["display"]) for choice in spec.choices(changelist) if choice["selected"])
        if isinstance(spec, ChoiceFilter):
            chosen = f"{capfirst(spec.title)}: {chosen or _('(not found)')}"
        chips.append({"text": chosen, "url": changelist.get_query_string(dict.fromkeys(used) | of_the_tab)})
    return chips


def _card(conversation: Any, keys: set[str]) -> dict[str, Any]:
    found = getattr(conversation, "found_words", None)
    return {
        "conversation": conversation,
        "name": Truncator(str(conversation)).chars(50),
        "url": page_url(conversation),
        "tick": tick_value(conversation, conversation.last_message_id),
        "preview": _excerpt(found, keys) if found else _preview(conversation.last_words),
        "awaits_approval": conversation.awaits_approval,
        "state": badges.state_and_reason(conversation),
        "wait": badges.wait(conversation),
        "labels": badges.label_list(conversation),
        "holder": badges.holder(conversation),
    }


def _preview(text: str | None) -> str:
    return _("(an attachment)") if text == "" else Truncator(text or "").chars(_PREVIEW_CHARACTERS)


def _excerpt(text: str, keys: set[str]) -> str:
    """The part of a message around the first word that the search found."""
    word = next((word for word in re.finditer(r"\S{1,60}", text) if keys & keys_of_text(word[0])), None)
    if word is None:
        return _preview(text)
    before, after = text[: word.start()], text[word.end() :]
    if len(before) > _BEFORE_A_MATCH:
        before = "…" + before[-_BEFORE_A_MATCH:].split(" ", 1)[-1]
    return format_html("{}<mark>{}</mark>{}", before, word[0], Truncator(after).chars(_PREVIEW_CHARACTERS))
