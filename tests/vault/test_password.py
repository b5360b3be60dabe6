"""The master password and the recovery key."""

import itertools
import os
import signal
import subprocess
import sys

import pytest

from afterword.errors import AfterwordError, LockedError
from afterword.protocol.password import Lock, RemovePassword, SetPassword, Unlock
from afterword.vault import guesses, keys, password
from tests.support.keychain import Keychain

OLD, NEW = "correct horse battery", "an entirely différent one"

# Changes the password, and dies just before its Nth step on the disk.
CRASH = """
import os, signal, sys
from afterword.system.paths import Paths
from afterword.vault import password
paths, steps = Paths.find(sys.argv[1]), int(sys.argv[2])
password._PASSES, password._MEMORY_BYTES = 1, 8192
secrets = password.open_with(paths, sys.argv[3])
def count(frame, event, function):
    global steps
    if event == "c_call" and function.__name__ in ("write", "fsync", "replace", "unlink"):
        if (steps := steps - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.setprofile(count)
password.protect(paths, secrets, sys.argv[4])
"""


@pytest.fixture
def cheap(monkeypatch):
    """The same function at its lowest cost, for tests that derive many keys."""
    monkeypatch.setattr(password, "_PASSES", 1)
    monkeypatch.setattr(password, "_MEMORY_BYTES", 8192)


def test_a_script_sets_changes_recovers_and_removes_the_password(world):
    keychain = Keychain.install(world)
    world.run("remember", "Invoices are numbered by year.")
    [entry] = keychain.read().values()
    secrets = keys.unseal(keys.read(world.paths), entry)
    assert "8 to" in world.fails("password", "--password-stdin", stdin="short\n")
    assert "--password-stdin" in world.fails("password", stdin=OLD)

    said = world.run("password", "--password-stdin", stdin=f"{OLD}\r\n").stdout
    [recovery] = [word for word in said.split() if word.startswith("AGE-SECRET-KEY-")]
    assert keychain.read() == {}
    for secret in (secrets.database, secrets.spool, recovery, OLD):
        assert secret.encode() not in world.stored_bytes()

    world.stop()
    assert "afterword unlock" in world.fails("list")
    changed = world.run("password", "--password-stdin", stdin=f"{recovery}\n{NEW}\n").stdout
    assert "AGE-SECRET" not in changed
    assert "Wrong password" in world.fails("password", "--remove", "--password-stdin", stdin=OLD)
    world.run("password", "--remove", "--password-stdin", stdin=NEW)
    world.stop()
    assert world.texts() == ["Invoices are numbered by year."]
    assert world.status().key == "keychain"


def test_the_old_key_file_is_overwritten_not_just_replaced(vault, cheap):
    with vault.paths.key.open("rb") as old:
        password.protect(vault.paths, vault.keys, OLD)
        assert set(old.read()) == {0}
    assert vault.paths.key.stat().st_mode & 0o777 == 0o600


def test_both_secrets_open_however_they_are_typed(vault, cheap):
    recovery = password.protect(vault.paths, vault.keys, OLD)
    assert password.protect(vault.paths, vault.keys, NEW) is None
    in_groups = " ".join(recovery[at : at + 6] for at in range(0, len(recovery), 6)).lower()
    for secret in (NEW, NEW.replace("é", "e\u0301"), recovery, in_groups):
        assert password.open_with(vault.paths, secret) == vault.keys
    for wrong in (OLD, NEW.upper(), recovery[:-1], "x" * 100_000):
        with pytest.raises(AfterwordError):
            password.open_with(vault.paths, wrong)
    with pytest.raises(LockedError):
        keys.load(vault.paths)


def test_a_crash_at_any_step_of_a_change_leaves_a_vault_that_opens(vault, cheap):
    paths, opened_with = vault.paths, []
    recovery = password.protect(paths, vault.keys, OLD)
    for step in itertools.count():
        password.protect(paths, vault.keys, OLD)
        command = [sys.executable, "-c", CRASH, paths.home, str(step), OLD, NEW]
        if (code := subprocess.run(command, env=os.environ).returncode) == 0:
            break
        assert code == -signal.SIGKILL
        assert password.open_with(paths, recovery) == vault.keys
        for secret in (OLD, NEW):
            try:
                assert password.open_with(paths, secret) == vault.keys
                opened_with.append(secret)
            except AfterwordError:
                pass
        assert len(opened_with) == step + 1
    assert set(opened_with) == {OLD, NEW}
    assert not list(paths.home.glob(".*.tmp"))


def test_an_unlocked_vault_still_asks_for_the_current_password(local, cheap):
    local.call(SetPassword(OLD))
    for request in (SetPassword(NEW), SetPassword(NEW, "a wrong one"), RemovePassword("wrong")):
        with pytest.raises(AfterwordError):
            local.call(request)
    local.call(Unlock(OLD))


def test_locking_needs_a_password(local):
    with pytest.raises(AfterwordError, match="afterword password"):
        local.call(Lock())


def test_wrong_guesses_wait_longer_and_longer_across_restarts(make_local, cheap, monkeypatch):
    make_local().call(SetPassword(OLD))
    waits, wait_after = [], guesses.wait_after
    monkeypatch.setattr(guesses, "wait_after", lambda n: waits.append(wait_after(n)) or 0)
    for _ in range(9):
        with pytest.raises(AfterwordError, match="Wrong password"):
            make_local().call(Unlock("not the password"))
    for _ in range(2):
        make_local().call(Unlock(OLD))
    assert waits == [0, 0, 0, 1, 2, 4, 8, 16, 16, 16, 0]
