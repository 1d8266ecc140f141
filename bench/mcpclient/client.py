"""Call an MCP server with the official Python client, and print what it said.

    client.py http://127.0.0.1:8080/mcp < calls.json    # with the token in MCP_TOKEN
    client.py bot mcp --role analyst < calls.json

The calls are a list of {"tool": ..., "arguments": {...}}.
"""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def connect(stack: AsyncExitStack, target: list[str]) -> Client:
    if not target[0].startswith("http://"):
        command = StdioServerParameters(command=target[0], args=target[1:])
        return await stack.enter_async_context(Client(command))
    headers = {"Authorization": "Bearer " + os.environ["MCP_TOKEN"]}
    http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False))
    return await stack.enter_async_context(Client(streamable_http_client(target[0], http_client=http)))


async def run(target: list[str], calls: list[dict[str, Any]]) -> dict[str, Any]:
    async with AsyncExitStack() as stack:
        client = await connect(stack, target)
        listed = await client.list_tools()
        results = [await client.call_tool(call["tool"], call["arguments"]) for call in calls]
    return {
        "tools": [tool.model_dump(mode="json", by_alias=True) for tool in listed.tools],
        "results": [result.model_dump(mode="json", by_alias=True) for result in results],
    }


if __name__ == "__main__":
    json.dump(asyncio.run(run(sys.argv[1:], json.load(sys.stdin))), sys.stdout)
