"""Fills the empty database that the settings name with an invented hotel's history, to see how pages cope with it.

ROTEIRO_DATA_DIR=scratch python -m benchmarks.history 300000
"""

import argparse
import os
import sys
import time

import django

RECENT_MESSAGES = 30_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=int, help="about how many messages come before the recent traffic")
    parser.add_argument("--recent", type=int, default=RECENT_MESSAGES, help="about how many the last 92 days hold")
    options = parser.parse_args()

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from django.core.management import call_command
    from django.utils import timezone

    from benchmarks.history_traffic import fill
    from conversations.models import Inbox

    call_command("migrate", verbosity=0)
    if Inbox.objects.exists():
        sys.exit("This needs an empty database. Set ROTEIRO_DATA_DIR or DATABASE_URL to one of its own.")
    started = time.perf_counter()
    count = fill(history=options.messages, recent=options.recent, now=timezone.now())
    print(f"Wrote {count:,} messages in {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
