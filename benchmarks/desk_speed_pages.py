"""Opens pages for `desk_speed`: prints their names, then reads a name a line and answers with its milliseconds."""

import json
import os
import sys
import time
from urllib.parse import urlencode

import django

from benchmarks import history_words as words


def pages() -> dict[str, tuple[str, str]]:
    """Each one's address, and words that it must show: an error or an empty list would be quick too."""
    from django.utils import timezone

    from benchmarks.history_traffic import LATEST, REGULAR
    from conversations.models import Conversation, Inbox
    from plumbing.admin.display import list_url, page_url
    from workbench.dashboard.figures import FigureSelection
    from workbench.dashboard.scope import FigureScope
    from workbench.desk.queue import queue_url

    latest, regular = (Conversation.objects.get(external_id=name) for name in (LATEST, REGULAR))
    everything, a_row = list_url(Conversation), "/change/"
    week = FigureScope.last_days(7, list(Inbox.objects.all()), now=timezone.now())

    def search(text: str) -> str:
        return f"{everything}?{urlencode({'q': text})}"

    def behind(figure: str, part: str | None = None) -> str:
        return f"{everything}?figure={FigureSelection(figure, week, part).write()}"

    return {
        "The queue": (queue_url(), str(latest)),
        "All conversations": (everything, a_row),
        "A conversation": (page_url(latest), str(latest)),
        "A conversation that grows with the history": (page_url(regular), str(regular)),
        "Search: a rare word": (search(words.RARE_WORD), words.RARE_NAME),
        "Search: a common word": (search(words.COMMON_WORD), a_row),
        "Search: no match": (search(words.ABSENT_WORD), words.ABSENT_WORD),
        "Search: a rare name": (search(words.RARE_NAME), a_row),
        "Search: a common name": (search(words.COMMON_NAME), a_row),
        "Dashboard: 7 days": ("/admin/", "figure=tokens"),
        "Dashboard: 90 days": ("/admin/?days=90", "figure=tokens"),
        "Dashboard: 30 days of one inbox": (f"/admin/?days=30&inbox={latest.inbox_id}", "figure=tokens"),
        "What to improve": (f"/admin/improve/?inbox={latest.inbox_id}", words.UNKNOWN_WORD),
        "What to improve: 90 days": ("/admin/improve/?days=90", words.UNKNOWN_WORD),
        "List behind “the bot alone”, 7 days": (behind("outcome", "bot"), a_row),
        "List behind “replies held”, 7 days": (behind("held"), a_row),
    }


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get_or_create(username="timer", is_staff=True, is_superuser=True)[0])
    by_name = pages()
    print(json.dumps(list(by_name)), flush=True)
    for line in sys.stdin:
        url, expected = by_name[line.strip()]
        started = time.perf_counter()
        response = client.get(url)
        elapsed = time.perf_counter() - started
        if response.status_code != 200 or expected not in response.text:
            sys.exit(f"{url} answered {response.status_code} without “{expected}”.")
        print(elapsed * 1000, flush=True)


if __name__ == "__main__":
    main()
