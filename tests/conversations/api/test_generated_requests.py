"""Schemathesis sends valid and invalid requests to every route, and compares the answers with the OpenAPI schema.

API_EXAMPLES sets how many of each kind a route gets, and adds the values at every limit. API_SEED gives other ones.
"""

import logging
import os
import socket
import uuid
from datetime import timedelta
from itertools import cycle
from urllib.parse import urlsplit

import pytest
import requests
import schemathesis
from django.test.testcases import QuietWSGIRequestHandler
from django.utils import timezone
from hypothesis import HealthCheck, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from guardrails.models import Policy
from tests.conversations.attachments.helpers import photo
from tests.support.hotel import make_scenario
from tests.workbench.triggers.conftest import ideas, model  # noqa: F401

IS_DEEP = "API_EXAMPLES" in os.environ
EXAMPLES = int(os.environ.get("API_EXAMPLES", 3))
SEED = int(os.environ.get("API_SEED", 1))
# Not among them: that all which the schema forbids is refused. The API takes a number for a string on purpose.
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture
def only_stand_ins(monkeypatch, live_server, hotel, model):  # noqa: F811
    """The server runs in this process, so an address in a generated request can be neither looked up nor called."""
    allowed = {urlsplit(peer.url).port for peer in (live_server, hotel.channel, hotel.agent, model)}
    look_up, refused = socket.getaddrinfo, []

    def look_up_a_stand_in(host, port, *rest, **options):
        if host not in ("127.0.0.1", "localhost") or port not in allowed:
            refused.append((host, port))
            raise OSError("Only stand-ins may be called.")
        return look_up(host, port, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_a_stand_in)
    monkeypatch.setenv("no_proxy", "*")
    yield
    assert refused == []


@pytest.fixture
def schema(transactional_db, live_server, only_stand_ins):
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    return schemathesis.openapi.from_url(f"{live_server.url}/api/v1/schema", config=config)


@pytest.fixture
def rows(hotel, model, parse_in_process):  # noqa: F811
    model.otherwise = ideas(["garagem"], ["Onde deixo o carro?"])
    return Rows(hotel)


@pytest.fixture
def session(monkeypatch):
    monkeypatch.setattr(QuietWSGIRequestHandler, "disable_nagle_algorithm", True)  # Or each answer waits 40 ms.
    with requests.Session() as session:
        yield session


class Rows:
    """Makes what a request names."""

    def __init__(self, hotel):
        self.hotel = hotel
        self.policy = Policy.objects.create(slug="strict", name="Strict")
        self._tools = cycle(hotel.inbox.default_scenario.tools)
        self._recent = []

    def for_path(self, path):
        """The path's parameters, and the token that opens it."""
        values, token = {"inbox": self.hotel.inbox.slug}, self.hotel.key
        if "{file}" in path:
            (chat := self.hotel.chat()).say(None, attachments=[photo()])
            values["attempt"], values["file"] = chat.turn["id"], chat.record["messages"][0]["attachments"][0]["file"]
        elif "{attempt}" in path:
            turn = self._chat().turn
            values, token = {"attempt": turn["reply_url"].split("/")[-2], "name": next(self._tools)}, turn["token"]
        elif "/scheduled/{id}" in path:
            later = (timezone.now() + timedelta(days=9)).isoformat()
            body = {"id": uuid.uuid4().hex, "conversation_id": self._chat().id, "text": "Oi", "send_at": later}
            values["id"] = self.hotel.api("inboxes/hotel/scheduled", body).json()["id"]
        elif "/knowledge/" in path:
            values["base"] = "generated"
            body = {"name": "Rules", "text": "# Pets\n\nDogs are welcome."}
            values["batch"] = self.hotel.api("knowledge/generated/imports", body).json()["id"]
        elif "{id}" in path:
            values["id"] = self._chat().id  # Also the id of its contact.
        elif "/scenarios/{slug}" in path:
            values["slug"] = self._scenario()
        elif "/experiments/{slug}" in path:
            arms = [{"scenario": self._scenario()}, {"scenario": self._scenario()}]
            body = {"slug": uuid.uuid4().hex, "inbox": self.hotel.inbox.slug, "arms": arms, "running": True}
            values["slug"] = self.hotel.api("experiments", body).json()["slug"]
        return {name: value for name, value in values.items() if f"{{{name}}}" in path}, token

    def named_in(self, value, key=""):
        """A generated body or query, with real rows in place of those that it names."""
        if isinstance(value, dict):
            return {key: self.named_in(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.named_in(item, key) for item in value]
        if not isinstance(value, str):
            return value
        if key == "scenario":
            return self._scenario()
        return {"inbox": self.hotel.inbox.slug, "policy": self.policy.slug, "tools": "handoff"}.get(key, value)

    def _chat(self):
        chat = self.hotel.chat()
        chat.say("Tem garagem?")
        return chat

    def _scenario(self):
        scenario = make_scenario(uuid.uuid4().hex)
        self.hotel.inbox.scenarios.add(scenario)
        self._recent.append(scenario)
        if len(self._recent) > 4:  # Or routing would slow down with every request.
            self.hotel.inbox.scenarios.remove(self._recent.pop(0))
        return scenario.slug


def cases_for(operation):
    cases = []
    takes_input = bool(operation.body or operation.query)
    for mode in GenerationMode if takes_input else [GenerationMode.POSITIVE]:

        @seed(SEED)
        @settings(max_examples=EXAMPLES if takes_input else 1 + EXAMPLES // 10, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            cases.append(case)

        collect()
    if IS_DEEP:
        options = {"generation_modes": list(GenerationMode), "generation_config": operation.schema.config.generation}
        cases += operation.schema.iter_coverage_cases(operation, **options)
    return cases


def test_every_answer_fits_the_schema_and_nothing_crashes(session, schema, hotel, rows, caplog, subtests):
    def send(case, token):
        caplog.clear()
        answer = case.call_and_validate(session=session, headers={"Authorization": f"Bearer {token}"}, checks=CHECKS)
        if answer.status_code < 300 and case.method != "GET":
            hotel.wait()  # What was accepted must not break the work that follows.
        assert [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR] == []
        return answer

    for operation in (result.ok() for result in schema.get_all_operations()):
        with subtests.test(operation.label):
            hotel.configure(mode="live")
            is_spent = True
            for number, case in enumerate(cases_for(operation)):
                if case.path_parameters and number % 4 == 0:
                    send(case, hotel.key)  # As generated, it names rows that do not exist.
                if is_spent:
                    parameters, token = rows.for_path(case.path)
                case.path_parameters = parameters
                case.body, case.query = rows.named_in(case.body), rows.named_in(case.query)
                answer = send(case, token)
                is_spent = answer.status_code < 300 and case.method != "GET"  # It may have ended or erased them.
                if not case.query:  # A cursor may lead nowhere.
                    assert answer.status_code not in (401, 403, 404), answer.text
