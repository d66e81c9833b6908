"""How the triage desk's pages slow down as history grows tenfold behind the same recent traffic."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from statistics import median
from urllib.parse import urlsplit

import psycopg

from benchmarks.history import RECENT_MESSAGES

TARGET_RATIO = 2


@contextmanager
def postgres_database(server_url: str) -> Iterator[str]:
    name = f"roteiro_bench_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def throwaway_postgres() -> Iterator[str]:
    postgres = import_module("tests.support.postgres")  # The tests' own, which has no types.
    with postgres.running_server():
        yield f"{postgres.SERVER_URL}/postgres"


class Desk:
    """One database, and a process of its own that opens its pages on request."""

    def __init__(self, stack: ExitStack, environment: dict[str, str]) -> None:
        command = [sys.executable, "-m", "benchmarks.desk_speed_pages"]
        self._process = stack.enter_context(
            subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        self.pages: list[str] = json.loads(self._read())

    def milliseconds(self, page: str) -> float:
        print(page, file=self._process.stdin, flush=True)
        return float(self._read())

    def _read(self) -> str:
        assert self._process.stdout
        return self._process.stdout.readline() or sys.exit("The process that opens the pages has failed.")


def compare(desks: list[Desk], sizes: list[int], rounds: int) -> float:
    """Returns the worst ratio. The two sizes take turns, so that a busy moment falls on both."""
    print(f"{'Median milliseconds':44}{sizes[0]:>12,}{sizes[1]:>12,}   Ratio")
    ratios = []
    for page in desks[0].pages:
        _warm_up, *timed = [[desk.milliseconds(page) for desk in desks] for _ in range(rounds + 1)]
        small, large = map(median, zip(*timed, strict=True))
        ratios.append(large / small)
        print(f"{page:44}{small:12.0f}{large:12.0f}{ratios[-1]:8.2f}", flush=True)
    return max(ratios)


def measure(options: argparse.Namespace, *, on_postgres: bool) -> float:
    print("\nPostgreSQL" if on_postgres else "\nSQLite", flush=True)
    with ExitStack() as stack:
        server_url = on_postgres and (options.postgres_url or stack.enter_context(throwaway_postgres()))
        environments = []
        for size in options.sizes:
            environment = {
                **os.environ,
                "ROTEIRO_DATA_DIR": stack.enter_context(tempfile.TemporaryDirectory()),
                "DATABASE_URL": stack.enter_context(postgres_database(server_url)) if server_url else "",
            }
            fill = [sys.executable, "-m", "benchmarks.history", str(size), f"--recent={options.recent}"]
            subprocess.run(fill, env=environment, check=True)
            environments.append(environment)
        return compare([Desk(stack, environment) for environment in environments], options.sizes, options.rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[300_000, 3_000_000], help="messages of history")
    parser.add_argument("--recent", type=int, default=RECENT_MESSAGES, help="messages in the last 92 days")
    parser.add_argument("--rounds", type=int, default=9, help="how often each page is timed")
    parser.add_argument("--only", choices=["postgres", "sqlite"])
    parser.add_argument("--postgres-url", help="a server on which to make and drop two databases; else one is started")
    options = parser.parse_args()

    worst = 0.0
    if options.only != "sqlite":
        worst = measure(options, on_postgres=True)
        print(f"Worst ratio {worst:.2f}; the target is at most {TARGET_RATIO}")
    if options.only != "postgres":
        measure(options, on_postgres=False)
    sys.exit(worst > TARGET_RATIO)


if __name__ == "__main__":
    main()
