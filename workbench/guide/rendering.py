"""Turns the guide's Markdown, one file for each language, into the parts of its page."""

import re
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.templatetags.static import static
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from markdown_it import MarkdownIt

_FOLDER = Path(__file__).parent
_STATIC_FOLDER = "../static/"  # As the files link to it, so that their pictures also show in the repository.


@dataclass(frozen=True)
class Section:
    title: str
    anchor: str
    html: SafeString


@dataclass(frozen=True)
class Guide:
    title: str
    introduction: SafeString
    sections: list[Section]


def source_of(language: str) -> Path:
    return _FOLDER / f"{language if language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE}.md"


def render_guide(language: str) -> Guide:
    text = source_of(language).read_text(encoding="utf-8")
    opening, *sections = (_section(part) for part in re.split(r"^##? ", text, flags=re.MULTILINE)[1:])
    return Guide(opening.title, opening.html, sections)


def _section(text: str) -> Section:
    title, _, body = text.partition("\n")
    parser = MarkdownIt("commonmark", {"html": False})
    tokens = parser.parse(body)
    for image in (child for token in tokens for child in token.children or () if child.type == "image"):
        image.attrs["src"] = static(str(image.attrs["src"]).removeprefix(_STATIC_FOLDER))
    return Section(title, slugify(title), mark_safe(parser.renderer.render(tokens, parser.options, {})))
