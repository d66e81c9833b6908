"""Names a source, and recognises a newer copy of one."""

import re
from collections.abc import Sequence
from urllib.parse import urldefrag

from plumbing.text import fold
from plumbing.url_secrets import mask_url
from scenarios.models import KnowledgeBase, KnowledgeSource

_ENDING = re.compile(r"\.[a-zA-Z][a-zA-Z\d]{1,7}$")
_MONTH = (
    "jan(?:eiro|uary)?|fe[vb](?:ereiro|ruary|rero)?|mar(?:[cç]o|ch|zo)?|a[bp]r(?:il)?|ma(?:io?|yo?)|jun(?:ho|e|io)?|"
    "jul(?:ho|y|io)?|a(?:go(?:sto)?|ug(?:ust)?)|se[tp](?:embro|tember|tiembre)?|o[uc]t(?:ubro|ober|ubre)?|"
    "nov(?:embro|ember|iembre)?|de[zc](?:embro|ember)?|enero|diciembre"
)
_VERSION = re.compile(
    r"\(\d{1,3}\)|\b(?:v|vers[aã]o|version|rev)\.? ?\d+(?:\.\d+)*\b|^(?:c[oó]pia de|copy of)\b"
    rf"|\b(?:(?:\d\d? (?:de )?)?(?:{_MONTH})(?:[ .-]| de )?20\d\d"
    r"|20\d\d(?:[ .-]?\d\d){0,5}|(?:\d\d?[ .-]){1,2}20\d\d|\d\d?[.-]\d\d?[.-]\d\d|\d{4}20\d\d)\b"
    r"|\b(?:final|c[oó]pia|copy|atualizad[oa]|updated|revisad[oa]|revised)\b",
    re.IGNORECASE,
)


def name_of_address(url: str) -> str:
    return mask_url(url).split("://")[-1].rpartition("@")[2].rstrip("/")[:240]


def title_of_file(name: str) -> str:
    """Without its ending, and without what differs from one copy to the next."""
    stem = _ENDING.sub("", name).replace("_", " ")
    return " ".join(_VERSION.sub(" ", stem).split()).strip(" .-–") or stem


def find_source(base: KnowledgeBase, *, name: str = "", url: str = "") -> KnowledgeSource:
    """The source of which this is a newer copy, or else a new one, which is not saved."""
    new = KnowledgeSource(knowledge_base=base, name=name[-240:] or name_of_address(url), url=url)
    return (older_copy(new, list(base.sources.in_use())) if base.pk else None) or new


def older_copy(new: KnowledgeSource, sources: Sequence[KnowledgeSource]) -> KnowledgeSource | None:
    alike = [source for source in sources if _identity(source) == _identity(new)]
    return max(alike, key=lambda source: (source.name == new.name, source.pk), default=None)


def _identity(source: KnowledgeSource) -> tuple[str, ...]:
    if source.url:
        page, fragment = urldefrag(source.url.split("://")[-1])
        host, _slash, path = page.partition("/")
        return host.lower().removeprefix("www."), path.rstrip("/"), fragment if "=" in fragment else ""
    return (" ".join(re.findall(r"\w+", fold(title_of_file(source.name)))),)
