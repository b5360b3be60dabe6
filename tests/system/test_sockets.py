import fcntl
import os
import socket
import subprocess
import sys
import threading

import pytest

from afterword import limits
from afterword.system import locks, sockets
from afterword.system.paths import Paths


def test_somebody_looking_at_the_lock_does_not_pass_for_a_daemon(tmp_path):
    paths = Paths.find(tmp_path)
    (tmp_path / "daemon.lock").write_text("12345")
    with open(tmp_path / "daemon.lock") as looking:
        fcntl.flock(looking, fcntl.LOCK_SH)
        assert locks.holder(paths) is None
        threading.Timer(0.01, fcntl.flock, [looking, fcntl.LOCK_UN]).start()
        lock = locks.claim(paths)
    assert lock is not None
    assert (locks.holder(paths), locks.claim(paths)) == (0, None)
    os.close(lock)


def test_a_message_past_the_limit_is_refused_unread():
    ours, theirs = socket.socketpair()
    theirs.sendall((limits.REQUEST_BYTES + 1).to_bytes(4))
    with ours, theirs, pytest.raises(ConnectionError, match="too large"):
        sockets.receive(ours)


def test_a_program_without_standard_input_starts_a_daemon_that_holds_the_lock(world):
    code = "import afterword, os; os.close(0); afterword.Client().search('invoice')"
    subprocess.run([sys.executable, "-c", code], cwd=world.repo, env=world.env, check=True)
    assert locks.holder(world.paths) == world.status().pid
