"""The MCP server. It imports nothing heavy but the SDK: a host's first turn will not wait."""

import inspect
from collections.abc import Callable
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import ValidationError

from afterword import __version__
from afterword.mcp import read_tools, unlock_tool, write_tools
from afterword.mcp.caller import CALLER, Caller
from afterword.privacy.printable import one_line

Tool = Callable[..., str]

# Some hosts show the model only the first 250 characters until it looks the tools up.
_INSTRUCTIONS = (
    "Memory across sessions. Call search_memory when earlier work, decisions or errors may matter, "
    "and recall_entity for who or what something is. Call add_memory to save a decision or lesson, "
    "and at once for a correction. Never save secrets."
)
_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_DELETES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_NAME_CHARS = 40


class Server(MCPServer):
    """`identify` says who made a tool call, and for which project."""

    def __init__(self, identify: Callable[[Context], Caller], *, read_only: bool = False) -> None:
        super().__init__(
            "afterword", instructions=_INSTRUCTIONS, version=__version__, log_level="ERROR"
        )
        self._identify = identify
        tools: dict[Tool, ToolAnnotations] = dict.fromkeys(read_tools.TOOLS, _READS)
        if not read_only:
            tools |= dict.fromkeys([*write_tools.TOOLS, unlock_tool.unlock], _ADDS)
            tools[write_tools.forget_memory] = _DELETES
        self._parameters = {tool.__name__: inspect.signature(tool).parameters for tool in tools}
        for tool, annotations in tools.items():
            # Given structured output too, some hosts would show the model that instead of the text.
            self.add_tool(
                tool,
                description=inspect.getdoc(tool),
                annotations=annotations,
                structured_output=False,
            )

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # The SDK would drop an unknown argument, and so might save a note in the wrong scope.
        if (known := self._parameters.get(name)) is not None and arguments.keys() - known:
            takes = ", ".join(known) or "no arguments"
            raise ToolError(f"{name} was given an unknown argument; it takes {takes}.")
        assert context
        CALLER.set(self._identify(context))
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):
                raise ToolError(_explain(error.__cause__)) from None
            raise


def serve(folder: str, host: str) -> None:
    """Over standard input and output. Every host starts one of these in each session's folder."""

    def identify(context: Context) -> Caller:
        session = (context.request_context.meta or {}).get("sessionId")
        return Caller(folder, host, session if isinstance(session, str) else "")

    Server(identify).run()


def _explain(error: ValidationError) -> str:
    """Pydantic's own message would repeat the value, which may be a secret."""
    first = error.errors(include_input=False)[0]
    where = one_line(".".join(map(str, first["loc"])), _NAME_CHARS)
    return f"The argument {where} is not valid ({first['msg']}); correct it."
