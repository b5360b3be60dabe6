"""Stands in for the handlers of sync until one is needed, so that others never load it."""

from importlib import import_module
from typing import Any

from afterword.daemon.requests.call import HANDLERS, Call
from afterword.protocol import Request, syncing


def _load(call: Call, request: Request[Any]) -> Any:
    for subject in ("accounts", "projects", "teams"):
        import_module(f"afterword.daemon.syncing.{subject}")
    return HANDLERS[type(request).__name__][1](call, request)


for _kind in Request.__subclasses__():
    if _kind.__module__ == syncing.__name__:
        HANDLERS.setdefault(_kind.__name__, (_kind, _load))
