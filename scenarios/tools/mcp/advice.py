"""Advice for an administrator when an MCP server cannot be used."""

from django.utils.translation import gettext as _

from plumbing.diagnostics.advice import advise
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError
from scenarios.models import McpServer


class NotMcp(OutboundError):
    def __init__(self) -> None:
        super().__init__("The answer does not follow the MCP protocol.", is_permanent=True, may_have_arrived=True)


def advise_on(error: OutboundError, server: McpServer) -> Check:
    address = _("Use the “streamable HTTP” address, which usually ends in /mcp. One that ends in /sse does not work.")
    if isinstance(error, NotMcp):
        return Check(Level.FAILED, _("Something answered at that address, but not as an MCP server.") + " " + address)
    if server.api_key:
        key = _("Check the server's key, and the header that it goes in.")
    else:
        key = _("Enter the server's key. A server that only lets people sign in with a browser cannot be used.")
    return advise(error, url=server.url, if_refused=key, if_missing=address)
