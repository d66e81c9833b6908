"""A document with its address, and the removal of what a site repeats on its pages."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from plumbing.documents.blocks import Block, Document, Grid, Heading

_SHARE_OF_PAGES = 0.8  # A page or two may have another layout.


@dataclass(frozen=True)
class Page:
    url: str  # Empty for a file that was sent.
    document: Document
    has_failed: bool = False  # It could not be read: the document has no blocks, and a notice that says why.
    may_work_later: bool = False  # The failure was a time-out or a server error, and not a broken link or a scan.


def drop_repeated_blocks(pages: Sequence[Page]) -> list[Page]:
    """What the first page and nearly all the others have is left on the first alone.

    What only some pages share stays on each: it may be the same price for two services.
    """
    if len(pages) < 2:
        return list(pages)
    counts = Counter(key for page in pages for key in set(map(_block_key, page.document.blocks)))
    repeated = {key for key in map(_block_key, pages[0].document.blocks) if counts[key] >= _SHARE_OF_PAGES * len(pages)}
    return [
        pages[0],
        *(
            replace(page, document=replace(page.document, blocks=_without(page.document.blocks, repeated)))
            for page in pages[1:]
        ),
    ]


def content_digest(pages: Sequence[Page]) -> str:
    """Of the words alone, and in any order of the pages."""
    texts = sorted(repr(list(map(_block_key, page.document.blocks))) for page in pages if page.document.blocks)
    return hashlib.sha256(repr(texts).encode()).hexdigest()


def _block_key(block: Block) -> Hashable:
    if isinstance(block, Grid):
        return tuple(tuple(line.texts) for line in block.sheet.lines)
    return isinstance(block, Heading), block.text


def _without(blocks: Sequence[Block], repeated: set[Hashable]) -> list[Block]:
    """A heading stays while anything under it does, and one of the page's own keeps its first block, such as "Yes"."""
    kept: list[Block] = []
    for index in reversed(range(len(blocks))):
        block, before = blocks[index], blocks[index - 1] if index else None
        if isinstance(block, Heading):
            is_needed = bool(kept) and not (isinstance(kept[-1], Heading) and kept[-1].level <= block.level)
        else:
            is_needed = isinstance(before, Heading) and before.level > 1 and _block_key(before) not in repeated
        if is_needed or _block_key(block) not in repeated:
            kept.append(block)
    return kept[::-1]
