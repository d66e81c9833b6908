"""Word files, pages and text: what becomes a heading, what is left out, and what is refused."""

import io
import json
import random
import re
import zipfile

import openpyxl
import pytest
from PIL import Image

from plumbing.documents.blocks import DocumentError, Grid, Heading
from plumbing.documents.docx import read_docx
from plumbing.documents.html import page_links
from plumbing.documents.reader import LARGEST_DOCUMENT, read_document
from plumbing.documents.text import read_text
from plumbing.spreadsheets.reader import read_sheet
from plumbing.spreadsheets.sheet import SpreadsheetError

pytestmark = pytest.mark.one_database

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = (
    '<w:style w:styleId="Ttulo1"><w:name w:val="Título 1"/></w:style>'
    '<w:style w:styleId="Mine"><w:basedOn w:val="Ttulo1"/></w:style>'
    '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Sumrio1"><w:name w:val="toc 1"/></w:style>'
)
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    '<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    '<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1.%2)"/></w:lvl>'
    '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(*body):
    def part(xml):
        return f'<w:root xmlns:w="urn:word" xmlns:r="{RELATIONS}">{xml}</w:root>'

    def relation(kind, target, mode="Internal"):
        return f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}" TargetMode="{mode}"/>'

    parts = {
        "styles": STYLES,
        "numbering": NUMBERING,
        "footnotes": f'<w:footnote w:id="1">{p("Not in May")}</w:footnote>',
    }
    own = "".join(relation(name, f"{name}.xml") for name in parts) + relation(
        "link", "https://a.example/map", "External"
    )
    return zipped(
        {
            "_rels/.rels": part(relation("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": part(own),
            "word/document.xml": part(f"<w:body>{''.join(body)}</w:body>"),
            **{f"word/{name}.xml": part(xml) for name, xml in parts.items()},
        }
    )


def r(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def p(*runs, style="", depth=None):
    look = f'<w:pStyle w:val="{style}"/>' if style else ""
    look += "" if depth is None else f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(run if run[0] == '<' else r(run) for run in runs)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell if cell[0] == '<' else p(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def outline(document):
    return [
        [[cell.text for cell in line.cells] for line in block.sheet.lines]
        if isinstance(block, Grid)
        else f"# {block.text}"
        if isinstance(block, Heading)
        else block.text
        for block in document.blocks
    ]


def text(content, encoding=""):
    content = content.encode() if isinstance(content, str) else content
    return read_text(content, language="en", name="", url="https://a.example/", encoding=encoding)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ([p("Pets 3", style="Sumrio1"), p("Pets", style="Mine"), p("Small ones.")], ["# Pets", "Small ones."]),
        ([p(r("Pets", '<w:sz w:val="32"/>')), p("Only small ones.")], ["# Pets", "Only small ones."]),
        ([p(r("Delays:", "<w:b/>"), " We wait fifteen minutes.")], ["# Delays", "We wait fifteen minutes."]),
        ([p("One", depth=0), p("Two", depth=1), p("Three", depth=0)], ["4. One\n  4.a) Two\n5. Three"]),
        (
            [p("Now ", r("$1", "<w:vanish/>"), r("$2", '<w:rStyle w:val="Old"/>'), f"<w:del>{r('$3')}</w:del>", "$4")],
            ["Now $4"],
        ),
        (
            [p(f'<w:hyperlink r:id="link">{r("Map")}</w:hyperlink>', '<w:r><w:footnoteReference w:id="1"/></w:r>')],
            ["Map (https://a.example/map) (Not in May)"],
        ),
        ([p("Open.", f"<w:r><w:pict><w:txbxContent>{p('Box.')}</w:txbxContent></w:pict></w:r>")], ["Open.", "Box."]),
        ([table(["No smoking."])], ["No smoking."]),
        (
            [
                table(
                    ['<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + p("Suite"), "$1"],
                    ["<w:tcPr><w:vMerge/></w:tcPr>", "$2"],
                    [p(r("Hut", "<w:strike/>")), "$3"],
                )
            ],
            [[["Suite", "$1"], ["Suite", "$2"]]],
        ),
    ],
)
def test_word(body, expected):
    assert outline(read_docx(docx(*body))) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("*Preços*\nCorte ..... R$ 50\nBarba ... R$ 30", ["# Preços", [["Corte", "R$ 50"], ["Barba", "R$ 30"]]]),
        ("P: Aceita pix\nR: Sim, ~5%~ 3% off.", ["# Aceita pix", "Sim, 3% off."]),
        ("Onde fica?\nR. das Flores, 12", ["# Onde fica?", "R. das Flores, 12"]),
        ("Abrimos cedo, às 8h.\nFechamos tarde, às 22h.", ["Abrimos cedo, às 8h.\nFechamos tarde, às 22h."]),
        ("Corte R$ 50,00\nBarba R$ 30,00", ["Corte R$ 50,00\nBarba R$ 30,00"]),
        ("Item,Preço\nCorte,50\nBarba,30", [[["Item", "Preço"], ["Corte", "50"], ["Barba", "30"]]]),
        ("ROOMS\nName\tLow\tHigh\nSuite\t\t$9", ["# ROOMS", [["Name", "Low", "High"], ["Suite", "", "$9"]]]),
        ("# Beds\n\n2*3*4 m, ~~$9~~ $8\n\n10. a\n20. b", ["# Beds", "2*3*4 m, $8\n10. a\n20. b"]),
        ("<body><nav>Home</nav><div id=cookies>We use cookies</div><p><del>$9</del> $8<p hidden>$7", ["$8"]),
        ("<h1>A</h1><details><summary>Pets</summary>No.</details><p>Bye.", ["# A", "# Pets", "No.", "# A", "Bye."]),
        ("<div><button aria-controls=x>Pets</button></div><div id=x hidden>No.</div>", ["# Pets", "No."]),
        ("<p>Now\x0b<del>$9</del>&#11;$8", ["Now $8"]),
        ("<p>Nail clip<span class=badge>£12</span> at Pet<b>Co</b>", ["Nail clip £12 at PetCo"]),
        ("<div><button data-bs-target=#x>Cats</button></div><div id=x>£95</div>", ["# Cats", "£95"]),
        (
            "<div id=WIX_ADS>Made with Wix</div><p>Hi.</p><div class=sharedaddy>Share this</div>"
            "<aside><h2>Recent posts</h2><a href=/a>Summer</a></aside><aside>Closed on Mondays.</aside>"
            "<div class=modal><h5>Subscribe</h5><form></form></div>",
            ["Hi.", "Closed on Mondays."],
        ),
        (
            "<html lang=pt-BR><p>Oi.</p><footer>Rua Azul, 12</footer>",
            ["Oi.", "# Endereço, horários e contato", "Rua Azul, 12"],
        ),
        ("[1/3/30, 14:32] Ana: Bolo R$ 85\n[14:33, 01/03/2030] Ana: Torta R$ 9", ["Bolo R$ 85", "Torta R$ 9"]),
        ("<dl><dt>Pets?<dd>No.</dl>", ["# Pets?", "No."]),
        (
            "<div><p>R$ 9<sup>90</sup><h3>Basic</h3></div><div><p>R$ 19<i class=cents>50</i><h3>Top</h3></div>",
            ["# Basic", "R$ 9,90", "# Top", "R$ 19,50"],
        ),
        ("<table><tr><td rowspan=2>Yoga<td>$1<tr><td>$2</table>", [[["Yoga", "$1"], ["Yoga", "$2"]]]),
        ("<table><tr><td><h2>Pets</h2>No.</table></html><p>Late.", ["# Pets", "No.", "Late."]),
        (
            "<p>Hi.</p><footer><p>12 High Street Leeds<p>© 2030 Gym</footer>",
            ["Hi.", "# Address, hours and contact", "12 High Street Leeds"],
        ),
    ],
)
def test_text_and_pages(content, expected):
    assert outline(text(content)) == expected


def test_a_question_declared_for_search_engines_is_kept_once():
    questions = [{"name": name, "acceptedAnswer": {"text": "<p>Yes.</p>"}} for name in ("Pets?", "Pool?")]
    page = f'<script type="application/ld+json">{json.dumps(questions)}</script><h2>Pets?</h2><p>No.'
    assert outline(text(page)) == ["# Pets?", "No.", "# Pool?", "Yes."]


def test_a_page_is_read_in_the_encoding_that_it_declares():
    assert outline(text("<p>Ação – €5".encode("cp1252"), "ISO-8859-1")) == ["Ação – €5"]
    assert outline(text("<meta charset=iso-8859-2><p>Łódź".encode("iso-8859-2"))) == ["Łódź"]


def test_a_page_that_needs_javascript_says_so():
    with pytest.raises(DocumentError, match="only with JavaScript"):
        text("<html><div id=root>Loading…</div><script src=app.js></script>")


def test_links():
    page = b'<base href="/b/"><nav><a href="c#d"></a></nav><a href="http://[x"></a><a href="tel:1"></a>'
    assert page_links(page, "https://a.example/") == ["https://a.example/b/c"]
    assert page_links(b"", "https://a.example/") == page_links(b"\xff\x00<!--", "https://a.example/") == []


def picture():
    Image.new("RGB", (1, 1)).save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" \n", "empty"),
        (lambda: b"x" * (LARGEST_DOCUMENT + 1), "larger than 20 MB"),
        (lambda: b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"), "Save it as Word"),
        (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"), "password"),
        (lambda: zipped({"content.xml": "", "mimetype": "application/vnd.oasis.opendocument.text"}), "Save it as Word"),
        (lambda: zipped({"Index/Document.iwa": ""}), "Pages"),
        (lambda: zipped({"_rels/.rels": "", "word/document.xml": b" " * 65 * 1024**2}), "Once unpacked"),
        (lambda: docx(p("Hello"))[:-30], "damaged"),
        (picture, "picture"),
    ],
)
def test_a_refusal_names_its_cause(make, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document(make(), language="en")


def test_a_word_file_is_read_as_a_document_and_not_as_a_spreadsheet():
    assert outline(read_document(docx(p("Hello")), language="en", name="wrong.xlsx")) == ["Hello"]
    with pytest.raises(SpreadsheetError, match="Add knowledge"):
        read_sheet(docx(p("Hello")), language="en")


def test_every_sheet_of_a_workbook_is_read():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Cut", "$5"])
    workbook.create_sheet("More").append(["Shave", "$3"])
    workbook.save(buffer := io.BytesIO())
    assert outline(read_document(buffer.getvalue(), language="en")) == [[["Cut", "$5"]], [["Shave", "$3"]]]


# Ways to write a heading, a sentence and two rows, and how to read the result.
WRITERS = {
    "word": (
        [lambda t: p(t, style="Ttulo1"), lambda t: p(r(t, "<w:b/>")), lambda t: p(t.upper()), lambda t: p(f"{t}?")],
        [p, lambda t: p(t) + p(r("R$ 1,00", "<w:strike/>"))],
        lambda a, b: table(["One", a], ["Two", b]),
        lambda parts: read_docx(docx(*parts)),
    ),
    "page": (
        ["<h2>{}</h2>".format, "<p><b>{}</b></p>".format, "<div>{}?</div>".format],
        ["<p>{}</p>".format, "<ul><li>{} <s>R$ 1,00</s></ul>".format],
        "<table><tr><td>One<td>{}<tr><td>Two<td>{}</table>".format,
        lambda parts: text("".join(parts)),
    ),
    "markdown": (
        ["## {}".format, "**{}**".format],
        [str, "- {}".format],
        "| One | {} |\n|---|---|\n| Two | {} |".format,
        lambda parts: text("\n\n".join(parts)),
    ),
    "text": (
        [str.upper, "*{}*".format, "{}\n=====".format, "P: {}?".format],
        [str, "- {}".format],
        "One ..... {}\nTwo ..... {}".format,
        lambda parts: text("\n\n".join(parts)),
    ),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_every_figure_comes_out_once_under_its_heading(kind):
    headings, sentences, rows, read = WRITERS[kind]
    for seed in range(40):
        chance, parts, expected = random.Random(seed), [], []
        for title in chance.sample(["Parking", "Late arrivals", "Children", "Breakfast", "Pets and fees"], 4):
            parts.append(chance.choice(headings)(title))
            for _ in range(chance.randint(1, 3)):
                a, b = (f"R$ {chance.randint(2, 999)},{chance.randint(10, 99)}" for _ in "ab")
                sentence = f"It costs {a}, or, in summer, {b}."
                parts.append(chance.choice(sentences)(sentence) if chance.random() < 0.7 else rows(a, b))
                expected += [(title.lower(), a), (title.lower(), b)]
        found, title = [], ""
        for block in map(str, outline(read(parts))):
            title = block.strip("# ?").lower() if block.startswith("#") else title
            found += [(title, figure) for figure in re.findall(r"R\$ \d+,\d\d", block)]
        assert found == expected, seed


def test_the_footer_is_titled_in_the_language_of_the_inbox():
    page = read_text(b"<p>Oi.</p><footer>Rua Azul, 12</footer>", language="pt", name="", url="", encoding="")
    assert outline(page)[1] == "# Endereço, horários e contato"
