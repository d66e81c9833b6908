"""Turns the lines that a reader found into a document's blocks."""

from plumbing.documents.blocks import Block, Grid, Heading, Paragraph
from plumbing.documents.grids import find_typed_tables
from plumbing.documents.headings import Rank, Title, mark_titles
from plumbing.documents.passages import Item, Passage, Scope


def build_blocks(items: list[Item]) -> list[Block]:
    builder = _Builder()
    for item in mark_titles(find_typed_tables(items)):
        builder.add(item)
    builder.end_paragraph()
    return builder.blocks


def opening_title(blocks: list[Block]) -> str:
    """The first block, if it is a heading that covers all the others."""
    tops = [block for block in blocks if isinstance(block, Heading) and block.level == 1]
    return tops[0].text if tops and tops[0] is blocks[0] and len({top.text for top in tops}) == 1 else ""


class _Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._lines: list[str] = []
        self._open: list[tuple[Rank, Heading]] = []  # The headings that cover what comes next.
        self._scopes: list[list[tuple[Rank, Heading]]] = []  # What was open when each scope began.
        self._is_resumed = False

    def add(self, item: Item | Title) -> None:
        if isinstance(item, Title):
            self._add_title(item)
        elif item is Scope.START:
            self._scopes.append(list(self._open))
        elif item is Scope.END:
            self._end_scope()
        elif isinstance(item, Grid):
            self._resume()
            self.end_paragraph()
            self.blocks.append(item)
        elif isinstance(item, Passage):
            self._resume()
            if item.starts_paragraph and not item.marker:
                self.end_paragraph()
            self._lines.append(item.marker + item.text.strip())

    def end_paragraph(self) -> None:
        if self._lines:
            self.blocks.append(Paragraph("\n".join(self._lines)))
            self._lines = []

    def _add_title(self, title: Title) -> None:
        self.end_paragraph()
        while self._open and self._open[-1][0] >= title.rank:
            self._open.pop()
        number = title.passage.marker.lstrip() if any(map(str.isalnum, title.passage.marker)) else ""
        heading = Heading(" ".join(f"{number}{title.passage.words}".split()).rstrip(": "), len(self._open) + 1)
        self._open.append((title.rank, heading))
        self.blocks.append(heading)
        self._lines += title.passage.asides
        self._is_resumed = False

    def _end_scope(self) -> None:
        before = self._scopes.pop()
        is_banner = not self._lines and self.blocks and isinstance(self.blocks[-1], Heading)
        if before and self._open != before and self._open[: len(before)] == before and not is_banner:
            self._open, self._is_resumed = before, True

    def _resume(self) -> None:
        """Repeat the heading that a panel or card interrupted, so that what follows is not taken as part of that."""
        if self._is_resumed:
            self.end_paragraph()
            self.blocks.append(self._open[-1][1])
            self._is_resumed = False
