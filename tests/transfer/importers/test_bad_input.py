"""Files that are damaged, odd, or saved by another editor."""

import json
import tracemalloc

import pytest

from afterword.errors import AfterwordError
from afterword.hosts.history import histories
from afterword.transfer.importers.formats import Formats
from afterword.transfer.sources import source as sources
from afterword.transfer.sources.source import Source
from harness.transcripts import Rollout
from tests.support.import_samples import SAMPLES, sample

TEXTS = [
    "rollout-2025-04-20-0b*",
    "rollout-2025-08-*",
    "rollout-2025-10-24*",
    "33333333-*",
    "export.json",
    "mem0-platform.json",
    "supermemory-memories.json",
    "mcp-memory.jsonl",
    "mcp-memory-one-object.jsonl",
    "claude-mem.sql",
    "Queue Design.md",
    "memory_summary.md",
    "codex/memories/MEMORY.md",
]


def read(path):
    source = Source(path)
    items = Formats(histories()).recognise(source).read(source)
    return [(item.text, getattr(item, "facts", ())) for item in items], source.remarks.problems


@pytest.mark.parametrize("name", TEXTS)
def test_files_as_windows_saves_them_give_the_same(name, tmp_path):
    path = sample(name)
    expected = read(path)
    assert expected[0]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / path.name).write_text(path.read_text("utf-8"), encoding, newline="\r\n")
        assert read(tmp_path / path.name) == expected


def test_the_format_is_told_from_the_content(tmp_path):
    for name in ("33333333-*", "mcp-memory.jsonl", "mem0-library.json"):
        (tmp_path / "file.txt").write_bytes(sample(name).read_bytes())
        assert read(tmp_path / "file.txt") == read(sample(name))


def test_configuration_is_no_format_of_ours():
    files = list((SAMPLES.parent / "config").iterdir())
    assert files
    assert [Formats(histories()).recognise(Source(file)) for file in files] == [None] * len(files)


def test_bad_lines_are_named_and_the_rest_is_taken(importer, tmp_path):
    rollout = Rollout(tmp_path / "r.jsonl", "/gone").turn("one")
    with rollout.path.open("ab") as file:
        file.write(b"\n{oops\n[1]\n" + b"[" * 100_000 + b'\n{"type": 7}\n')
    rollout.row("hologram")
    rollout.row("hologram")
    importer.take(rollout.turn("two, cut \ud83d").path)
    assert [prompt for prompt, _ in importer.said] == ["one", "two, cut ?"]
    assert [line for line, _ in importer.problems] == [7, 8, 9, 10, 11]
    assert importer.remarks.skipped == {"rows of an unknown type": 2}


def test_messages_of_an_unknown_shape_are_not_taken_for_an_empty_session(importer, tmp_path):
    """P13."""
    Rollout(tmp_path / "codex.jsonl", "/gone").item("Utterance", words="hello")
    row = {"type": "user", "sessionId": "s", "message": {"segments": ["hello"]}}
    (tmp_path / "claude.jsonl").write_text(json.dumps(row))
    for name in ("codex.jsonl", "claude.jsonl"):
        with pytest.raises(AfterwordError, match="not understood"):
            importer.take(tmp_path / name)


def test_a_document_is_taken_up_to_where_it_is_cut(importer, tmp_path):
    lines = sample("mem0-library.json").read_text().splitlines()
    (tmp_path / "cut.json").write_text("\n".join(lines[:13]))
    assert importer.take(tmp_path / "cut.json") == ["new"]
    assert [line for line, _ in importer.problems] == [13]


def test_text_in_another_encoding_is_named_by_its_line(importer, tmp_path):
    (tmp_path / "note.md").write_bytes("Harbour\nCafé hours".encode("cp1252"))
    assert importer.take(tmp_path / "note.md") == ["new"]
    assert importer.problems == [(2, "Some characters were lost; save the file as UTF-8.")]


def test_a_huge_line_is_skipped_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "LONGEST_BYTES", 2**18)
    path = Rollout(tmp_path / "r.jsonl", "/gone").turn("x" * 2**23).turn("small").path
    read(sample("mcp-memory.jsonl"))  # Loads the readers.
    tracemalloc.start()
    texts, problems = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ("small", ()) in texts
    assert [problem.line for problem in problems] == [3]
    assert peak < 2**21
