"""The docs' links, and the paths that docs and code give for each other, lead to something."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
MARKDOWN = MarkdownIt().enable("table")


@pytest.fixture(scope="module")
def files():
    if not (ROOT / ".git").exists():
        pytest.skip("Only a clone knows which files are the project's.")
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True, check=True)
    return [ROOT / name for name in listing.stdout.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def pages(files):
    return [file for file in files if file.suffix == ".md"]


@cache
def parse(page):
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def list_links(page):
    spans = [span for block in parse(page) for span in block.children or []]
    targets = [span.attrs.get("href") or span.attrs["src"] for span in spans if span.type in ("link_open", "image")]
    return [target for target in targets if not re.match(r"\w+:|/", target)]


def list_anchors(page):
    blocks = parse(page)
    headings = [blocks[index + 1].content for index, block in enumerate(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def exists(target, *, folder, page=None):
    name, _, anchor = target.partition("#")
    file = folder / name if name else page
    return file.exists() and (not anchor or anchor in list_anchors(file))


def test_relative_links_and_anchors_exist(pages):
    links = [(page, target) for page in pages for target in list_links(page)]
    assert links
    assert [(page, target) for page, target in links if not exists(target, folder=page.parent, page=page)] == []


def test_the_readme_lists_every_page():
    listed = {target.partition("#")[0] for target in list_links(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")} <= listed


def test_pages_that_code_names_exist(files):
    named = {
        (file, target.decode())
        for file in files
        for target in re.findall(rb"(?<![\w/])(?:docs|benchmarks)/[\w-]+\.md(?:#[\w-]+)?", file.read_bytes())
    }
    assert named
    assert [(file, target) for file, target in named if not exists(target, folder=ROOT)] == []


def test_source_paths_that_docs_name_exist(files, pages):
    """A path is known by its first folder, or by ending in `.py`, so the docs give each from the repository's root."""
    folders = "|".join({re.escape(file.relative_to(ROOT).parts[0]) for file in files if file.parent != ROOT})
    path = re.compile(rf"(?<![\w/.~…-])(?:(?:{folders})/[\w./@-]*[\w/]|[\w/]+\.py\b)")
    named = {
        (page, name)
        for page in pages
        for block in parse(page)
        for token in [block, *(block.children or [])]
        if token.type in ("fence", "code_inline")
        for name in path.findall(token.content)
    }
    assert named
    assert [(page, name) for page, name in named if not (ROOT / name).exists()] == []
