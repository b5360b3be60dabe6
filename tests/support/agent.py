"""The official MCP client, talking to the real `afterword mcp`."""

import re
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


@contextmanager
def agent(world, cwd=None, *arguments):
    server = StdioServerParameters(
        command=str(world.program), args=["mcp", *arguments], env=world.env, cwd=cwd or world.repo
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(portal, client)


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, tool, /, **arguments):
        return self._text(tool, arguments, failing=False)

    def fails(self, tool, /, **arguments):
        return self._text(tool, arguments, failing=True)

    def add(self, text, **arguments):
        """Returns the note's id."""
        return re.search(r"[0-9a-f]{8}", self.call("add_memory", text=text, **arguments))[0]

    def _text(self, tool, arguments, *, failing):
        meta = arguments.pop("meta", None)
        result = self._portal.call(lambda: self._client.call_tool(tool, arguments, meta=meta))
        [content] = result.content
        assert result.is_error == failing, content.text
        return content.text
