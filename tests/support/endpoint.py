"""A scripted OpenAI-compatible endpoint on loopback, for `reflect`."""

import json
import re
from collections import deque
from http.server import BaseHTTPRequestHandler
from threading import Event, Thread

from tests.support.loopback import Loopback
from tests.support.model import STALL

NOTHING = {"rules": []}


def said(batch, words):
    """As a model cites the first turn that has these words."""
    number = re.search(rf"(?m)^\[(\d+)\] .*{re.escape(words)}", batch)[1]
    return {"turn": int(number), "quote": words}


def finding(rule, *quotations, **fields):
    """A step that proposes one rule."""
    return lambda batch: {
        "rules": [{"rule": rule, "said": [said(batch, each) for each in quotations]} | fields]
    }


class Endpoint(Loopback):
    """Takes one step for each request: JSON, a text, a status, or a function of the batch."""

    def __init__(self):
        super().__init__(_Handler)
        self.steps, self.batches, self.keys = deque(), [], []
        self.stalled, self.closing = Event(), Event()
        self.options = "--with", self.url, "--model", "scripted"

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server
        assert self.path == "/v1/chat/completions"
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        endpoint.batches.append(batch := body["messages"][-1]["content"])
        endpoint.keys.append(self.headers["authorization"])
        step = endpoint.steps.popleft() if endpoint.steps else NOTHING
        if step is STALL:
            endpoint.stalled.set()
            endpoint.closing.wait()
            return
        if isinstance(step, int):
            self.send_error(step)
            return
        step = step(batch) if callable(step) else step
        message = {"content": step if isinstance(step, str) else json.dumps(step)}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass
