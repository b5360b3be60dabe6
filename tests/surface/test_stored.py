"""What a release stored keeps opening. A sample never changes: a new format adds another.

The vault, key file and spool have theirs in tests/vault/test_upgrades.py.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import msgspec

from afterword.protocol.memories import Filter, List
from afterword.protocol.records import AddRecords, Portable
from afterword.sync.device import keyring
from afterword.sync.device.cipher import Cipher, Identity, Parcel
from afterword.sync.device.team import Team
from afterword.sync.messages import rosters
from afterword.sync.messages.records import Envelope
from afterword.transfer.importers import own_export
from afterword.transfer.sources.source import Source
from harness.server import Server
from tests.support.devices import memories

SAMPLES = Path(__file__).parents[1] / "samples"
ANN, BOB = bytes([1]) * 32, bytes([3]) * 32
API_KEY = "aw_7a0dce33130336d8a3e6105d38a0606deb7049a63bd67b9f4875535a0d669506"
BODY = msgspec.Raw(b'{"text":"Deploys are on Tuesdays."}')
PARCEL = Parcel(Portable("a" * 32, "1", "note", 7, BODY), "example.com/acme/shop")


class Sample(msgspec.Struct):
    keyring: bytes
    own: Envelope
    team: str
    rosters: list[rosters.Signed]
    shared: Envelope


def test_what_the_first_release_sealed_still_opens():
    sample = msgspec.json.decode((SAMPLES / "sync/format-1.json").read_bytes(), type=Sample)
    assert len(keyring.label(sample.keyring, ANN).recipients) == 1
    assert Cipher("0" * 32, [ANN]).open(sample.own) == (PARCEL, b"")

    rosters.verify(sample.team, None, sample.rosters)
    team = Team(sample.rosters, Identity(BOB))
    assert (team.name, team.me.role, team.consented) == ("crew", "writer", True)
    parcel, signer = Cipher(team.id, team.keys, team.identity.signing).open(sample.shared)
    assert (parcel, team.writers()[sample.shared.epoch, signer]) == (PARCEL, "ann")


def test_an_export_of_the_first_release_gives_the_memories_of_its_vault(make_local):
    local, saved = make_local(), SAMPLES / "vaults/format-1"
    export = Source(saved / "export.jsonl")
    restored = own_export.restore(export, lambda r: local.call(AddRecords(r)))
    assert set(restored.records) == {"stored"}
    texts = {memory.id: memory.text for memory in local.call(List(Filter(all_projects=True)))}
    assert texts.items() >= json.loads((saved / "expected.json").read_text())["texts"].items()


def test_a_new_device_gets_what_a_server_of_the_first_release_held(postgres, device):
    """The sample is a `pg_dump` from after one device had synced one note."""
    postgres.restore(url := postgres.database(), (SAMPLES / "sync/server-1.sql").read_text())
    with Server(url) as server:
        newcomer = device(SimpleNamespace(server=server, key=API_KEY))
        assert [*memories(newcomer)] == ["Deploys are on Tuesdays."]
