import random
import re

from tests.support import pages


def test_a_rewrite_removes_the_copies_that_moving_rows_leave_behind(vault):
    """With `secure_delete` alone, SQLite 3.54 keeps a few of these deleted rows."""
    rng, db, live = random.Random(2), vault.db, []
    with db.transaction():
        for n in range(3_000):
            body = f"ROW{n}X" + "y" * rng.randrange(20, 900)
            db.change("INSERT INTO local VALUES ('t', ?, 0, ?)", str(n), body)
            live.append(n)
            if rng.random() < 0.45:
                db.change(
                    "DELETE FROM local WHERE key = ?", str(live.pop(rng.randrange(len(live))))
                )
    db.rewrite()
    found = {int(n) for n in re.findall(rb"ROW(\d+)X", pages.decrypted(vault.paths))}
    assert found == set(live)
    assert db.is_sound()
    assert db.value("PRAGMA freelist_count") == 0
    assert b"ROW1" not in vault.paths.vault.read_bytes()
    assert not list(vault.paths.home.glob("vault.new*"))
