"""A website on loopback."""

from contextlib import contextmanager

from benchmarks.stage.stand_in import Answer
from tests.support.peers import running_peer


def html(title, text, *links, head=""):
    menu = "".join(f'<a href="{link}">link</a>' for link in links)
    page = f"<!doctype html><html><head>{head}</head><body><nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p></main>"
    return Answer(200, page.encode(), {"Content-Type": "text/html; charset=utf-8"})


def csv_file(text, **headers):
    return Answer(200, text.encode(), {"Content-Type": "text/csv", **headers})


def redirect(location):
    return Answer(302, headers={"Location": location})


@contextmanager
def running_site():
    """Serves `site.pages`, which maps paths to answers."""
    with running_peer() as site:
        site.pages = {}
        site.otherwise = lambda request: site.pages.get(request.path, Answer(404))
        yield site
