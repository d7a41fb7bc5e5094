"""Her tools over MCP. Every call goes to the running instance, which holds the rules."""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import anyio.to_thread
from mcp import MCPError, stdio_server, types
from mcp.server.lowlevel import Server

from cli.client import Client, NotRunning
from fatfish.core.errors import BadInput

INSTRUCTIONS = "这些工具连着用户的伙伴大肥鱼：记忆、日记、提醒和笔记，和 QQ、网页里的是同一份。"


async def serve(client: Client) -> None:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        try:
            offered = await anyio.to_thread.run_sync(client.get, "/tools")
        except (BadInput, NotRunning) as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        return types.ListToolsResult(tools=[_tool(**one) for one in offered["items"]])

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        path = f"/tools/{quote(call.name, safe='')}?model=true"
        try:
            result = await anyio.to_thread.run_sync(client.post, path, call.arguments)
        except (BadInput, NotRunning) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=result["text"])])

    server = Server(
        "fatfish",
        version=version("fatfish"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _tool(name: str, description: str, parameters: dict[str, Any]) -> types.Tool:
    return types.Tool(name=name, description=description, input_schema=parameters)
