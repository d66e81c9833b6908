"""The requests of one fetch: its caps on time and bytes, each host's robots.txt, and failures in plain words."""

import time
from collections.abc import Callable
from urllib.parse import urljoin

from django.utils.translation import gettext as _
from protego import Protego

from plumbing.documents.blocks import DocumentError
from plumbing.documents.reader import LARGEST_DOCUMENT
from plumbing.http import (
    AddressRefused,
    AnswerTooLarge,
    OutboundError,
    OutboundResponse,
    OutboundTimeout,
    TooManyRedirects,
    download,
)

MOST_SECONDS = 180
MOST_BYTES = 50 * 1024**2

_ROBOT_NAME = "Roteiro"
_HEADERS = {"User-Agent": f"{_ROBOT_NAME} (imports a business's own pages into its chat assistant)"}
_REQUEST_SECONDS = 30
_LARGEST_ROBOTS_FILE = 1024**2


class FetchError(DocumentError):
    def __init__(self, message: str, *, is_temporary: bool = False, status: int | None = None) -> None:
        super().__init__(message)
        self.is_temporary = is_temporary
        self.status = status


class RobotsRefusal(FetchError):
    """The site's robots.txt disallows the address."""


class SiteClient:
    def __init__(self, own_url: str) -> None:
        """The host of `own_url`, which may be "", is the only one that may be private."""
        self._own_url = own_url
        self._deadline = time.monotonic() + MOST_SECONDS
        self._bytes_read = 0
        self._robots: dict[str, Protego] = {}

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def is_out_of_bytes(self) -> bool:
        return self._bytes_read >= MOST_BYTES

    def get(self, url: str, *, check_url: Callable[[str], None] | None = None) -> OutboundResponse:
        try:
            return self._download(url, LARGEST_DOCUMENT, check_url)
        except OutboundError as error:
            raise _fetch_error(error) from error

    def check_robots(self, url: str) -> None:
        if not self.robots(url).can_fetch(url, _ROBOT_NAME):
            raise RobotsRefusal(
                _(
                    "The site's robots.txt does not let programs read this address. Ask whoever looks after the site "
                    "to allow “Roteiro”, or copy the text and paste it."
                )
            )

    def robots(self, url: str) -> Protego:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            self._robots[address] = Protego.parse(self._read_robots(address))
        return self._robots[address]

    def _read_robots(self, address: str) -> str:
        """As in RFC 9309, a missing file allows everything, and one that fails allows nothing."""
        try:
            return self._download(address, _LARGEST_ROBOTS_FILE).body.decode("utf-8-sig", "replace")
        except TooManyRedirects:
            return ""
        except OutboundError as error:
            if error.status is None and not isinstance(error, AnswerTooLarge):
                raise _fetch_error(error) from error
            if error.status and error.is_permanent:
                return ""
            problem = _("The site's robots.txt, which says what programs may read, is failing. Try again later.")
            raise FetchError(problem, is_temporary=True) from error

    def _download(self, url: str, max_bytes: int, check_url: Callable[[str], None] | None = None) -> OutboundResponse:
        seconds = min(_REQUEST_SECONDS, self._deadline - time.monotonic())
        try:
            response = download(
                url, own_url=self._own_url, timeout=seconds, max_bytes=max_bytes, headers=_HEADERS, check_url=check_url
            )
        except AnswerTooLarge:
            self._bytes_read += max_bytes
            raise
        self._bytes_read += len(response.body)
        return response


def _fetch_error(error: OutboundError) -> FetchError:
    """The server's own words are left out: they are a page of HTML."""
    if isinstance(error, AddressRefused):
        problem = _("This address is not on the public internet, so it cannot be read. Send the file instead.")
    elif isinstance(error, AnswerTooLarge):
        problem = _("The file is larger than %(limit)s MB.") % {"limit": LARGEST_DOCUMENT // 1024**2}
    elif isinstance(error, OutboundTimeout):
        problem = _("The site took too long to answer. Try again later.")
    elif isinstance(error, TooManyRedirects):
        problem = _("The address keeps leading to other addresses, and never to a page.")
    elif error.status in (401, 403):
        problem = _("The site asks for a password or keeps programs out. Copy the text and paste it instead.")
    elif error.status in (404, 410):
        problem = _("There is no page at this address.")
    elif error.status:
        problem = _("The site answered with an error (%(status)s). Try again later.") % {"status": error.status}
    else:
        problem = _("The site could not be reached. Check the address. (%(detail)s)") % {"detail": error}
    return FetchError(problem, is_temporary=not error.is_permanent, status=error.status)
