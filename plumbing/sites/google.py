"""Turns a link to a Google sheet, document or Drive file into the address from which it downloads."""

import re
from urllib.parse import urlsplit

DOCS = "https://docs.google.com"
DRIVE = "https://drive.google.com"

_ACCOUNT = r"(?:/u/\d+)?"
_EDITOR_PATH = re.compile(rf"(?:/a/[^/]+)?/(spreadsheets|document){_ACCOUNT}/d/(e/)?([\w-]+)")
_DRIVE_FILE = re.compile(rf"/file{_ACCOUNT}/d/([\w-]+)|/(?:open|uc)\?(?:.*&)?id=([\w-]+)")


def google_download_address(url: str) -> str | None:
    """None for any other address, and for a published document, which is an ordinary page.

    A sheet comes as Excel, which unlike CSV has every tab and marks hidden rows. A link to one tab gives that tab.
    """
    parts = urlsplit(url)
    if parts.hostname == urlsplit(DRIVE).hostname and (file := _DRIVE_FILE.match(f"{parts.path}?{parts.query}")):
        return f"{DRIVE}/uc?export=download&id={file[1] or file[2]}"
    if parts.hostname != urlsplit(DOCS).hostname or not (path := _EDITOR_PATH.match(parts.path)):
        return None
    kind, is_published, key = path.groups()
    if kind == "document":
        return None if is_published else f"{DOCS}/document/d/{key}/export?format=docx"
    if "/gviz/" in parts.path and "out:csv" in parts.query.replace("%3A", ":"):  # It may name its tab or cells.
        return f"{DOCS}{parts.path}?{parts.query}"
    tabs = re.findall(r"[?&#]gid=(\d+)", url)  # The fragment, which comes last, follows the tab in view.
    if is_published:
        return f"{DOCS}/spreadsheets/d/e/{key}/pub?output=xlsx" + (f"&gid={tabs[-1]}&single=true" if tabs else "")
    return f"{DOCS}/spreadsheets/d/{key}/export?format=xlsx" + (f"&gid={tabs[-1]}" if tabs else "")
