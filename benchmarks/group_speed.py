"""How building a turn's context slows down as a group grows from 50 speakers and 5,000 messages to ten times both."""

import sys
from contextlib import ExitStack

from benchmarks.comparison import Subject, compare, new_installation, throwaway_postgres

TARGET_RATIO = 2
SIZES = [5_000, 50_000]
ROUNDS = 25


def measure(*, on_postgres: bool) -> float:
    print("\nPostgreSQL" if on_postgres else "\nSQLite", flush=True)
    with ExitStack() as stack:
        server_url = stack.enter_context(throwaway_postgres()) if on_postgres else ""
        groups = [
            Subject(stack, new_installation(stack, server_url), "benchmarks.group_speed_turns", str(size))
            for size in SIZES
        ]
        return max(compare(groups, SIZES, ROUNDS).values())


def main() -> None:
    worst = max(measure(on_postgres=False), measure(on_postgres=True))
    print(f"Worst ratio {worst:.2f}; the target is at most {TARGET_RATIO}")
    sys.exit(worst > TARGET_RATIO)


if __name__ == "__main__":
    main()
