from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Max
from django.utils import timezone

from config.operations.secret_key import new_key, read_or_create_keys, replace_keys
from plumbing.jobs.queue import LEASE
from plumbing.jobs.workers import live_workers
from plumbing.key_rotation import begin_rotation, reencrypt_secrets
from plumbing.models import KeyRotation

_AFTER_A_NEW_FILE = """\
The new key is in {path}, and the old one still works.
Restart every Roteiro process, then run: roteiro secretkey finish"""

# In two rounds, so that no process meets a token or a secret from a key that it does not know yet.
_AFTER_A_NEW_VARIABLE = """\
The key comes from ROTEIRO_SECRET_KEY, so the change is yours to make. On every machine:
  1. Add the new key to ROTEIRO_SECRET_KEY_FALLBACKS, and restart.
  2. When all have it, swap the two: the new key in ROTEIRO_SECRET_KEY, the old in the fallbacks. Restart.
Then run, once: roteiro secretkey finish
The new key:
{key}"""

_AFTER_FINISHING = """\
The stored secrets are now under the new key alone. Make a new backup: earlier ones need the old key.
Remove ROTEIRO_SECRET_KEY_FALLBACKS if it is set. Each process accepts the old key until its next restart."""


class Command(BaseCommand):
    help = "Replace the secret key. Either step can be run again if it is interrupted."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("rotate", help="Make a new key, keeping the old one as a fallback.")
        actions.add_parser("finish", help="After a restart: encrypt the stored secrets again, and drop the old key.")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        try:
            self.stdout.write(_rotate() if action == "rotate" else _finish())
        except (ImproperlyConfigured, OSError) as error:
            raise CommandError(f"No key was changed. {error}") from None


def _rotate() -> str:
    """It encrypts nothing with the new key, which the processes that are running do not have."""
    begin_rotation(now=timezone.now())
    if not (path := settings.SECRET_KEY_FILE):
        return _AFTER_A_NEW_VARIABLE.format(key=new_key())
    replace_keys(path, [new_key(), *read_or_create_keys(path)])
    return _AFTER_A_NEW_FILE.format(path=path)


def _finish() -> str:
    if not (old_keys := settings.SECRET_KEY_FALLBACKS):
        raise CommandError("There is no old key to drop. Start with: roteiro secretkey rotate")
    now = timezone.now()
    began_at = KeyRotation.objects.aggregate(latest=Max("began_at"))["latest"]
    if began_at and (behind := live_workers(now=now).filter(started_at__lt=began_at).first()):
        raise CommandError(
            f"The process {behind} has only the old key, and was running in the last {LEASE.seconds} s. "
            "Restart it, then try again."
        )
    reencrypt_secrets(now=now)
    if path := settings.SECRET_KEY_FILE:
        dropped = set(old_keys) - {settings.SECRET_KEY}
        replace_keys(path, [key for key in read_or_create_keys(path) if key not in dropped])
    return _AFTER_FINISHING
