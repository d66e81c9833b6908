"""A demo of its own for the pictures, which is thrown away afterwards."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from playwright.sync_api import Page

ROOT = Path(__file__).parents[1]
_OWN_SETTINGS = ("ROTEIRO_", "OPENAI_", "DATABASE_URL", "DJANGO_")  # Would lead it to a real database or model.


@dataclass(frozen=True)
class Demo:
    url: str
    password: str

    def sign_in(self, page: Page) -> None:
        page.goto(f"{self.url}/admin/")
        page.locator("#id_username").fill("admin")
        page.locator("#id_password").fill(self.password)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{self.url}/admin/")
        # As after “Not now”. A headless browser blocks notifications, and the queue would say so.
        user_id = page.locator("#push-settings").get_attribute("data-user")
        page.evaluate("key => localStorage.setItem(key, 'yes')", f"roteiro.push.declined.{user_id}")


@contextmanager
def running_demo() -> Iterator[Demo]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    env = {name: value for name, value in os.environ.items() if not name.startswith(_OWN_SETTINGS)}
    command = [sys.executable, str(ROOT / "manage.py"), "serve", "--demo", "--port", str(port)]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "server.log")).open("w") as output:
        server = subprocess.Popen(
            command, env={**env, "ROTEIRO_DATA_DIR": folder}, cwd=folder, stdout=output, stderr=output
        )
        try:
            deadline = time.monotonic() + 120
            while not (_answers(url) and (password := re.search(r"Password: (\S+)", log.read_text()))):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"The demo did not start:\n{log.read_text()}")
                time.sleep(0.3)
            yield Demo(url, password[1])
        finally:
            server.kill()
            server.wait()


def _answers(url: str) -> bool:
    try:
        return httpx2.get(f"{url}/healthz", trust_env=False).is_success
    except httpx2.TransportError:
        return False
