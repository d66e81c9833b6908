"""Decides what becomes of each piece, from the source's new copy, what was last taken from it, and what is stored."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Literal

from scenarios.knowledge.changes import edit_of, name_of, verb_of
from scenarios.knowledge.comparison import Comparison, compare_edits
from scenarios.knowledge.edits import Edit
from scenarios.knowledge.importing.pieces import ASPECTS, BODY, NAME, Content, Piece, digests_of
from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.models import KnowledgeSource, Table

_ROWS_SHOWN = 200
_NOT_FROM_THE_SOURCE = "-"  # No content has this digest, so the piece counts as staff's own from then on.


@dataclass(frozen=True)
class Outcome:
    """One article or table in the preview."""

    key: str
    edit: Edit  # What taking the source's copy does.
    comparison: Comparison
    place: str
    staff_did: Literal["", "edited", "deleted"]  # If anything, their work is kept unless they say otherwise.
    is_taken: bool

    @property
    def name(self) -> str:
        return name_of(self.edit)

    @property
    def verb(self) -> str:
        return verb_of(self.edit)

    @property
    def first_rows(self) -> list[Row]:
        return list(map(Row.from_json, (self.edit["after"] or {})["rows"][:_ROWS_SHOWN]))


class Merge:
    """Collects the edits, and in `taken` the source's new record of its pieces."""

    def __init__(
        self,
        source: KnowledgeSource,
        own: Mapping[str, Content],
        *,
        table_names: Sequence[str],
        overwrite: bool | Collection[str],
        leave_out: Collection[str],
        is_previewed: bool,
    ) -> None:
        self.source, self.own, self.table_names = source, own, list(map(normalize_name, table_names))
        self.overwrite, self.leave_out, self.is_previewed = overwrite, leave_out, is_previewed
        self.outcomes: list[Outcome] = []
        self.edits: list[Edit] = []
        self.taken: dict[str, str] = {}
        self.unchanged = 0

    def merge(self, pieces: Sequence[Piece], *, unread: Collection[str]) -> None:
        """`unread` are the places that could not be read this time. What came from them stays."""
        older_keys = dict(self._older_keys([piece for piece in pieces if not piece.target]))
        kept = set(older_keys.values())
        for key, row in self.own.items():  # First, since a table that goes frees its name.
            if key not in kept and row.source_place in unread:
                self.taken[key] = self.source.pieces.get(key, _NOT_FROM_THE_SOURCE)
            elif key not in kept:
                self._remove(key, row)
        if unread:  # Which page a deleted piece came from is not known.
            self.taken |= {key: self.source.pieces[key] for key in self.source.pieces.keys() - kept - self.own.keys()}
        for piece in pieces:
            if piece.target:
                self._update_target(piece, piece.target)
            else:
                self._take(piece, older_keys.get(piece.key, ""))

    def remove_other(self, row: Content) -> None:
        self._decide(f"{row._meta.model_name}-{row.pk}", edit_of(row, None), "", "")

    def _older_keys(self, pieces: Sequence[Piece]) -> Iterator[tuple[str, str]]:
        """A piece that was retitled or moved is still the same one, and so is the only table whose key is new."""
        keys = {piece.key for piece in pieces}
        yield from ((key, key) for key in keys if key in self.source.pieces)
        gone = {key: digests.split() for key, digests in self.source.pieces.items() if key not in keys}
        new = {piece.key: digests_of(piece.row) for piece in pieces if gone and piece.key not in self.source.pieces}
        for aspect in (BODY, NAME):
            alike = {(key.partition("-")[0], *digests[aspect : aspect + 1]): key for key, digests in gone.items()}
            for key, digests in list(new.items()):
                if older := alike.pop((key.partition("-")[0], digests[aspect]), None):
                    del gone[older], new[key]
                    yield key, older
        tables = [[key for key in side if key.startswith("table")] for side in (new, gone)]
        if len(tables[0]) == len(tables[1]) == 1:
            yield tables[0][0], tables[1][0]

    def _take(self, piece: Piece, older_key: str) -> None:
        stored = self.own.get(older_key)
        if isinstance(piece.row, Table):
            piece.row.name = self._unused_name(piece.row.name, stored)
        new, last = digests_of(piece.row), self.source.pieces.get(older_key, "").split()
        staff_did: Literal["", "edited", "deleted"] = "deleted" if older_key and not stored else ""
        after = copy(stored or piece.row)
        for aspect, current in enumerate(digests_of(stored) if stored else ()):
            is_edited, is_new = last[aspect : aspect + 1] != [current], last[aspect : aspect + 1] != [new[aspect]]
            if current != new[aspect] and (is_new or aspect == BODY):
                staff_did = "edited" if is_edited else staff_did
                for name in ASPECTS[type(after)][aspect]:
                    setattr(after, name, getattr(piece.row, name))
        # A piece that is kept as staff left it stays under its older key, to be asked about next time too.
        if self._decide(piece.key, edit_of(stored, self._linked(after, piece.key, piece)), piece.place, staff_did):
            self.taken[piece.key] = " ".join(new)
        elif staff_did:
            self.taken[older_key] = self.source.pieces[older_key]
        else:
            self.taken[older_key or piece.key] = " ".join(new)

    def _update_target(self, piece: Piece, target: Content) -> None:
        """What nobody imported comes to belong to the source that gives the whole of it."""
        if digests_of(piece.row) == digests_of(target):
            self.unchanged += piece.comparison.unchanged if piece.comparison else 1
            return
        is_adopted = piece.is_whole and not target.source_id
        edit = edit_of(target, self._linked(piece.row, piece.key, piece) if is_adopted else piece.row)
        staff_did: Literal["", "edited"] = "" if self.is_previewed or piece.comparison else "edited"
        if self._decide(piece.key, edit, piece.place, staff_did, piece.comparison) and is_adopted:
            self.taken[piece.key] = " ".join(digests_of(piece.row))

    def _remove(self, key: str, row: Content) -> None:
        last = self.source.pieces.get(key, _NOT_FROM_THE_SOURCE)
        staff_did: Literal["", "edited"] = "" if last.split() == digests_of(row) else "edited"
        if not self._decide(key, edit_of(row, None), row.source_place, staff_did):
            self.taken[key] = last if staff_did else _NOT_FROM_THE_SOURCE
        elif isinstance(row, Table):
            self.table_names.remove(normalize_name(row.name))

    def _decide(
        self,
        key: str,
        edit: Edit,
        place: str,
        staff_did: Literal["", "edited", "deleted"],
        comparison: Comparison | None = None,
    ) -> bool:
        """Whether the source's copy is taken."""
        if edit["before"] == edit["after"]:
            self.unchanged += len((edit["after"] or {}).get("rows", [None]))
            return True
        comparison = comparison or compare_edits([edit])
        is_taken = key not in self.leave_out
        if staff_did:
            is_taken = self.overwrite if isinstance(self.overwrite, bool) else key in self.overwrite
        if comparison.added or comparison.changed or comparison.removed or staff_did:
            self.outcomes.append(Outcome(key, edit, comparison, place, staff_did, is_taken))
        else:  # It has only moved in its document.
            self.unchanged += 1
        if is_taken:
            self.edits.append(edit)
        return is_taken

    def _linked(self, row: Content, key: str, piece: Piece) -> Content:
        row.source_id, row.source_key, row.source_place = self.source.pk, key, piece.place[:500]
        return row

    def _unused_name(self, name: str, stored: Content | None) -> str:
        taken = list(self.table_names)
        if isinstance(stored, Table):
            taken.remove(normalize_name(stored.name))
        name = unused_name(name, taken)
        self.table_names.append(normalize_name(name))
        return name


def unused_name(name: str, taken: Collection[str]) -> str:
    """`taken` are spelled as `normalize_name` does."""
    names = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if normalize_name(each) not in taken)
