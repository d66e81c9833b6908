"""Reads files of cases."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plumbing.json_input import BadJSON, read_json


class BadCaseFile(Exception):
    pass


def read_cases(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each case with its line number. `instructions_file` names a file in or under the same folder."""
    # Not `splitlines`, which also cuts at separators that JSON allows inside a string.
    for number, line in enumerate(_read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            case = read_json(line)
        except BadJSON as error:
            raise BadCaseFile(f"Line {number}: {error} Each line must be one whole case.") from None
        if not isinstance(case, dict):
            raise BadCaseFile(f"Line {number}: Each line must be one JSON object.")
        if name := case.get("instructions_file"):
            named = (path.parent / str(name)).resolve()
            if not named.is_relative_to(path.parent.resolve()):
                raise BadCaseFile(f"Line {number}: instructions_file must be in or under the cases' folder.")
            case["instructions"] = _read_text(named)
        yield number, case


def read_object(path: Path) -> dict[str, Any]:
    try:
        content = read_json(_read_text(path))
    except BadJSON as error:
        raise BadCaseFile(f"{path.name}: {error}") from None
    if not isinstance(content, dict):
        raise BadCaseFile(f"{path.name} must hold one JSON object.")
    return content


def _read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise BadCaseFile(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadCaseFile(f"Line {line} of {path.name} is not UTF-8. Save the file as UTF-8.") from None
