"""Fetches what an address stands for: a file, a shared Google file, or a page with the pages below it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from django.utils.translation import gettext as _

from plumbing.documents.blocks import Document, DocumentError
from plumbing.documents.reader import read_document
from plumbing.http import OutboundResponse
from plumbing.sites.addresses import Scope, is_sign_in_page, names_file, normalize_address, page_address, page_key
from plumbing.sites.client import MOST_BYTES, MOST_SECONDS, FetchError, RobotsRefusal, SiteClient
from plumbing.sites.google import google_download_address
from plumbing.sites.hints import canonical_address, sitemap_addresses
from plumbing.sites.pages import Page, content_digest, drop_repeated_blocks
from plumbing.url_secrets import mask_url

MOST_PAGES = 50

_MOST_SITEMAPS = 4
_MOST_ADDRESSES = 5000  # That are remembered, of the many that a page or a sitemap may list.
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)", re.IGNORECASE)
_DOCUMENT_TYPE = re.compile("pdf|word|octet-stream")

OnProgress = Callable[[int, int], None]


def fetch_documents(
    url: str, *, language: str, on_progress: OnProgress | None = None, may_be_private: bool = False
) -> list[Page]:
    """Raises `DocumentError` unless some page has text. The first page's notices say what the fetch left out.

    `may_be_private` lifts the rule for untrusted addresses from the host and port of `url` alone.
    """
    url = normalize_address(url)
    client = SiteClient(own_url=url if may_be_private else "")
    if google_url := google_download_address(url):
        return [Page(url, _read_file(_get_google_file(client, google_url), language, on_progress))]
    url = page_address(url)
    if names_file(url):  # One file that its owner names is a download and no crawl, so robots.txt has no say.
        response = client.get(url)
        if _is_html(response):
            raise DocumentError(
                _("This address gives a web page and not the file, perhaps to ask for a password. Send the file.")
            )
    else:
        response = client.get(url, check_url=client.check_robots)
    if not _is_html(response):
        return [Page(url, _read_file(response, language, on_progress))]
    if is_sign_in_page(response.url):
        raise DocumentError(
            _("The site asks for a password or keeps programs out. Copy the text and paste it instead.")
        )
    # After a redirect to another site, such as a profile on a social network, only that address is the owner's.
    scope = Scope(url) if Scope(url).contains(response.url) else Scope(page_address(response.url))
    return _Crawl(client, scope, language).run(response, on_progress)


def _get_google_file(client: SiteClient, url: str) -> OutboundResponse:
    """A file that is not shared is answered with a refusal, or with a sign-in page."""
    try:
        if not _is_html(response := client.get(url)):
            return response
    except FetchError as error:
        if error.status not in (400, 401, 403, 404, 410):
            raise
    raise DocumentError(
        _(
            "Google did not give this file. Open it, press “Share”, set “General access” to “Anyone with the link”, "
            "and copy the link again. Or download the file and send it."
        )
    )


def _is_html(response: OutboundResponse) -> bool:
    """Servers often call a CSV file that a script writes HTML, so the type alone does not settle it."""
    has_tag = re.match(rb"(?!%PDF|PK)[^<]{0,500}<[a-zA-Z!?]", response.body)
    return bool(_HTML_START.match(response.body) or ("html" in response.content_type and has_tag))


def _read_file(response: OutboundResponse, language: str, on_progress: OnProgress | None = None) -> Document:
    name = response.file_name or PurePosixPath(unquote(urlsplit(response.url).path)).name
    if response.content_type == "text/csv" and not name.lower().endswith(".csv"):
        name += ".csv"
    document = read_document(
        response.body,
        language=language,
        name=name,
        url=response.url,
        encoding=response.charset if response.states_charset else "",
        on_progress=on_progress,
    )
    return document if _is_html(response) else replace(document, title=document.title or PurePosixPath(name).stem)


class _NotWanted(Exception):
    """A link redirects out of the site, or to a page that has been read."""


class _Crawl:
    """Reads the nearest links first, so that a cap cuts off what is furthest from the menu."""

    def __init__(self, client: SiteClient, scope: Scope, language: str) -> None:
        self._client, self._scope, self._language = client, scope, language
        self._waiting: dict[str, str] = {}  # Addresses, by their keys.
        self._visited = {page_key(scope.url)}
        self._contents: set[str] = set()
        self._web_pages: list[Page] = []
        self._other_pages: list[Page] = []  # Files, and what failed.
        self._notices: list[str] = []
        self._disallowed_count = 0

    def run(self, first: OutboundResponse, on_progress: OnProgress | None) -> list[Page]:
        self._visited.add(page_key(first.url))
        self._read(first)
        for done, url in enumerate(self._next_addresses(first.url), start=1):
            if on_progress:
                on_progress(done, min(done + len(self._waiting), MOST_PAGES))
            if self._has_hit_cap(done, url):
                break
            self._visit(url)
        if self._disallowed_count:
            notice = _("Pages left out because the site's robots.txt does not allow them: %(count)s.")
            self._notices.append(notice % {"count": self._disallowed_count})
        pages = [*drop_repeated_blocks(self._web_pages), *self._other_pages]
        if all(page.has_failed for page in pages):
            raise DocumentError(pages[0].document.notices[0])
        document = pages[0].document
        return [replace(pages[0], document=replace(document, notices=[*self._notices, *document.notices])), *pages[1:]]

    def _next_addresses(self, first_url: str) -> Iterator[str]:
        while self._waiting:
            yield next(iter(self._waiting.values()))
        self._add_links(self._read_sitemaps(first_url))
        while self._waiting:
            yield next(iter(self._waiting.values()))

    def _has_hit_cap(self, done: int, next_url: str) -> bool:
        if done >= MOST_PAGES:
            notice = _("Only the first %(limit)s pages were read. Add the address of any other part that matters.")
            self._notices.append(notice % {"limit": MOST_PAGES})
        elif self._client.is_out_of_bytes:
            notice = _("Reading stopped after %(limit)s MB. Add the address of any other part that matters.")
            self._notices.append(notice % {"limit": MOST_BYTES // 1024**2})
        elif self._client.is_out_of_time:
            notice = _("The site is slow, so reading stopped here, after %(limit)s minutes.")
            self._add_failure(next_url, FetchError(notice % {"limit": MOST_SECONDS // 60}, is_temporary=True))
        else:
            return False
        return True

    def _visit(self, url: str) -> None:
        def check_url(hop: str) -> None:
            if not self._scope.wants(hop) or page_key(hop) in self._visited:
                raise _NotWanted
            self._client.check_robots(hop)

        try:
            response = self._client.get(url, check_url=check_url)
        except _NotWanted:
            pass
        except RobotsRefusal:
            self._disallowed_count += 1
        except FetchError as error:
            self._add_failure(url, error)
        else:
            self._mark_visited(response.url)
            if _is_html(response) or _DOCUMENT_TYPE.search(response.content_type):
                self._read(response)
        self._mark_visited(url)

    def _read(self, response: OutboundResponse) -> None:
        from plumbing.documents.html import page_links  # Slow to import.

        url = page_address(response.url)
        if is_html := _is_html(response):
            self._add_links(page_links(response.body, response.url))
            canonical = canonical_address(response.body, url)
            # Badly made sites name their first page as the canonical address of every other.
            if self._scope.wants(canonical) and page_key(canonical) not in (page_key(url), page_key(self._scope.url)):
                if page_key(canonical) in self._visited:
                    return
                self._mark_visited(canonical)
                url = page_address(canonical)
        try:
            document = _read_file(response, self._language)
        except DocumentError as error:
            self._add_failure(url, error)
            return
        if (content := content_digest([Page(url, document)])) not in self._contents:
            self._contents.add(content)
            (self._web_pages if is_html else self._other_pages).append(Page(url, document))

    def _read_sitemaps(self, url: str) -> Iterator[str]:
        sitemaps = deque(list(self._client.robots(url).sitemaps) or [urljoin(url, "/sitemap.xml")])
        for _count in range(_MOST_SITEMAPS):
            if not (sitemaps and self._scope.is_on_site(sitemap := sitemaps.popleft())):
                continue
            with suppress(FetchError):
                content = self._client.get(sitemap, check_url=self._client.check_robots).body
                addresses = sitemap_addresses(content)[:_MOST_ADDRESSES]
                if b"<sitemapindex" in content:  # That of a blog's pages comes before those of its posts.
                    sitemaps.extend(sorted(addresses, key=lambda address: "page" not in address))
                else:
                    yield from addresses

    def _add_links(self, links: Iterable[str]) -> None:
        for link in filter(self._scope.wants, islice(links, _MOST_ADDRESSES)):
            if (key := page_key(link)) not in self._visited and len(self._waiting) < _MOST_ADDRESSES:
                self._waiting.setdefault(key, page_address(link))

    def _mark_visited(self, url: str) -> None:
        self._visited.add(page_key(url))
        self._waiting.pop(page_key(url), None)

    def _add_failure(self, url: str, error: DocumentError) -> None:
        notice = _("%(address)s was not read. %(reason)s") % {"address": mask_url(url), "reason": error}
        is_temporary = isinstance(error, FetchError) and error.is_temporary
        self._other_pages.append(Page(url, Document(notices=[notice]), has_failed=True, may_work_later=is_temporary))
