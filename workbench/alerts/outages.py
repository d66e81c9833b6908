"""Alerts that the database is full or away. The usual alerts are jobs, which cannot run without writing to it."""

import logging
import os
import threading
import time
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from plumbing.database import release_connection
from plumbing.outages import storage_problem
from workbench.alerts.digests import write_digest
from workbench.alerts.situations import Situation
from workbench.alerts.transports import NotSent, send_digest
from workbench.models.alert import AlertRecipient, Topic

logger = logging.getLogger(__name__)

_INTERVAL_SECONDS = 15
_TIME_TO_RESTART = timedelta(seconds=45)
_REMINDER_SECONDS = 3600


class OutageAlerts:
    """Who has been told is kept in memory and, for other processes, in empty files, which a full disk still takes."""

    def __init__(self) -> None:
        self._recipients: list[AlertRecipient] = []
        self._told_at: dict[int, float] = {}
        self._failing_since: datetime | None = None

    def start(self) -> None:
        threading.Thread(target=self._run, name="outage-alerts", daemon=True).start()

    def check(self, *, now: datetime) -> None:
        """Send what is due, once an outage has lasted longer than a restart takes."""
        self._failing_since = (self._failing_since or now) if storage_problem() else None
        if self._failing_since is None or now - self._failing_since >= _TIME_TO_RESTART:
            self.send_due(now=now)

    def send_due(self, *, now: datetime) -> None:
        with suppress(DatabaseError, InterfaceError):  # Then those that were read last will do.
            enabled = AlertRecipient.objects.filter(enabled=True)
            self._recipients = [one for one in enabled if {Topic.STALLED, Topic.FAULT} & set(one.topics)]
        for recipient in self._recipients:
            with translation.override(recipient.locale):
                try:
                    self._send_if_due(recipient, now)
                except NotSent as failure:
                    logger.warning("Could not alert %s about the database (%s)", recipient.slug, failure.problem)

    def _send_if_due(self, recipient: AlertRecipient, now: datetime) -> None:
        marker = settings.DATA_DIR / f"outage-alert-{recipient.pk}"
        told_at = max(self._told_at.get(recipient.pk, 0), _modified_at(marker))
        problem = storage_problem()
        if problem and abs(now.timestamp() - told_at) >= _REMINDER_SECONDS:
            _send(recipient, problem, is_over=False, now=now)
            self._told_at[recipient.pk] = now.timestamp()
            with suppress(OSError):
                marker.touch()
                os.utime(marker, (now.timestamp(), now.timestamp()))
        elif told_at and not problem:
            _send(recipient, _("Roteiro is storing messages again."), is_over=True, now=now)
            self._told_at.pop(recipient.pk, None)
            marker.unlink(missing_ok=True)

    def _run(self) -> None:
        while True:
            try:
                self.check(now=timezone.now())
                release_connection()
            except Exception:
                logger.exception("Could not look for an outage")
            time.sleep(_INTERVAL_SECONDS)


def _send(recipient: AlertRecipient, text: str, *, is_over: bool, now: datetime) -> None:
    situation = Situation(Topic.STALLED, "storage", text, reverse("admin:index"), is_over=is_over)
    send_digest(recipient, write_digest(str(uuid.uuid4()), [situation], now=now))


def _modified_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0
