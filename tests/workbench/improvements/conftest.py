from tests.conversations.agents.conftest import model  # noqa: F401
