"""Reading a file that `afterword export` wrote."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from afterword.capture.gaps import GAP, Gap
from afterword.errors import AfterwordError
from afterword.protocol.records import EXPORT_FORMAT, EXPORT_VERSION, Added, ExportHeader, Portable
from afterword.transfer.sources.source import FAULTS, Source

_HEADER_BYTES = 1024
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


def recognises(source: Source) -> bool:
    return _version(source) is not None


def require_known(source: Source) -> None:
    if (_version(source) or 0) > EXPORT_VERSION:
        raise AfterwordError("It was written by a newer Afterword; upgrade this one.")


def restore(source: Source, add: Callable[[list[Portable]], Added]) -> Restored:
    """Pass a file's records to `add`, which sends `AddRecords`. A bad line stops nothing."""
    restored = Restored()
    for batch in _batches(source, restored):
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


def _batches(source: Source, restored: Restored) -> Iterator[dict[int, Portable]]:
    batch: dict[int, Portable] = {}
    size = 0
    for line in source.lines():
        if isinstance(record := _record(line), str):
            if not _header(line):  # Exports can be joined with `cat`.
                restored.records["invalid"] += 1
                restored.faults.append((source.line, record))
            continue
        batch[source.line] = record
        size += len(record.body)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_RECORDS:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _version(source: Source) -> int | None:
    start = Source(source.path)
    start.end = _HEADER_BYTES
    with suppress(*FAULTS):
        if source.head and (header := _header(next(start.lines(), b""))):
            return header.version
    return None


def _header(line: bytes | bytearray) -> ExportHeader | None:
    try:
        header = msgspec.json.decode(line, type=ExportHeader)
    except (ValueError, RecursionError):
        return None
    return header if header.format == EXPORT_FORMAT else None


def _record(line: bytearray) -> Portable | str:
    try:
        return _decode(line.decode())
    except msgspec.ValidationError as error:
        return f"not a record ({error})"
    except (ValueError, RecursionError):
        return "not valid JSON"
