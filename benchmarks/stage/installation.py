"""This checkout's `roteiro` command, on a data folder of its own."""

import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.stage.client import request
from benchmarks.stage.machine import free_port
from benchmarks.stage.process import Process

ROTEIRO = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


class Installation:
    """Web server `n` listens at `urls[n]`, and the first is the public address. Logs go to `folder`."""

    def __init__(
        self,
        folder: Path,
        *,
        database_url: str = "",
        redis_url: str = "",
        web_servers: int = 1,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self.folder, self.database_url = folder, database_url
        self._ports = [free_port() for _ in range(web_servers)]
        self.urls = [f"http://127.0.0.1:{port}" for port in self._ports]
        self.environment = {
            # A developer's own settings must neither change a figure nor send mail.
            **{name: value for name, value in os.environ.items() if not name.startswith(("ROTEIRO_", "EMAIL_"))},
            "PYTHONDONTWRITEBYTECODE": "",  # Or every process would compile the project again.
            "DJANGO_SETTINGS_MODULE": "config.settings",
            "ROTEIRO_DATA_DIR": str(folder / "data"),
            "ROTEIRO_PUBLIC_URL": self.urls[0],
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
            **(settings or {}),
        }

    def run(self, *words: str) -> str:
        """Returns what the command printed."""
        done = subprocess.run([*ROTEIRO, *words], env=self.environment, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise ChildProcessError(f"roteiro {words[0]} failed:\n{done.stderr}")
        return done.stdout

    def load(self, configuration: Mapping[str, Any]) -> None:
        (self.folder / "configuration.json").write_text(json.dumps({"format": 1, **configuration}), encoding="utf-8")
        self.run("load", "configuration.json")

    def new_api_key(self) -> str:
        return self.run("apikey", "create", "stage").splitlines()[-1]

    def web(self, number: int = 0) -> Process:
        return Process(
            [*ROTEIRO, "serve", "--port", str(self._ports[number])],
            log=self.folder / f"web-{number}.log",
            is_ready=lambda: request("GET", f"{self.urls[number]}/healthz", timeout=60) is not None,
            env=self.environment,
            cwd=self.folder,
        )

    def worker(self, number: int = 0) -> Process:
        """It is ready once it has announced itself in the database."""
        process: Process = Process(
            [*ROTEIRO, "worker"],
            log=self.folder / f"worker-{number}.log",
            is_ready=lambda: self._knows_worker(process.pid),
            env=self.environment,
            cwd=self.folder,
        )
        return process

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        """Reads the database without any of Roteiro's code."""
        if self.database_url:
            with psycopg.connect(self.database_url) as connection:
                return connection.execute(sql).fetchall()
        with closing(sqlite3.connect(self.folder / "data" / "roteiro.sqlite3", timeout=30)) as file:
            return file.execute(sql).fetchall()

    def _knows_worker(self, pid: int) -> bool:
        try:
            return any(name.endswith(f":{pid}") for (name,) in self.query("SELECT name FROM plumbing_worker"))
        except (psycopg.OperationalError, psycopg.errors.UndefinedTable):
            return False
