"""Turns a file's bytes into mappings, lists and texts.

Nothing here guesses a type. YAML would read `no` as false, `0123` as 83 and `12:30` as 750, so an unquoted value
stays text until the key that it belongs to says what it must be.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import yaml

from workbench.configuration.problems import ConfigurationError

_LOOKS_LIKE_JSON = re.compile(r'\s*\{\s*"')
_HASH_IN_TEXT = re.compile(r" +#[^\s#]")
_QUOTED_WORD = re.compile(r" ?'[^'<\s][^'\s]{2,}'")  # In PyYAML's messages: a piece of the file.
_USUAL_CAUSES = {
    re.compile(r"```"): "Remove the ``` lines around the configuration.",
    re.compile(r"[ \t]*(//|/\*)"): "Remove the comment: JSON has none, and YAML's start with “#”.",
    re.compile(r"[ -]*(\w+:)?\xa0"): "Replace the no-break space with an ordinary one.",
}
_LINES_LOOKED_BACK = 2
_YAML_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "value", "merge", "seq", "map"}


class Unquoted(str):
    """A value written without quotes, which may be meant as a number, a truth value or nothing."""


class ParsedMapping(dict[str, Any]):
    def __init__(self, pairs: Iterable[tuple[str, Any]]) -> None:
        pairs = list(pairs)
        super().__init__(pairs)
        self.repeated_keys = [key for key, count in Counter(key for key, _value in pairs).items() if count > 1]


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, Unquoted) and value in ("", "~", "null", "Null", "NULL"))


def parse_document(content: bytes) -> Any:
    text = _decode(content).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    try:
        return _read_json(text) if _LOOKS_LIKE_JSON.match(text) else _read_yaml(text)
    except RecursionError:
        raise ConfigurationError("The file is nested too deeply, or an alias contains itself.") from None


def _decode(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigurationError(f"line {line}: This is not UTF-8 text. Save the file as UTF-8.") from None


def _read_json(text: str) -> Any:
    """Parse JSON. PyYAML refuses it when indented with tabs, and splits the surrogate pairs of escaped emoji."""
    try:
        return json.loads(
            text, object_pairs_hook=ParsedMapping, parse_int=Unquoted, parse_float=Unquoted, parse_constant=Unquoted
        )
    except json.JSONDecodeError as error:
        # It is not retried as YAML, which would fold a line break inside a text and cut a comment out of one.
        has_last_comma = text[: error.pos].rstrip().endswith(",") and text[error.pos :].startswith(("}", "]"))
        problem = "Remove the comma after the last item" if has_last_comma else error.msg.removesuffix(" at")
        message = f"line {error.lineno}, column {error.colno}: This is not valid JSON: {problem}."
        raise ConfigurationError(_usual_cause(text, error.pos) or message) from None


def _read_yaml(text: str) -> Any:
    try:
        documents = [node for node in yaml.compose_all(text, yaml.SafeLoader) if node.value != ""]
    except yaml.MarkedYAMLError as error:
        position = error.problem_mark.index if error.problem_mark else 0
        raise ConfigurationError(_usual_cause(text, position) or _explain(error)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise ConfigurationError(f"line {line}: Remove the control character U+{error.character:04X}.") from None
    except (ValueError, OverflowError):
        raise ConfigurationError("This is not valid YAML: a \\U escape names no character.") from None
    if len(documents) > 1:
        raise ConfigurationError(f"{_where(documents[1].start_mark)}: A second document starts here. Keep only one.")
    converter = _NodeConverter(text)
    document = converter.convert(documents[0]) if documents else None
    if converter.problems:
        raise ConfigurationError(*converter.problems)
    return document


def _usual_cause(text: str, error_position: int) -> str:
    """Advice for common pasting mistakes, which parsers notice some lines later and describe badly."""
    lines = text.split("\n")
    last = text.count("\n", 0, error_position)
    for number in range(max(last - _LINES_LOOKED_BACK, 0), last + 1):
        for pattern, advice in _USUAL_CAUSES.items():
            if pattern.match(lines[number]):
                return f"line {number + 1}: {advice}"
    return ""


def _where(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"


def _explain(error: yaml.MarkedYAMLError) -> str:
    """Describe a YAML error. PyYAML's own message prints the line, which may hold a secret."""
    problem = _QUOTED_WORD.sub("", error.problem or "")
    if "'\\t'" in problem:
        advice = "Use spaces, not tabs."
    elif error.context_mark and error.context_mark.line != getattr(error.problem_mark, "line", None):
        advice = f"Check the indentation and the quotes from line {error.context_mark.line + 1} on."
    else:
        advice = "Check the indentation, and put quotes around text that holds “: ” or starts with a symbol."
    return f"{_where(error.problem_mark)}: This is not valid YAML: {problem}. {advice}"


class _NodeConverter:
    def __init__(self, text: str) -> None:
        self.problems: list[str] = []
        self._text = text
        self._converted: dict[yaml.Node, Any] = {}  # So that aliases of aliases cannot multiply the work.

    def convert(self, node: yaml.Node) -> Any:
        if node not in self._converted:
            if node.tag.removeprefix(_YAML_TAG) not in _PLAIN_TAGS:
                self._report(node.start_mark, "Tags are not supported. Put quotes around text that starts with “!”.")
            if isinstance(node, yaml.MappingNode):
                self._converted[node] = self._mapping(node)
            elif isinstance(node, yaml.ScalarNode):
                self._converted[node] = self._scalar(node)
            else:
                self._converted[node] = [self.convert(item) for item in node.value]
        return self._converted[node]

    def _scalar(self, node: yaml.ScalarNode) -> str:
        if node.style:
            return _join_surrogates(node.value)
        if _HASH_IN_TEXT.match(self._text, node.end_mark.index):
            self._report(
                node.end_mark,
                "YAML drops everything from this “#” on. Put quotes around the text, or a space after a comment's “#”.",
            )
        return Unquoted(node.value)

    def _mapping(self, node: yaml.MappingNode) -> ParsedMapping:
        pairs, inherited = [], []
        for key, value_node in node.value:
            value = self.convert(value_node)
            if key.tag == f"{_YAML_TAG}merge":
                inherited += value if isinstance(value, list) else [value]
            elif isinstance(key, yaml.ScalarNode):
                pairs.append((key.value, value))
            else:
                self._report(key.start_mark, "A key must be a word. Put quotes around text that starts with “{”.")
        mapping = ParsedMapping(pairs)
        for parent in inherited:
            if isinstance(parent, ParsedMapping):
                mapping.update({key: value for key, value in parent.items() if key not in mapping})
            else:
                self._report(node.start_mark, "“<<” takes the alias of a mapping.")
        return mapping

    def _report(self, mark: Any, problem: str) -> None:
        self.problems.append(f"{_where(mark)}: {problem}")


def _join_surrogates(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
