import pytest

from tests.admin.conftest import sign_in

__all__ = ["sign_in"]


@pytest.fixture
def publisher(sign_in):
    return sign_in(roles=["Publisher"])


@pytest.fixture
def asked(desk):
    """A new customer's question, which the agent with no model answers or hands off."""

    def asked(text, **fields):
        desk.configure_agent(kind="faq")
        chat = desk.chat()
        chat.say(text, **fields)
        return chat

    return asked
