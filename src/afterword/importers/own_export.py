"""Reading a file that `afterword export` wrote."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from afterword.capture.gaps import GAP, Gap
from afterword.errors import AfterwordError
from afterword.protocol.records import EXPORT_FORMAT, EXPORT_VERSION, Added, ExportHeader, Portable

LINE_BYTES = 16 * 2**20
_BATCH_BYTES, _BATCH_RECORDS = 2**20, 500
_decode = msgspec.json.Decoder(Portable).decode


@dataclass
class Restored:
    """A turn is several records, so turns and notes are counted by their ids."""

    records: Counter[str] = field(default_factory=Counter)  # By fate.
    turns: set[str] = field(default_factory=set)  # Those with anything new,
    notes: set[str] = field(default_factory=set)  # as are these.
    forgotten: int = 0  # Memories of this vault that the file's tombstones deleted.
    faults: list[tuple[int, str]] = field(default_factory=list)  # Line, and what is wrong.
    gaps: dict[str, Portable] = field(default_factory=dict)  # The latest of each that was new.

    @property
    def paused(self) -> list[str]:
        """The projects that the file pauses, with the empty name for all."""
        gaps = (msgspec.json.decode(record.body, type=Gap) for record in self.gaps.values())
        return sorted({gap.project for gap in gaps if gap.reason == "paused" and gap.end is None})


def recognises(first_line: bytes) -> bool:
    return _header(first_line) is not None


def records(path: Path) -> Iterator[tuple[int, Portable | str]]:
    """Each line's number, with its record or with what is wrong with it."""
    with path.open("rb") as file:
        header = _header(file.readline(LINE_BYTES))
        if not header:
            raise AfterwordError(f"{path} is no export of Afterword; name another file.")
        if header.version > EXPORT_VERSION:
            raise AfterwordError(f"{path} was written by a newer Afterword; upgrade this one.")
        for number, line in enumerate(iter(lambda: file.readline(LINE_BYTES), b""), 2):
            if len(line) == LINE_BYTES and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = file.readline(LINE_BYTES)
                yield number, f"longer than {LINE_BYTES >> 20} MB"
            elif line.strip() and not recognises(line):  # Exports can be joined with `cat`.
                yield number, _record(line)


def restore(path: Path, add: Callable[[list[Portable]], Added]) -> Restored:
    """Pass a file's records to `add`, which sends `AddRecords`. A bad line stops nothing."""
    restored = Restored()
    for batch in _batches(path, restored):
        added, lines = add(list(batch.values())), list(batch)
        restored.records.update(added.fates)
        restored.forgotten += added.forgotten
        restored.faults += [(lines[at], fault) for at, fault in added.faults.items()]
        new = [r for r, fate in zip(batch.values(), added.fates, strict=True) if fate == "stored"]
        restored.turns.update(record.id for record in new if record.kind == "turn")
        restored.notes.update(record.id for record in new if record.kind == "note")
        for gap in (record for record in new if record.kind == GAP.name):
            restored.gaps[gap.id] = max(gap, restored.gaps.get(gap.id, gap), key=lambda r: r.clock)
    restored.faults.sort()
    return restored


def _batches(path: Path, restored: Restored) -> Iterator[dict[int, Portable]]:
    batch: dict[int, Portable] = {}
    size = 0
    for number, record in records(path):
        if isinstance(record, str):
            restored.records["invalid"] += 1
            restored.faults.append((number, record))
            continue
        batch[number] = record
        size += len(record.body)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_RECORDS:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _header(line: bytes) -> ExportHeader | None:
    try:
        header = msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=ExportHeader)
    except (ValueError, RecursionError):
        return None
    return header if header.format == EXPORT_FORMAT else None


def _record(line: bytes) -> Portable | str:
    try:
        return _decode(line.decode())
    except msgspec.ValidationError as error:
        return f"not a record ({error})"
    except (ValueError, RecursionError):
        return "not valid JSON"
