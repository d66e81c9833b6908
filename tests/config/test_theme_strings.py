"""The theme ships no translations, so each string of its templates is either in our catalogue or never shown."""

from pathlib import Path

import unfold
from django.utils.translation import trans_real

from tests.test_translations import source_strings

# Of features that are switched off or unused, or in templates that ours replace.
NEVER_SHOWN = {
    "Add row",
    "All applications",
    "Click to download",
    "Forgotten your password or username?",
    "Image preview",
    "More actions",
    "No results found",
    "Record picture",
    "Reset filters",
    "Run",
    "Select all rows",
    "Submit",
    "This item will be deleted.",
    "This page yielded into no results. Create a new item or reset your filters.",
}


def test_every_string_that_the_theme_shows_is_translated():
    catalogue = trans_real.translation("pt-br")._catalog
    strings = {text for _context, text in source_strings(Path(unfold.__file__).parent / "templates")}
    untranslated = {text.strip() for text in strings if not (catalogue.get(text) or catalogue.get((text, 0)))}
    assert untranslated - NEVER_SHOWN == set(), "Add them to config/theme_strings.py."
