"""Writes the stored configuration as a file that `load_configuration` reads back."""

import re
import sys
from typing import Any

import yaml

from plumbing.database import has_tables
from plumbing.url_secrets import mask_url
from workbench.configuration import FORMAT
from workbench.configuration.fingerprints import Fingerprint
from workbench.configuration.groups import regroup
from workbench.configuration.keys import Key, Values
from workbench.configuration.sections import SECTIONS, Section
from workbench.configuration.variables import escape

_LONG_LINE = 100
_OTHER_LINE_BREAK = re.compile("[\r\x85\u2028\u2029]")
# What YAML allows unescaped, less the line breaks that it would turn into "\n".
_BLOCK_TEXT = re.compile("[\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]+")


def dump_configuration() -> str:
    document: Values = {"format": FORMAT}
    for section in SECTIONS if has_tables() else ():
        if entries := [_entry(section, row) for row in section.rows_to_dump()]:
            document[section.name] = entries
    return yaml.dump(document, Dumper=_ReadableDumper, allow_unicode=True, sort_keys=False, width=sys.maxsize)


def _entry(section: Section[Any], row: Any) -> Values:
    values = section.read(row)
    entry = _stated(values, section.keys) | {name: values[name] for name in sorted(section.keys_to_state(row))}
    if entry.get("name") == entry["slug"]:
        del entry["name"]
    for name, url in entry.items():
        if (key := section.keys[name]).is_url:
            template = Fingerprint(section, row.slug).template(name, url)
            entry[name] = template or escape(mask_url(url, whole_path=key.is_credential))
    return regroup(entry, section.groups)


def _stated(values: Values, keys: dict[str, Key]) -> Values:
    """What a file has to say: no secret, and no default."""
    return {
        name: [_stated(item, key.item_keys) for item in values[name]] if key.item_keys else values[name]
        for name, key in keys.items()
        if not key.is_secret and (key.is_required or values[name] != key.default)
    }


class _ReadableDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def analyze_scalar(self, scalar: str) -> Any:
        # For one tab or trailing space, PyYAML would write pages of instructions as a single quoted line.
        analysis = super().analyze_scalar(scalar)
        analysis.allow_block = bool(_BLOCK_TEXT.fullmatch(scalar))
        return analysis

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_long = "\n" in text or len(text) > _LONG_LINE
        style = '"' if _OTHER_LINE_BREAK.search(text) else "|" if is_long else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_number(self, number: float) -> yaml.ScalarNode:
        return self.represent_int(int(number)) if number.is_integer() else self.represent_float(number)


_ReadableDumper.add_representer(float, _ReadableDumper.represent_number)
_ReadableDumper.add_representer(str, _ReadableDumper.represent_text)
