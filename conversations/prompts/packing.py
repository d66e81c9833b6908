"""Splits a prompt's JSON into pieces that later prompts repeat, and joins them again.

A packed prompt is that JSON with a reference, such as `~3q2-7wAAAAE`, in place of each piece. A group is a piece that
holds a run of those references, and its own begins with `^`. Where the JSON is split decides only how much is stored,
never what is read back. Stored prompts have this format, so it may only be added to.
"""

import hashlib
import json
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple
from zlib import crc32

from django.conf import settings

_PIECE, _GROUP = "~", "^"
_REFERENCE, _GROUP_REFERENCE = re.compile(r"[~^](.{11})"), re.compile(r"\^(.{11})")
_PIECES_IN_A_GROUP = 5  # On average.
_CUT = "\0"  # JSON text holds no control character.
_SHORTEST_PIECE, _LONG_TEXT = 32, 500


class Piece(NamedTuple):
    id: int
    conversation_id: int | None  # None for a shared piece.
    text: str


def pack(prompt: Mapping[str, Any], conversation_id: int, shared: Iterable[str]) -> tuple[str, list[Piece]]:
    """`shared` are the business's own texts, as `as_fragment` gives them. Only those can become shared pieces."""
    shared = {text for text in shared if len(text) >= _SHORTEST_PIECE}
    pieces: dict[int, Piece] = {}

    def refer_to(text: str, owner: int | None, mark: str = _PIECE) -> str:
        digest = _digest(text, owner)
        pieces[_as_id(digest)] = Piece(_as_id(digest), owner, text)
        return mark + urlsafe_b64encode(digest).decode().rstrip("=")

    packed, run, follows_a_group = "", "", False
    for text in _split(_with_cuts_between_items(prompt), shared):
        if text in shared:  # Never in a group, so that attempts alone tell which shared pieces are in use.
            packed, run, follows_a_group = packed + run + refer_to(text, None), "", False
        elif len(text) < _SHORTEST_PIECE and _PIECE not in text and _GROUP not in text:
            run += text
        else:
            run += refer_to(text, conversation_id)
            # The text decides where a group ends, so groups stay the same while the history moves through the prompt.
            if crc32(text.encode()) % _PIECES_IN_A_GROUP == 0:
                is_group = follows_a_group and len(run) >= _SHORTEST_PIECE
                packed += refer_to(run, conversation_id, _GROUP) if is_group else run
                run, follows_a_group = "", True
    return packed + run, sorted(pieces.values(), key=attrgetter("id"))


def unpack(packed: str, texts: Mapping[int, str]) -> Any:
    for reference in (_GROUP_REFERENCE, _REFERENCE):
        packed = reference.sub(lambda found: texts[_id_of(found[1])], packed)
    return json.loads(packed)


def piece_ids(stored: Iterable[Any], *, only_groups: bool = False) -> set[int]:
    """Those that some stored prompts, or the texts of some groups, refer to directly."""
    reference = _GROUP_REFERENCE if only_groups else _REFERENCE
    return set(map(_id_of, {one for packed in stored if isinstance(packed, str) for one in reference.findall(packed)}))


def as_fragment(value: Any) -> str:
    """How a value, or a part of a longer string, is written in a prompt's JSON."""
    return _as_json(value)[1:-1] if isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode()  # No database takes a lone surrogate.


def _with_cuts_between_items(prompt: Mapping[str, Any]) -> str:
    """Each message, tool and result is an item of one of its lists. An object or a long text ends a piece too."""

    def written(value: Any) -> str:
        if value and isinstance(value, list | tuple):
            return "[" + ",".join(_CUT + _as_json(item) + _CUT for item in value) + "]"
        ends_a_piece = isinstance(value, Mapping) or (isinstance(value, str) and len(value) > _LONG_TEXT)
        return _as_json(value) + (_CUT if ends_a_piece else "")

    return "{" + ",".join(f"{_as_json(key)}:{written(value)}" for key, value in prompt.items()) + "}"


def _split(text: str, shared: set[str]) -> list[str]:
    found: dict[str, str] = {}  # By a placeholder that nothing else can match or cut.
    for one in sorted(shared, key=lambda one: (-len(one), one)):
        if one in text:
            found[placeholder := f"\1{len(found)}"] = one
            text = text.replace(one, _CUT + placeholder + _CUT)
    # Inside a string, messages and results are lines of JSON.
    text = text.replace("}\\n", "}\\n" + _CUT).replace("\\n{", "\\n" + _CUT + "{")
    return [found.get(part, part) for part in text.split(_CUT)]


def _digest(text: str, conversation_id: int | None) -> bytes:
    """Keyed, so that nobody can search for a text whose id is another's. A new key only stores pieces anew."""
    return hashlib.sha256(f"{settings.SECRET_KEY}\0{conversation_id}\0{text}".encode()).digest()[:8]


def _as_id(digest: bytes) -> int:
    return int.from_bytes(digest, signed=True)


def _id_of(reference: str) -> int:
    return _as_id(urlsafe_b64decode(reference + "="))
