"""The catalogues keep up with the source. After changing a string: `make messages`, translate, and run it again."""

import io
import re
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[1]
FOLDERS = ["config", "workbench", "connectors", "conversations", "scenarios", "guardrails", "plumbing", "templates"]
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}
READ_BY_CUSTOMERS = [
    "conversations/agents/faq.py",
    "conversations/engine/notices.py",
    "conversations/groups/speakers.py",
    "conversations/hours/article.py",
    "conversations/scheduled/follow_ups.py",
    "conversations/scheduled/opt_out.py",
    "connectors/webchat/pages.py",
    "connectors/webchat/templates/webchat/page.html",
    "workbench/setup/questions.py",
]
STAFF_ONLY = {
    "No model: quotes the knowledge base",
    "The customer asked not to get reminders",
    "The customer wants reminders again",
}


def source_strings(*places):
    found = set()
    for place in map(ROOT.joinpath, places):
        assert place.exists(), place
        for path in [place, *place.rglob("*")]:
            if path.suffix not in (".py", ".html"):
                continue
            source = path.read_text(encoding="utf-8")
            if path.suffix == ".html":
                # Django turns a template into calls with filler between them, which must not look like indentation.
                source = re.sub(r"(?m)^\s+", "", templatize(source))
            for _line, text, _comments, context in extract("python", io.BytesIO(source.encode()), KEYWORDS):
                found.add((context, text if isinstance(text, str) else text[0]))
    return found


def catalogue(language, extension="po"):
    with (ROOT / f"config/locale/{language}/LC_MESSAGES/django.{extension}").open("rb") as file:
        messages = read_po(file) if extension == "po" else read_mo(file)
    translations = {}
    for message in messages:
        forms = list(message.string) if message.pluralizable else [message.string]
        if message.id and all(forms) and not message.fuzzy:
            context = message.context.decode() if isinstance(message.context, bytes) else message.context
            translations[context, message.id[0] if message.pluralizable else message.id] = forms
    return translations


def test_portuguese_has_every_string_and_no_other():
    source, translated = source_strings(*FOLDERS), catalogue("pt_BR").keys()
    assert source - translated == set(), __doc__
    assert translated - source == set(), __doc__


def test_spanish_has_every_string_that_customers_read():
    assert {text for _context, text in source_strings(*READ_BY_CUSTOMERS) - catalogue("es").keys()} <= STAFF_ONLY


@pytest.mark.parametrize("language", ["pt_BR", "es"])
def test_translations_keep_their_placeholders(language):
    def placeholders(text):
        return set(re.findall(r"%\(\w+\)[a-z]|%[sd%]|\{\w*\}", text))

    with (ROOT / f"config/locale/{language}/LC_MESSAGES/django.po").open("rb") as file:
        for message in filter(lambda message: message.id, read_po(file)):
            pairs = (
                zip(message.id, message.string, strict=True) if message.pluralizable else [(message.id, message.string)]
            )
            for text, translation in pairs:
                assert placeholders(translation) == placeholders(text), text


@pytest.mark.parametrize("language", ["pt_BR", "es"])
def test_the_compiled_catalogue_is_current(language):
    assert catalogue(language, "mo") == catalogue(language), __doc__
