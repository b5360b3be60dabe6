"""Claude Code's hook payloads and the answers that it accepts."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from afterword.hosts import Delivery, hook_output
from afterword.hosts.claude_code import prompts, tools
from afterword.memory import Event, Reply

# Not Stop, where any context makes the agent go on.
_TAKES_CONTEXT = {
    *("SessionStart", "SubagentStart", "UserPromptSubmit"),
    *("PostToolUse", "PostToolUseFailure"),
}


class _Payload(msgspec.Struct):
    hook_event_name: str
    session_id: str
    cwd: str | None = None
    transcript_path: str | None = None
    prompt_id: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    source: str = ""
    prompt: str = ""
    last_assistant_message: str | None = None
    stop_hook_active: bool = False
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: Any = None
    error: str | None = None
    is_interrupt: bool = False


def parse(payload: dict[str, Any], delivery: Delivery) -> Iterator[Event]:
    hook = msgspec.convert(payload, _Payload)
    if hook.agent_type == "":  # Compaction runs as a sub-agent without a type.
        return
    event = Event(
        kind="start",
        host=delivery.host,
        session=hook.session_id,
        time=delivery.time,
        cwd=hook.cwd or delivery.folder,
        turn=hook.prompt_id or "",
        agent=hook.agent_id or "",
        scripted=delivery.hint.startswith("sdk"),  # The hint is CLAUDE_CODE_ENTRYPOINT.
        transcript=hook.transcript_path or "",
    )
    said = hook.last_assistant_message or ""
    match hook.hook_event_name:
        case "SessionStart" if hook.source == "compact":
            # One turn can be compacted twice, and the second is no duplicate.
            yield replace(event, kind="compact", turn="")
        case "SessionStart" | "SubagentStart":
            yield event
        case "UserPromptSubmit" if not hook.agent_id and (text := prompts.typed(hook.prompt)):
            yield replace(event, kind="prompt", text=text)
        case "PostToolUseFailure" if hook.is_interrupt:
            return
        case "PostToolUse" | "PostToolUseFailure" if isinstance(hook.tool_input, dict):
            yield from _tool(hook, replace(event, key=hook.tool_use_id))
        case "SubagentStop":
            yield replace(event, kind="finding", text=said)
        case "Stop":
            yield replace(event, kind="answer", text=said, continued=hook.stop_hook_active)
        case "Interrupt":
            yield replace(event, kind="interrupt")
        case "SessionEnd":
            yield replace(event, kind="end")


def _tool(hook: _Payload, event: Event) -> Iterator[Event]:
    if hook.tool_name in tools.TASK_TOOLS:
        yield replace(event, kind="plan", text=tools.task_list(event))
    else:
        yield from tools.events(hook.tool_name, hook.tool_input, event, error=hook.error)


def render(payload: dict[str, Any], reply: Reply) -> dict[str, Any]:
    return hook_output.render(payload["hook_event_name"], reply, _TAKES_CONTEXT)
