"""The real Codex client, talking to a scripted model on loopback.

with Codex(env, repository) as codex:
    run = codex.run("Run the tests.", command("pytest"), answer("They pass."))
    assert "Run the tests." in run.requests[0].text("user")
"""

import json
import os
import subprocess
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from uuid import uuid4

import tomlkit

from afterword.hosts.codex.app_server import AppServer
from tests.support.programs import require

PATIENCE_SECONDS = 180
STALL = object()  # A step at which the model never answers.


def answer(text):
    content = [{"type": "output_text", "text": text}]
    message = {"type": "message", "role": "assistant", "phase": "final_answer"}
    return {**message, "id": _new_id(), "content": content}


def tool(name, argument):
    code = f"text(await tools.{name}({json.dumps(argument)}))"
    return {"type": "custom_tool_call", "call_id": _new_id(), "name": "exec", "input": code}


def command(line):
    return tool("exec_command", {"cmd": line})


def patch(body):
    return tool("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch")


def mcp(name, **arguments):
    return tool(f"mcp__afterword__{name}", arguments)


def delegate(task):
    """The steps that start a sub-agent and wait for it. Its own go in `Model.sub_agent_steps`."""
    spawn = {"task_name": "scout", "message": task, "fork_turns": "none"}
    return [
        {
            "type": "function_call",
            "call_id": _new_id(),
            "namespace": "collaboration",
            "name": name,
            "arguments": json.dumps(arguments),
        }
        for name, arguments in [("spawn_agent", spawn), ("wait_agent", {})]
    ]


def _new_id():
    return f"id_{uuid4().hex}"


@dataclass
class Request:
    """What Codex sent to the model."""

    body: dict
    from_sub_agent: bool

    def text(self, role=None):
        """Everything in the conversation so far, or only what has this role."""
        items = [item for item in self.body["input"] if role in (None, item.get("role"))]
        return "\n".join(_text(item.get("content") or item.get("output")) for item in items)

    @property
    def tool_results(self):
        return [_text(item["output"]) for item in self.body["input"] if "output" in item]


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


class Model(ThreadingHTTPServer):
    """Takes one step for each request, and answers "ok" when it has none left."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps = deque()
        self.sub_agent_steps = deque()
        self.requests = []
        self.stalled = Event()
        self.closing = Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        metadata = json.loads(self.headers.get("x-codex-turn-metadata", "{}"))
        request = Request(body, metadata.get("thread_source") == "subagent")
        model.requests.append(request)
        steps = model.sub_agent_steps if request.from_sub_agent else model.steps
        step = steps.popleft() if steps else answer("ok")
        if step is STALL:
            model.stalled.set()
            model.closing.wait()
            return
        response = {"id": _new_id()}
        usage = {"input_tokens": 100, "output_tokens": 1, "total_tokens": 101}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for frame in [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": step},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]:
            self.wfile.write(f"event: {frame['type']}\ndata: {json.dumps(frame)}\n\n".encode())

    def log_message(self, *_):
        pass


@dataclass
class Run:
    """One turn."""

    session: str
    requests: list[Request]
    shown: str = ""  # What the hooks told the person. Only a `Session` gets to see it.


class Codex:
    """The client, set up in the CODEX_HOME of `env`, else under its HOME."""

    def __init__(self, env, folder):
        self.program = require("codex")
        self.folder = Path(folder)
        self.home = Path(env.get("CODEX_HOME") or Path(env["HOME"], ".codex"))
        path = os.pathsep.join([str(Path(require("node")).parent), env["PATH"]])
        self.env = {**env, "PATH": path, "MOCK_API_KEY": "dummy"}

    def __enter__(self):
        self.model = Model()
        Thread(target=self.model.serve_forever, args=[0.05]).start()
        self._configure()
        return self

    def __exit__(self, *_):
        self.model.closing.set()
        self.model.shutdown()
        self.model.server_close()

    def run(self, prompt, *steps, resume=None, folder=None):
        """One turn of `codex exec`, in a new session or in the one that `resume` names."""
        seen = len(self.model.requests)
        self.model.steps = deque(steps)
        session = ["resume", resume] if resume else []
        done = subprocess.run(
            [self.program, "exec", "--json", "--skip-git-repo-check", *session, prompt],
            cwd=folder or self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        started = json.loads(done.stdout.splitlines()[0])
        return Run(started["thread_id"], self.model.requests[seen:])

    @contextmanager
    def session(self, folder=None):
        """Several turns in one process, as the interactive client has them."""
        with self._app_server() as server:
            yield Session(server, self.model, folder or self.folder)

    def hooks(self):
        """The hooks as Codex lists them, each with its `trustStatus`."""
        with self._app_server() as server:
            return self._hooks(server)

    def trust_hooks(self):
        """What the person does in /hooks."""
        with self._app_server() as server:
            state = {
                hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self._hooks(server)
            }
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            server.call("config/batchWrite", {"edits": [edit]})

    def wait_for_tools(self):
        """Have sessions wait for our MCP server, which a busy machine starts too late."""
        with self._config() as config:
            config["mcp_servers"]["afterword"]["required"] = True

    def _hooks(self, server):
        [listing] = server.call("hooks/list", {"cwds": [str(self.folder)]})["data"]
        assert not listing["warnings"]
        return listing["hooks"]

    def _app_server(self):
        return AppServer(self.program, self.folder, seconds=PATIENCE_SECONDS, env=self.env)

    def _configure(self):
        provider = {
            "name": "mock",
            "base_url": f"http://127.0.0.1:{self.model.server_port}/v1",
            "wire_api": "responses",
            "env_key": "MOCK_API_KEY",
            "request_max_retries": 0,
            "stream_max_retries": 0,
        }
        with self._config() as config:
            config.update(
                model_provider="mock",
                check_for_update_on_startup=False,
                approval_policy="never",
                # The only commands are the tests' own, and containers often cannot sandbox.
                sandbox_mode="danger-full-access",
                analytics={"enabled": False},
                features={"plugins": False},  # Else it fetches a catalogue from the network.
                model_providers={"mock": provider},
                projects={str(self.folder): {"trust_level": "trusted"}},
            )

    @contextmanager
    def _config(self):
        file = self.home / "config.toml"
        config = tomlkit.parse(file.read_text() if file.exists() else "")
        yield config
        self.home.mkdir(parents=True, exist_ok=True)
        file.write_text(tomlkit.dumps(config))


class Session:
    def __init__(self, server, model, folder):
        self.server = server
        self.model = model
        self.id = server.call("thread/start", {"cwd": str(folder)})["thread"]["id"]

    def say(self, prompt, *steps):
        with self._turn(steps) as run:
            self._start(prompt)
        return run

    def interrupt(self, prompt, *steps):
        """Press Esc once the model has taken these steps."""
        self.model.stalled.clear()
        with self._turn([*steps, STALL]) as run:
            turn = self._start(prompt)
            assert self.model.stalled.wait(PATIENCE_SECONDS)
            self.server.call("turn/interrupt", {"threadId": self.id, "turnId": turn})
        return run

    def compact(self, summary="Nothing of note happened."):
        with self._turn([answer(summary)]) as run:
            self.server.call("thread/compact/start", {"threadId": self.id})
        return run

    def _start(self, prompt):
        turn = {"threadId": self.id, "input": [{"type": "text", "text": prompt}]}
        return self.server.call("turn/start", turn)["turn"]["id"]

    @contextmanager
    def _turn(self, steps):
        self.model.steps = deque(steps)
        self.server.heard.clear()
        seen = len(self.model.requests)
        run = Run(self.id, [])
        yield run
        if not any(map(self._ends_turn, self.server.heard)):
            self.server.wait_for(self._ends_turn)
        heard = self.server.heard
        hooks = [each["params"]["run"] for each in heard if each.get("method") == "hook/completed"]
        assert all(hook["status"] == "completed" for hook in hooks), hooks
        entries = [entry for hook in hooks for entry in hook["entries"]]
        run.shown = "\n".join(entry["text"] for entry in entries if entry["kind"] == "warning")
        run.requests = self.model.requests[seen:]

    def _ends_turn(self, message):
        return (
            message.get("method") == "turn/completed" and message["params"]["threadId"] == self.id
        )
