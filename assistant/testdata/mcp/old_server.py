"""A server on version 1.6 of the Python SDK, which dies of any method that it does not know."""

from mcp.server.fastmcp import FastMCP

server = FastMCP("old", instructions="Add before you answer.")


@server.tool()
def add(a: int, b: int | None = None) -> int:
    """Add two numbers."""
    return a + (b or 0)


@server.resource("note://today")
def today() -> str:
    return "Water the plants."


@server.prompt()
def greet(name: str) -> str:
    return f"Say hello to {name}."


print("The old server is starting.", flush=True)
server.run()
