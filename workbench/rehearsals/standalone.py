"""Runs rehearsals to the end from the command line, whether or not a server is running."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db.models import Q
from django.utils import timezone

from connectors.base import ConnectorConfig
from conversations.agents import AGENT_KINDS
from conversations.engine.timer import TIMER_JOB
from conversations.engine.turns import RUN_JOB
from conversations.models import Attempt, ToolCall
from conversations.tools.gateway import WATCH_JOB
from plumbing.database import release_connection
from plumbing.jobs.runner import Runner
from plumbing.jobs.workers import a_worker_is_alive
from plumbing.web_server import listen, set_public_url
from workbench.models.rehearsal import RehearsalRun
from workbench.rehearsals.jobs import LONGEST_RUN, MOST_AT_ONCE
from workbench.rehearsals.runs import ADVANCE_JOB, Obstacle, stop_run

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2


def run_to_completion(run: RehearsalRun, *, host: str, port: int) -> None:
    """Wait for the run. A running server does the work, since agents call back to it; with none, this process does."""
    with ExitStack() as stack:
        is_working_here = False
        try:
            while RehearsalRun.objects.filter(pk=run.pk, finished_at=None).exists():
                if (now := timezone.now()) - run.started_at > LONGEST_RUN:
                    stop_run(run.pk, Obstacle.OUT_OF_TIME, now=now)
                elif not is_working_here and not a_worker_is_alive(now=now):
                    if _expects_callbacks(run):
                        stack.enter_context(_callback_server(host, port))
                    runner = Runner(only=_jobs_of(run))
                    runner.start()
                    stack.callback(runner.stop, grace_seconds=_GRACE_SECONDS)
                    is_working_here = True
                release_connection()
                time.sleep(_POLL_SECONDS)
        finally:
            stop_run(run.pk, Obstacle.STOPPED, now=timezone.now())  # After Ctrl+C, nothing is left to go on later.


def _jobs_of(run: RehearsalRun) -> Q:
    trials = run.plays.exclude(trial=None).values("trial")
    return (
        Q(kind=ADVANCE_JOB, subject_id=run.pk)
        | Q(kind=TIMER_JOB, subject_id__in=trials)
        | Q(kind=RUN_JOB, subject_id__in=Attempt.objects.filter(turn__conversation__in=trials).values("pk"))
        | Q(kind=WATCH_JOB, subject_id__in=ToolCall.objects.filter(conversation__in=trials).values("pk"))
    )


def _expects_callbacks(run: RehearsalRun) -> bool:
    kinds = run.plays.values_list("rehearsal__inbox__agent__kind", flat=True)
    return any(AGENT_KINDS[kind].calls_back for kind in kinds)


@contextmanager
def _callback_server(host: str, port: int) -> Iterator[None]:
    """Serves only the agents' routes. The public address is kept only with a port that it could lead to."""
    application = get_wsgi_application()
    connectors = [app for app in apps.get_app_configs() if isinstance(app, ConnectorConfig)]
    paths = ("/api/v1/attempts/", *(path for connector in connectors for path in connector.agent_paths))

    def for_agents_only(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith(paths):
            return application(environ, start_response)
        start_response("503 Service Unavailable", [("Content-Type", "text/plain")])
        return [b"Only rehearsals are running."]

    server = listen(for_agents_only, host, port, threads=MOST_AT_ONCE)
    if not (port and settings.PUBLIC_URL):
        set_public_url(server, host)
    threading.Thread(target=server.run, name="callbacks", daemon=True).start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(timeout=_GRACE_SECONDS)
