import secrets
import sys
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser
from django.core.wsgi import get_wsgi_application

from config.processes import run_until_stopped
from config.setup_lock import setup_lock
from conversations.models import Inbox
from plumbing.web_server import EVERY_ADDRESS, listen, serve_forever, set_public_url
from plumbing.web_threads import set_web_dispatcher
from workbench.alerts.outages import OutageAlerts

_SECONDS_FOR_LAST_REQUESTS = 2


class Command(BaseCommand):
    help = "Run the web server and the background work."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="Add a sample hotel, unless it is there already.")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        server = listen(get_wsgi_application(), host, port, threads=settings.WEB_THREADS)
        set_web_dispatcher(server.task_dispatcher, settings.WEB_THREADS)
        if not settings.PUBLIC_URL:
            set_public_url(server, host)
            if host in EVERY_ADDRESS:
                settings.ALLOWED_HOSTS.append("*")
        lines = [f"Roteiro is running at {settings.PUBLIC_URL}", f"Data folder: {settings.DATA_DIR}"]
        with setup_lock():
            if demo:
                from config.demo.install import install_demo

                lines += ["", *install_demo()]
            lines += ["", *_sign_in_help()]

        # Beside workers it runs only the alerts, which must go out even when every worker has died.
        lanes = ["alerts"] if settings.REDIS_URL else settings.JOB_LANES
        finish_requests = partial(server.task_dispatcher.shutdown, timeout=_SECONDS_FOR_LAST_REQUESTS)
        OutageAlerts().start()
        run_until_stopped(partial(serve_forever, server), lanes, greeting="\n".join(lines), close=finish_requests)


def _sign_in_help() -> list[str]:
    lines = [f"Admin: {settings.PUBLIC_URL}/admin/"]
    if User.objects.exists():
        lines.append(f"  Lost the password? Run: {sys.argv[0]} changepassword admin")
    else:
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser("admin", password=password)
        lines += ["  User:     admin", f"  Password: {password}", "  The password is shown only this once."]
    if Inbox.objects.exists():
        return [*lines, '  To make a bot from your own files or site, press "Add a business" on the home page.']
    return [*lines, "  Sign in, and five steps take you from your own files or site to a working bot."]
