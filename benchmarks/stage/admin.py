"""An administrator at a running server, who opens pages and saves their forms as a browser would."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from html.parser import HTMLParser
from typing import Any

import httpx2

from benchmarks.stage.installation import Installation


class Page(HTMLParser):
    """Its links, and what its forms would post untouched."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: list[str] = []
        self.fields: dict[str, Any] = {}  # A list for a set of tick boxes.
        self._select = self._textarea = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        name, kind = given.get("name", ""), given.get("type", "")
        if tag == "a":
            self.links.append(given.get("href", ""))
        elif tag == "input" and name and kind != "submit" and (kind not in ("checkbox", "radio") or "checked" in given):
            value = given.get("value", "on" if kind == "checkbox" else "")
            self.fields[name] = [*self.fields.get(name, []), value] if kind == "checkbox" else value
        elif tag == "select":
            self._select = name
        elif tag == "option" and "selected" in given:
            self.fields[self._select] = given["value"]
        self._textarea = name if tag == "textarea" else ""

    def handle_data(self, data: str) -> None:
        if self._textarea:
            self.fields[self._textarea], self._textarea = data.removeprefix("\n"), ""


class Administrator:
    def __init__(self, client: httpx2.Client) -> None:
        self.client = client

    def seconds_to_open(self, path: str) -> float:
        began = time.perf_counter()
        self.client.get(path).raise_for_status()
        return time.perf_counter() - began

    def page(self, path: str) -> Page:
        answer = self.client.get(path).raise_for_status()
        return Page(answer.text if "html" in answer.headers["Content-Type"] else "")

    def save(self, path: str, fields: dict[str, Any]) -> float:
        """The seconds until the page after it has come."""
        began = time.perf_counter()
        answer = self.client.post(path, data=fields, files={"": b""})  # Multipart, as a large table needs.
        if not answer.raise_for_status().history:
            raise RuntimeError(f"{path} did not take its form.")
        return time.perf_counter() - began


@contextmanager
def signed_in(installation: Installation) -> Iterator[Administrator]:
    url, password = installation.urls[0], secrets.token_urlsafe()
    installation.environment["DJANGO_SUPERUSER_PASSWORD"] = password
    installation.run("createsuperuser", "--noinput", "--username=benchmark", "--email=benchmark@example.com")
    with httpx2.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=120) as client:
        admin = Administrator(client)
        admin.save(
            "/admin/login/", admin.page("/admin/login/").fields | {"username": "benchmark", "password": password}
        )
        yield admin
