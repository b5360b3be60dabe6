"""What the hook does when the daemon gives no answer: start one, and spool the event."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from afterword import transport, trouble
from afterword.paths import Paths

_COLD_WAIT_SECONDS = 2.5


def run(header: bytes, payload: bytes, purpose: str, ask: Callable[[float], None]) -> None:
    """`ask` tries the daemon again, and ends the process if it answers."""
    paths, sent = Paths.find(), transport.Header.decode(header)
    with suppress(OSError):
        transport.ensure_daemon(paths)

    # Imported only now, so that the daemon starts meanwhile.
    from afterword import settings
    from afterword.capture import holding, notices
    from afterword.hosts.call import HookCall

    call, problem = None, "The daemon did not answer in time, so nothing was recalled."
    try:
        call = HookCall.read(sent, payload)
        holding.hold(paths, settings.load_or_default(paths.settings), call.events)
    except Exception as error:
        trouble.record(paths, "spooling an event", error)
        problem = f"This turn could not be saved: {trouble.describe(error)}"
    if purpose != "recall" or not call or not call.events:
        return
    while (left := float(sent.time) + _COLD_WAIT_SECONDS - time.time()) > 0:
        with suppress(OSError):
            ask(left)
        time.sleep(0.02)
    os.write(1, call.answer(notices.warning(paths, call.events[0], problem)))
