import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from config.mail import mail_settings
from tests.support.peers import running_peer


class Mailbox:
    def __init__(self):
        self.messages, self.refusal = [], None

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@pytest.fixture
def mailbox(settings):
    """A real SMTP server on loopback, which the settings point at."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    for name, value in mail_settings(f"smtp://127.0.0.1:{port}", "Hotel <roteiro@example.com>").items():
        setattr(settings, name, value)
    yield server.handler
    server.stop()


@pytest.fixture
def hook():
    with running_peer() as peer:
        yield peer
