import time

from afterword.protocol.memories import Read
from afterword.vault import marks
from harness.world import eventually
from tests.support import pages


def ago(days):
    return time.time() - days * 86_400


def test_old_turns_go_but_not_notes_pins_or_recent_turns(local):
    local.turn("About Zanzibar", time=ago(40), turn="old")
    kept = {local.turn("Recent", time=ago(20)), local.note("Invoices are numbered by year.")}
    pinned = local.turn("Worth keeping", time=ago(50))
    with local.daemon.open() as services:
        services.vault.records.add([marks.record(services.vault, pinned, "pinned", "yes")])
    local.configure(keep_turns_days=30)
    eventually(lambda: local.ids() == {*kept, pinned})
    assert local.take(local.event("prompt", "Again", time=ago(40), turn="old")) == ["expired"]
    local.close()
    assert b"Zanzibar" not in pages.decrypted(local.paths)


def test_command_output_has_a_limit_of_its_own(local):
    def failed_turn(name, days):
        fields = {"turn": name, "time": ago(days)}
        local.take(local.event("command", "make", output=f"error: {name}", exit_code=2, **fields))
        return local.turn("Build it", "It builds now.", **fields)

    old, recent = failed_turn("zanzibar", 10), failed_turn("lisbon", 2)
    assert "error: zanzibar" in local.call(Read(old)).summary.text
    local.configure(keep_output_days=7)
    eventually(lambda: local.call(Read(old)).summary.text == "Build it\n\nIt builds now.")
    assert "error: lisbon" in local.call(Read(recent)).summary.text
