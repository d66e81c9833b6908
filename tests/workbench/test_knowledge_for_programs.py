"""`roteiro knowledge import` and the API's route."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client

from benchmarks.stage.stand_in import Answer
from conversations.api_keys import create_api_key
from conversations.models import Inbox
from plumbing.documents.blocks import Document, Paragraph
from plumbing.sites.pages import Page
from scenarios.knowledge.importing.sources import language_of
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, KnowledgeSource, Table
from tests.scenarios.knowledge.helpers import workbook
from tests.support.sites import csv_file, html, running_site

pytestmark = pytest.mark.usefixtures("parse_in_process")

PRICES = "Service,Price\nCut,$30\nShave,$20\n"


@pytest.fixture
def run(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(source, *words, text=None, base="salon"):
        if text is not None:
            (tmp_path / source).write_text(text)
        call_command("knowledge", "import", source, "--base", base, *words, stdout=(printed := io.StringIO()))
        return printed.getvalue()

    return run


def cells():
    return [row["cells"] for row in Table.objects.get().rows]


def finished(hotel, answer):
    assert answer.status_code == 202, answer.json()
    assert answer.json()["status"] == "running"
    hotel.wait()
    return hotel.api(answer["Location"].partition("/api/v1/")[2]).json()


def test_the_command_creates_the_base_but_not_on_a_dry_run(run):
    assert "2 added" in run("prices.csv", "--dry-run", text=PRICES)
    assert not KnowledgeBase.objects.filter(slug="salon").exists()
    assert not KnowledgeSource.objects.exists()
    assert "added     Cut" in run("prices.csv")
    assert cells() == [["Cut", "$30"], ["Shave", "$20"]]
    assert "0 added, 0 changed, 0 removed, 2 unchanged" in run("prices.csv")
    assert KnowledgeChange.objects.count() == 1


def test_the_command_keeps_staffs_edits_unless_told(run):
    run("faq.csv", text="Question,Answer\nDogs?,Welcome.\n")
    (dogs := Article.objects.filter(question="Dogs?")).update(answer="Small ones only.")
    assert "kept      Dogs?" in run("faq.csv", text="Question,Answer\nDogs?,Never.\n")
    assert dogs.get().answer == "Small ones only."
    run("faq.csv", "--overwrite-edits")
    assert dogs.get().answer == "Never."


def test_the_command_prints_contradictions(run):
    run("prices.csv", text=PRICES)
    assert "Contradiction: " in run("offers.csv", text="Service,Price\nCut,$35\n")


def test_an_ambiguous_date_needs_its_order(run):
    with pytest.raises(CommandError, match="--date-order"):
        run("offers.csv", text="Service,Price,Valid until\nCut,$25,01/02/2040\n")
    assert not KnowledgeBase.objects.filter(slug="salon").exists()
    run("offers.csv", "--date-order", "day_first")
    assert Table.objects.get().rows[0]["valid_until"] == "2040-02-01"


def test_a_base_with_no_inbox_reads_dates_as_the_documents_language_does():
    text = "Você não paga nada pela avaliação, e também temos estacionamento para os nossos clientes."
    assert language_of(KnowledgeBase(), [Page("", Document(blocks=[Paragraph(text)]))]) == "pt"


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [
        (["prices.pdf"], {}, "Cannot read prices.pdf"),
        (["."], {}, "Cannot read ."),
        (["ftp://files/a"], {}, "not a web address"),
        (["empty.txt"], {"text": ""}, "Nothing was imported"),
        (["a.csv", "--keep-in-step"], {"text": PRICES}, "Only an address"),
        (["a.csv"], {"text": PRICES, "base": "my salon"}, "--base"),
        (["a.csv"], {"text": PRICES, "base": ""}, "--base"),
    ],
)
def test_bad_input_to_the_command_names_its_cause(run, words, options, cause):
    before = KnowledgeBase.objects.count()
    with pytest.raises(CommandError, match=cause):
        run(*words, **options)
    assert KnowledgeBase.objects.count() == before


def test_the_command_reads_a_private_site_and_loses_nothing_to_a_failing_page(run):
    with running_site() as site:
        site.pages = {"/": html("Salon", "We open at 9.", "/hair"), "/hair": html("Hair", "Any style.", "/cuts")}
        site.pages["/cuts"] = html("Cuts", "A cut is $30.")
        run(site.url)
        site.pages["/hair"] = Answer(503)
        with pytest.raises(CommandError, match="could not be read"):
            run(site.url)
        with pytest.raises(CommandError, match="not on the public internet"):
            run(site.url, "--keep-in-step")
    assert Article.objects.filter(answer="A cut is $30.").exists()


def test_the_route_imports_a_file_a_text_and_an_address(hotel, site):
    hotel.key = create_api_key(name="sync", scopes=["knowledge:write"])
    form, key = {"file": SimpleUploadedFile("prices.csv", PRICES.encode())}, {"Authorization": f"Bearer {hotel.key}"}
    status = finished(hotel, Client().post("/api/v1/knowledge/salon/imports", form, headers=key))
    assert (status["status"], status["result"]["added"], status["error"]) == ("done", ["Cut", "Shave"], None)

    newer = {"name": "prices.csv", "text": PRICES.replace("30", "35")}
    status = finished(hotel, hotel.api("knowledge/salon/imports", {**newer, "dry_run": True}))
    assert (status["result"]["changed"], cells()[0]) == (["Cut"], ["Cut", "$30"])
    finished(hotel, hotel.api("knowledge/salon/imports", newer))
    assert cells()[0] == ["Cut", "$35"]

    site.pages = {"/faq.csv": csv_file("Question,Answer\nDogs?,Welcome.\n")}
    finished(hotel, hotel.api("knowledge/salon/imports", {"url": f"{site.url}/faq.csv", "keep_in_step": True}))
    assert Article.objects.get(question="Dogs?").source.keep_in_step


def test_the_route_reads_no_private_address(hotel):
    with running_site() as site:
        status = finished(hotel, hotel.api("knowledge/hotel/imports", {"url": site.url}))
    assert (status["status"], status["error"]["code"], site.requests) == ("failed", "not_imported", [])
    assert "not on the public internet" in status["error"]["message"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 400, "Give one of"),
        ({"url": "my site"}, 400, "url: This is not a web address"),
        ({"text": "Hello"}, 400, "name: "),
        ({"text": "Hello", "name": "a", "keep_in_step": True}, 400, "Only an address"),
        ({"text": "Hello", "name": "a", "dry_run": True}, 404, "a dry run creates none"),
        ({"text": "x" * 5_000_000, "name": "a"}, 413, "Send it as a file"),
    ],
)
def test_a_bad_request_names_its_cause_and_creates_nothing(hotel, body, status, cause):
    answer = hotel.api("knowledge/salon/imports", body)
    assert answer.status_code == status
    assert cause in answer.json()["error"]["message"]
    assert not KnowledgeBase.objects.filter(slug="salon").exists()


def test_a_limited_key_reaches_only_a_base_that_no_other_inbox_uses(hotel):
    body = {"name": "prices.csv", "text": PRICES}
    hotel.key = create_api_key(name="sync", scopes=["knowledge:write"], inboxes=[hotel.inbox])
    status = finished(hotel, hotel.api("knowledge/hotel/imports", body))
    assert hotel.api("knowledge/new/imports", body).json()["error"]["code"] == "inbox_not_allowed"
    shared = {"agent": hotel.inbox.agent, "default_scenario": hotel.inbox.default_scenario}
    Inbox.objects.create(slug="annex", name="Annex", **shared).knowledge.set(hotel.inbox.knowledge.all())
    assert hotel.api("knowledge/hotel/imports", body).status_code == 403
    assert hotel.api(f"knowledge/hotel/imports/{status['id']}").status_code == 403


def test_a_base_with_no_inbox_spells_numbers_and_names_columns_as_the_document_would(run, tmp_path):
    rows = [["Serviço", "Preço"], ["Freio", (1450.5, '"R$" #,##0.00')]]
    (tmp_path / "a.xlsx").write_bytes(workbook(Lista=rows))
    run("a.xlsx")
    assert cells() == [["Freio", "R$ 1.450,50"]]
    run("b.txt", text="Pudim com calda ..... R$ 18\nTorta na caixa ..... R$ 20", base="doces")
    assert Table.objects.get(knowledge_base__slug="doces").columns == ["Item", "Preço"]
