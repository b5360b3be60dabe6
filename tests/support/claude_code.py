"""The real Claude Code client, talking to a scripted model on loopback."""

import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Timer

from harness.world import eventually
from tests.support.clients import Run, native, output
from tests.support.model import PATIENCE_SECONDS, STALL, Model, new_id, text_of

_SWITCHED_OFF = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY"),
    *("DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
)
PLUGIN_TOOLS = "mcp__plugin_afterword_afterword"
_TASK = "Your task:"


def answer(text):
    return {"type": "text", "text": text}


def tool(name, /, **arguments):
    return {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": arguments}


def command(line):
    return tool("Bash", command=line)


def write(file, content):
    return tool("Write", file_path=str(file), content=content)


def mcp(name, /, **arguments):
    return tool(f"mcp__afterword__{name}", **arguments)


def skill(name):
    return tool("Skill", skill=name)


def delegate(task, *, background=False):
    """The steps that start a sub-agent. Its own go in `Model.sub_agent_steps`."""
    prompt = f"{_TASK} {task}"
    return [tool("Agent", description="Scout", prompt=prompt, run_in_background=background)]


@dataclass
class Request:
    """What Claude Code sent to the model."""

    body: dict

    def text(self):
        return "\n".join(text_of(message["content"]) for message in self.body["messages"])

    @property
    def from_sub_agent(self):
        return _TASK in text_of(self.body["messages"][0]["content"])

    @property
    def tool_results(self):
        lists = (m["content"] for m in self.body["messages"] if isinstance(m["content"], list))
        return [text_of([b]) for blocks in lists for b in blocks if b["type"] == "tool_result"]


def _read(body, _):
    return Request(body) if body.get("tools") else None


def _write(step):
    block = step or answer("ok")
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    if block["type"] == "text":
        empty, reason, delta = {"text": ""}, "end_turn", block | {"type": "text_delta"}
    else:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        empty, reason = {"input": {}}, "tool_use"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


class ClaudeCode:
    """The client, set up in the CLAUDE_CONFIG_DIR of `env`, else under its HOME."""

    def __init__(self, env, folder):
        self.program = native("claude", "@anthropic-ai/claude-code-*/claude")
        self.folder = Path(folder)
        self.env = dict(env)

    def __enter__(self):
        self.model = Model(_read, _write)
        scratch = Path(self.env["HOME"], "tmp")
        scratch.mkdir(exist_ok=True)
        self.env |= self.model.fence | dict.fromkeys(_SWITCHED_OFF, "1")
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy"}
        self.env |= {"SHELL": "/bin/bash", "TMPDIR": str(scratch)}
        return self

    def __exit__(self, *_):
        self.model.close()

    def cli(self, *arguments):
        return output(self, arguments)

    def run(self, prompt, *steps, folder=None):
        """The one turn of a new session."""
        with self.session(folder) as session:
            return session.say(prompt, *steps)

    @contextmanager
    def session(self, folder=None):
        """Several turns in one process. Only the settings allow an install's MCP tools."""
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        tools = f"Bash,Write,Skill,{PLUGIN_TOOLS}"
        allowed = ["--permission-mode", "default", "--allowedTools", tools]
        with subprocess.Popen(
            [self.program, "-p", *streams, "--include-hook-events", *allowed],
            cwd=folder or self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            deadline = Timer(PATIENCE_SECONDS, process.kill)
            deadline.start()
            try:
                yield Session(process, self.model)
            finally:
                process.communicate()
                deadline.cancel()


class Session:
    def __init__(self, process, model):
        self.process, self.model = process, model

    def say(self, prompt, *steps):
        self._start(prompt, steps)
        return self.listen()

    def interrupt(self, prompt):
        """Press Esc before the model has answered."""
        self._start(prompt, [STALL])
        assert self.model.stalled.wait(PATIENCE_SECONDS)
        self._send(type="control_request", request_id=new_id(), request={"subtype": "interrupt"})
        self.listen("error_during_execution")

    def wait_for_tools(self):
        """A busy machine starts our MCP server too late for the first turn."""

        def connected():
            self._send(
                type="control_request", request_id=new_id(), request={"subtype": "mcp_status"}
            )
            heard = map(json.loads, self.process.stdout)
            reply = next(each["response"] for each in heard if each["type"] == "control_response")
            return {server["status"] for server in reply["response"]["mcpServers"]} == {"connected"}

        eventually(connected)

    def compact(self):
        return self.say("/compact")

    def listen(self, outcome="success"):
        """Until a turn ends, be it one that the client began by itself."""
        self.heard = []
        for line in self.process.stdout:
            self.heard.append(json.loads(line))
            if self.heard[-1]["type"] == "result":
                break
        result = self.heard[-1]
        assert result.get("subtype") == outcome, result
        hooks = [each for each in self.heard if each.get("subtype") == "hook_response"]
        assert all(hook["outcome"] == "success" for hook in hooks), hooks
        notices = [each for each in self.heard if each.get("subtype") == "informational"]
        # The terminal shows a message from a session's start too, though this stream does not.
        starts = (
            json.loads(h["stdout"] or "{}") for h in hooks if h["hook_event"] == "SessionStart"
        )
        told = [each.get("systemMessage", "") for each in starts]
        shown = "\n".join([*told, *(each["content"] for each in notices)])
        return Run(result["session_id"], self.model.requests, shown)

    def _start(self, prompt, steps):
        self.model.script(steps)
        self._send(type="user", message={"role": "user", "content": prompt})

    def _send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
