from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from workbench.accounts.second_factor import reset_factor


class Command(BaseCommand):
    help = "Remove the second factor of someone who has lost their phone and their recovery codes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if (user := User.objects.filter(username=username).first()) is None:
            raise CommandError(f"There is no user called {username!r}.")
        if reset_factor(user, by=None):
            self.stdout.write(f"{username} was signed out, and can sign in with the password and set it up again.")
        else:
            self.stdout.write(f"{username} has no two-step sign-in.")
