"""The MCP server. It imports nothing heavy but the SDK: a host's first turn will not wait."""

import os
from typing import TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec.structs import replace

from afterword import __version__
from afterword.client import Connection
from afterword.errors import AfterwordError
from afterword.memory import SHORT_ID
from afterword.protocol import Request
from afterword.protocol.health import GetStatus
from afterword.protocol.memories import Read, Search
from afterword.protocol.notes import Remember

R = TypeVar("R")

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def build(host: str) -> MCPServer:
    server = MCPServer("afterword", version=__version__, log_level="ERROR")

    def call(request: Request[R]) -> R:
        try:
            return Connection().call(replace(request, cwd=os.getcwd(), agent=True))
        except AfterwordError as error:
            raise ToolError(str(error)) from None

    @server.tool(annotations=_READS, structured_output=False)
    def search_memory(query: str) -> str:
        """Search this project's memories."""
        found = call(Search(query))
        return "\n".join(f"{m.id[:SHORT_ID]} {m.time:%Y-%m-%d} {m.text}" for m in found) or "None."

    @server.tool(annotations=_READS, structured_output=False)
    def read_memory(id: str) -> str:
        """Read one memory in full."""
        return call(Read(id)).summary.text

    @server.tool(annotations=_ADDS, structured_output=False)
    def add_memory(text: str) -> str:
        """Save a note."""
        return f"Saved {call(Remember(text, host=host)).note.id[:SHORT_ID]}."

    @server.tool(annotations=_READS, structured_output=False)
    def status() -> str:
        """Say which project this is, and how many memories it has."""
        now = call(GetStatus())
        return f"{now.project_name}: {now.turns} turns, {now.notes} notes. {now.problem}"

    return server
