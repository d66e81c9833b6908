"""Requests for a link from the sign-in page. A job sends it, so that the page answers alike for every name."""

import logging
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.crypto import salted_hmac

from plumbing.clock import DEADLINES
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.accounts.history import AccountEvent, record_event
from workbench.accounts.limits import DAY, HOUR, Limit, count_attempt
from workbench.accounts.links import REQUESTED_LINK_LASTS, email_link, make_link
from workbench.alerts.transports import NotSent
from workbench.models.account import CountedAttempt, LinkRequest, PasswordLink

logger = logging.getLogger(__name__)

_JOB = "send_password_link"
_RETRY_AFTER, _GIVE_UP_AFTER = timedelta(minutes=2), timedelta(minutes=15)


def register_jobs() -> None:
    JOB_KINDS.register(_JOB, JobKind("alerts", _run))
    DEADLINES.append((CountedAttempt.objects.all(), "expires_at"))
    DEADLINES.append((PasswordLink.objects.all(), "expires_at"))


def request_link(typed: str, *, address: str | None, now: datetime) -> None:
    """`typed` is a username or an e-mail address. May raise `TooManyAttempts`, whether or not it is anyone's."""
    name = "link:" + salted_hmac("roteiro.link_request", typed.upper(), algorithm="sha256").hexdigest()
    shared = [Limit(f"link:{address}", 10, HOUR), Limit("link:all", 100, HOUR)]
    count_attempt([Limit(name, 3, HOUR), Limit(name, 10, DAY), *shared], now=now)
    named = User.objects.filter(Q(username__iexact=typed) | Q(email__iexact=typed), is_active=True, is_staff=True)
    users: list[User | None] = [*named.exclude(email="")]
    language = translation.get_language() or ""
    with write_transaction():
        for user in users or [None]:
            request = LinkRequest.objects.create(user=user, language=language, asked_at=now)
            schedule(_JOB, request.pk, at=now)


def _run(lease: Lease) -> None:
    if (request := LinkRequest.objects.filter(pk=lease.subject_id).select_related("user").first()) is None:
        return
    user, now = request.user, timezone.now()
    if user and user.is_active and user.email and now < request.asked_at + _GIVE_UP_AFTER:
        try:
            with translation.override(request.language):
                email_link(user, make_link(user, expires_at=now + REQUESTED_LINK_LASTS), by=None)
        except NotSent as error:
            logger.warning("A password link was not sent", extra={"fields": {"problem": error.problem.value}})
            with write_transaction():
                schedule(_JOB, request.pk, at=now + _RETRY_AFTER)
            return
        record_event(user, AccountEvent.LINK_REQUESTED)
    with write_transaction():
        request.delete()
