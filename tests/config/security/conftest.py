from tests.conversations.agents.conftest import model  # noqa: F401
from tests.conversations.attachments.conftest import ears  # noqa: F401
