import hashlib
import hmac
import json

import pytest
from django.utils import timezone

from tests.support.hotel import post

ROUTE_SECRET, CALLBACK_SECRET = "the-route's-own-secret", "the-plugin's-own-secret"


def signed(body, secret):
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


class Plugin:
    """Calls back as Captain's plugin does."""

    def __init__(self, hotel):
        self.hotel = hotel

    @property
    def dispatches(self):
        return self.hotel.agent.accepted()

    def ask(self, text="Oi", chat=None):
        """A customer writes. Gives the chat and the id of its attempt."""
        chat = chat or self.hotel.chat()
        chat.say(text)
        return chat, self.dispatches[-1]["attempt_id"]

    def body(self, content, thread=None, **fields):
        self.hotel.skip(1)
        metadata = {"thread_id": thread} if thread else {}
        body = {
            "content": content,
            "reply_to": None,
            "metadata": metadata,
            "timestamp": int(timezone.now().timestamp()),
        }
        return json.dumps(body | fields, ensure_ascii=False).encode()

    def post(self, body, query="inbox_id=7", secret=CALLBACK_SECRET):
        headers = {} if secret is None else {"X-Hermes-Callback-Signature": signed(body, secret)}
        response = post(f"/webhooks/captain/hermes_callback?{query}", body, headers=headers)
        self.hotel.wait()
        return response

    def send(self, content, thread=None, **options):
        """The outcome, or the status of a refusal."""
        response = self.post(self.body(content, thread), **options)
        return response.json()["outcome"] if response.status_code == 200 else response.status_code


@pytest.fixture
def plugin(hotel):
    hotel.configure_agent(kind="captain", secret=ROUTE_SECRET, callback_secret=CALLBACK_SECRET)
    hotel.configure(captain_inbox_id=7)
    return Plugin(hotel)
