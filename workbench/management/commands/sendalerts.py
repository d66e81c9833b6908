from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db.models import Q
from django.utils import timezone, translation

from plumbing.database import is_outage
from plumbing.jobs.queue import run_due_jobs
from plumbing.outages import record_outage, storage_problem
from workbench.alerts.outages import OutageAlerts
from workbench.alerts.recipients import ALERT_JOB
from workbench.alerts.transports import Problem
from workbench.models.alert import AlertRecipient


class Command(BaseCommand):
    help = "Send the alerts that are due, and exit. Run from cron, it reports a server that has stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            run_due_jobs(only=Q(kind=ALERT_JOB))
        except Exception as error:
            if not is_outage(error):
                raise
            record_outage(error)
            OutageAlerts().send_due(now=timezone.now())
            raise CommandError(storage_problem()) from None
        failing = AlertRecipient.objects.filter(enabled=True, failures__gt=0)
        with translation.override("en"):
            lines = [f"{each.slug}: {Problem(each.problem).label} {each.problem_detail}".strip() for each in failing]
        if lines:
            raise CommandError("\n  ".join(["Alerts are not reaching:", *lines]))
