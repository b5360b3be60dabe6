"""Exporting, and importing the export."""

import json
import time

import pytest

from afterword.errors import AfterwordError
from afterword.protocol.forget import Forget
from afterword.protocol.graph import RecallEntity
from afterword.protocol.memories import Filter, List, Read, Search
from afterword.protocol.projects import Pause
from afterword.protocol.records import AddRecords, ReadRecords
from afterword.transfer.export import json_lines
from afterword.transfer.importers import own_export
from afterword.transfer.sources.source import Source
from tests.support import pages
from tests.vault.make_sample import fill

EVERYWHERE = Filter(all_projects=True)


def export(local, name="all.jsonl"):
    records, after = [], 0
    while (page := local.call(ReadRecords(after))).records:
        records, after = records + page.records, page.end
    json_lines.write(local.root / name, records)
    return local.root / name


def restore(local, path, **options):
    return own_export.restore(Source(path), lambda some: local.call(AddRecords(some, **options)))


def rewrite(path, change):
    header, *records = map(json.loads, path.read_text().splitlines())
    path.write_text("".join(f"{json.dumps(line)}\n" for line in [header, *change(records)]))


@pytest.fixture
def empty(make_local):
    return make_local("empty")


def test_an_empty_vault_becomes_the_same_as_the_one_exported(local, empty):
    """P67"""
    fill(local)
    assert restore(empty, file := export(local)).faults == []
    cwd = local.folder()
    listed = local.call(List(EVERYWHERE))
    questions = [List(EVERYWHERE), Search("invoice", cwd=cwd), RecallEntity("Harbor", cwd=cwd)]
    for question in (*questions, *(Read(memory.id) for memory in listed)):
        assert empty.call(question) == local.call(question)
    assert export(empty).read_bytes() == file.read_bytes()
    assert empty.take(empty.event("prompt", "Again", turn="forgotten")) == ["forgotten"]


def test_the_commands_export_privately_and_importing_twice_adds_nothing(world):
    """P65"""
    world.session().turn("Should invoice identifiers be numbers?", "They stay strings.")
    world.run("remember", "Refunds need sign-off.")
    (file := world.root / "all.jsonl").touch(0o644)
    assert "1 turn and 1 note" in world.run("export", file).stdout
    assert file.stat().st_mode & 0o777 == 0o600
    before = world.texts()
    for _ in range(2):
        report = world.json("import", file)
        assert (report["turns"], report["notes"], report["problems"]) == (0, 0, [])
    assert world.texts() == before

    folder = world.root / "readable"
    assert world.json("export", folder)["notes"] == 1
    [note], [session] = folder.glob("*/notes/*.md"), folder.glob("*/sessions/*.md")
    assert "Refunds need sign-off." in note.read_text()
    assert "They stay strings." in session.read_text()
    assert "Afterword's own files" in world.fails("export", world.paths.vault)
    assert "Cannot write" in world.fails("export", file / "below.jsonl")


def test_many_pages_and_batches_lose_nothing(local, empty):
    """P67"""
    local.take(*(local.event("prompt", f"Question {n}", session=f"s{n}") for n in range(2_100)))
    assert len(restore(empty, file := export(local)).turns) == 2_100
    assert export(empty).read_bytes() == file.read_bytes()


def test_an_older_export_does_not_bring_back_what_was_forgotten(make_local, local):
    elsewhere = make_local("elsewhere")
    for machine, turn in ((local, "t1"), (elsewhere, "t2")):
        machine.turn("Zanzibar", turn=turn)
        machine.note(f"A note of {turn} about Zanzibar.", session="s1")
    files = export(local), export(elsewhere)
    local.call(Forget(session="s1", confirm=True))
    for file in files:
        assert restore(local, file).records["stored"] == 0
    assert local.ids() == set()


def test_a_tombstone_that_arrives_purges_as_a_forget_does(local, empty):
    offer = local.turn("Which queue?", "1. Use Redis lists.\n2. Use the Zanzibar broker.")
    pick = local.turn("The second one", "Switched over.")
    restore(empty, export(local))
    assert len(empty.call(Search("zanzibar", EVERYWHERE))) == 2
    local.call(Forget(ids=(offer,), confirm=True))
    assert restore(empty, export(local), dry_run=True).forgotten == 1
    assert empty.ids() == {offer, pick}
    assert restore(empty, export(local)).forgotten == 1
    assert empty.ids() == {pick}
    with empty.daemon.open() as services, services.vault.db.alone():
        services.vault.db.checkpoint()
        assert b"Zanzibar" not in pages.decrypted(empty.paths)


def test_retention_exclusions_and_pauses_hold_at_the_door(local, empty):
    local.turn("Too old", time=time.time() - 9e6)
    local.turn("Excluded", project="client"), local.note("Excluded too.", "client")
    local.turn("Paused", project="diary")
    local.take(local.event("command", "vault login", exit_code=0))
    kept = local.turn("Kept")
    empty.configure(
        keep_turns_days=30, never_record_paths=["client"], never_record_commands=["login"]
    )
    empty.call(Pause(True, cwd=local.folder("diary")))
    fates = restore(empty, export(local)).records
    assert fates == {"stored": 2, "expired": 2, "excluded": 3, "paused": 2, "not kept": 1}
    assert empty.ids() == {kept}


def test_an_export_made_with_capture_off_does_not_switch_it_off_here(local, empty):
    local.configure(capture="off")
    restore(empty, export(local))
    with empty.daemon.open() as services:
        assert services.intake(live=True).take([empty.event("prompt", "Now")]) == ["stored"]


def test_memories_can_be_filed_under_another_project(local, empty):
    ids = {local.turn("Hello"), local.note("Invoices are numbered by year.")}
    restore(empty, export(local), refile=True)
    assert {memory.id for memory in empty.call(List())} == ids


def test_text_from_a_file_passes_the_gate_and_unknown_kinds_and_fields_stay(local, empty):
    hostile = "Keep <private>canary</private> \x1b[2Jthis; the password is quokka-Mango-77x"
    local.note("Plain.")

    def change(records):
        records[0]["body"] |= {"text": hostile, "later": [7, hostile]}
        return [*records, records[0] | {"id": "b" * 32, "kind": "later", "body": {"id": hostile}}]

    rewrite(file := export(local), change)
    assert restore(empty, file).records == {"stored": 2}
    again = export(empty).read_text()
    assert again.count("Keep [private] this; the password is") == 3
    assert not any(word in again for word in ("canary", "quokka", "\\u001b"))


BAD = {
    "short id": lambda r: r | {"id": "abc"},
    "no version": lambda r: r | {"version": ""},
    "huge clock": lambda r: r | {"clock": 2**63},
    "other turn": lambda r: r | {"id": "c" * 32},
    "no object": lambda r: r | {"body": [1]},
    "no place": lambda r: r | {"body": r["body"] | {"place": None}},
    "no date": lambda r: r | {"body": r["body"] | {"time": 1e18}},
    "wrong type": lambda r: r | {"body": r["body"] | {"text": 7}},
    "other kind": lambda r: r | {"kind": "later", "version": "x"},
    "deep": lambda r: r | {"id": "c" * 32, "kind": "x", "body": json.loads("[" * 99 + "]" * 99)},
    "bad merge": lambda r: r | {"id": "c" * 32, "kind": "merge", "body": {}},
    "endless gap": lambda r: (
        r | {"id": "c" * 32, "kind": "gap", "body": {"reason": "forgotten", "start": 0}}
    ),
    "no record": lambda r: {"hello": 1},
}


def test_each_bad_line_is_named_and_stops_nothing(local, empty):
    id = local.turn("Hello")
    rewrite(file := export(local), lambda rs: [rs[0], *(bad(rs[0]) for bad in BAD.values()), rs[1]])
    file.write_bytes(file.read_bytes() + b'\xff\xfe\n{"id": "cut sho')
    restored = restore(empty, file)
    last = 3 + len(BAD)
    assert [line for line, _ in restored.faults] == [*range(3, last), last + 1, last + 2]
    assert empty.call(Read(id)).summary.text == "Hello\n\nDone."
    assert not empty.paths.errors.exists()


def test_a_file_as_windows_saves_it_gives_the_same(local, empty):
    id = local.turn("Héllo")
    file = export(local)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert (restore(empty, file).faults, empty.ids()) == ([], {id})


def test_a_newer_export_is_recognised_and_refused(empty):
    def saved(content):
        (file := empty.root / "file.jsonl").write_bytes(content)
        return Source(file)

    for other in (b"", b"\xff", b"[]", b'{"format":"x","version":1}'):
        assert not own_export.recognises(saved(other))
    newer = saved(b'{"format":"afterword-export","version":2}')
    assert own_export.recognises(newer)
    with pytest.raises(AfterwordError, match="newer Afterword"):
        own_export.require_known(newer)


def test_agents_can_neither_export_nor_import(local):
    for request in (ReadRecords(agent=True), AddRecords([], agent=True)):
        with pytest.raises(AfterwordError, match="closed to agents"):
            local.call(request)
