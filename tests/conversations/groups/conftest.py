import uuid

import pytest

from tests.conversations.agents.conftest import model  # noqa: F401
from tests.support.hotel import Chat


class Group(Chat):
    def writes(self, who, text, **fields):
        """`who` is an id, and the name too unless one is given. Runs nothing, and returns the message's id."""
        id, name = uuid.uuid4().hex, fields.pop("name", who)
        assert self.post(text, id=id, sender={"id": who, "name": name}, **fields).status_code == 202
        return id

    def asks(self, who, text, **fields):
        id = self.writes(who, text, mentions_bot=True, **fields)
        self.hotel.wait()
        return id

    @property
    def remembered(self):
        return {speaker["name"]: speaker for speaker in self.turn["speakers"]}


@pytest.fixture
def group(hotel):
    return Group(hotel, kind="group")
