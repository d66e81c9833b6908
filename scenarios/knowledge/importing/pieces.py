"""A piece is an article or a table as a source gives it. Its digests tell later who has changed it."""

import hashlib
import json
from dataclasses import dataclass, field

from scenarios.knowledge.changes import state_of
from scenarios.knowledge.comparison import Comparison
from scenarios.knowledge.edits import Edit
from scenarios.models import Article, KnowledgeBase, Table

Content = Article | Table

# The fields that are compared together. So staff's own title or phrasings do not stop a new price from arriving.
ASPECTS: dict[type[Content], tuple[tuple[str, ...], ...]] = {
    Article: (("question",), ("answer",), ("phrasings",), ("valid_from", "valid_until")),
    Table: (("name",), ("columns", "rows"), ("description",)),
}
NAME, BODY = 0, 1


@dataclass
class Piece:
    key: str
    row: Content  # As the source would have it. It is not saved.
    place: str
    # Set where a spreadsheet updates what came from elsewhere: that as it is stored, and what would change in it.
    target: Content | None = None
    comparison: Comparison | None = None
    is_whole: bool = True  # Whether nothing would be left of `target` that the source does not give.


@dataclass
class Holdings:
    """What a base holds, as the files of one import take their turns at it."""

    articles: list[Article]
    tables: list[Table]
    edits: list[Edit] = field(default_factory=list)  # Of the files so far.

    @classmethod
    def of(cls, base: KnowledgeBase) -> "Holdings":
        if not base.pk:
            return cls([], [])
        return cls(list(base.articles.select_related("source")), list(base.tables.select_related("source")))

    def untouched(self) -> list[Content]:
        touched = {(edit["model"], edit["id"]) for edit in self.edits}
        rows: list[Content] = [*self.articles, *self.tables]
        return [row for row in rows if (row._meta.model_name, row.pk) not in touched]

    def table_names(self) -> list[str]:
        written = [edit["after"]["name"] for edit in self.edits if edit["model"] == "table" and edit["after"]]
        return [*(table.name for table in self.tables), *written]


def piece_key(model: type[Content], path: str) -> str:
    return f"{model._meta.model_name}-{short_digest(path, 12)}"


def digests_of(row: Content) -> list[str]:
    state = state_of(row)
    return [short_digest([state.get(name) for name in names]) for names in ASPECTS[type(row)]]


def short_digest(value: object, length: int = 8) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]
