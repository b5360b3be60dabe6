"""The hook without a daemon that answers."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from afterword.system import locks, sockets
from afterword.system.error_log import ErrorLog
from afterword.system.listener import Listener
from harness.world import eventually


def told(world):
    """The warning of a new session. A machine may be too slow for some to be printed."""
    return eventually(lambda: world.session(warm=False).start().message)


def test_twenty_hooks_racing_on_a_first_start_give_one_daemon_and_lose_nothing(world):
    """P29."""
    sessions = [world.session(warm=False) for _ in range(20)]
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(lambda session: session.prompt(f"From {session.id}"), sessions))
    pid = world.status().pid
    eventually(lambda: world.daemons() == [pid])
    world.kill()
    assert sorted(world.texts()) == sorted(f"From {session.id}" for session in sessions)
    assert not world.paths.errors.exists()


def test_an_event_outlasts_the_cap_when_saving_it_is_slow(world):
    with world.held_back(), locks.locked(world.paths.home / "key.lock"):
        world.session(warm=False).prompt("Late but kept.")  # It returns though it cannot save yet.
        assert not world.paths.spool.exists()
    assert world.texts() == ["Late but kept."]


def test_a_daemon_that_dies_in_the_middle_of_a_request_loses_nothing(world):
    """P8."""
    session = world.session(warm=False)
    with world.held_back(), ThreadPoolExecutor() as threads:
        dying = Listener(world.paths)
        hook = threads.submit(session.prompt, "Half answered.")
        with next(dying.clients(60)) as connection:
            sockets.receive(connection)
            connection.sendall((100).to_bytes(4) + b'{"system')
            dying.close()
            connection.shutdown(socket.SHUT_RDWR)
        assert hook.result().context == ""
    assert world.texts() == ["Half answered."]


def test_a_frozen_daemon_loses_nothing_and_keeps_nothing_unwanted(world):
    """P8."""
    session = world.session()
    with world.frozen():
        session.turn("While frozen.", "Once.")
        session.prompt("Off the record, I am leaving.")
    eventually(lambda: world.texts() == ["While frozen.\n\nOnce."])
    session.turn("Still off it.")
    assert world.texts() == ["While frozen.\n\nOnce."]


def test_a_daemon_that_cannot_start_is_reported_once_and_not_started_at_every_hook(world):
    """P8."""
    sockets.address(world.paths).mkdir()
    assert "afterword doctor" in told(world)
    eventually(lambda: world.paths.failed.exists() and locks.holder(world.paths) is None)
    attempts, session = len(ErrorLog(world.paths).recent(3600)), world.session(warm=False)
    messages = []
    for number in range(3):
        os.utime(world.paths.failed)
        messages.append(session.prompt(f"Prompt {number}").message)
    assert sum(map(bool, messages)) <= 1
    assert len(ErrorLog(world.paths).recent(3600)) == attempts
    assert "does not start (running the daemon" in world.fails("status")
    sockets.address(world.paths).rmdir()
    assert world.texts() == ["Prompt 0", "Prompt 1", "Prompt 2"]
    assert not world.paths.failed.exists()


def test_a_paused_or_excluded_project_is_neither_spooled_nor_warned(world):
    paused, excluded = world.make_repo("paused"), world.make_repo("excluded")
    world.run("pause", cwd=paused)
    world.configure(never_record_paths=[str(excluded)])

    def check():
        for folder in (paused, excluded):
            assert world.session(folder, warm=False).prompt("Hello there.").output == {}
        assert told(world)
        assert world.spooled() == []

    with world.held_back():
        check()
    world.paths.key.rename(world.root / "key")
    world.status()
    check()


def test_the_slow_path_imports_nothing_heavy(world):
    with world.held_back():
        world.session(warm=False).prompt("This makes the keys.")
        eventually(world.spooled)
        script = (
            "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
            "from afterword.system import sockets; from afterword.hook import slow\n"
            "header = sockets.Header(host='codex', time='1').encode()\n"
            "slow.run(header, sys.stdin.buffer.read(), 'capture', print)"
        )
        payload = b'{"hook_event_name": "Stop", "session_id": "s", "turn_id": "t"}'
        done = subprocess.run(
            [sys.executable, "-c", script], env=world.env, input=payload, capture_output=True
        )
        assert len(world.spooled()) == 2
    loaded = set(done.stdout.decode().split())
    assert "pyrage" in loaded
    assert not loaded & {"apsw", "keyring", "numpy", "tomlkit", "inspect", "logging", "asyncio"}
