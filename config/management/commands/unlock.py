from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from workbench.accounts.lockout import unlock


class Command(BaseCommand):
    help = "Let someone who gave too many wrong passwords or codes try again at once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if (user := User.objects.filter(username=username).first()) is None:
            raise CommandError(f"There is no user called {username!r}.")
        unlock(user)
        self.stdout.write(f"{username} may try again.")
