"""Web pages."""

from urllib.parse import urldefrag, urljoin

from lxml import html

from plumbing.documents.blocks import Block, Document, Heading, Paragraph


def read_html(text: str) -> Document:
    root = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    blocks: list[Block] = []
    for element in root.iter("h1", "h2", "h3", "h4", "p", "li"):
        if words := " ".join(element.text_content().split()):
            blocks.append(Heading(words, int(element.tag[1])) if element.tag[0] == "h" else Paragraph(words))
    return Document(root.findtext(".//title") or "", blocks)


def page_links(content: bytes, url: str) -> list[str]:
    """The web addresses that the page links to, menus included: absolute, without fragments, each once, in order."""
    links = html.document_fromstring(content + b"<p>").iter("a")
    addresses = (urldefrag(urljoin(url, link.get("href", ""))).url for link in links)
    return list(dict.fromkeys(address for address in addresses if address.startswith(("http://", "https://"))))
