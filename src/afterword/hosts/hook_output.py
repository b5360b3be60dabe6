"""The JSON that Codex and Claude Code both take from a command hook."""

from collections.abc import Container
from typing import Any

from afterword.memory import Reply


def render(event: str, reply: Reply, takes_context: Container[str]) -> dict[str, Any]:
    output = dict[str, Any]()
    if reply.context and event in takes_context:
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": reply.context}
    if reply.message:
        output["systemMessage"] = reply.message
    if reply.go_on and event == "Stop":
        output |= {"decision": "block", "reason": reply.go_on}
    return output


def read(output: dict[str, Any]) -> Reply:
    context = output.get("hookSpecificOutput", {}).get("additionalContext", "")
    return Reply(context, output.get("systemMessage", ""), output.get("reason", ""))
