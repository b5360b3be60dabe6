import json
import shutil
from contextlib import closing

import pytest

from afterword.errors import AfterwordError
from afterword.protocol.health import Repair
from afterword.protocol.memories import Filter, List, Read, Search
from afterword.protocol.password import Unlock
from afterword.search import passages
from afterword.search.indexer import REFRESH, Refresh
from afterword.vault import keys, password, vault_file
from afterword.vault.database import Database
from afterword.vault.migrations import MIGRATIONS
from harness.world import eventually
from tests.vault.make_sample import PASSWORD, SAMPLES

EVERYWHERE = Filter(all_projects=True)


@pytest.mark.parametrize("format", range(1, len(MIGRATIONS) + 1))
def test_a_vault_of_each_format_opens_with_everything_in_it(make_local, tmp_path, format):
    """P22"""
    home = shutil.copytree(SAMPLES / f"format-{format}", tmp_path / "machine/afterword")
    expected, local = json.loads((home / "expected.json").read_text()), make_local()
    local.call(Unlock(PASSWORD))
    assert password.open_with(local.paths, expected["recovery_key"])
    texts = {memory.id: memory.text for memory in local.call(List(EVERYWHERE))}
    assert texts.items() >= expected["texts"].items()
    assert [texts[id] for id in texts.keys() - expected["texts"]] == [
        "This one waits in the spool."
    ]
    assert "They stay strings" in local.call(Search("invoice identifiers", EVERYWHERE))[0].text
    note = local.call(Read(local.call(Search("Harbor moved", EVERYWHERE))[0].id))
    assert (note.summary.pinned, note.memory.facts[0].object) == (True, "Fly")
    assert [old.text for old in note.history] == ["Harbor is hosted on Heroku."]
    assert local.take(local.event("prompt", "Again", turn="forgotten")) == ["forgotten"]
    assert local.paths.paused.exists()


def test_what_an_earlier_release_indexed_is_derived_again_in_the_background(make_local, tmp_path):
    home = shutil.copytree(SAMPLES / "format-1", tmp_path / "machine/afterword")
    recovery = json.loads((home / "expected.json").read_text())["recovery_key"]
    local = make_local()
    key = password.open_with(local.paths, recovery).database
    with closing(Database(local.paths.vault, key)) as db:
        # As if its words had been split wrongly. It also kept a vector for each token.
        assert db.change("UPDATE entries SET terms = x'' RETURNING n")
        db.change("UPDATE passages SET tokens = x'0102'")
    local.call(Unlock(PASSWORD))
    with local.daemon.open() as services:
        eventually(lambda: services.vault.local.get(REFRESH) == Refresh(passages.VERSION, None))
        assert services.vault.db.value("SELECT sum(length(tokens)) FROM passages") == 0
    assert "They stay strings" in local.call(Search("invoice identifiers", EVERYWHERE))[0].text


def schema(path, key):
    with closing(Database(path, key)) as db:
        return sorted(db.rows("SELECT name, sql FROM sqlite_schema"))


def test_the_saved_vault_upgrades_to_the_schema_of_a_new_one(vault, tmp_path):
    """Fails when a migration was edited, where one should have been added."""
    home = shutil.copytree(SAMPLES / "format-1", tmp_path / "old")
    recovery = json.loads((home / "expected.json").read_text())["recovery_key"]
    paths = vault.paths._replace(home=home)
    upgraded = schema(paths.vault, password.open_with(paths, recovery).database)
    assert upgraded == schema(vault.paths.vault, vault.keys.database)


def test_migrations_run_together_after_a_backup_that_goes_on_success(local, monkeypatch):
    id = local.turn("Before")
    local.close()
    backup, key = local.paths.vault.with_suffix(".backup"), keys.load(local.paths).database

    def adds(db):
        with closing(vault_file.connect(backup, key)) as saved:
            assert saved.execute("SELECT DISTINCT id FROM records WHERE kind = 'turn'").get == id
        db.execute("CREATE TABLE later (n)")

    def fails(db):
        db.execute("DELETE FROM records; SELECT no_such_column")

    monkeypatch.setattr(vault_file, "MIGRATIONS", [*MIGRATIONS, adds, fails])
    with pytest.raises(AfterwordError, match=r"could not be upgraded .* and is as it was"):
        local.ids()
    assert b"Before" not in backup.read_bytes()
    monkeypatch.setattr(vault_file, "MIGRATIONS", [*MIGRATIONS, adds])
    assert local.ids() == {id}
    assert not backup.exists()


def test_a_newer_vault_is_refused_and_left_untouched(world):
    """P21"""
    session = world.session()
    session.turn("Before")
    world.stop()
    with closing(vault_file.connect(world.paths.vault, keys.load(world.paths).database)) as db:
        db.pragma("user_version", len(MIGRATIONS) + 1)
    before = world.paths.vault.read_bytes(), world.paths.key.read_bytes()
    assert "newer Afterword" in world.fails("remember", "Anything")
    assert "newer Afterword" in session.turn("Meanwhile").message
    assert "newer Afterword" in world.call(Repair())[0].detail
    world.stop()
    assert (world.paths.vault.read_bytes(), world.paths.key.read_bytes()) == before
    assert [event.text for event in world.spooled()] == ["Meanwhile", "Done."]


def test_a_newer_key_file_is_refused_by_name(vault):
    vault.paths.key.write_text('{"format": 2, "wrap": "hardware"}')
    with pytest.raises(AfterwordError, match="newer Afterword"):
        keys.load(vault.paths)
