"""Save a small vault of the current format, which every later release must open.

Run `python -m tests.vault.make_sample` once for each new format, just before it is released.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from afterword.memory import Entity
from afterword.privacy.gate import Gate
from afterword.protocol.forget import Forget
from afterword.protocol.memories import Filter, List
from afterword.protocol.notes import SetMark, Statement
from afterword.protocol.projects import Pause
from afterword.protocol.records import ReadRecords
from afterword.transfer.export import json_lines
from afterword.vault import keys, password, spool
from afterword.vault.migrations import MIGRATIONS
from harness.local_daemon import LocalDaemon

SAMPLES = Path(__file__).parents[1] / "samples/vaults"
PASSWORD = "correct horse battery"


def fill(local):
    first = {"turn": "t1", "time": 1_780_000_000.0}
    local.take(local.event("command", "make", output="error: no ledger", exit_code=2, **first))
    local.turn("Should invoice identifiers be numbers?", "They stay strings. 请保留前导零", **first)
    local.turn("Which theme?", "The blog uses Zinc.", project="blog", session="s2")
    local.call(Forget(ids=(local.turn("Forget me", turn="forgotten"),), confirm=True))
    old = local.note("Harbor is hosted on Heroku.")
    facts, entities = (Statement("Harbor", "hosted on", "Fly"),), (Entity("Harbor", "project"),)
    new = local.note("Harbor moved to Fly.", replaces=old, facts=facts, entities=entities)
    local.call(SetMark(new, "pinned", True))
    local.note("Commit subjects stay short.", personal=True)
    local.call(Pause(True, cwd=local.folder("diary")))


def main():
    target = SAMPLES / f"format-{len(MIGRATIONS)}"
    if target.exists():
        sys.exit(f"{target} exists. Once released it never changes; before that, delete it first.")
    with tempfile.TemporaryDirectory() as root:
        local = LocalDaemon(root, Gate())
        fill(local)
        listed = local.call(List(Filter(all_projects=True)))
        target.mkdir()
        json_lines.write(target / "export.jsonl", local.call(ReadRecords()).records)
        local.close()
        paths = local.paths
        spool.put(paths, [local.event("prompt", "This one waits in the spool.")])
        shutil.copytree(paths.spool, target / "spool")
        shutil.copy(paths.vault, target)
        recovery = password.protect(paths, keys.load(paths), PASSWORD)
        shutil.copy(paths.key, target)
    expected = {"recovery_key": recovery, "texts": {memory.id: memory.text for memory in listed}}
    (target / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


if __name__ == "__main__":
    main()
