"""Fills one group, then times the building of a turn's context for each task that is named on standard input."""

import json
import os
import sys
import time

import django
from django.core.management import call_command
from django.utils import timezone

QUESTIONS = {
    "Who is right, with no subject": "robô, qual dos dois está certo?",
    "A subject that everyone talks of": "robô, quem falou da piscina e da garagem?",
    "A subject from the first message": "robô, quem tem razão sobre o heliponto?",
    "A member with namesakes": "robô, o que a Ana disse da piscina?",
}
REPLY = "Ana disse que a piscina fecha cedo. Bruno discordou."


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    call_command("migrate", verbosity=0)
    from benchmarks.group_history import ask, fill_group
    from conversations.agents.chat_history import chat_messages
    from conversations.engine.briefing import build_briefing
    from conversations.engine.context import load_context

    group = fill_group(messages=int(sys.argv[1]))
    print(json.dumps(list(QUESTIONS)), flush=True)
    attempts = {}
    for task in map(str.strip, sys.stdin):
        if task not in attempts:
            attempts[task] = ask(group, QUESTIONS[task])
        began = time.perf_counter()
        context = load_context(attempts[task].turn_id, now=timezone.now())
        briefing = build_briefing(attempts[task], context.inbox.agent, context)
        chat_messages(briefing)
        context.case(REPLY)
        print((time.perf_counter() - began) * 1000, flush=True)
        assert briefing.speakers


if __name__ == "__main__":
    main()
