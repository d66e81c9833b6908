"""`roteiro rehearse` with no server running, where the command itself must take the plugin's callback."""

import json
import time
from unittest.mock import Mock

import httpx2
import pytest

from tests.connectors.captain.conftest import CALLBACK_SECRET, signed
from tests.workbench.configuration.commands import load
from tests.workbench.rehearsals.test_command import REHEARSAL, rehearse

pytestmark = [pytest.mark.one_database, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def clock():
    """The runner's threads need time to pass."""
    return Mock()


def test_the_command_takes_the_callback(hotel, plugin, settings):
    def call_back(request):
        metadata = {"thread_id": request.json["attempt_id"]}
        body = json.dumps({"content": "São R$ 90.", "metadata": metadata, "timestamp": time.time()}).encode()
        headers = {"X-Hermes-Callback-Signature": signed(body, CALLBACK_SECRET)}
        url = f"{settings.PUBLIC_URL}/webhooks/captain/hermes_callback?inbox_id=7"
        httpx2.post(url, content=body, headers=headers, trust_env=False).raise_for_status()

    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "", ["testserver"]  # Put back afterwards.
    load({"format": 1, "rehearsals": [REHEARSAL | {"tools": []}]})
    hotel.agent.otherwise = call_back
    assert rehearse() == (0, "passed  deposit (hotel, live)\n1 passed, 0 failed, 0 not run.\n")
