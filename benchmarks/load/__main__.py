"""Measures a real `roteiro serve` under load, and fails if a target is missed. benchmarks/README.md has the methods."""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.load import crowd, growth, intake, lateness, memory, turns, whatsapp_intake, workers
from benchmarks.load.figure import Figure, print_figures
from benchmarks.stage.postgres import running_postgres


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a measure in benchmarks/README.md; by default all")
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL that it starts, in place of SQLite")
    parser.add_argument("--nemo", type=Path, default=Path(".venv-nemo/bin/python"), help="a Python that has NeMo")
    parser.add_argument("--messages", type=int, default=3_000_000, help="stored before `history` is timed")
    parser.add_argument("--turns", type=int, default=20_000, help="over which `memory` is watched")
    options = parser.parse_args()
    measures: dict[str, Callable[[str], list[Figure]]] = {
        "intake": intake.measure,
        "whatsapp_intake": whatsapp_intake.measure,
        "turn": partial(turns.beside_nemo, nemo_python=options.nemo),
        "checked": partial(turns.checked_beside_nemo, nemo_python=options.nemo),
        "articles": growth.articles,
        "table": growth.table,
        "inboxes": growth.inboxes,
        "workers": workers.measure,
        "crowd": crowd.measure,
        "lateness": lateness.measure,
        "history": partial(turns.behind_history, messages=options.messages),
        "memory": partial(memory.measure, turns=options.turns),
    }
    if unknown := set(options.names) - measures.keys():
        parser.error(f"there is no measure called {unknown.pop()}")

    is_missed = False
    with ExitStack() as stack:
        postgres_url = stack.enter_context(running_postgres()).url if options.postgres else ""
        for name in options.names or measures:
            print(f"\n{name}, on {'PostgreSQL' if options.postgres else 'SQLite'}", flush=True)
            is_missed |= print_figures(measures[name](postgres_url))
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
