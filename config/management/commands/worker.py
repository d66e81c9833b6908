from argparse import ArgumentTypeError
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from config.processes import run_until_stopped
from plumbing.jobs.wakeups import QUEUES, lanes_of

_USUAL_ADDRESS = "http://127.0.0.1:8000"


class Command(BaseCommand):
    help = "Run turns and deliveries as a Celery worker. It needs DATABASE_URL and REDIS_URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queues",
            type=_queues,
            default=list(QUEUES),
            help="turns (agents, which are slow), deliveries (and timers, which are quick), or both, with a comma.",
        )

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("REDIS_URL is not set. Without it, `roteiro serve` does the work and needs no worker.")
        if connection.vendor == "sqlite":
            self.stderr.write("SQLite is meant for one process. Set DATABASE_URL to a PostgreSQL database.")
        if not settings.PUBLIC_URL:
            settings.PUBLIC_URL = _USUAL_ADDRESS
            self.stderr.write(f"ROTEIRO_PUBLIC_URL is not set, so agents are told to call back at {_USUAL_ADDRESS}.")
        from config.celery import listen

        greeting = f"Roteiro is working on {' and '.join(queues)}."
        run_until_stopped(partial(listen, queues), lanes_of(queues), greeting=greeting)


def _queues(text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in text.split(",")))
    if unknown := [name for name in names if name not in QUEUES]:
        raise ArgumentTypeError(f"there is no queue called {unknown[0]!r}; choose from {', '.join(QUEUES)}")
    return names
