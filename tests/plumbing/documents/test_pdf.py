import hashlib
import random
import zlib

import pytest
from pdfminer.arcfour import Arcfour
from pdfminer.pdfdocument import PDFStandardSecurityHandler

from benchmarks.pdf_files import rule, shade, text, write_pdf
from plumbing.documents.blocks import DocumentError, Grid, Heading, Paragraph
from plumbing.documents.pdf.reader import MOST_PAGES, read_pdf

pytestmark = pytest.mark.one_database

PICTURE = "q 500 0 0 700 40 60 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"


def read(*pages):
    return read_pdf(write_pdf(pages))


def outline(*pages):
    """A heading as "# text", a paragraph as its text, and a table as its rows."""

    def show(block):
        if isinstance(block, Grid):
            return [[cell.text for cell in line.cells] for line in block.sheet.lines]
        return f"{'#' * block.level} {block.text}" if isinstance(block, Heading) else block.text

    return list(map(show, read(*pages).blocks))


def row(y, *cells, xs=(50, 300, 400, 500), **style):
    return "".join(text(x, y, cell, **style) for x, cell in zip(xs, cells, strict=False) if cell)


def lines(x, y, *texts, **style):
    return "".join(text(x, y + 12 * index, words, **style) for index, words in enumerate(texts))


def test_headings_stand_out_by_size_weight_or_capitals():
    page = (
        text(50, 150, "Blue House", size=18)
        + text(50, 180, "Can I cancel?", font="Bold")
        + text(50, 192, "Yes, until the day before you arrive, at no cost at all.")
        + text(50, 220, "PAYMENT")
        + lines(50, 232, "• Cash", "• Cards, in up to 3 parts")
    )
    assert read(page).title == "Blue House"
    assert outline(page) == [
        "# Blue House",
        "## Can I cancel?",
        "Yes, until the day before you arrive, at no cost at all.",
        "### PAYMENT",
        "• Cash\n• Cards, in up to 3 parts",
    ]


def test_a_paragraph_is_rejoined_over_lines_and_pages():
    first = lines(50, 700, "Abrimos de segunda-", "feira a sábado, com agenda-", "mento, e a taxa é de")
    assert read(first, text(50, 150, "trinta reais.")).blocks == [
        Paragraph("Abrimos de segunda-feira a sábado, com agendamento, e a taxa é de trinta reais.", 1)
    ]


def test_text_that_is_printed_twice_is_bold():
    page = text(50, 200, "Pool 100") + text(50.4, 200, "Pool 100") + text(50, 212, "It is open all day long.")
    assert outline(page) == ["# Pool 100", "It is open all day long."]


def test_columns_of_text_are_read_one_after_the_other():
    page = lines(50, 200, "Guests may bring", "one small pet to", "their room if") + lines(
        300, 200, "they tell us", "a day ahead."
    )
    assert outline(page) == ["Guests may bring one small pet to their room if they tell us a day ahead."]


def test_names_and_prices_that_are_drawn_apart_are_still_rows():
    page = lines(50, 200, "Cut", "Shave", "Dye") + lines(300, 200, "$30", "$20", "$90")
    assert outline(page) == [[["Cut", "$30"], ["Shave", "$20"], ["Dye", "$90"]]]


def test_two_price_lists_side_by_side_are_parted():
    xs = (50, 200, 320, 470)
    page = row(200, "Tea", "$3.00", "Cake", "$7.00", xs=xs) + row(214, "Juice", "$5.00", "Pie", "$8.00", xs=xs)
    assert outline(page) == [[["Tea", "$3.00"], ["Juice", "$5.00"], ["Cake", "$7.00"], ["Pie", "$8.00"]]]


def test_a_menu_keeps_each_description_with_its_dish_over_the_page():
    first = (
        text(50, 660, "Soup" + "." * 60 + "$9", font="Bold")
        + text(50, 671, "With bread", size=8, font="Italic")
        + text(50, 690, "Fish " + ". " * 30 + "$21", font="Bold")
    )
    second = text(50, 150, "Caught today", size=8, font="Italic")
    assert outline(first, second) == [[["Soup", "$9", "With bread"], ["Fish", "$21", "Caught today"]]]


def test_a_merged_cell_is_repeated_and_a_plain_caption_is_a_heading():
    frame = "".join(rule(x, 200, x, 260) for x in (45, 295, 395, 495)) + "".join(
        rule(45, y, 495, y) for y in (200, 220, 260)
    )
    cells = (
        row(214, "Room", "Stay", "Price")
        + row(244, "Suite")
        + row(234, "", "Night", "$90")
        + row(254, "", "Week", "$500")
    )
    assert outline(text(50, 185, "Rates for 2031") + frame + rule(295, 240, 495, 240) + cells) == [
        "# Rates for 2031",
        [["Room", "Stay", "Price"], ["Suite", "Night", "$90"], ["Suite", "Week", "$500"]],
    ]


def test_a_heading_over_two_columns_goes_in_both():
    xs = (50, 200, 280, 360, 440)
    page = (
        row(200, "Low", "High", xs=(240, 400), font="Bold")
        + row(214, "Room", "One", "Two", "One", "Two", xs=xs, font="Bold")
        + row(230, "Suite", "$10", "$20", "$30", "$40", xs=xs)
        + row(246, "Attic", "$11", "$21", "$31", "$41", xs=xs)
    )
    assert outline(page)[0][0] == ["Room", "Low, One", "Low, Two", "High, One", "High, Two"]


def test_a_struck_price_is_left_out_and_raised_cents_are_cents():
    page = (
        row(200, "Cut", "$50 $40") + rule(300, 197, 317, 197) + row(214, "Dye", "$29") + text(316.7, 211, "90", size=6)
    )
    assert outline(page) == [[["Cut", "$40"], ["Dye", "$29.90"]]]
    assert read(page).notices == ["Left out because it is struck through: “$50”"]


def test_headers_page_numbers_and_watermarks_are_left_out():
    watermark = "q 0.7 0.7 -0.7 0.7 300 0 cm " + text(100, 600, "DRAFT", size=60) + "Q\n"
    document = read(
        *(
            text(50, 40, "Blue House") + watermark + text(50, 90, words) + text(280, 810, f"Page {number} of 2")
            for number, words in enumerate(["Rooms cost $90.", "Pets cost $15."], 1)
        )
    )
    assert document.blocks == [Paragraph("Rooms cost $90.", 1), Paragraph("Pets cost $15.", 2)]
    assert document.notices == ["Left out as a header, footer or watermark: “DRAFT”, “Blue House”"]


def test_rows_at_the_edge_of_a_page_are_not_taken_for_footers():
    pages = [row(780, f"Room {n + 10}", "$80") + row(794, f"Room {n}", "$90") for n in (1, 2, 3)]
    assert [len(table) for table in outline(*pages)] == [6]


@pytest.mark.parametrize("matrix", ["0 1 -1 0 842 0", "-1 0 0 -1 595 842", "0 -1 1 0 -300 842"])
def test_a_page_that_is_turned_is_read_upright(matrix):
    page = f"{matrix} cm " + row(200, "Cut", "$30") + row(214, "Shave", "$20")
    assert outline(page) == [[["Cut", "$30"], ["Shave", "$20"]]]


@pytest.mark.parametrize("seed", range(60))
def test_every_price_stays_in_its_row_however_the_table_is_drawn(seed):
    chance = random.Random(seed)
    look = chance.choice(["grid", "rules", "stripes", "bare"])
    alignment, padding, repeats_headings = chance.choice([0, 0.5, 1]), chance.choice([4, 6, 10]), chance.random() < 0.5
    headings = [["Service"], ["Notes"], ["Weekday"], ["Weekend"]]
    items = [
        [
            [f"{chance.choice(['Wash', 'Repair', 'Lesson'])} {name}", "with all parts", "and labour"][
                : chance.randint(1, 3)
            ],
            ["Book ahead", "by telephone", "or in person"][: chance.randint(0, 3)],
            [f"${chance.randint(1, 2000)}.00"],
            [f"${chance.randint(1, 2000)}.50"],
        ]
        for name in chance.sample("ABCDEFGHIJKLMNOPQRSTUVWXYZ", chance.randint(3, 26))
    ]
    pages, y, waiting = [""], 400, [headings, *items]
    while waiting:
        if y > 700:
            pages.append("")
            y, waiting = 60, [headings] * repeats_headings + waiting
        cells = waiting.pop(0)
        tallest = max(map(len, cells))
        bottom = y + 12 * tallest + padding
        for x, cell in zip((50, 200, 350, 450), cells, strict=True):
            top = y + padding / 2 + 9 + 12 * alignment * (tallest - len(cell))
            pages[-1] += lines(x, top, *cell, font="Bold" if cells is headings else "Plain")
        if look in ("grid", "rules"):
            pages[-1] += rule(45, y, 545, y) + rule(45, bottom, 545, bottom)
        if look == "grid":
            pages[-1] += "".join(rule(x, y, x, bottom) for x in (45, 195, 345, 445, 545))
        if look == "stripes" and len(waiting) % 2:
            pages[-1] = shade(45, y, 500, bottom - y) + pages[-1]
        y = bottom

    assert outline(*pages) == [[[" ".join(cell) for cell in cells] for cells in [headings, *items]]]


def test_pages_that_cannot_be_read_are_named():
    document = read(text(50, 200, "Open daily."), PICTURE, text(50, 200, "Open daily", font="Unmapped"), "")
    assert document.blocks == [Paragraph("Open daily.", 1)]
    assert document.notices == [
        "Pages that are only pictures were left out: 2.",
        "Pages with fonts that cannot be read were left out: 3.",
    ]


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ([PICTURE], "as a scan does"),
        ([PICTURE + text(200, 810, "Scanned with a phone")] * 2, "as a scan does"),
        ([text(50, 200, "Open daily", font="Unmapped")], "fonts do not say"),
        ([""] * (MOST_PAGES + 1), f"more than {MOST_PAGES} pages"),
    ],
    ids=["scan", "stamped scan", "no character map", "too long"],
)
def test_a_refusal_names_its_cause(pages, cause):
    with pytest.raises(DocumentError, match=cause):
        read(*pages)


def encrypted(password):
    """With the first revision of the standard handler, and no permission to edit or copy."""
    padding, owner, permissions = PDFStandardSecurityHandler.PASSWORD_PADDING, bytes(32), -64
    key = hashlib.md5(
        (password + padding)[:32] + owner + permissions.to_bytes(4, "little", signed=True) + b"id"
    ).digest()[:5]
    stream_key = hashlib.md5(key + bytes([4, 0, 0, 0, 0])).digest()[:10]
    stream = Arcfour(stream_key).encrypt(zlib.compress(text(50, 200, "Open daily.").encode()))
    handler = (
        f"/Filter /Standard /V 1 /R 2 /P {permissions} /O <{owner.hex()}> /U <{Arcfour(key).encrypt(padding).hex()}>"
    )
    return write_pdf([stream], trailer=f"/ID [(id) (id)] /Encrypt << {handler} >>")


def test_a_password_is_named_but_protection_from_editing_is_no_obstacle():
    assert read_pdf(encrypted(b"")).blocks == [Paragraph("Open daily.", 1)]
    with pytest.raises(DocumentError, match="has a password"):
        read_pdf(encrypted(b"secret"))


@pytest.mark.parametrize("seed", range(40))
def test_no_figure_is_lost_however_a_page_is_strewn(seed):
    chance, pages, figures = random.Random(seed), [], []
    for _page in range(chance.randint(1, 3)):
        page = ""
        for y in range(200, 420, chance.choice([14, 20, 30])):
            for x in range(50, 500, 110):
                figures.append(f"{1000 + len(figures)}")
                words = chance.choice(["$%s", "$%s", "Room %s", "and %s", "A......%s", "• %s"]) % figures[-1]
                style = {"size": chance.choice([8, 10, 10, 13]), "font": chance.choice(["Plain", "Plain", "Bold"])}
                if chance.random() < 0.5:
                    page += text(x + chance.choice([0, 0, 25]), y + chance.choice([0, 0, 5]), words, **style)
                else:
                    figures[-1] = ""
            page += rule(40, y + 9, 560, y + 9) * (chance.random() < 0.3)
        pages.append(page + "".join(rule(x, 185, x, 430) for x in range(45, 600, 110) if chance.random() < 0.3))

    found = str(outline(*pages))
    assert [figure for figure in figures if figure not in found] == []


def test_page_numbers_may_start_after_a_cover_and_stand_beside_a_chapters_name():
    pages = [
        row(40, name, str(number)) + text(50, 90, f"{name} cost $9.")
        for number, name in enumerate(["Rooms", "Pets"], 1)
    ]
    assert outline(text(50, 300, "Welcome."), *pages) == ["Welcome.", "Rooms cost $9.", "Pets cost $9."]


def test_a_list_whose_items_start_with_figures_is_no_table():
    page = row(200, "•", "10% off in May", xs=(50, 70)) + row(214, "•", "5% off in June", xs=(50, 70))
    assert outline(page) == ["• 10% off in May\n• 5% off in June"]


def test_a_price_at_the_end_of_a_page_finds_its_name_on_the_next():
    first = row(660, "Cut", "$30", "$35") + row(680, "Shave", "$20", "$25") + row(700, "", "$90", "$95")
    second = row(150, "Dye") + row(170, "Wash", "$10", "$15")
    assert outline(first, second)[0][2:] == [["Dye", "$90", "$95"], ["Wash", "$10", "$15"]]
