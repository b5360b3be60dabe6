"""All that somebody with the key could get out of the vault's files."""

import tempfile
from contextlib import closing
from pathlib import Path

from afterword.vault import keys, vault_file

_LOG_HEADER, _FRAME_HEADER = 32, 24


def decrypted(paths):
    """Every page, free ones too, as the file has it and after each commit in its log."""
    key, stored = keys.load(paths).database, paths.vault.read_bytes()
    log_file = Path(f"{paths.vault}-wal")
    log = log_file.read_bytes() if log_file.exists() else b""
    states = []
    for end in (0, *_commits(log)):
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "vault.db")).write_bytes(stored)
            Path(f"{copy}-wal").write_bytes(log[:end])
            with closing(vault_file.connect(copy, key)) as db:
                states.append(db.serialize("main"))
    assert len(states[0]) == len(stored), "the file has pages that were not read"
    return b"".join(states)


def has_stale_frames(paths):
    """Whether the log holds pages from before its last restart, which `decrypted` cannot read."""
    log = Path(f"{paths.vault}-wal").read_bytes()
    return any(log[at + 8 : at + 16] != log[16:24] for at in _frames(log))


def _frames(log):
    return range(_LOG_HEADER, len(log), _FRAME_HEADER + int.from_bytes(log[8:12]))


def _commits(log):
    frames = _frames(log)
    return [at + frames.step for at in frames if any(log[at + 4 : at + 8])]
