import io
import re
from datetime import date
from html import unescape

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Q
from openpyxl import Workbook

from plumbing.admin.display import list_url
from plumbing.jobs.queue import run_due_jobs
from scenarios.knowledge.importing.pending import READ_JOB
from scenarios.knowledge.periods import Period
from scenarios.knowledge.table_rows import Row
from scenarios.models import KnowledgeBase
from tests.workbench.admin.pages import _Form

JANUARY = Period(date(2031, 1, 1), date(2031, 1, 31))


def make_table(base, name, columns, *rows, **fields):
    rows = [(row if isinstance(row, Row) else Row(row)).as_json() for row in rows]
    return base.tables.create(name=name, columns=columns, rows=rows, **fields)


def make_prices(base):
    return make_table(
        base,
        "Quartos",
        ["Quarto", "Diária"],
        ("Solteiro", "R$ 189,90"),
        ("Casal", "R$ 320,50"),
        ("Suíte família", "R$ 1.250,00"),
        Row(("Casal", "R$ 455,00"), JANUARY),
    )


def cells_of(table):
    table.refresh_from_db()
    return [row.cells for row in table.read_rows()]


def workbook(arrange=None, **sheets):
    """A cell is a value, or a value and its format."""
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for number, row in enumerate(rows, 1):
            for column, given in enumerate(row, 1):
                value, pattern = given if isinstance(given, tuple) else (given, None)
                cell = sheet.cell(number, column, value)
                cell.number_format = pattern or cell.number_format
    if arrange:
        arrange(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def preview(client, model, base, content, file_name="lista.csv", **fields):
    """`model` is `KnowledgeBase` for the page that takes anything, or the kind that a spreadsheet is to be read as."""
    file = SimpleUploadedFile(file_name, content if isinstance(content, bytes) else content.encode())
    return send(client, base, list_url(model, "import"), file=file, **fields)


def send(client, base, address="", **fields):
    address = address or list_url(KnowledgeBase, "import")
    return _once_read(client, client.post(address, {"knowledge_base": base.pk, **fields}))


def _once_read(client, response):
    run_due_jobs(only=Q(kind=READ_JOB))
    return client.get(response.url, follow=True) if response.status_code == 302 else response


def choose(client, page, **choices):
    """A choice answers each question whose name ends with it."""
    values, names = _Form(page.text).values, re.findall(r'name="([\w.-]+)"', page.text)
    for choice, answer in choices.items():
        values |= dict.fromkeys([name for name in names if name.endswith(f".{choice}")] or [choice], answer)
    return _once_read(client, client.post(page.wsgi_request.get_full_path(), values))


def confirm(client, page, **choices):
    return choose(client, page, **choices, **{"import": re.search(r'name="import" value="(\w+)"', page.text)[1]})


def undo_address(page):
    """Of the first Undo button on the page."""
    return unescape(re.search(r'action="([^"]+/undo/)"', page.text)[1])


def undo(client, page):
    return client.post(undo_address(page), follow=True)
