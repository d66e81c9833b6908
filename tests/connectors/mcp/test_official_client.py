"""The SDK's own client against a live server."""

import asyncio
import json

import httpx2
import pytest

from conversations.models import ToolCall

pytestmark = pytest.mark.one_database

KEY = "a-fixed-key-of-24-or-more-characters"


async def list_and_call(url, bearer, mode, calls):
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {bearer}"}, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        tools = (await client.list_tools()).tools
        return client.protocol_version, tools, [await client.call_tool(*call) for call in calls]


@pytest.mark.django_db(transaction=True)
def test_it_lists_and_calls_in_both_generations_with_both_credentials(hotel, live_server, subtests):
    hotel.configure_agent(mcp_key=KEY)
    for mode, version in [("auto", "2026-07-28"), ("legacy", "2025-11-25")]:
        for has_key in (False, True):
            with subtests.test(mode=mode, has_key=has_key):
                chat = hotel.chat()
                chat.say("Qual a senha do wi-fi?")
                token = chat.turn["token"]
                extra = {"turn_token": token} if has_key else {}
                calls = [("faq_lookup", {"query": "senha do wi-fi", **extra}), ("add_label", {"label": "x", **extra})]

                spoken, tools, (found, refused) = asyncio.run(
                    list_and_call(f"{live_server.url}/mcp", KEY if has_key else token, mode, calls)
                )

                assert spoken == version
                names = {tool.name for tool in tools}
                assert names >= {"faq_lookup", "add_label"} if has_key else names == {"faq_lookup"}
                assert all(("turn_token" in tool.input_schema["required"]) == has_key for tool in tools)
                assert json.loads(found.content[0].text) == found.structured_content
                assert refused.structured_content["error"]["code"] == "tool_not_allowed"
                assert not found.is_error
                assert not refused.is_error
                audited = ToolCall.objects.filter(conversation=chat.row).values_list("status", "arguments")
                assert list(audited) == [("ok", {"query": "senha do wi-fi"}), ("refused", {"label": "x"})]
                assert chat.reply("A senha é serra#7315.") == "accepted"
