import pytest

from benchmarks.stage.stand_in import Answer
from plumbing.documents.blocks import Document, DocumentError, Grid, Heading, Paragraph
from plumbing.sites import client, fetching, google
from plumbing.sites.addresses import Scope, normalize_address, page_key
from plumbing.sites.fetching import fetch_documents
from plumbing.sites.google import google_download_address
from plumbing.sites.pages import Page, drop_repeated_blocks
from tests.support.sites import csv_file, html, redirect, running_site

pytestmark = [pytest.mark.one_database, pytest.mark.usefixtures("parse_in_process")]

PRICES = "Service,Price\nCut,$30\nShave,$20\n"
SHEETS = "https://docs.google.com/spreadsheets"


def fetch(url, **options):
    return fetch_documents(url, language="en", **options)


def requested(site):
    return [request.path for request in site.requests]


def notices(pages):
    return " ".join(notice for page in pages for notice in page.document.notices)


def robots(text):
    return Answer(200, text.encode(), {"Content-Type": "text/plain"})


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" Salon.example ", "https://salon.example/"),
        ("www.salon.example:8443/a?utm_source=x&p=2&fbclid=1", "https://www.salon.example:8443/a?p=2"),
        ("localhost:8000/faq", "http://localhost:8000/faq"),
        ("HTTP://salon.example/Preços", "http://salon.example/Preços"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, expected):
    assert normalize_address(typed) == expected


@pytest.mark.parametrize(
    "typed", ["", "my site", "ftp://a.example/", "mailto:a@a.example", "a@a.example", "http://[", "a.example:99999"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(DocumentError, match="not a web address"):
        normalize_address(typed)


def test_spellings_of_one_page_have_one_key():
    spellings = ["https://a.example/é/", "http://www.a.example/%C3%A9#top", "https://a.example/é/index.html?gclid=1"]
    assert len(set(map(page_key, spellings))) == 1
    assert page_key("https://a.example/?p=1") != page_key("https://a.example/?p=2")


def test_which_links_are_followed():
    scope = Scope("https://a.example/spa/")
    wanted = ["/spa", "/spa/prices.php", "/spa/?page=rules", "/spa/menu-2.0", "/uploads/2030/05/menu.pdf"]
    unwanted = ["/", "/space", "/spa/cart/", "/spa/wp-login.php", "/spa/feed", "/spa/a.JPG", "/spa/events/2030-05"]
    unwanted += ["/spa/a?add-to-cart=3", "/spa/calendário", "/spa/a.ics", ":8080/spa/a", ".other.example/spa/a.pdf"]
    assert [path for path in wanted + unwanted if scope.wants(f"http://www.a.example{path}")] == wanted


def test_a_site_is_read_through_its_links_and_sitemap_each_page_once(site):
    links = ["/prices#top", "/prices?utm_source=x", "/old", "/copy", "/cart", "/private", "/hidden", "/broken"]
    sitemap = f"<urlset><url><loc>{site.url}/rules</loc></url><url><loc>{site.url}/prices/</loc></url></urlset>"
    site.pages = {
        "/robots.txt": robots(f"User-agent: roteiro\nDisallow: /private\nSitemap: {site.url}/maps.xml"),
        "/maps.xml": Answer(200, f"<sitemapindex><loc>{site.url}/map.xml</loc></sitemapindex>".encode()),
        "/map.xml": Answer(200, sitemap.encode()),
        "/": html("Salon", "We open at 9.", *links),
        "/prices": html("Prices", "A cut is $30.", "/"),
        "/old": redirect("/prices"),
        "/hidden": redirect("/private/page"),
        "/copy": html("Prices", "A cut is $30. Print this.", head='<link rel="canonical" href="/prices">'),
        "/rules": html("Rules", "No dogs.", head='<link rel="canonical" href="/">'),
    }
    progress = []
    pages = fetch(site.url, on_progress=lambda done, total: progress.append(done <= total))
    assert [(page.url.removeprefix(site.url), page.has_failed) for page in pages] == [
        ("/", False),
        ("/prices", False),
        ("/rules", False),
        ("/broken", True),
    ]
    assert set(progress) == {True}
    assert len(requested(site)) == len(set(requested(site)))
    assert not {"/cart", "/private", "/private/page"} & set(requested(site))
    assert "does not allow them: 2" in notices(pages)
    assert "/broken was not read. There is no page" in notices(pages)
    assert all(request.headers["user-agent"].startswith("Roteiro (") for request in site.requests)


def test_a_private_address_is_only_the_operators_and_leads_to_no_other():
    with running_site() as own, running_site() as other:
        with pytest.raises(DocumentError, match="not on the public internet"):
            fetch(own.url)
        assert not own.requests
        own.pages = {
            "/robots.txt": robots(f"Sitemap: {other.url}/map.xml"),
            "/": html("Salon", "We open at 9.", f"{other.url}/a.pdf", "/away"),
            "/away": redirect(other.url),
            "/away.csv": redirect(other.url),
        }
        assert len(fetch(own.url, may_be_private=True)) == 1
        for path in ("/away", "/away.csv"):
            with pytest.raises(DocumentError, match="not on the public internet"):
                fetch(own.url + path, may_be_private=True)
    assert not other.requests


@pytest.mark.parametrize(
    ("answer", "problem"),
    [(robots("User-agent: *\nDisallow: /"), "does not let"), (Answer(503), "is failing"), (Answer(429), "is failing")],
)
def test_a_robots_file_that_forbids_or_fails_stops_the_fetch(site, answer, problem):
    site.pages = {"/robots.txt": answer}
    with pytest.raises(DocumentError, match=problem):
        fetch(site.url)
    assert requested(site) == ["/robots.txt"]


@pytest.mark.parametrize("answer", [Answer(403), redirect("/robots.txt")])
def test_an_unavailable_robots_file_allows_everything(site, answer):
    site.pages = {"/robots.txt": answer, "/export": csv_file(PRICES)}
    assert isinstance(fetch(f"{site.url}/export")[0].document.blocks[0], Grid)


def test_a_named_file_is_no_crawl(site):
    site.pages = {"/robots.txt": robots("User-agent: *\nDisallow: /"), "/Price%20list.csv": csv_file(PRICES)}
    [page] = fetch(f"{site.url}/Price list.csv")
    assert (page.document.title, requested(site)) == ("Price list", ["/Price%20list.csv"])


@pytest.mark.parametrize(
    ("path", "answer", "problem"),
    [
        ("/", Answer(404), "no page at this address"),
        ("/", Answer(500, b"<html>trace"), r"an error \(500\)"),
        ("/", redirect("/"), "never to a page"),
        ("/", redirect("/login"), "asks for a password"),
        ("/a.csv", redirect("/login"), "a web page and not the file"),
        ("/a.csv", csv_file("x" * 1001), "larger than"),
    ],
)
def test_a_failure_names_its_cause(site, monkeypatch, path, answer, problem):
    monkeypatch.setattr(client, "LARGEST_DOCUMENT", 1000)
    site.pages = {path: answer, "/login": html("Sign in", "Type your password.")}
    with pytest.raises(DocumentError, match=problem):
        fetch(site.url + path)


@pytest.mark.parametrize(
    ("module", "name", "value", "notice"),
    [
        (fetching, "MOST_PAGES", 1, "Only the first 1 pages"),
        (client, "MOST_BYTES", 10, "Reading stopped after"),
        (client.SiteClient, "is_out_of_time", True, "The site is slow"),
    ],
)
def test_a_cap_stops_the_fetch_and_is_said(site, monkeypatch, module, name, value, notice):
    monkeypatch.setattr(module, name, value)
    site.pages = {"/": html("Salon", "We open at 9.", "/more")}
    assert notice in notices(fetch(site.url))
    assert "/more" not in requested(site)


def test_only_what_every_page_repeats_is_kept_once():
    footer = [Heading("Find us", 2), Paragraph("1 High Street")]
    own = [
        [Heading("Salon", 1), Heading("Parking?", 2), Paragraph("Yes.")],
        [Heading("Cut", 1), Paragraph("$30"), Heading("For children?", 2), Paragraph("Yes.")],
        [Heading("Shave", 1), Paragraph("$30"), Heading("Hot towel?", 2), Paragraph("Yes.")],
    ]
    pages = drop_repeated_blocks([Page("", Document(blocks=blocks + footer)) for blocks in own])
    assert [page.document.blocks for page in pages] == [own[0] + footer, own[1], own[2]]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        (f"{SHEETS}/d/K-1/edit?usp=sharing", f"{SHEETS}/d/K-1/export?format=xlsx"),
        (f"{SHEETS}/u/1/d/K/edit?gid=0#gid=7", f"{SHEETS}/d/K/export?format=xlsx&gid=7"),
        (f"{SHEETS}/d/K/export?format=csv&gid=7", f"{SHEETS}/d/K/export?format=xlsx&gid=7"),
        (f"{SHEETS}/d/e/2PACX-1/pubhtml", f"{SHEETS}/d/e/2PACX-1/pub?output=xlsx"),
        (f"{SHEETS}/d/e/2P/pub?gid=7&single=true&output=csv", f"{SHEETS}/d/e/2P/pub?output=xlsx&gid=7&single=true"),
        (f"{SHEETS}/d/K/gviz/tq?tqx=out:csv&sheet=A", f"{SHEETS}/d/K/gviz/tq?tqx=out:csv&sheet=A"),
        (
            "https://docs.google.com/document/d/K/edit?tab=t.0",
            "https://docs.google.com/document/d/K/export?format=docx",
        ),
        ("https://drive.google.com/file/d/K/view?usp=sharing", "https://drive.google.com/uc?export=download&id=K"),
        ("https://docs.google.com/document/d/e/2P/pub", None),
        ("https://docs.google.com.a.example/spreadsheets/d/K/edit", None),
    ],
)
def test_google_links(link, expected):
    assert google_download_address(link) == expected


def test_a_shared_sheet_is_named_as_google_names_it(site, monkeypatch):
    monkeypatch.setattr(google, "DOCS", site.url)
    name = {"Content-Disposition": "attachment; filename=\"Preos.csv\"; filename*=UTF-8''Pre%C3%A7os.csv"}
    site.pages = {"/spreadsheets/d/K/export?format=xlsx&gid=7": redirect("/file"), "/file": csv_file(PRICES, **name)}
    [page] = fetch(f"{site.url}/spreadsheets/d/K/edit#gid=7")
    assert page.document.title == "Preços"


@pytest.mark.parametrize("answer", [Answer(401), redirect("/ServiceLogin")])
def test_a_sheet_that_is_not_shared_says_how_to_share_it(site, monkeypatch, answer):
    monkeypatch.setattr(google, "DOCS", site.url)
    site.pages = {"/spreadsheets/d/K/export?format=xlsx": answer, "/ServiceLogin": html("Sign in", "Use your account.")}
    with pytest.raises(DocumentError, match="Anyone with the link"):
        fetch(f"{site.url}/spreadsheets/d/K/edit")
