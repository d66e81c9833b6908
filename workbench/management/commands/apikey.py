from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Q
from django.utils import timezone

from conversations.api_keys import create_api_key, inboxes_of_key, revoke_api_key
from conversations.models import Inbox
from plumbing.api.errors import describe_errors
from plumbing.models import ApiKey
from plumbing.scopes import Scope, every_scope


class Command(BaseCommand):
    help = "Create, list or revoke API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="Print a new key as the last line.")
        create.add_argument("name")
        create.add_argument(
            "--scope", action="append", choices=Scope.values, help="What it may do; repeat for more. By default, all."
        )
        create.add_argument(
            "--inbox",
            action="append",
            metavar="SLUG",
            help="Where it may act; repeat for more. By default, all.",
        )
        actions.add_parser("list", help="List the keys in use.")
        actions.add_parser("revoke", help="Revoke a key, by its name or its listed start.").add_argument("name")

    def handle(self, *args: Any, action: str, name: str = "", **options: Any) -> None:
        in_use = ApiKey.objects.filter(revoked_at=None).order_by("pk")
        if action == "create":
            key = _create(name, options["scope"] or every_scope(), options["inbox"] or [])
            self.stdout.write(f"Keep this key: it is not shown again.\n{key}")
        elif action == "list":
            for api_key in in_use:
                self.stdout.write(
                    f"{api_key.prefix}  {api_key.created_at:%Y-%m-%d}  {api_key.name}  ({_reach(api_key)})"
                )
        else:
            matches = list(in_use.filter(Q(name=name) | Q(prefix=name)))
            if len(matches) != 1:
                raise CommandError(f"{len(matches)} keys match {name!r}. `roteiro apikey list` shows how each starts.")
            revoke_api_key(matches[0], now=timezone.now())
            self.stdout.write(f"Revoked {matches[0].prefix} ({matches[0].name}).")


def _create(name: str, scopes: list[str], slugs: list[str]) -> str:
    inboxes = Inbox.objects.in_bulk(slugs, field_name="slug")
    if unknown := [slug for slug in slugs if slug not in inboxes]:
        raise CommandError(f"There is no inbox called {unknown[0]!r}.")
    try:
        return create_api_key(name=name, scopes=scopes, inboxes=inboxes.values())
    except ValidationError as error:
        raise CommandError(f"The key was not made. {describe_errors(error.message_dict)}") from None


def _reach(api_key: ApiKey) -> str:
    scopes = ", ".join(api_key.scopes)
    if (inboxes := inboxes_of_key(api_key)) is None:
        return scopes
    return f"{scopes}; only in {', '.join(inbox.slug for inbox in inboxes) or 'deleted inboxes'}"
