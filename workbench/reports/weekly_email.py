"""Words the weekly e-mail, as plain text in the active language. It quotes no customer and no reply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from workbench.dashboard.formats import format_conversation_count
from workbench.dashboard.overview import Headline
from workbench.improvements.cases import Cause, CauseKind
from workbench.reports.summary import Summary

_WEEK = timedelta(days=7)


def write_weekly_email(summaries: Sequence[Summary]) -> tuple[str, str]:
    """The subject and the text. Each summary is of one inbox, and all are of the same week."""
    subject = _("Your bot's week: %(dates)s") % {"dates": summaries[0].scope.dates_in_words}
    paragraphs = [
        subject,
        *(paragraph for summary in summaries for paragraph in _paragraphs(summary)),
        _("The cost leaves out tests, rehearsals, proposals, suggested replies, voice notes and search by meaning."),
        _("To stop this e-mail, ask an administrator to untick “Weekly summary” under Team › Who is alerted."),
    ]
    return f"[Roteiro] {subject}", "\n\n".join(paragraphs)


def _paragraphs(summary: Summary) -> Iterator[str]:
    scope = summary.scope
    [inbox] = scope.inboxes
    before = Summary(replace(scope, first_day=scope.first_day - _WEEK, last_day=scope.last_day - _WEEK), summary.now)
    yield f"== {inbox.name} =="
    for headline, earlier in zip(summary.headlines, before.headlines, strict=True):
        yield _figure(headline, earlier)
    yield _("Largest causes of trouble") + ":"
    for number, (cause, path) in enumerate(summary.causes, 1):
        line = f"{number}. {_title_without_quotes(cause)} ({format_conversation_count(cause.count)})"
        yield f"{line}\n{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else line
    if not summary.causes:
        yield _("Nothing to improve was found.")
    links = {
        _("What to improve"): f"{reverse('workbench:improvements')}?inbox={inbox.pk}",
        _("See these figures"): f"{reverse('admin:index')}?inbox={inbox.pk}&until={scope.last_day}#figures",
    }
    if settings.PUBLIC_URL:
        yield from (f"{title}:\n{settings.PUBLIC_URL}{path}" for title, path in links.items())


def _figure(headline: Headline, earlier: Headline) -> str:
    lines = [f"{headline.title}: {headline.text or _('No data')}"]
    if headline.note:
        lines.append(f"({headline.note})")
    if headline.text or earlier.text:
        lines.append(_("The week before: %(figure)s") % {"figure": earlier.text or _("No data")})
    return "\n".join(lines)


def _title_without_quotes(cause: Cause) -> str:
    """Some titles quote a question or a reply, by which a customer could put a lure in an e-mail that staff trust."""
    if cause.kind == CauseKind.MISSING_ANSWER:
        return _("A question that the bot could not answer")
    return str(cause.kind.label) if cause.kind == CauseKind.HELD_CLAIM else cause.title
