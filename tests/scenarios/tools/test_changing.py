"""A tool changes something unless it is a GET, or an administrator says otherwise."""

import pytest

from conversations.models import ToolCall
from plumbing.admin.display import page_url
from scenarios.models import CustomTool
from tests.support.peers import Answer
from tests.workbench.admin.pages import submit


@pytest.mark.parametrize(("mode", "requests"), [("live", 1), ("drafts", 0)])
def test_a_post_books_once_and_only_in_a_live_inbox(hotel, api, make_tool, mode, requests):
    make_tool(method="POST")
    hotel.configure(mode=mode)
    api.script = [Answer(200, {"booked": True})] * requests
    chat = hotel.chat()
    chat.say("pode confirmar")
    chat.tool("orders")
    chat.tool("orders")
    assert (len(api.requests), ToolCall.objects.filter(changes_something=True).count()) == (requests, 2)


def test_what_was_said_of_a_get_does_not_carry_over_to_a_post(boss, make_tool):
    tool = make_tool()
    submit(boss, page_url(tool), changes_something="False")
    submit(boss, page_url(tool), method="POST")
    assert CustomTool.objects.get().may_change_something
    submit(boss, page_url(tool), changes_something="False")
    assert not CustomTool.objects.get().may_change_something
