from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Q
from django.utils import timezone

from plumbing.api_keys import create_api_key, revoke_api_key
from plumbing.models import ApiKey


class Command(BaseCommand):
    help = "Create, list or revoke API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("create", help="Print a new key as the last line.").add_argument("name")
        actions.add_parser("list", help="List the keys in use.")
        actions.add_parser("revoke", help="Revoke a key, by its name or its listed start.").add_argument("name")

    def handle(self, *args: Any, action: str, name: str = "", **options: Any) -> None:
        in_use = ApiKey.objects.filter(revoked_at=None).order_by("pk")
        if action == "create":
            try:
                key = create_api_key(name=name)
            except ValidationError as error:
                raise CommandError(f"The name is not valid. {' '.join(error.messages)}") from None
            self.stdout.write(f"Keep this key: it is not shown again.\n{key}")
        elif action == "list":
            for api_key in in_use:
                self.stdout.write(f"{api_key.prefix}  {api_key.created_at:%Y-%m-%d}  {api_key.name}")
        else:
            matches = list(in_use.filter(Q(name=name) | Q(prefix=name)))
            if len(matches) != 1:
                raise CommandError(f"{len(matches)} keys match {name!r}. `roteiro apikey list` shows how each starts.")
            revoke_api_key(matches[0], now=timezone.now())
            self.stdout.write(f"Revoked {matches[0].prefix} ({matches[0].name}).")
