"""Web addresses: what someone typed, when two are the same page, and which are part of a site and worth reading."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

from django.utils.translation import gettext as _

from plumbing.documents.blocks import DocumentError

LONGEST_ADDRESS = 2000

_TRACKING = re.compile(
    r"utm_.*|.*clid|[gw]braid|gad_.*|mc_[ce]id|_ga|_gl|_hs.*|igsh(id)?|srsltid|ref|phpsessid|jsessionid", re.IGNORECASE
)
_INDEX_FILE = re.compile(r"/(index|default)\.(html?|php|aspx?)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx)$", re.IGNORECASE)
_FILE = re.compile(r"[./=](pdf|docx?|odt|rtf|txt|md|csv|tsv|xlsx?|ods)(&|$)", re.IGNORECASE)
_NOT_A_PAGE = re.compile(r"\.(?!(s?html?|xhtml|php|aspx?|jsp|cfm)$)(?=\d?[a-z])[a-z0-9]{2,5}$")
_UNWANTED_PATH = re.compile(
    r"/(cart|basket|checkout|carrinho|carrito|sacola|finalizar-compra|wishlist"
    r"|log-?(in|out|on)|sign[-_]?(in|out|up)|entrar|sair|register|cadastro|(my-)?account|(minha-)?conta|mi-cuenta"
    r"|admin|wp-(admin|login|json)|xmlrpc|cdn-cgi|calendar|calend[aá]rio|feeds?|rss|atom|search|busca|tags?|author)"
    r"(\.\w+)?(/|$)"
    r"|/(19|20)\d\d[-/]\d\d?([-/]\d\d?)?/?$"  # A calendar's month or day.
)
_UNWANTED_PARAMETER = re.compile(
    r"add[-_]to[-_].*|action|replytocom|share|print|feed|s|search|sort|order(by)?|filter.*|redirect.*"
    r"|.*ical|(.*[-_])?date|day|week|month|year|data|dia|m[eê]s|ano",
    re.IGNORECASE,
)


def normalize_address(typed: str) -> str:
    """The address with a scheme and without tracking parameters. Raises `DocumentError` if it is no web address."""
    url = typed.strip()
    if not re.match(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", url, re.IGNORECASE):
        url = url.removeprefix("//")
        is_bare_host = re.match(r"(localhost|[\d.]+)([:/?]|$)", url)  # Those seldom have a certificate.
        url = f"http://{url}" if is_bare_host else f"https://{url}"
    if not is_web_address(url):
        raise DocumentError(_("This is not a web address. Copy it from the browser, as in www.example.com/prices."))
    parts = urlsplit(url)
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.partition("=")[0]))
    return urlunsplit((parts.scheme, parts.netloc.lower(), parts.path or "/", query, parts.fragment))


def is_web_address(url: str) -> bool:
    """One with a user name is not: it would be stored and shown."""
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0 and not re.search(r"[\s@\\]", parts.netloc)
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and len(url) <= LONGEST_ADDRESS


def page_address(url: str) -> str:
    return normalize_address(url).partition("#")[0]


def page_key(url: str) -> str:
    """The same for every spelling of one page's address."""
    query = sorted(parse_qsl(urlsplit(page_address(url)).query, keep_blank_values=True))
    return f"{_site_name(url)}{_path(url)}?{query}"


def names_file(url: str) -> bool:
    """As `/prices.csv` and `/export?format=csv` do."""
    parts = urlsplit(url)
    return bool(_FILE.search(parts.path) or _FILE.search(parts.query))


def is_sign_in_page(url: str) -> bool:
    return bool(re.search(r"/(wp-|service)?(log-?[io]n|sign[-_]?in|entrar)(\.\w+)?(/|$)", _path(url).lower()))


@dataclass(frozen=True)
class Scope:
    """The part of a site that is at or below an address."""

    url: str

    def is_on_site(self, url: str) -> bool:
        return is_web_address(url) and _site_name(url) == _site_name(self.url)

    def contains(self, url: str) -> bool:
        if not self.is_on_site(url):
            return False
        if urlsplit(self.url).query:  # As in `/?page=5`, which has nothing below it.
            return page_key(url) == page_key(self.url)
        return f"{_path(url)}/".startswith(f"{_path(self.url)}/")

    def wants(self, url: str) -> bool:
        """Sites keep their PDF and Word files in folders of their own, so those may be anywhere on the site."""
        if self.is_on_site(url) and _DOCUMENT.search(_path(url)):
            return True
        if not self.contains(url):
            return False
        below = _path(url).removeprefix(_path(self.url)).lower()
        parameters = [name for name, _value in parse_qsl(urlsplit(url).query, keep_blank_values=True)]
        return not (
            _NOT_A_PAGE.search(below)
            or _UNWANTED_PATH.search(below)
            or any(map(_UNWANTED_PARAMETER.fullmatch, parameters))
        )


def _site_name(url: str) -> str:
    parts = urlsplit(url)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    return (parts.hostname or "").removeprefix("www.") + port


def _path(url: str) -> str:
    return _INDEX_FILE.sub("", unquote(urlsplit(url).path)).rstrip("/")
