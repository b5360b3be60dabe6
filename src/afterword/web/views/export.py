import shutil
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import BinaryIO

from starlette.responses import Response, StreamingResponse

from afterword.protocol.memories import Read
from afterword.transfer.export import markdown
from afterword.web import program
from afterword.web.views.forget import selected
from afterword.web.visit import Visit

_CHUNK_BYTES = 2**20


def choices(visit: Visit) -> Response:
    return visit.page("export")


def download(visit: Visit) -> Response:
    _ = visit.overview  # A locked vault gets the form, where the command would only complain.
    with tempfile.TemporaryDirectory(prefix="afterword-") as folder:
        path = _write(visit, Path(folder, f"afterword-{date.today()}"))
        file = path.open("rb")  # It outlives its name, so nothing in the clear stays behind.
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return StreamingResponse(_chunks(file), headers=headers, media_type="application/octet-stream")


def _write(visit: Visit, path: Path) -> Path:
    if visit["format"] == "jsonl":
        program.output(visit.cwd, "export", f"{path}.jsonl")
        return path.with_suffix(".jsonl")
    if visit["format"] == "markdown":
        program.output(visit.cwd, "export", f"{path}/")
    else:
        details = [visit.ask(Read(id)) for id in selected(visit)]
        markdown.write(path, sorted(details, key=lambda d: (d.memory.session, d.memory.time)))
    return Path(shutil.make_archive(str(path), "zip", path.parent, path.name))


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
