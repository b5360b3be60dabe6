"""Answering clients. One module for each subject of the protocol.

A handler is a function `(call, request)` in one of these modules, marked with `@handler`.
"""

import pkgutil
from functools import cache
from importlib import import_module

import msgspec

from afterword import transport, trouble
from afterword.daemon.requests.call import HANDLERS, Call
from afterword.daemon.state import Daemon
from afterword.errors import AfterwordError, LockedError
from afterword.protocol import Response

_SPOOLING_SECONDS = 10.0


class _Tag(msgspec.Struct):
    type: str


@cache
def _load_handlers() -> None:
    """Not at start-up: a cold daemon has a prompt waiting."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")


def answer(daemon: Daemon, body: bytes) -> Response:
    try:
        with daemon.traffic.serving():
            _load_handlers()
            # A client reads what every hook that has returned was given.
            transport.wait_for_spooling(daemon.paths, _SPOOLING_SECONDS)
            name = msgspec.json.decode(body, type=_Tag).type
            if name not in HANDLERS:
                raise AfterwordError("The running daemon is older; run `afterword stop`.")
            kind, handle = HANDLERS[name]
            request = msgspec.json.decode(body, type=kind)
            with Call(daemon, request) as call:
                return Response(msgspec.Raw(msgspec.json.encode(handle(call, request))))
    except msgspec.ValidationError as error:
        return Response(error=f"That request is not valid ({error}); correct it.")
    except AfterwordError as error:
        return Response(error=str(error), locked=isinstance(error, LockedError))
    except Exception as error:
        trouble.record(daemon.paths, "answering a request", error)
        return Response(
            error=f"Afterword failed ({trouble.describe(error)}); run `afterword doctor`."
        )
