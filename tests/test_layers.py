"""What import-linter cannot see: no package names a URL, a template or a tag library of a package above it."""

import re
import tomllib
from pathlib import Path

import pytest
from django.conf import settings
from django.urls import URLResolver, get_resolver

ROOT = Path(__file__).parents[1]
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
LAYERS = next(contract["layers"] for contract in CONTRACTS if "workbench" in contract.get("layers", ()))  # Top first.
# Outside a package's own folders, `templates/` is the workbench's, but for these parts, which any page may use.
SHARED = ("admin/parts/", "admin/change_", "admin/plain_deletion", "admin/shown_once")

NAMES = {
    "URL": re.compile(r"""(?:reverse(?:_lazy)?\(|redirect\(|\{% url )\s*["']([\w:-]+)["']|["'](\w+:[\w-]+)["']"""),
    "template": re.compile(r"""["']([\w/]+\.html)["']"""),
    "library": re.compile(r"\{% load ([\w ]+) %\}"),
}


def url_owners(patterns, prefix=""):
    """A URL belongs to the package of its view, and one of Django's own admin pages to that of its model."""
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from url_owners(
                pattern.url_patterns, f"{prefix}{pattern.namespace}:" if pattern.namespace else prefix
            )
        elif pattern.name:
            package = pattern.callback.__module__.partition(".")[0]
            yield prefix + pattern.name, package if package in LAYERS else pattern.name.partition("_")[0]


def templates():
    """Each template's path, name and owner."""
    for package in LAYERS:
        for path in (ROOT / package).glob("**/templates/**/*.html"):
            yield path, path.as_posix().rpartition("/templates/")[2], package
    for path in (ROOT / "templates").rglob("*.html"):
        name = path.relative_to(ROOT / "templates").as_posix()
        folder = name.removeprefix("admin/").partition("/")[0]
        yield path, name, folder if folder in LAYERS else "workbench"


def named_from_above(package, text):
    libraries = settings.TEMPLATES[0]["OPTIONS"]["libraries"]
    owners = {
        "URL": dict(url_owners(get_resolver().url_patterns)),
        "template": {name: owner for _path, name, owner in templates() if not name.startswith(SHARED)},
        "library": {name: module.partition(".")[0] for name, module in libraries.items()},
    }
    above = LAYERS[: LAYERS.index(package)]
    return {
        name
        for kind, pattern in NAMES.items()
        for found in pattern.finditer(text)
        for name in found[found.lastindex].split()
        if owners[kind].get(name) in above
    }


@pytest.mark.parametrize("package", LAYERS[1:])
def test_a_package_names_nothing_of_those_above_it(package):
    files = [*(ROOT / package).rglob("*.py"), *(path for path, _name, owner in templates() if owner == package)]

    assert named_from_above(package, "\n".join(path.read_text() for path in files)) == set()


def test_each_kind_of_name_is_noticed():
    text = """
        reverse("workbench:publish") {% url 'try-a-reply' %} {% url 'admin:workbench_rehearsal_changelist' %}
        {% load i18n workbench %} {% include "admin/desk/chat.html" %} {% url 'admin:scenarios_article_add' %}
    """
    assert named_from_above("scenarios", text) == {
        "workbench:publish",
        "try-a-reply",
        "admin:workbench_rehearsal_changelist",
        "workbench",
        "admin/desk/chat.html",
    }
