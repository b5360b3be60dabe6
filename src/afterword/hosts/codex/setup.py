"""Afterword in Codex's configuration: hooks.json, config.toml and the skills folder."""

from pathlib import Path
from typing import Any

from afterword.errors import AfterwordError
from afterword.hosts import FileChange, Sample, Wiring, checks, hook_json, program, skills
from afterword.hosts.codex import HOST, home, trust
from afterword.hosts.config import ConfigFile, Table, hooks, lookup, servers, table_at
from afterword.hosts.config.hooks import Hook, Placed
from afterword.hosts.config.json_syntax import JSON
from afterword.hosts.config.toml_syntax import TOML
from afterword.memory import Reply
from afterword.protocol.health import Finding
from afterword.system.paths import Paths

# Codex hashes each of these. A change here makes everyone trust that hook again.
HOOKS = (
    Hook("SessionStart", "recall", timeout=5),
    Hook("SubagentStart", "recall", timeout=5),
    Hook("UserPromptSubmit", "recall", timeout=5),
    Hook("PostToolUse", "capture", timeout=5, matcher="Bash|apply_patch|update_plan"),
    Hook("Stop", "capture", timeout=5),
    Hook("SubagentStop", "capture", timeout=5),
    Hook("Interrupt", "capture", timeout=3),  # Codex allows these two no more.
    Hook("SessionEnd", "capture", timeout=3),
)


def found() -> bool:
    return home().is_dir() or bool(program.find("codex"))


def install(wiring: Wiring) -> list[FileChange]:
    paths = wiring.paths
    return [
        *(_add_hooks(paths) if wiring.hooks else _remove_hooks(paths)),
        *(_add_tools(paths) if wiring.mcp else _remove_tools(paths)),
    ]


def uninstall(paths: Paths) -> list[FileChange]:
    return install(Wiring(paths, hooks=False, mcp=False))


def check(paths: Paths, *, ask_host: bool) -> list[Finding]:
    try:
        placed = list(hooks.ours(_hooks_file().read(), paths))
        config = _config_file().read()
    except AfterwordError as error:
        return [checks.unreadable(HOST, error)]
    findings = []
    if placed:
        findings.append(_check_hooks(placed, config, paths))
        findings.append(trust.check(_hooks_file().path, placed, config, ask_host=ask_host))
    elif plugin := _plugin(config):
        findings.append(trust.check_plugin(plugin, len(HOOKS), home(), config, ask_host=ask_host))
    if launcher := servers.program(config.get("mcp_servers"), paths):
        findings.append(_check_server(launcher, config, paths))
    return findings


def plugin_removal() -> str:
    plugin = _plugin(_config_file().read())
    return plugin and f"codex plugin remove {plugin}"


def remarks(paths: Paths) -> list[str]:
    return []


def sample_turn(folder: Path, prompt: str, answer: str) -> list[Sample]:
    return hook_json.sample_turn("turn_id", folder, prompt, answer)


def sample_reply(output: dict[str, Any]) -> Reply:
    return hook_json.read(output)


def _hooks_file() -> ConfigFile:
    return ConfigFile(home() / "hooks.json", JSON)


def _config_file() -> ConfigFile:
    return ConfigFile(home() / "config.toml", TOML)


def _plugin(config: Table) -> str:
    plugins = config.get("plugins")
    if not isinstance(plugins, dict):
        return ""
    ours = (name for name in plugins if name.startswith(f"{servers.NAME}@"))
    return next((name for name in ours if lookup(plugins, name, "enabled") is not False), "")


def _add_hooks(paths: Paths) -> list[FileChange]:
    return [_hooks_file().edit(lambda config: hooks.add(config, paths, HOST, HOOKS))]


def _remove_hooks(paths: Paths) -> list[FileChange]:
    return [_hooks_file().revert(lambda config: hooks.remove(config, paths), paths)]


def _add_tools(paths: Paths) -> list[FileChange]:
    def add(config: Table) -> None:
        entry = {"command": str(paths.launcher), "args": ["mcp", "--host", HOST]}
        servers.add(table_at(config, "mcp_servers"), paths, entry)

    return [_config_file().edit(add), *skills.install(home() / "skills")]


def _remove_tools(paths: Paths) -> list[FileChange]:
    def remove(config: Table) -> None:
        servers.remove(config.get("mcp_servers"), paths)

    return [_config_file().revert(remove, paths), *skills.uninstall(home() / "skills")]


def _check_hooks(placed: list[Placed], config: Table, paths: Paths) -> Finding:
    name = "Codex hooks"
    if lookup(config, "features", "hooks") is False:
        remedy = f"Set `features.hooks` to true in {_config_file().path}."
        return Finding(name, False, "Hooks are switched off in Codex.", remedy)
    return checks.handlers(HOST, placed, HOOKS, paths)


def _check_server(launcher: str, config: Table, paths: Paths) -> Finding:
    name = "Codex MCP server"
    if lookup(config, "mcp_servers", servers.NAME, "enabled") is False:
        remedy = f"Remove `enabled = false` from its entry in {_config_file().path}."
        return Finding(name, False, "The server is switched off in Codex.", remedy)
    return checks.launchers(HOST, "MCP server", {launcher}, paths)
