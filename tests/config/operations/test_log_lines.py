import logging

import environ
import pytest
from django.core.exceptions import ImproperlyConfigured

from config.operations.logs import JSONFormatter, TextFormatter, logging_settings
from plumbing.log_context import add_log_fields, log_scope

PRIVATE = "".join(reversed("ohcnag-0009"))  # It must not stand in this file, whose lines a traceback shows.


def test_a_library_keeps_its_own_words_and_loses_what_it_was_given(log):
    library = logging.getLogger("library")
    library.warning("Nothing private here")
    library.warning("Got %s after %d tries: %r", PRIVATE, 3, ValueError(PRIVATE))
    library.warning(f"Got {PRIVATE}")
    library.warning("Got %(it)s", {"it": PRIVATE})
    library.warning(KeyError(PRIVATE))

    messages = [entry["message"] for entry in log.entries]
    assert messages[:2] == ["Nothing private here", "Got [withheld] after 3 tries: 'ValueError'"]
    assert messages[2].startswith("[withheld] from test_log_lines.py:")
    assert len(messages) == 5
    assert PRIVATE not in log.getvalue()


def test_an_exception_shows_its_types_and_places_but_not_its_words(log):
    try:
        try:
            raise ExceptionGroup(PRIVATE, [ConnectionRefusedError(111, PRIVATE)])
        except Exception as error:
            error.add_note(PRIVATE)
            raise KeyError(PRIVATE) from error
    except KeyError:
        logging.getLogger("plumbing.test").exception("It broke")

    [entry] = log.entries
    assert entry["error"] == "KeyError"
    assert all(word in entry["traceback"] for word in ("ConnectionRefusedError", "ExceptionGroup", __file__))
    assert PRIVATE not in log.getvalue()


def test_a_request_is_named_by_its_route_and_forgets_the_last_ones_turn(log, client, db):
    add_log_fields(turn=7)
    client.get(f"/api/v1/inboxes/hotel/conversations/{PRIVATE}?secret={PRIVATE}")
    client.get(f"/{PRIVATE}")
    client.get("/admin/", headers={"Host": f"{PRIVATE}.example"})

    assert log.entries[0]["message"].startswith("GET /api/v1/inboxes/<slug:inbox>/conversations/<")
    assert [entry["message"][-3:] for entry in log.entries] == ["401", "404", "400"]
    assert "turn" not in log.entries[0]
    assert PRIVATE not in log.getvalue()


def test_a_terminal_gets_the_same_fields_in_a_line():
    record = logging.makeLogRecord({"name": "plumbing", "levelname": "INFO", "msg": "Done", "fields": {"tries": 2}})
    with log_scope(turn=7):
        assert TextFormatter().format(record).endswith("INFO plumbing: Done turn=7 tries=2")


@pytest.mark.parametrize(
    ("is_terminal", "chosen", "formatter"),
    [(True, "", TextFormatter), (False, "", JSONFormatter), (True, "JSON", JSONFormatter)],
)
def test_the_format_follows_the_terminal_unless_it_is_chosen(monkeypatch, is_terminal, chosen, formatter):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    monkeypatch.setenv("ROTEIRO_LOG_FORMAT", chosen)
    assert [each["()"] for each in logging_settings(environ.Env())["formatters"].values()] == [formatter]


@pytest.mark.parametrize("name", ["ROTEIRO_LOG_FORMAT", "ROTEIRO_LOG_LEVEL"])
def test_a_mistyped_setting_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "loud")
    with pytest.raises(ImproperlyConfigured, match=name):
        logging_settings(environ.Env())
