"""Answering a hook: store its events, say what the agent should know, and note what was printed."""

import socket
import time
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from afterword import transport, trouble
from afterword.capture import clones, gaps, holding, notices, policy
from afterword.daemon import activity, replies
from afterword.daemon.core import Core
from afterword.daemon.replies.exchange import Exchange
from afterword.daemon.state import Daemon
from afterword.errors import AfterwordError, LockedError
from afterword.hosts.call import HookCall
from afterword.memory import Event, Reply
from afterword.privacy.echo import strip_echo
from afterword.privacy.wishes import wish
from afterword.settings import load_or_default

_SPOOL_SECONDS = 0.2  # Earlier events go first, unless there are very many.


def answer(daemon: Daemon, connection: socket.socket, header: transport.Header, raw: bytes) -> None:
    with daemon.traffic.serving(hook=True):
        try:
            call = HookCall.read(header, raw, capturing=_capturing(daemon))
        except AfterwordError as error:
            trouble.record(daemon.paths, "reading a hook's event", error)
            transport.send(connection, b"")
            return
        if not (events := [policy.placed(event) for event in call.events]):
            transport.send(connection, b"")
            return
        answered = False

        def deliver(reply: Reply) -> bool:
            """Whether the hook printed it."""
            nonlocal answered
            answered = True
            with suppress(OSError):
                transport.send(connection, call.answer(reply))
                return connection.recv(1) == b"!"
            return False

        try:
            with daemon.open() as core:
                exchange = _handle(core, events, daemon.threads)
                exchange.conclude(printed=deliver(exchange.reply))
                activity.note(core, events[-1], exchange)
                core.worker.wake(now=bool(_ended(events)))  # Only now, or the hook would wait.
        except Exception as error:
            if not isinstance(error, LockedError):
                trouble.record(daemon.paths, "capturing an event", error)
            if not answered:
                deliver(_without_vault(daemon, events, error))


def _capturing(daemon: Daemon) -> bool:
    with suppress(AfterwordError):  # Settings that do not parse are reported when the vault opens.
        return daemon.settings.capture != "off"
    return True


def _handle(core: Core, events: list[Event], threads: Executor) -> Exchange:
    """A payload with several events, such as a whole finished turn, is answered for its last."""
    event = events[-1]
    assert event.place
    exchange = Exchange(core, event)
    if policy.excluded(event.place, core.settings):
        return exchange
    core.unspooler.drain(time.monotonic() + _SPOOL_SECONDS)
    clones.notice(core.vault, event.place)  # First, so that a pause follows a new identity.
    take = partial(core.intake(live=True).take, events)
    if len(events) == 1 and event.kind == "prompt" and not wish(event.text):
        storing = threads.submit(take)  # Recall need not wait for the disk. The reply does.
    else:
        storing, exchange.fate = None, take()[-1]
    core.indexer.urgent(_ended(events))
    if not gaps.paused(core.vault, event.place.project):
        replies.prepare(exchange)
    if storing:
        exchange.fate = storing.result()[-1]
    if exchange.recall and exchange.fate not in ("stored", "known"):
        exchange.recall = replace(exchange.recall, prompt="")
    return exchange


def _ended(events: list[Event]) -> list[str]:
    return [event.turn_id for event in events if event.kind in ("answer", "interrupt")]


def _without_vault(daemon: Daemon, events: list[Event], cause: Exception) -> Reply:
    paths, settings = daemon.paths, load_or_default(daemon.paths.settings)
    problem = trouble.describe(cause)
    if not isinstance(cause, AfterwordError):
        problem = f"Something failed ({problem}); run `afterword doctor`."
    try:
        holding.hold(paths, settings, events, lambda text: daemon.gate.clean(strip_echo(text)))
        outcome = "Until then nothing is recalled, and new turns are kept sealed."
    except (OSError, AfterwordError) as error:
        trouble.record(paths, "spooling an event", error)
        outcome = "Until then new turns are not saved."
    if holding.switched_off(paths, settings, events[-1]):
        return Reply()
    return notices.warning(paths, events[-1], f"{problem} {outcome}", lasting=True)
