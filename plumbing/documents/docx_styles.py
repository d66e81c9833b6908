"""The styles and the list numbering of a Word file."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
_ROMAN |= {"iv": 4, "i": 1}
# Word stores the English names whatever its language. Other programs store the translated ones.
_HEADING_NAME = re.compile(r"(?:heading|t[ií]?tulo|cabe[cç]alho|encabezado|titre|titolo|[uü]?berschrift) ?([1-9])")
_TITLE_NAMES = {"title": 0, "título": 0, "titulo": 0, "heading": 1}
_OFF = ("0", "false", "off", "none")

Properties = dict[str, str]  # The value of each, by its element's local name.


def attribute(element: Element | None, name: str = "val", default: str = "") -> str:
    """By its local name, since strict and transitional files have different namespaces."""
    if element is not None:
        for key, value in element.items():
            if key.endswith(f"}}{name}"):
                return value
    return default


def number(text: str, default: int = 0) -> int:
    return int(found[0]) if (found := re.match(r"\d{1,9}", text)) else default


def read_properties(element: Element | None) -> Properties:
    """Of a `pPr` or an `rPr`. The earlier formatting that a tracked change keeps is deeper, and so is not read."""
    if element is None:
        return {}
    children = [*element, *element.iterfind("{*}numPr/*")]
    return {child.tag.rpartition("}")[2]: attribute(child, default="1") for child in children}


def is_on(properties: Properties, *names: str) -> bool:
    return any(properties.get(name, "0") not in _OFF for name in names)


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._resolved: dict[str, Properties] = {}
        self.defaults = read_properties(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        defaults = (key for key, style in self._styles.items() if attribute(style, "default") in ("1", "true"))
        self.normal = next((key for key in defaults if attribute(self._styles[key], "type") == "paragraph"), "")

    def properties(self, key: str) -> Properties:
        """With what it inherits. `level` is there for a heading, and `name` is its own, in lower case."""
        if key not in self._resolved:
            self._resolved[key] = {}  # Ends a chain of styles that are based on each other.
            style = self._styles.get(key, Element("missing"))
            parent = attribute(style.find("{*}basedOn"))
            own = read_properties(style.find("{*}pPr")) | read_properties(style.find("{*}rPr"))
            name = own["name"] = attribute(style.find("{*}name"), default=key).lower()
            if found := _HEADING_NAME.fullmatch(name):
                own["level"] = found[1]
            elif name in _TITLE_NAMES and (name != "heading" or not self._is_parent(key)):
                own["level"] = str(_TITLE_NAMES[name])
            elif "outlineLvl" in own or name.startswith(("subt", "toc")):
                own["level"] = outline_level(own)
            self._resolved[key] = (self.properties(parent) if parent else {}) | own
        return self._resolved[key]

    def _is_parent(self, key: str) -> bool:
        return any(attribute(style.find("{*}basedOn")) == key for style in self._styles.values())


def outline_level(properties: Properties) -> str:
    """Empty for body text, which Word stores as level 9."""
    level = number(properties.get("outlineLvl", ""), 9)
    return str(level + 1) if level < 9 else ""


class _Level(NamedTuple):
    start: int
    format: str
    pattern: str


class Numbering:
    """Counts list items as Word does, since a rule may refer to "item 4.2" and the file holds no such text."""

    def __init__(self, root: Element) -> None:
        shapes = {attribute(shape, "abstractNumId"): shape for shape in root.iterfind("{*}abstractNum")}
        self._lists: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        for entry in root.iterfind("{*}num"):
            key, shape = attribute(entry, "numId"), attribute(entry.find("{*}abstractNumId"))
            levels = [*shapes.get(shape, entry).iterfind("{*}lvl"), *entry.iterfind("{*}lvlOverride/{*}lvl")]
            self._lists[key] = shape, {number(attribute(level, "ilvl")): _read_level(level) for level in levels}
            self._restarts[key] = {
                number(attribute(override, "ilvl")): number(attribute(start)) - 1
                for override in entry.iterfind("{*}lvlOverride")
                for start in override.iterfind("{*}startOverride")
            }

    def next_marker(self, paragraph: Properties) -> str:
        key, depth = paragraph.get("numId", ""), min(number(paragraph.get("ilvl", "")), 8)
        if key not in self._lists:
            return ""
        shape, levels = self._lists[key]
        level = levels.get(depth, _Level(1, "bullet", ""))
        counts = self._counts.get(shape, {})
        if depth in self._restarts[key]:
            counts[depth] = self._restarts[key].pop(depth)
        counts[depth] = counts.get(depth, level.start - 1) + 1
        self._counts[shape] = {above: count for above, count in counts.items() if above <= depth}

        def spell(found: re.Match[str]) -> str:
            other = levels.get(index := int(found[1]) - 1, level)
            return _spell(counts.get(index, other.start), other.format)

        if level.format == "bullet":
            label = "-" if level.pattern.strip() or depth not in levels else ""
        else:
            label = re.sub(r"%([1-9])", spell, level.pattern[:50]).strip()
        return f"{'  ' * depth}{label} " if label else ""


def _read_level(level: Element) -> _Level:
    start, kind, pattern = (attribute(level.find(f".//{{*}}{name}")) for name in ("start", "numFmt", "lvlText"))
    return _Level(number(start, 1), kind, pattern)


def _spell(count: int, kind: str) -> str:
    if kind.endswith("Letter") and 0 < count < 200:
        text = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    elif kind.endswith("Roman") and 0 < count < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            times, count = divmod(count, value)
            text += letters * times
    else:
        return {"none": "", "decimalZero": f"{count:02}", "ordinal": f"{count}º"}.get(kind, str(count))
    return text.upper() if kind.startswith("upper") else text
