import pytest

from tests.admin.conftest import sign_in  # noqa: F401


@pytest.fixture
def publisher(sign_in):  # noqa: F811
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
