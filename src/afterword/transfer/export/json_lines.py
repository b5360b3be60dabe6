"""An export as JSON Lines. docs/formats.md describes it."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec

from afterword.protocol.records import EXPORT_FORMAT, EXPORT_VERSION, ExportHeader, Portable
from afterword.system import files

# These come last, so that an import does not hold the file's own memories to them.
_RULES = "gap", "discretion"


def write(path: Path, records: Iterable[Portable]) -> Counter[str]:
    """Returns how many different ids of each kind were written."""
    seen: set[tuple[str, str]] = set()
    rules: list[Portable] = []
    encoder = msgspec.json.Encoder()
    if path.exists():
        files.make_private(path)  # The new file takes its mode from this one.
    with files.replacing(path) as file:
        file.write(encoder.encode_lines([ExportHeader(EXPORT_FORMAT, EXPORT_VERSION)]))
        for record in records:
            seen.add((record.kind, record.id))
            if record.kind in _RULES:
                rules.append(record)
            else:
                file.write(encoder.encode_lines([record]))
        file.write(encoder.encode_lines(rules))
    return Counter(kind for kind, _ in seen)
