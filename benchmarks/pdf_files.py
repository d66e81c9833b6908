"""Writes small PDFs from drawing commands, for the benchmark and the tests. Positions are from the top left corner."""

import zlib
from collections.abc import Sequence

HEIGHT = 842


def text(x: float, y: float, words: str, *, size: float = 10, font: str = "Plain") -> str:
    """`font` is Plain, Bold, Italic, or Unmapped, which does not say what its letters are."""
    return f"BT /{font} {size} Tf {x} {HEIGHT - y} Td <{words.encode('cp1252').hex()}> Tj ET\n"


def rule(x0: float, y0: float, x1: float, y1: float) -> str:
    return f"{x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def shade(x: float, y: float, width: float, height: float) -> str:
    return f"q 0.9 g {x} {HEIGHT - y - height} {width} {height} re f Q\n"


def write_pdf(pages: Sequence[str | bytes], *, trailer: str = "") -> bytes:
    """A page that is given as bytes is taken to be compressed already."""
    faces = {"Plain": "Helvetica", "Bold": "Helvetica-Bold", "Italic": "Helvetica-Oblique"}
    fonts = "".join(
        f"/{name} << /Subtype /Type1 /BaseFont /{face} /Encoding /WinAnsiEncoding >>" for name, face in faces.items()
    )
    fonts += "/Unmapped << /Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< /Subtype /CIDFontType2 >>] >>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    shared = f"/MediaBox [0 0 595 {HEIGHT}] /Resources << /Font << {fonts} >> >>"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} {shared} >>".encode(),
    ]
    for page in pages:
        stream = page if isinstance(page, bytes) else zlib.compress(page.encode())
        objects.append(b"<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>" % (len(objects) + 2))
        objects.append(b"<< /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream" % (len(stream), stream))
    content, index = bytearray(b"%PDF-1.4\n"), b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(content)}\n%%EOF\n"
    return bytes(content) + index + end.encode()
