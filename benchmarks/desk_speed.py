"""How the triage desk's pages slow down as history grows tenfold behind the same recent traffic."""

import argparse
import subprocess
import sys
from contextlib import ExitStack

from benchmarks.comparison import Subject, compare, new_installation, throwaway_postgres
from benchmarks.history import RECENT_MESSAGES

TARGET_RATIO = 2


def measure(options: argparse.Namespace, *, on_postgres: bool) -> dict[str, float]:
    print("\nPostgreSQL" if on_postgres else "\nSQLite", flush=True)
    with ExitStack() as stack:
        server_url = on_postgres and (options.postgres_url or stack.enter_context(throwaway_postgres()))
        environments = []
        for size in options.sizes:
            environment = new_installation(stack, server_url or "")
            fill = [sys.executable, "-m", "benchmarks.history", str(size), f"--recent={options.recent}"]
            subprocess.run(fill, env=environment, check=True)
            environments.append(environment)
        desks = [Subject(stack, environment, "benchmarks.desk_speed_pages") for environment in environments]
        return compare(desks, options.sizes, options.rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[300_000, 3_000_000], help="messages of history")
    parser.add_argument("--recent", type=int, default=RECENT_MESSAGES, help="messages in the last 92 days")
    parser.add_argument("--rounds", type=int, default=9, help="how often each page is timed")
    parser.add_argument("--only", choices=["postgres", "sqlite"])
    parser.add_argument("--postgres-url", help="a server on which to make and drop two databases; else one is started")
    options = parser.parse_args()

    ratios: list[float] = []
    if options.only != "sqlite":
        ratios += measure(options, on_postgres=True).values()
    if options.only != "postgres":
        on_sqlite = measure(options, on_postgres=False)
        ratios += [ratio for page, ratio in on_sqlite.items() if not page.startswith("Dashboard")]
    worst = max(ratios)
    print(f"Worst ratio {worst:.2f}; the target is at most {TARGET_RATIO}, but for the dashboard on SQLite")
    sys.exit(worst > TARGET_RATIO)


if __name__ == "__main__":
    main()
