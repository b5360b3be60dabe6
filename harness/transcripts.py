"""Codex transcripts, written to order."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

LONG_AGO = 1_760_000_000


def iso(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


class Rollout:
    """Appends what the current Codex would. Without `time`, rows are dated as they are written."""

    def __init__(self, path, cwd, *, session=None, time=LONG_AGO, legacy=False, **meta):
        self.path, self.time, self.legacy = Path(path), time, legacy
        self.session, self.turn_id = session or str(uuid.uuid4()), ""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.row("session_meta", id=self.session, cwd=str(cwd), **meta)

    def row(self, kind, **payload):
        self.time = self.time and self.time + 1
        when = iso(self.time or datetime.now(UTC).timestamp())
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": when, "type": kind, "payload": payload}), file=file)

    def item(self, kind, **fields):
        item = {"type": kind, **fields}
        self.row("event_msg", type="item_completed", turn_id=self.turn_id, item=item)

    def prompt(self, text, turn_id=None):
        self.turn_id = turn_id or str(uuid.uuid4())
        self.row("event_msg", type="task_started", turn_id=self.turn_id)
        self._say("user_message", "UserMessage", text)

    def command(self, command, output, code, call=None):
        fields = {"command": ["bash", "-lc", command], "aggregated_output": output}
        self.item("CommandExecution", id=call or str(uuid.uuid4()), exit_code=code, **fields)

    def answer(self, text):
        self._say("agent_message", "AgentMessage", text)
        self.row("event_msg", type="task_complete", turn_id=self.turn_id, last_agent_message=text)

    def turn(self, prompt, answer="Done.", turn_id=None):
        self.prompt(prompt, turn_id)
        self.answer(answer)
        return self

    def _say(self, event, item, text):
        if self.legacy:
            self.row("event_msg", type=event, message=text)
        else:
            self.item(item, content=[{"type": "text", "text": text}])
