"""Other tools' memories."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from afterword import limits
from afterword.memory import Entity, Fact
from afterword.vault import marks
from harness.transcripts import iso
from tests.support.import_samples import sample


def test_mem0_s_platform_without_what_has_expired(importer):
    importer.take(sample("mem0-platform.json"))
    prefers, stores = importer.notes
    assert (prefers.text, stores.text) == (
        "Prefers pytest over unittest",
        "Stores tide heights in centimetres",
    )
    assert (iso(stores.time)[:16], stores.project) == (
        "2026-03-02T07:30",
        f"path:{importer.folder}",
    )
    assert importer.remarks.skipped == {"expired in the other tool": 1}


def test_mem0_s_library_with_a_memory_that_has_no_date(importer):
    importer.take(path := sample("mem0-library.json"))
    undated, dated = importer.notes
    assert (undated.text, undated.time) == (
        'Calls the staging host "slipway"',
        path.stat().st_mtime,
    )
    assert iso(dated.time) == "2025-06-02T17:00:00+00:00"


def test_mem0_s_graph_and_numeric_dates(importer, tmp_path):
    results = [{"id": 1, "memory": "Likes tugs", "created_at": 1760000000.5, "run_id": "r1"}]
    relations = [{"source": "dev", "relationship": "likes", "target": "tugs"}]
    (tmp_path / "m.json").write_text(json.dumps({"results": results, "relations": relations}))
    importer.take(tmp_path / "m.json")
    memory, relation = importer.notes
    assert (memory.time, memory.session) == (1760000000.5, "r1")
    assert relation.facts == (Fact("dev", "likes", "tugs"),)


def test_supermemory_s_documents_with_a_warning_about_pages(importer):
    assert importer.take(sample("supermemory-documents.json")) == ["new", "new", "empty"]
    berths, crane = importer.notes
    assert berths.text.endswith("13 is skipped.")
    assert crane.text.endswith("at most 40 tonnes.")
    assert "page 1 of 2" in importer.problems[0][1]


def test_supermemory_s_latest_memories_only(importer):
    importer.take(sample("supermemory-memories.json"))
    assert [note.text for note in importer.notes] == ["The ferry slot is 25 minutes."]


def test_claude_mem_half_migrated_and_open(importer, tmp_path):
    with closing(sqlite3.connect(tmp_path / "claude-mem.db")) as db:
        db.executescript(f"""
            PRAGMA journal_mode = WAL; {sample("claude-mem.sql").read_text()}
            ALTER TABLE observations RENAME memory_session_id TO sdk_session_id;
            INSERT INTO sdk_sessions VALUES (1, 'the-hosts-id', 'm-1', 'breakwater');
        """)
        importer.take(tmp_path / "claude-mem.db")
    anchor, summary, tugs = importer.notes
    assert "The anchor log now stores UTC.\n- anchor_log.at is UTC" in anchor.text
    assert anchor.entities == (Entity("time zones"), Entity("src/anchor.py"))
    assert "Learned: SQLite keeps no zone" in summary.text
    assert (tugs.text, iso(tugs.time)[:10]) == ("Tug bookings aren't cached.", "2025-10-10")
    assert [note.session for note in importer.notes] == ["the-hosts-id", "the-hosts-id", "m-0"]
    assert {note.project for note in importer.notes} == {"name:breakwater"}
    assert importer.take(sample("claude-mem.sql")) == ["already there"] * 3


def test_claude_mem_s_project_is_found_by_its_name(importer, tmp_path):
    importer.folder = tmp_path.resolve() / "breakwater"
    importer.take(sample("claude-mem.sql"))
    assert {note.project for note in importer.notes} == {f"path:{importer.folder}"}


def test_a_dump_cannot_write_a_file(importer, tmp_path):
    dump = sample("claude-mem.sql").read_text() + f"ATTACH '{tmp_path}/made.db' AS made;"
    (tmp_path / "dump.sql").write_text(dump)
    with pytest.raises(sqlite3.DatabaseError, match="not authorized"):
        importer.take(tmp_path / "dump.sql")
    assert not (tmp_path / "made.db").exists()


@pytest.mark.parametrize("name", ["mcp-memory.jsonl", "mcp-memory-one-object.jsonl"])
def test_the_reference_server_s_graph(importer, name):
    importer.take(sample(name))
    assert [note.text for note in importer.notes if not note.facts] == [
        "Tide Service: Polls the gauge every six minutes",
        "breakwater: Needs Python 3.11",
        "breakwater: Schedules berths for a small harbour",
    ]
    assert [fact for note in importer.notes for fact in note.facts] == [
        Fact("breakwater", "depends_on", "Tide Service"),
        Fact("dev", "maintains", "Lighthouse"),
    ]
    assert importer.notes[-1].entities == (Entity("dev", "person"), Entity("Lighthouse"))


def test_basic_memory_keeps_prose_observations_and_relations(importer):
    importer.take(sample("basic-memory"))
    queue, radio = importer.notes
    for kept in ("Arrivals wait in one queue", "Deep-draught vessels go first", "at most 30"):
        assert kept in queue.text
    assert queue.facts == (
        Fact("Queue Design: Arrivals", "depends_on", "Tide Service"),
        Fact("Queue Design: Arrivals", "grew out of", "Paper Ledger"),
    )
    assert radio.text.startswith("Radio Channels\n\nPilots call in")
    assert radio.text.endswith("Working channel is 12 #radio")


def test_an_edited_note_replaces_its_import_and_a_moved_one_is_known(importer, tmp_path):
    folder = shutil.copytree(sample("basic-memory"), tmp_path / "notes")
    importer.take(folder)
    assert importer.take(sample("basic-memory")) == ["already there"] * 2
    (folder / "Radio Channels.md").write_text("Working channel is 14.")
    assert importer.take(folder / "Radio Channels.md") == ["new"]
    _, old, new = importer.notes
    assert marks.replaced_by(importer.vault, old) == new.id


def test_a_forgotten_note_stays_forgotten_even_once_edited(importer, tmp_path):
    (path := tmp_path / "note.md").write_text("The gate code changes monthly.")
    importer.take(path)
    importer.vault.records.bury([importer.notes[0].id])
    assert importer.take(path) == ["forgotten"]
    path.write_text("The gate code changes monthly, on Mondays.")
    assert importer.take(path) == ["forgotten"]


def test_a_long_note_is_split_and_redacted_rather_than_refused(importer, tmp_path):
    """P42, also for a span across the parts and a link inside it."""
    secret = "ghp_" + "R8mQ2vX7kLp4Zt9Wc3Yb6Nd1Hs5Jf0Ga8Ue2"
    prose = "".join(f"Paragraph {n} is about the harbour.\n\n" for n in range(4_000))
    private = f"<private>[[flotsam]]\n\n{prose}flotsam</private>"
    (tmp_path / "long.md").write_text(f"export TOKEN={secret}\n\n{private}\n\n{prose}")
    assert set(importer.take(tmp_path / "long.md")) == {"new"}
    assert secret not in importer.stored
    assert max(len(note.text) for note in importer.notes) <= limits.NOTE_CHARS
    assert sum(note.text.count("Paragraph") for note in importer.notes) == 4_000
