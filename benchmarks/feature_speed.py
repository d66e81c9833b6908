"""Times what staff and programs do, through the admin, the API and the command, at the usual size and ten times it."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx2

from benchmarks.chat_cases import good_samples_of_one_hotel
from benchmarks.history_words import rare_words
from benchmarks.load.knowledge import knowledge_base
from benchmarks.stage.admin import Administrator, signed_in
from benchmarks.stage.installation import Installation

Task = Callable[[], object]

_USUAL = {"messages": 30_000, "inboxes": 3, "scenarios": 20, "articles": 200, "rows": 500}
_ROUNDS = 3
_SHOWN = 12
_NOT_FOLLOWED = re.compile(r"logout|/static/|/help/")
_SAMPLE = good_samples_of_one_hotel()[2]


def configuration(times: int) -> dict[str, Any]:
    chance, size = random.Random(times), {name: usual * times for name, usual in _USUAL.items()}
    scenarios = [
        {
            "slug": f"subject-{number}",
            "instructions": _SAMPLE.case.instructions,
            "keywords": [f"{rare_words(chance, 2)} {number}" for _ in range(5)],
            "examples": [f"quero {rare_words(chance, 4)} {number}" for _ in range(10)],
            "tools": ["faq_lookup", "table_lookup", "handoff"],
        }
        for number in range(size["scenarios"])
    ]
    inbox = {"channel": "webchat", "language": "pt", "agent": "quoting", "default_scenario": "subject-0"}
    listed = [scenario["slug"] for scenario in scenarios[1:]]
    return {
        "agents": [{"slug": "quoting", "kind": "faq"}],
        "knowledge": [knowledge_base("shop", _SAMPLE, articles=size["articles"], rows=size["rows"])],
        "scenarios": scenarios,
        "inboxes": [
            inbox | {"slug": f"site-{number}", "scenarios": listed, "knowledge": ["shop"]}
            for number in range(size["inboxes"])
        ],
    }


def tasks_at(stack: ExitStack, times: int) -> dict[str, Task]:
    installation = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="roteiro-features-"))))
    fill = [sys.executable, "-m", "benchmarks.history", str(_USUAL["messages"] * times), "--recent=10000"]
    subprocess.run(fill, env=installation.environment, check=True)
    installation.load(configuration(times))
    stack.enter_context(installation.web())
    admin = stack.enter_context(signed_in(installation))
    headers = {"Authorization": f"Bearer {installation.new_api_key()}"}
    api = httpx2.Client(base_url=f"{installation.urls[0]}/api/v1", headers=headers, trust_env=False, timeout=120)
    return dict([*_admin_tasks(admin), *_api_tasks(stack.enter_context(api)), *_command_tasks(installation)])


def _admin_tasks(admin: Administrator) -> Iterator[tuple[str, Task]]:
    """One page of every kind that links lead to, and the saving of each kind that staff edit daily."""
    seen, waiting = {"/admin/"}, deque(["/admin/"])
    while waiting:
        path = waiting.popleft()
        yield f"Open {_kind_of(path)}", partial(admin.seconds_to_open, path)
        for link in admin.page(path).links:
            target = urlsplit(urljoin(path, link))
            is_ours = not target.netloc and target.path.startswith("/admin/") and not _NOT_FOLLOWED.search(target.path)
            if is_ours and _kind_of(target.path) not in seen:
                seen.add(_kind_of(target.path))
                waiting.append(f"{target.path}?{target.query}".rstrip("?"))
    edits = count()
    for model, field in [("article", "answer"), ("table", "description"), ("scenario", "instructions")]:
        page = f"/admin/scenarios/{model}/2/change/"

        def edit(page: str = page, field: str = field) -> None:
            admin.save(page, admin.page(page).fields | {field: f"Texto {next(edits)}."})

        yield f"Open and save {_kind_of(page)}", edit


def _api_tasks(api: httpx2.Client) -> Iterator[tuple[str, Task]]:
    case = {"language": "pt", "instructions": _SAMPLE.evidence, "reply": _SAMPLE.case.reply}
    for method, path, body in [
        ("GET", "/conversations", None),
        ("GET", "/conversations?state=triage", None),
        ("GET", "/scenarios", None),
        ("GET", "/scenarios/subject-1", None),
        ("PATCH", "/scenarios/subject-1", {"name": "Subject"}),
        ("POST", "/scenarios/subject-1/publish", {}),
        ("GET", "/experiments", None),
        ("POST", "/inboxes/site-0/route", {"text": "quero saber da diária"}),
        ("POST", "/check", case),
    ]:
        call = partial(api.request, method, path, json=body)
        yield f"API {method} {path}", lambda call=call: call().raise_for_status()  # type: ignore[misc]


def _command_tasks(installation: Installation) -> Iterator[tuple[str, Task]]:
    backups = count()
    for words in ["dump", "load configuration.json --force", "sendalerts", "apikey list"]:
        yield f"roteiro {words}", partial(installation.run, *words.split())
    yield "roteiro backup", lambda: installation.run("backup", f"backup-{next(backups)}")


def _kind_of(path: str) -> str:
    return re.sub(r"\d+", "N", urlsplit(path).path)


def _milliseconds(task: Task) -> float:
    began = time.perf_counter()
    task()
    return (time.perf_counter() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help=f"print every task, not only the {_SHOWN} slowest")
    shown = None if parser.parse_args().all else _SHOWN
    with ExitStack() as stack:
        usual, tenfold = tasks_at(stack, 1), tasks_at(stack, 10)
        times = {}
        for name in usual.keys() & tenfold.keys():
            rounds = [(_milliseconds(usual[name]), _milliseconds(tenfold[name])) for _ in range(_ROUNDS)]
            times[name] = list(map(median, zip(*rounds, strict=True)))
    print(f"{f'Median ms of {len(times)} tasks':70}{'Usual':>9}{'Tenfold':>9}")
    for name, (small, large) in sorted(times.items(), key=lambda item: -item[1][1])[:shown]:
        print(f"{name:70}{small:9.0f}{large:9.0f}")


if __name__ == "__main__":
    main()
