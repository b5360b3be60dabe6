"""Deleting our files by name, since the home may be a folder that holds other things too."""

import shutil
from contextlib import suppress
from glob import escape
from pathlib import Path

from afterword.system import sockets
from afterword.system.paths import Paths
from afterword.vault import keys, salvage, vault_file

_COMPANIONS = "{}", "{}-wal", "{}-shm", "{}-journal", ".{}.*.tmp"  # SQLite's, and our own drafts.


def of(paths: Paths) -> list[Path]:
    members = (name for name, member in vars(Paths).items() if isinstance(member, property))
    named = (getattr(paths, name) for name in members)
    inside = [path for path in named if paths.home in path.parents]
    return [
        *inside,
        *vault_file.side_files(paths.vault),
        *salvage.originals(paths.vault),
        paths.settings,
    ]


def purge(paths: Paths) -> None:
    keys.destroy(paths)
    sockets.address(paths).unlink(missing_ok=True)
    for own in of(paths):
        for pattern in _COMPANIONS:
            for path in own.parent.glob(pattern.format(escape(own.name))):
                _delete(path)
    for folder in (paths.launcher.parent, paths.settings.parent, paths.home):
        with suppress(OSError):
            folder.rmdir()


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
