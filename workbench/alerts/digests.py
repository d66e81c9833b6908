"""A digest: one alert message about several situations, in the active language."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from workbench.alerts.situations import Situation
from workbench.models.alert import AlertRecipient, Topic

_MOST_LISTED = 10  # Under each heading.


@dataclass(frozen=True)
class Digest:
    id: str
    subject: str
    text: str
    items: list[dict[str, Any]]
    is_test: bool = False


def write_digest(digest_id: str, situations: list[Situation], *, now: datetime) -> Digest:
    headings, paragraphs, items = [], [], []
    for (is_over, topic), group in groupby(_most_serious_first(situations), _section):
        section = list(group)
        headings.append(_("Back to normal") if is_over else _heading(topic, len(section)))
        lines = [f"{headings[-1]}:"]
        for situation in section[:_MOST_LISTED]:
            lines += [f"• {situation.text}{_age(situation.since, now)}", *_link_line(situation.path)]
            items.append(_item(situation))
        if (more := len(section) - _MOST_LISTED) > 0:
            lines.append(ngettext("… and %(count)s more.", "… and %(count)s more.", more) % {"count": more})
        paragraphs.append("\n".join(lines))
    return Digest(digest_id, f"[Roteiro] {'; '.join(headings)}", "\n\n".join(paragraphs), items)


def write_test_digest(digest_id: str, recipient: AlertRecipient) -> Digest:
    lines = [_("This is a test from Roteiro. You will be told here when:")]
    lines += [f"• {topic.label}" for topic in Topic if topic in recipient.topics]
    if recipient.wants_weekly_summary:
        lines.append("• " + _("The week's summary is ready, on Monday morning"))
    lines += _link_line(reverse("admin:workbench_alertrecipient_change", args=[recipient.pk]))
    return Digest(digest_id, "[Roteiro] " + _("Test alert"), "\n".join(lines), [], is_test=True)


def _section(situation: Situation) -> tuple[bool, Topic]:
    return (True, Topic.FAULT) if situation.is_over else (False, situation.topic)


def _most_serious_first(situations: list[Situation]) -> list[Situation]:
    """A conversation that is both new and overdue is listed once."""
    once: dict[object, Situation] = {}
    for situation in sorted(situations, key=lambda each: (each.is_over, list(Topic).index(each.topic))):
        once.setdefault(situation.conversation or (situation.topic, situation.key), situation)
    return list(once.values())


def _heading(topic: Topic, count: int) -> str:
    headings = {
        Topic.STALLED: _("Customers are not being answered in time"),
        Topic.FAULT: ngettext("%(count)s problem to fix", "%(count)s problems to fix", count),
        Topic.UNTAKEN: ngettext(
            "%(count)s conversation that nobody has taken", "%(count)s conversations that nobody has taken", count
        ),
        Topic.OVERDUE: ngettext(
            "%(count)s customer has waited too long", "%(count)s customers have waited too long", count
        ),
        Topic.TRIAGE: ngettext(
            "%(count)s new conversation needs a person", "%(count)s new conversations need a person", count
        ),
    }
    return headings[topic] % {"count": count}


def _age(since: datetime | None, now: datetime) -> str:
    if since is None or now - since < timedelta(minutes=1):
        return ""
    return " " + _("(for %(time)s)") % {"time": timesince(since, now).replace("\xa0", " ")}


def _url(path: str) -> str | None:
    """Only `serve` knows its own address without being told."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else None


def _link_line(path: str) -> list[str]:
    return [f"  {url}"] if (url := _url(path)) else []


def _item(situation: Situation) -> dict[str, Any]:
    return {
        "topic": situation.topic.value,
        "is_over": situation.is_over,
        "inbox": situation.inbox,
        "reason": situation.reason,
        "since": situation.since and situation.since.isoformat(),
        "text": situation.text,
        "url": _url(situation.path),
    }
