"""The staff's guide says the same in each language, with the admin's own words."""

import re

import pytest
from babel.messages.pofile import read_po
from django.conf import settings
from django.test import Client
from django.urls import reverse

from workbench.guide.views import guide_path, render_guide

pytestmark = pytest.mark.one_database

PICTURE = r"!\[(.*?)\]\((.*?)\)"


def text_of(language):
    return guide_path(language).read_text(encoding="utf-8")


def buttons_in(language):
    return re.findall(r"\*\*(.+?)\*\*", text_of(language))


@pytest.mark.parametrize(("language", "step"), [("en", "<strong>Take it<"), ("pt-br", "<strong>Assumir<")])
def test_any_member_of_staff_reads_it_in_their_language_with_its_contents_and_pictures(sign_in, language, step):
    reader = sign_in()
    page = reader.get(reverse("workbench:guide"), headers={"Accept-Language": language}).text

    assert step in page
    anchors = re.findall(r'<section id="(.+?)"', page)
    assert len(set(anchors)) == text_of(language).count("\n## ")
    assert all(f'href="#{anchor}"' in page for anchor in anchors)

    pictures = re.findall(PICTURE, text_of(language))
    addresses = re.findall(rf'<img src="(\S+/{language}/\S+)" alt="[^"]+"', page)
    files = [(guide_path(language).parent / link).resolve() for _, link in pictures]
    assert sorted(files) == sorted(files[0].parent.iterdir())
    for address, file in zip(addresses, files, strict=True):
        served = reader.get(address)
        assert (served["Content-Type"], served.getvalue()) == ("image/webp", file.read_bytes())


def test_it_is_for_staff_only(hotel):
    assert Client().get(reverse("workbench:guide")).url.startswith(reverse("admin:login"))


def test_both_languages_have_the_same_sections_steps_and_pictures():
    def outline(language):
        return [re.findall(r"<\w+|\w+\.webp", section.html) for section in render_guide(language).sections]

    assert outline("en") == outline("pt-br")


def test_each_name_in_bold_is_the_admins_own_and_the_same_button_in_both_languages():
    with (settings.LOCALE_PATHS[0] / "pt_BR/LC_MESSAGES/django.po").open("rb") as file:
        catalogue = {(entry.id.lower(), entry.string.lower()) for entry in read_po(file) if not entry.pluralizable}
    names = list(zip(buttons_in("en"), buttons_in("pt-br"), strict=True))

    assert names
    assert [pair for pair in names if (pair[0].lower(), pair[1].lower()) not in catalogue] == []
