"""Reads admin pages and fills in their forms, as a browser would."""

from html import unescape
from html.parser import HTMLParser

from django.utils.html import strip_tags

from plumbing.admin.display import page_url


class _Form(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.values, self._textarea, self._select, self._is_inside = {}, None, None, False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self._is_inside = attrs.get("id", "").endswith("_form")
        elif not self._is_inside or (tag != "option" and "name" not in attrs):
            return
        elif tag == "input" and (attrs.get("type") not in ("checkbox", "radio") or "checked" in attrs):
            self.values.setdefault(attrs["name"], []).append(attrs.get("value", "on" if "checked" in attrs else ""))
        elif tag == "textarea":
            self._textarea = attrs["name"]
        elif tag == "select":
            self._select = attrs["name"]
        elif tag == "option" and "selected" in attrs:
            self.values[self._select] = attrs["value"]

    def handle_data(self, data):
        if self._textarea:
            self.values[self._textarea] = data.removeprefix("\n").replace("\n", "\r\n")
            self._textarea = None


def submit(client, url, /, **changes):
    """Open a form, change some fields, and send it."""
    page = client.get(url)
    assert page.status_code == 200
    return client.post(url, {**_Form(page.text).values, **changes}, follow=True)


def open_form(client, url):
    """Open a form now. The function that comes back changes some fields and sends it."""
    values = _Form(client.get(url).text).values
    return lambda **changes: client.post(url, values | changes, follow=True)


def press(client, row, action, **fields):
    return client.post(page_url(row, action), fields, follow=True)


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text.partition("<body")[2])).split())


def read(client, row):
    return words(client.get(page_url(row)))
