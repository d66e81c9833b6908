"""Opens a port for the web application, as `roteiro serve` and `roteiro rehearse` do."""

import time
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server

EVERY_ADDRESS = ("0.0.0.0", "::", "*")
CONNECTION_LIMIT = 500

_SPARE_CONNECTIONS = 10
_IDLE_SECONDS = 0.25  # Time for a client that has just connected to send its request.


def listen(application: Any, host: str, port: int, *, threads: int) -> Any:
    """A waitress server, which answers nothing until it is run."""
    try:
        return create_server(
            application,
            host=host,
            port=port,
            threads=threads,
            connection_limit=CONNECTION_LIMIT,
            asyncore_use_poll=True,
            # Well over the limit of any route, so that the route is what refuses, in its usual format.
            max_request_body_size=settings.MAX_UPLOAD_BYTES + 2 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
            clear_untrusted_proxy_headers=False,  # ROTEIRO_PROXIES decides whether they are believed.
            ident="Roteiro",
        )
    except (OSError, ValueError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another with --host or --port.") from None


def serve_forever(server: Any) -> None:
    """Like `server.run`, which at its limit lets idle connections keep new clients out for two minutes."""
    sockets = server.map if hasattr(server, "map") else server._map  # The first, if it listens on several addresses.
    while sockets:
        excess = len(sockets) - (CONNECTION_LIMIT - _SPARE_CONNECTIONS)
        if excess > 0:
            _close_longest_idle([one for one in sockets.values() if isinstance(one, HTTPChannel)], excess)
        wasyncore.poll2(_IDLE_SECONDS if excess > 0 else server.adj.asyncore_loop_timeout, sockets)


def _close_longest_idle(channels: list[HTTPChannel], count: int) -> None:
    """A client that has sent half a request, or does not read its answer, is idle too."""
    cutoff = time.time() - _IDLE_SECONDS
    idle = [channel for channel in channels if not channel.requests and channel.last_activity < cutoff]
    for channel in sorted(idle, key=lambda channel: channel.last_activity)[:count]:
        channel.handle_close()


def set_public_url(server: Any, host: str) -> None:
    """The port is the one that was bound, since 0 asks for any that is free."""
    name = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    settings.PUBLIC_URL = f"http://{name}:{port}"
    settings.ALLOWED_HOSTS.append(name)
