import pytest

from workbench.models.rehearsal import Rehearsal


@pytest.fixture
def rehearse(hotel):
    def rehearse(slug, *messages, **fields):
        return Rehearsal.objects.create(
            **{"slug": slug, "name": slug, "inbox": hotel.inbox, "messages": list(messages), **fields}
        )

    return rehearse


@pytest.fixture
def publisher(sign_in):
    return sign_in(roles=["Publisher"])


@pytest.fixture
def asked(hotel):
    """A new customer's question, which the agent with no model answers or hands off."""

    def asked(text, **fields):
        hotel.configure_agent(kind="faq")
        chat = hotel.chat()
        chat.say(text, **fields)
        return chat

    return asked
