import json

import httpx2
import pytest

from plumbing.signatures import new_secret
from tests.support.peers import Answer, running_peer

# One process for both, since starting one costs more than either.
_SET_UP = """
from django.core.management import call_command

call_command("load", "shop.json")
call_command("apikey", "create", "tests")
"""


@pytest.fixture
def shop(installation):
    """An installation with one webhook inbox, and the peers that play its channel and its agent."""
    with running_peer() as channel, running_peer() as agent:
        inbox = {"slug": "shop", "channel": "webhook", "secret": new_secret(), "delivery_url": channel.url}
        configuration = {
            "format": 1,
            "agents": [{"slug": "mine", "kind": "webhook", "url": agent.url, "secret": new_secret()}],
            "scenarios": [{"slug": "help", "instructions": "Help."}],
            "inboxes": [{**inbox, "agent": "mine", "default_scenario": "help", "debounce_seconds": 0}],
        }
        (installation.folder / "shop.json").write_text(json.dumps(configuration))
        key = installation.run_python(_SET_UP).stdout.split()[-1]

        def say(name):
            message = {"id": "m1", "conversation": {"id": name}, "sender": {"id": name}, "text": "hello"}
            url, headers = f"{installation.url}/api/v1/inboxes/shop/messages", {"Authorization": f"Bearer {key}"}
            assert httpx2.post(url, json=message, headers=headers, trust_env=False).status_code == 202

        yield say, channel, agent


def answer_at_once(request):
    return Answer(200, {"type": "reply", "text": f"Hello, {request.json['conversation']['id']}"})
