"""Times the same work on a small database and on a large one, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import median

from benchmarks.stage.postgres import running_postgres, temporary_database


@contextmanager
def throwaway_postgres() -> Iterator[str]:
    with running_postgres(is_durable=False) as server:
        yield server.url


class Subject:
    """One database, and a process of its own that times its named tasks on request."""

    def __init__(self, stack: ExitStack, environment: dict[str, str], module: str, *arguments: str) -> None:
        command = [sys.executable, "-m", module, *arguments]
        self._process = stack.enter_context(
            subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        self.tasks: list[str] = json.loads(self._read())

    def milliseconds(self, task: str) -> float:
        print(task, file=self._process.stdin, flush=True)
        return float(self._read())

    def _read(self) -> str:
        assert self._process.stdout
        return self._process.stdout.readline() or sys.exit("The timed process has failed.")


def compare(subjects: list[Subject], sizes: list[int], rounds: int) -> dict[str, float]:
    """Returns each task's ratio. The two sizes take turns, so that a busy moment falls on both."""
    print(f"{'Median milliseconds':44}{sizes[0]:>12,}{sizes[1]:>12,}   Ratio")
    ratios = {}
    for task in subjects[0].tasks:
        _warm_up, *timed = [[subject.milliseconds(task) for subject in subjects] for _ in range(rounds + 1)]
        small, large = map(median, zip(*timed, strict=True))
        ratios[task] = large / small
        print(f"{task:44}{small:12.1f}{large:12.1f}{ratios[task]:8.2f}", flush=True)
    return ratios


def new_installation(stack: ExitStack, postgres_url: str) -> dict[str, str]:
    """The environment of an empty installation, on SQLite unless a server is given."""
    return {
        **os.environ,
        "ROTEIRO_DATA_DIR": stack.enter_context(tempfile.TemporaryDirectory()),
        "DATABASE_URL": stack.enter_context(temporary_database(postgres_url)) if postgres_url else "",
    }
