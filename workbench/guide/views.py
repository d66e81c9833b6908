"""The page of the guide, made from one Markdown file for each language."""

import re
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.templatetags.static import static
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.utils.translation import get_language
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


def guide_path(language: str) -> Path:
    return _FOLDER / f"{language if language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE}.md"


def render_guide(language: str) -> Guide:
    text = guide_path(language).read_text(encoding="utf-8")
    opening, *sections = (_section(part) for part in re.split(r"^##? ", text, flags=re.MULTILINE)[1:])
    return Guide(opening.title, opening.html, sections)


def _section(text: str) -> Section:
    title, _, body = text.partition("\n")
    parser = MarkdownIt("commonmark", {"html": False})
    tokens = parser.parse(body)
    for image in (child for token in tokens for child in token.children or () if child.type == "image"):
        image.attrs["src"] = static(str(image.attrs["src"]).removeprefix(_STATIC_FOLDER))
    return Section(title, slugify(title), mark_safe(parser.renderer.render(tokens, parser.options, {})))


def guide(request: HttpRequest) -> HttpResponse:
    """Open to all staff: it shows nothing of any inbox."""
    rendered = render_guide(get_language() or "en")
    context = {**admin.site.each_context(request), "title": rendered.title, "guide": rendered}
    return TemplateResponse(request, "admin/guide/page.html", context)
