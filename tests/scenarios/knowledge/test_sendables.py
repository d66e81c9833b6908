"""The pages of a base's files and places, and what keeps them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from plumbing.files import read_file
from plumbing.models import StoredFile
from scenarios.knowledge.coordinates import parse_coordinates
from scenarios.models import KnowledgeChange, KnowledgeFile, Place
from tests.support.sendables import PDF, add_file, add_place
from tests.workbench.admin.pages import words
from workbench.configuration.dump import dump_configuration
from workbench.configuration.load import load_configuration

ADD = "admin:scenarios_knowledgefile_add"


@pytest.fixture
def base(hotel):
    return hotel.inbox.knowledge.get()


def save(staff, base, url=None, content=PDF, **fields):
    upload = {"upload": SimpleUploadedFile("scan.pdf", content)} if content else {}
    data = {"title": "Cardápio", "knowledge_base": base.pk, **upload, **fields}
    return staff.post(url or reverse(ADD), data, follow=True)


def undo(staff):
    return staff.post(reverse("admin:scenarios_knowledgebase_undo", args=[KnowledgeChange.objects.first().pk]))


def test_a_file_is_added_replaced_and_brought_back_by_undo(hotel, boss, base):
    page = words(save(boss, base, content=PDF + b" " * 5_000_000))
    assert "Undo" in page
    assert "The bot cannot send this yet" in page
    first = KnowledgeFile.objects.get()
    url = reverse("admin:scenarios_knowledgefile_change", args=[first.pk])
    save(boss, base, url, content=None, description="De hoje")
    assert KnowledgeFile.objects.values_list("file", "description").get() == (first.file_id, "De hoje")
    save(boss, base, url)
    assert read_file(KnowledgeFile.objects.get().file.uid) == PDF
    hotel.wait(2 * 3600)
    assert "scan.pdf" in words(boss.get(reverse("admin:scenarios_knowledgebase_changes")))
    undo(boss)
    assert len(read_file(KnowledgeFile.objects.get().file.uid)) > 5_000_000

    KnowledgeChange.objects.all().delete()
    hotel.wait(120)
    assert list(StoredFile.objects.all()) == [first.file]


def test_a_deleted_base_comes_back_with_its_files_and_places(hotel, boss, base):
    add_file(base, "Cardápio"), add_place(base, "Hotel")
    boss.post(reverse("admin:scenarios_knowledgebase_delete", args=[base.pk]), {"post": "yes"})
    hotel.wait(2 * 3600)
    assert not KnowledgeFile.objects.exists()
    undo(boss)
    assert (read_file(base.files.get().file.uid), base.places.get().title) == (PDF, "Hotel")


def test_a_form_with_a_mistake_keeps_its_upload(boss, base):
    add_file(base, "cardapio")
    refused = save(boss, base)
    assert "already in use" in words(refused)
    assert "has been received" in words(refused)
    save(boss, base, content=None, title="Bebidas", stored=refused.context["adminform"].form["stored"].value())
    assert read_file(base.files.get(title="Bebidas").file.uid) == PDF


def test_a_bad_or_missing_file_is_explained(boss, base):
    other = add_file(base, "Outro").file
    assert "not accepted" in words(save(boss, base, content=b"MZ\x90\x00\x03\x00"))
    assert "Choose a file" in words(save(boss, base, content=None))
    assert "Choose a file" in words(save(boss, base, content=None, stored=str(other.uid)))
    assert base.files.count() == 1


def test_a_place_needs_coordinates(boss, base):
    url = reverse("admin:scenarios_place_add")
    assert "no coordinates" in words(save(boss, base, url, None, position="https://maps.app.goo.gl/abc"))
    save(boss, base, url, None, position="(-22,7392, -45,5917)")
    assert Place.objects.get().coordinates == (-22.7392, -45.5917)


@pytest.mark.parametrize(
    ("text", "coordinates"),
    [
        ("-22.7392,-45.5917", (-22.7392, -45.5917)),
        ("https://www.google.com/maps/place/X/@-22.1,-45.1,17z/data=!3d-22.7392!4d-45.5917", (-22.7392, -45.5917)),
        ("https://maps.apple.com/?ll=38.71%2C-9.14", (38.71, -9.14)),
        ("https://www.google.com/maps/@-22.1,-45.1,17z", None),
        ("122.7, 45.5", None),
        ("Rua 7, 120", None),
    ],
)
def test_coordinates_are_read_only_where_they_are_the_places(text, coordinates):
    assert parse_coordinates(text) == coordinates


def test_loading_a_dump_leaves_files_and_places_alone(base):
    add_file(base, "Cardápio"), add_place(base, "Hotel")
    load_configuration(dump_configuration().replace("240,00", "250,00").encode(), now=timezone.now(), force=True)
    assert base.articles.filter(answer__contains="250,00").exists()
    assert (read_file(base.files.get().file.uid), base.places.count()) == (PDF, 1)
