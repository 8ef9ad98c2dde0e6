"""Drives aiserve mcp with the protocol's official client, which checks every message against its types.

protocols_test.go runs this as: mcp_client.py PROGRAM WORKSPACE
"""

import asyncio
import os
import sys
from typing import Literal

from mcp import Client, StdioServerParameters

PROGRAM, ROOT = sys.argv[1:]
CALLS = [
    ("context", {"path": "cart.go", "line": 8}, "func Price(item Item) int"),
    ("context", {"question": "What does a cart hold?"}, "type Cart struct"),
    ("definition", {"symbol": "Cart.Total"}, "sum += Price(item)"),
    ("references", {"symbol": "Price"}, "cart.go:8"),
    ("outline", {"path": "shop.py"}, "def total(self):"),
]


async def check(mode: Literal["auto", "legacy"]) -> None:
    server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=ROOT, env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {name for name, _, _ in CALLS}, tools
        assert all(tool.annotations.read_only_hint for tool in tools), tools

        refusal = await client.call_tool("outline", {"path": "../home/notes.py"})
        assert refusal.is_error and "outside the workspace" in refusal.content[0].text, refusal
        results = await asyncio.gather(*(client.call_tool(name, arguments) for name, arguments, _ in CALLS))
        for result, (_, _, wanted) in zip(results, CALLS):
            assert not result.is_error and wanted in result.content[0].text, result


# The newest revision of the protocol has no handshake, and the earlier ones have.
for each in ("auto", "legacy"):
    asyncio.run(asyncio.wait_for(check(each), 120))
