"""Plays the chat page's part through its URLs."""

import uuid

from django.test import Client
from django.utils.html import strip_tags

from conversations.models import Message


class Visitor:
    def __init__(self, hotel, address="127.0.0.1"):
        self.hotel, self.client = hotel, Client(REMOTE_ADDR=address)
        self.url = f"/chat/{hotel.inbox.slug}/messages"
        self.token = self.client.post(f"/chat/{hotel.inbox.slug}/visitors").json()["token"]

    def post(self, text, *, headers=None, **fields):
        body = {"id": uuid.uuid4().hex, "text": text, **fields}
        return self.client.post(self.url, body, content_type="application/json", headers=self.signed(headers))

    def say(self, text):
        """Send and let the turn start. Returns the conversation as the agent and the API know it."""
        id = uuid.uuid4().hex
        assert self.post(text, id=id).status_code == 202
        self.hotel.wait(1)
        return self.hotel.chat(id=Message.objects.get(external_id=id).conversation.external_id)

    def poll(self, etag=None):
        return self.client.get(self.url, headers=self.signed({"If-None-Match": etag} if etag else {}))

    @property
    def view(self):
        return self.poll().json()

    @property
    def lines(self):
        return [(line["author"], line.get("text") or strip_tags(line["html"])) for line in self.view["messages"]]

    def signed(self, headers=None):
        return {"Authorization": f"Bearer {self.token}", **(headers or {})}
