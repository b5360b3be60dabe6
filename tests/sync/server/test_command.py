"""`afterword server`, and the absence of sync where there is no server."""

import json
import subprocess
import sys

import pytest

from afterword.commands import main
from afterword.errors import AfterwordError
from harness.postgres import free_port
from tests.support.devices import sync


@pytest.fixture
def run(capsys, monkeypatch):
    def run(url, *arguments):
        monkeypatch.setenv("AFTERWORD_DATABASE_URL", url)
        return main(["server", *arguments]), *capsys.readouterr()

    return run


def test_each_fault_is_one_sentence_that_quotes_no_password(run, server, monkeypatch):
    closed = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x"
    for url, arguments, cause in (
        ("", ["run"], "is not set"),
        ("hunter2", ["run"], "no PostgreSQL address"),
        (closed, ["add-user", "ann"], "cannot be used"),
        (server.database, ["run", "--port", str(server.port)], "Cannot listen"),
        (server.database, ["run", "--port", "70000"], "65535"),
        (server.database, ["add-user", "Robert'); DROP"], "choose another"),
        (server.database, ["add-user", server.user().name], "exists already"),
        (server.database, ["remove-user", "nobody", "--yes"], "no account"),
    ):
        code, _, error = run(url, *arguments)
        assert (code, error.count("\n"), "hunter2" in error) == (1, 1, False)
        assert cause in error
    monkeypatch.setitem(sys.modules, "pyotp", None)
    assert "source folder" in run(server.database, "run")[2]


def test_a_reset_shuts_devices_out_and_a_removal_deletes_the_records(run, server, device):
    laptop = device(user := server.user())
    note = laptop.note("Deploys are on Tuesdays.")
    sync(laptop)
    printed = run(server.database, "reset-user", user.name, "--yes", "--json")[1]
    with pytest.raises(AfterwordError, match="revoked"):
        sync(laptop)
    user.key = json.loads(printed)["api_key"]
    assert device(user).ids() == {note}
    assert run(server.database, "remove-user", user.name, "--yes")[0] == 0
    assert user.stored() == 0


def test_without_a_server_nothing_of_sync_is_loaded_or_kept(tmp_path, gate):
    """P6 and P71."""
    script = """if True:
        import sys
        from afterword.privacy.gate import Gate
        from afterword.protocol.health import GetStatus
        from harness.local_daemon import LocalDaemon

        local = LocalDaemon(sys.argv[1], Gate())
        local.turn("Why is the build slow?")
        assert local.call(GetStatus()).sync is None
        with local.daemon.open() as services:
            assert not services.vault.db.rows("SELECT 1 FROM local WHERE topic LIKE 'sync%'")
        local.close()
        ours = tuple(f"afterword.sync.{p}" for p in ("device", "handlers", "messages", "server"))
        assert not [name for name in sys.modules if name.startswith(ours)]
    """
    root = __file__.partition("tests/sync")[0]
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=root, check=True, timeout=120)
