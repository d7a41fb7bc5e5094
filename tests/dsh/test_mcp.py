"""`fatfish mcp`, as the official client sees it."""

import asyncio

from mcp import Client, StdioServerParameters

from tests.support.instance import FATFISH
from tests.support.net import eventually

ARGUMENTS = {
    "fish_remember": {"text": "主人对花生过敏"},
    "fish_recall": {"query": "花生"},
    "fish_forget": {"query": "花生"},
    "fish_remind": {"text": "关火", "when": "半小时后"},
    "fish_followup": {"topic": "面试"},
    "fish_tasks": {},
    "diary": {"query": "花生"},
    "diary_open": {"date": "今天"},
    "fish_sticker": {"mood": "开心"},
    "fish_note": {"section": "todo", "text": "买猫粮"},
    "fish_say": {"text": "从 MCP 来的", "channel": "qq"},
    "fish_wish": {"kind": "hours", "value": "周末"},
    "fish_quiet": {"mode": "today"},
    "fish_status": {},
    "fish_consolidate": {},
}


def test_the_official_client_lists_and_calls_every_tool(running, bridge):
    async def use():
        server = StdioServerParameters(command=FATFISH, args=["mcp"], env=running.environ)
        async with Client(server) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == set(ARGUMENTS)
            results = {name: await client.call_tool(name, one) for name, one in ARGUMENTS.items()}
            assert {name: one.content for name, one in results.items() if one.is_error} == {}
            assert "主人对花生过敏" in results["fish_recall"].content[0].text
            assert "关火" in results["fish_tasks"].content[0].text
            assert eventually(bridge.texts) == ["从 MCP 来的"]

            wrong = await client.call_tool("fish_remember", {})
            assert (wrong.is_error, "text" in wrong.content[0].text) == (True, True)
            assert (await client.call_tool("../config", {})).is_error

            running.kill()
            away = await client.call_tool("fish_status", {})
            assert (away.is_error, "fatfish up" in away.content[0].text) == (True, True)

    asyncio.run(use())
