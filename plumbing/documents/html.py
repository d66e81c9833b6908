"""Web pages."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _
from lxml import etree, html

from plumbing.documents.blocks import Block, Document, DocumentError, Grid, Heading, Paragraph
from plumbing.documents.html_cleanup import clean_page, text_of
from plumbing.documents.html_walk import absolute_address, read_element
from plumbing.documents.outline import build_blocks, opening_title
from plumbing.documents.passages import PRICE, Passage
from plumbing.spreadsheets.sheet import normalize_text
from plumbing.text import fold, locale_of

_LINKS_READ_FROM = 2 * 1024 * 1024  # Bytes. Links are read in the server's own process.
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)  # Browsers show what follows these, and lxml drops it.
# lxml parses these, and then refuses to move text that holds one.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[1-8]|1[124-9]|2\d|3[01]|x0*(?:[1-8bcef]|1[\da-f]));", re.I
)
_CONTACT = re.compile(
    r"\d{4,5}[-. ]?\d{3}|\d ?(?:h|hs|hrs|horas|[ap]m)\b|\dh\d|\d:\d\d|\w@\w|\b(?:fechado|closed|cerrado)\b"
    r"|\b(?:rua|r\.|av\.?|avenida|alameda|pra[cç]a|rodovia|estrada|travessa|calle|street|road|avenue)\s"
    r"|, (?:n\S{0,2} ?)?\d{1,5}\b"
    r"|\w ?[-/–,] ?(?-i:[A-Z]{2})\b|wa\.me/",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"(?:©|copyright|todos os direitos|all rights|desenvolvido por|powered by)[^|·•]*[|·•]?", re.I)
_DECLARED_LANGUAGES = ("pt", "es")  # Not English, which templates declare whatever is written in them.
_PLACEHOLDER = re.compile(r"javascript|loading|carregando|cargando|aguarde", re.IGNORECASE)


def read_html(text: str, *, language: str, url: str = "") -> Document:
    root = parse_html(text)
    title = normalize_text(" ".join((root.findtext("head/title") or "").split()))
    has_scripts = root.find(".//script") is not None
    url = _base_address(root, url)
    questions = list(_declared_questions(root))
    frames = clean_page(root)
    blocks = build_blocks(read_element(root, url))
    title = title or opening_title(blocks)
    blocks = _with_questions(blocks, questions, url)
    words = _all_text(blocks)
    if has_scripts and len(words) < 200 and (not words or _PLACEHOLDER.search(words)) and not re.search(r"\d", words):
        problem = _("This page shows its text only with JavaScript. Open it, copy the text and paste it here.")
        raise DocumentError(problem)
    if lines := _contact_lines(frames, url, _letters(words)):
        declared = root.get("lang", "")[:2].lower()
        with translation.override(locale_of(declared if declared in _DECLARED_LANGUAGES else language)):
            blocks += [Heading(_("Address, hours and contact"), 1), Paragraph("\n".join(lines))]
    return Document(title, blocks)


def parse_html(text: str) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    text = _CONTROL.sub(" ", _PAGE_END.sub("", text))
    root = html.document_fromstring(text.encode(errors="replace") + b"<p></p>", parser)
    if any(error.type == etree.ErrorTypes.ERR_NO_MEMORY for error in parser.error_log):
        raise MemoryError
    for cell in root.xpath("//td[.//del or .//s or .//strike]"):
        cell.set("data-struck", "")
    return root


def page_links(content: bytes, url: str) -> list[str]:
    """The web addresses that the page links to, menus included: absolute, without fragments, each once, in order."""
    root = parse_html(content[:_LINKS_READ_FROM].decode(errors="replace"))
    base = _base_address(root, url)
    addresses = (absolute_address(base, link).partition("#")[0] for link in root.xpath("//a/@href|//frame/@src"))
    return list(dict.fromkeys(address for address in addresses if address.startswith(("http://", "https://"))))


def _base_address(root: html.HtmlElement, url: str) -> str:
    return absolute_address(url, root.xpath("string(//base/@href)")) or url


def _declared_questions(root: html.HtmlElement) -> Iterator[tuple[str, str]]:
    """The questions and answers that the page gives to search engines, as schema.org's FAQPage."""
    found: list[dict[str, Any]] = []
    for script in root.xpath("//script[@type='application/ld+json']"):
        try:
            json.loads(script.text or "", strict=False, object_hook=lambda entry: found.append(entry) or entry)  # type: ignore[func-returns-value]
        except ValueError:
            continue
    for entry in found:
        answer = entry.get("acceptedAnswer")
        answer = answer[0] if isinstance(answer, list) and answer else answer
        if isinstance(answer, dict) and isinstance(entry.get("name"), str) and isinstance(answer.get("text"), str):
            yield unescape(entry["name"]), answer["text"]


def _with_questions(blocks: list[Block], questions: list[tuple[str, str]], url: str) -> list[Block]:
    """Add those that the page does not answer itself. What it shows is more likely to be up to date."""
    shown = _letters(_all_text(blocks)) if questions else ""
    for question, answer in questions:
        key = _letters(question)
        places = [index for index, block in enumerate(blocks) if _letters(getattr(block, "text", "")) == key]
        following = [block for index in places for block in blocks[index + 1 : index + 2]]
        if any(not isinstance(block, Heading) and not _all_text([block]).endswith("?") for block in following):
            continue
        page = parse_html(f"<h1>{escape(question)}</h1><div>{answer}</div>")
        clean_page(page)
        added = build_blocks(read_element(page, url))
        if not (key in shown and _letters(_all_text(added[1:])) in shown):
            blocks = [block for index, block in enumerate(blocks) if index not in places] + added
    return blocks


def _contact_lines(frames: list[html.HtmlElement], url: str, shown: str) -> list[str]:
    """Many a site gives its address and hours only in its footer. The short line above each says what it is."""
    lines: list[str] = []
    for frame in frames:
        label = ""
        for item in read_element(frame, url) if text_of(frame) else ():
            text = item.text if isinstance(item, Passage) else _all_text([item]) if isinstance(item, Grid) else ""
            text = _COPYRIGHT.sub("", text).strip()
            words = item.words if isinstance(item, Passage) and "wa.me/" not in text else text
            if not (text and (_CONTACT.search(words) or PRICE.search(words))):
                label = text if len(text) <= 40 and "://" not in text else ""
            elif _letters(text) not in shown:
                lines += filter(None, (label, text))
                label, shown = "", shown + _letters(label + text)
    return lines


def _all_text(blocks: list[Block]) -> str:
    return "\n".join(
        "\n".join(" ".join(line.texts) for line in block.sheet.lines) if isinstance(block, Grid) else block.text
        for block in blocks
    )


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))
