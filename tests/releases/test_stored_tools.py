"""Tools stored by 0.1.0 keep working where they were used, and a POST among them is no longer taken to only read."""

import json

import pytest
from django.core.management import call_command
from django.db import connection

from conversations.models import Inbox
from scenarios.models import CustomTool, Scenario
from scenarios.tools.catalogue import all_tools
from tests.config.operations.test_backups import using
from tests.releases.kept import FOLDERS, SECRET_KEY
from tests.releases.test_upgrades import unpacked

pytestmark = [pytest.mark.django_db, pytest.mark.one_database]


def copy_the_tool(cursor, **fields):
    cursor.execute("SELECT * FROM scenarios_customtool WHERE slug = 'tool4'")
    row = (
        dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True)) | {"id": None} | fields
    )
    cursor.execute(f"INSERT INTO scenarios_customtool VALUES ({', '.join(['%s'] * len(row))})", list(row.values()))


def test_stored_tools(tmp_path, settings):
    settings.SECRET_KEY = SECRET_KEY
    with using({"ENGINE": "django.db.backends.sqlite3", "NAME": unpacked(FOLDERS[0], tmp_path / "old")}):
        with connection.cursor() as cursor:
            cursor.execute("UPDATE scenarios_mcpserver SET imported_as = %s RETURNING id", [json.dumps({"asked": {}})])
            [(server,)] = cursor.fetchall()
            copy_the_tool(cursor, slug="book", method="POST")
            copy_the_tool(cursor, slug="send_file")
            for name in ("asked", "loaded"):
                copy_the_tool(cursor, slug=name, kind="mcp", server_id=server, remote_name=name)
            cursor.execute(
                "UPDATE scenarios_scenarioversion SET tools = %s, only_when_asked = %s, instructions = %s "
                "WHERE name = 'booking'",
                [json.dumps(["book", "send_file"]), json.dumps({"send_file": True}), "Use send_file."],
            )
            cursor.execute("""UPDATE scenarios_scenario SET tools = '["asked"]' WHERE slug = 'branch'""")
        call_command("migrate", verbosity=0)

        assert {tool.slug for tool in CustomTool.objects.all() if tool.may_change_something} == {"book", "loaded"}
        built_in = {tool.name for tool in all_tools([])}
        given = {one.slug: {tool.name for tool in all_tools([one.pk])} - built_in for one in Inbox.objects.all()}
        assert {slug: names for slug, names in given.items() if names} == {
            "hotel": {"book", "own_send_file"},
            "branch": {"asked", "loaded"},
        }
        live = Scenario.objects.get(slug="booking").live_version  # `send_file` is now a built-in tool's name.
        assert (live.tools, live.only_when_asked) == (["book", "own_send_file"], {"own_send_file": True})
        assert live.instructions == "Use own_send_file."
