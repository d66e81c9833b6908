"""What `roteiro knowledge import` costs for a PDF and a Word file, as their pages grow."""

import io
import os
import random
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.pdf_files import rule, text, write_pdf
from benchmarks.routing_speed import made_up_word

TARGET_SECONDS = 30
TARGET_MEGABYTES = 300
TARGET_RATIO = 12
PAGE_COUNTS = (10, 100, 1000)

_ROTEIRO = str(Path(sys.executable).with_name("roteiro"))
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"


class Page(NamedTuple):
    sections: list[tuple[str, str]]
    rows: list[tuple[str, str, str]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    refusal: str


def invent_pages(count: int) -> Iterator[Page]:
    """Each has three sections of 100 words, and every other one a table of 15 prices."""
    chance = random.Random(1)
    vocabulary = [made_up_word(chance)[: chance.randint(2, 8)] for _ in range(3000)]

    def words(number: int) -> str:
        return " ".join(chance.choices(vocabulary, k=number)).capitalize()

    for number in range(count):
        sections = [(words(4), f"{words(60)}. {words(38)} R$ {chance.randint(10, 999)},00.") for _ in range(3)]
        rows = [(words(3), f"R$ {chance.randint(10, 999)},00", words(2)) for _ in range(15)]
        yield Page(sections, [("Serviço", "Preço", "Observação"), *rows] if number % 2 else [])


def make_pdf(count: int) -> bytes:
    pages = []
    for number, page in enumerate(invent_pages(count), 1):
        drawn, y = text(290, 815, str(number)), 50
        for heading, body in page.sections:
            drawn += text(50, y := y + 26, heading, size=13, font="Bold")
            for line in textwrap.wrap(body, 100):
                drawn += text(50, y := y + 13, line)
        y += 15
        for row in page.rows:
            drawn += "".join(text(x + 4, y + 12, cell) for x, cell in zip((50, 250, 350), row, strict=True))
            drawn += "".join(rule(x, y, x, y + 17) for x in (50, 250, 350, 540))
            drawn += rule(50, y, 540, y) + rule(50, y + 17, 540, y + 17)
            y += 17
        pages.append(drawn)
    return write_pdf(pages)


def make_word(count: int) -> bytes:
    def paragraph(words: str, style: str = "") -> str:
        return f"<w:p><w:r><w:rPr>{style}</w:rPr><w:t>{words}</w:t></w:r></w:p>"

    body = []
    for page in invent_pages(count):
        body += [paragraph(heading, "<w:b/>") + paragraph(words) for heading, words in page.sections]
        rows = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in page.rows)
        body += [f"<w:tbl><w:tr>{'</w:tr><w:tr>'.join(rows)}</w:tr></w:tbl>"] if page.rows else []
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml", '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
        )
        archive.writestr(
            "_rels/.rels",
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r" Type="{_OFFICE}" Target="word/document.xml"/></Relationships>',
        )
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{_WORD}"><w:body>{"".join(body)}</w:body></w:document>'
        )
    return content.getvalue()


def resident_megabytes(pid: int) -> float:
    """Of a process and its children together. Linux only."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(resident_megabytes(int(child)) for child in children)


def run_roteiro(folder: str, *arguments: str) -> Cost:
    before, peak = os.times(), 0.0
    environment = os.environ | {"ROTEIRO_DATA_DIR": folder, "DATABASE_URL": ""}
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([_ROTEIRO, *arguments], env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid))
            time.sleep(0.02)
        errors.seek(0)
        refusal = (errors.read().strip() or "failed").splitlines()[-1] if process.returncode else ""
    after = os.times()
    return Cost(
        after.children_user + after.children_system - before.children_user - before.children_system, peak, refusal
    )


def measure(folder: str, suffix: str, make: Callable[[int], bytes]) -> bool:
    costs = []
    for count in PAGE_COUNTS:
        path = Path(folder, f"pages-{count}.{suffix}")
        path.write_bytes(make(count))
        costs.append(cost := run_roteiro(folder, "knowledge", "import", str(path), "--base", f"{suffix}-{count}"))
        print(
            f"{suffix:4} {count:5} pages {cost.seconds:6.1f} s of CPU {cost.megabytes:5.0f} MB  {cost.refusal}",
            flush=True,
        )
    few, hundred, many = costs
    is_quick = (
        hundred.seconds < min(TARGET_SECONDS, TARGET_RATIO * few.seconds) and hundred.megabytes < TARGET_MEGABYTES
    )
    allowed = TARGET_SECONDS if many.refusal else TARGET_RATIO * hundred.seconds
    return is_quick and many.seconds < allowed and not few.refusal and not hundred.refusal


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if refusal := run_roteiro(folder, "migrate").refusal:
            sys.exit(refusal)
        results = [measure(folder, "pdf", make_pdf), measure(folder, "docx", make_word)]
    print(f"The target: 100 pages in {TARGET_SECONDS} s and {TARGET_MEGABYTES} MB")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
