"""How the cost of routing a message grows with the number of keywords, and what examples cost."""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import django

TARGET_RATIO = 2
KEYWORD_COUNTS = (100, 10_000)
SCENARIOS = 20
ROUNDS = 30
MESSAGES_A_ROUND = 50

_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
_COMMON = ["oi", "bom dia", "eu", "queria", "saber", "se", "tem", "como", "para", "o", "de", "amanhã", "por favor"]


def made_up_word(chance: random.Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=4))


def sentence(chance: random.Random, subject: list[str]) -> str:
    said = [*chance.choices(_COMMON, k=8), *subject]
    chance.shuffle(said)
    return " ".join(said)


def make_inbox(slug: str, contents: list[dict[str, Any]]) -> Callable[[str], Any]:
    """Publishes a scenario for each of the contents, and gives the function by which the engine routes to them."""
    from django.utils import timezone

    from conversations.engine.routing import route_in_inbox
    from conversations.models import Agent, Inbox
    from scenarios.models import Scenario
    from scenarios.publishing import publish

    made = [Scenario.objects.create(slug=f"{slug}-{n}", name=str(n), **each) for n, each in enumerate([{}, *contents])]
    for scenario in made:
        publish(scenario, now=timezone.now())
    agent = Agent.objects.create(slug=slug, name=slug, kind="faq")
    inbox = Inbox.objects.create(slug=slug, name=slug, language="pt", agent=agent, default_scenario=made[0])
    inbox.scenarios.set(made[1:])
    return lambda text: route_in_inbox(inbox, text)


def cpu_ms(route: Callable[[str], Any], cases: list[tuple[str, str]]) -> float:
    """The mean for a message. CPU time, so that other work on the machine does not count."""
    began = time.process_time()
    reasons = [route(text).reason for text, _reason in cases]
    spent = time.process_time() - began
    if reasons != [reason for _text, reason in cases]:
        sys.exit(f"Wrong routes would make the time meaningless: {list(zip(cases, reasons, strict=True))}")
    return 1000 * spent / len(cases)


def compare_keywords(chance: random.Random) -> float:
    """Both inboxes route the same messages in alternating rounds, so a change in the machine's load meets both."""
    keywords = [" ".join(made_up_word(chance) for _ in range(1 + n % 2)) for n in range(max(KEYWORD_COUNTS))]
    routes = {
        count: make_inbox(f"k{count}", [{"keywords": keywords[n:count:SCENARIOS]} for n in range(SCENARIOS)])
        for count in KEYWORD_COUNTS
    }
    first = {count: cpu_ms(route, [("oi", "default")]) for count, route in routes.items()}
    times: dict[int, list[float]] = {count: [] for count in routes}
    shared = keywords[: min(KEYWORD_COUNTS)]
    for _ in range(ROUNDS):
        hits = [(sentence(chance, [chance.choice(shared)]), "keyword") for _ in range(MESSAGES_A_ROUND // 2)]
        misses = [(sentence(chance, [made_up_word(chance) + "x"]), "default") for _ in range(MESSAGES_A_ROUND // 2)]
        for count, route in routes.items():
            times[count].append(cpu_ms(route, hits + misses))
    print(f"CPU ms a message, median of {ROUNDS} rounds, with {SCENARIOS} scenarios; half the messages match")
    for count in routes:
        print(f"{count:7} keywords {median(times[count]):7.2f}   first message after publishing {first[count]:5.0f}")
    return median(times[max(routes)]) / median(times[min(routes)])


def time_examples(chance: random.Random, scenarios: int, examples: int) -> None:
    subjects = [[made_up_word(chance) for _ in range(12)] for _ in range(scenarios)]
    contents = [{"examples": [sentence(chance, chance.sample(own, 4)) for _ in range(examples)]} for own in subjects]
    route = make_inbox(f"e{scenarios}", contents)
    cases = [(sentence(chance, chance.sample(chance.choice(subjects), 4)), "example") for _ in range(500)]
    first, *later = [cpu_ms(route, [case]) for case in cases]
    label = f"{scenarios:3} scenarios of {examples} examples"
    print(f"{label} {median(later):5.2f}   first message {first:5.0f}   slowest after it {max(later):4.0f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ROTEIRO_DATA_DIR=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        if not str(connection.settings_dict["NAME"]).startswith(os.path.realpath(folder)):
            sys.exit("This needs a database of its own, but the settings name another.")
        call_command("migrate", verbosity=0)
        chance = random.Random(1)
        ratio = compare_keywords(chance)
        print(f"Ratio {ratio:.2f}; the target is at most {TARGET_RATIO}\n")
        time_examples(chance, scenarios=10, examples=10)
        time_examples(chance, scenarios=100, examples=50)
        connection.close()
    sys.exit(ratio > TARGET_RATIO)


if __name__ == "__main__":
    main()
