"""`afterword forget`, with the real hook and daemon."""

from afterword.protocol.recall import ListRecalls
from tests.support import pages

DECISION = "Invoice identifiers stay strings, because the Zanzibar ledger needs leading zeroes."
QUESTION = "What did we decide about invoice identifiers, and why?"


def on_disk(world):
    with world.frozen():
        return (pages.decrypted(world.paths) + world.stored_bytes()).lower()


def test_nothing_of_a_forgotten_turn_or_note_is_left_anywhere(world):
    """P46"""
    first = world.session()
    first.prompt("Should invoice identifiers be numbers?")
    first.command("make ledger", "error: zanzibar refused the number", 2)
    first.answer(DECISION)
    [turn] = world.json("list")
    note = world.json("remember", "Refunds need sign-off from the Zanzibar office.")
    reader = world.session()
    assert "Zanzibar" in reader.turn(QUESTION).context
    world.settle()
    assert b"zanzibar" in on_disk(world)

    refused = world.run("forget", turn["id"][:8], note["id"], check=False)
    assert refused.returncode == 1
    assert "--yes" in refused.stderr
    assert "This deletes 2 memories" in refused.stdout
    assert "Refunds need sign-off" in refused.stdout

    done = world.run("forget", turn["id"][:8], note["id"], "--yes").stdout
    assert done.startswith("Forgot 2 memories.")
    left = on_disk(world)
    assert not pages.has_stale_frames(world.paths)
    assert b"zanzibar" not in left
    assert QUESTION.lower().encode() in left

    first.answer(DECISION)  # Late, for the turn that is gone.
    assert "Zanzibar" not in reader.start("compact").context
    assert "Zanzibar" not in world.session().prompt(QUESTION).context
    assert "Zanzibar" not in str(world.json("search", "zanzibar ledger"))
    assert "Zanzibar" not in str(world.call(ListRecalls(limit=99, cwd=str(world.repo))))
    world.run("export", export := world.root / "all.jsonl")
    assert "zanzibar" not in export.read_text().lower()
    assert "No memory has the id" in world.fails("forget", turn["id"], "--yes")


def test_the_text_to_match_is_not_kept_and_copies_elsewhere_are_named(world):
    """P48"""
    world.run("remember", "Try quokka-Mango-77x on the old router.")
    other = world.make_repo("blog")
    world.run("remember", "Also quokka-Mango-77x here.", cwd=other)
    missed = world.run("forget", "--matching", "the password is quokka-Mango-77x", "--yes")
    assert "nothing was deleted" in missed.stdout
    said = world.run("forget", "--matching", "QUOKKA-mango-77x", "--yes").stdout
    assert "remains in 1 other memory" in said
    assert "--all-projects" in said
    gone = world.json("forget", "--matching", "quokka-mango-77x", "--all-projects", "--yes")
    assert len(gone["ids"]) == 1
    assert b"quokka" not in on_disk(world)
    assert "in one way" in world.fails("forget", "--last", "--project", "--yes")
