"""`claude -p` as a reader."""

from pathlib import Path
from typing import Any

from afterword.errors import AfterwordError
from afterword.hosts import Launch

PROGRAM = "claude"
OVERHEAD_TOKENS = 400

_ENV = {"CLAUDE_CODE_MAX_RETRIES": "2"}  # Or it tries a refused key for three minutes.


def launch(program: str, folder: Path, instructions: str, model: str) -> Launch:
    # Safe mode leaves out hooks, plugins, MCP servers and CLAUDE.md, and keeps the sign-in.
    arguments = ["-p", "--safe-mode", "--tools", "", "--strict-mcp-config"]
    arguments += ["--no-session-persistence", "--output-format", "json"]
    arguments += ["--system-prompt", instructions]
    return Launch([*arguments, f"--model={model}"] if model else arguments, _ENV)


def answer(rows: list[dict[str, Any]]) -> str:
    result = next((row for row in rows if row.get("type") == "result"), {"is_error": True})
    if result.get("is_error"):
        raise AfterwordError(str(result.get("result") or ""))
    return str(result.get("result") or "")
