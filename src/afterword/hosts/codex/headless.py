"""`codex exec` as a reader."""

import json
import subprocess
from pathlib import Path
from typing import Any

from afterword.errors import AfterwordError
from afterword.hosts import Launch

PROGRAM = "codex"
OVERHEAD_TOKENS = 3_000

_LIST_SECONDS = 60
# Codex has no one switch for its tools. Without its host, the one that stays listed fails closed.
_FEATURES_OFF = """hooks shell_tool unified_exec code_mode_host apps plugins memories multi_agent
    multi_agent_v2 view_image image_generation browser_use computer_use goals sleep_tool
    tool_suggest shell_snapshot unbounded_connection_retries""".split()
_SETTINGS = (
    *('web_search="disabled"', "agents.enabled=false", "notify=[]", "project_doc_max_bytes=0"),
    *("include_environment_context=false", "include_permissions_instructions=false"),
    *("skills.include_instructions=false", 'approval_policy="never"'),
    *(f"features.{name}=false" for name in _FEATURES_OFF),
)


def launch(program: str, folder: Path, instructions: str, model: str) -> Launch:
    (file := folder / "instructions.md").write_text(instructions, "utf-8")
    servers = ",".join(f"{_toml(name)}={{enabled=false}}" for name in _servers(program, folder))
    own = f"model_instructions_file={_toml(str(file))}", f"mcp_servers={{{servers}}}"
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]
    arguments += [f"--config={setting}" for setting in (*_SETTINGS, *own)]
    if model:
        arguments.append(f"--model={model}")
    return Launch([*arguments, "-"])


def answer(rows: list[dict[str, Any]]) -> str:
    for row in rows:
        if row.get("type") == "turn.failed":
            raise AfterwordError(str(row.get("error", {}).get("message", "")))
    items = [row.get("item", {}) for row in rows if row.get("type") == "item.completed"]
    if not (said := [item["text"] for item in items if item.get("type") == "agent_message"]):
        raise AfterwordError("")
    return str(said[-1])


def _servers(program: str, folder: Path) -> list[str]:
    """The person's MCP servers, which can only be switched off by name."""
    command = [program, "--config=features.plugins=false", "mcp", "list", "--json"]
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LIST_SECONDS
    )
    try:
        return [server["name"] for server in json.loads(done.stdout)]
    except ValueError:
        raise AfterwordError(done.stderr.decode(errors="replace") or "no answer") from None


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
