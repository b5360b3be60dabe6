from afterword.protocol.notes import SetMark

NOTE = "Identifiers in billing/ids.py must keep their leading zeroes."


def editing(desk, *files, folder=""):
    session = desk.session(folder)
    session.prompt("Go on.")
    return [session.edit(file) for file in files]


def test_the_first_edit_of_a_file_brings_its_notes(desk):
    desk.note(NOTE)
    desk.note("`cartTotal` must ignore discounts.")
    other, first, second, cart = editing(
        desk, "billing/tax.py", "billing/ids.py", "billing/ids.py", "web/cart.ts"
    )
    assert (other, second) == ("", "")
    assert NOTE in first
    assert "discounts" in cart
    assert NOTE in editing(desk, "ids.py", folder="billing")[0]


def test_a_note_finds_a_file_that_was_renamed_or_written_later(desk):
    desk.note(NOTE)
    desk.note("billing/refunds.py must never round.")
    desk.sh("git mv billing/ids.py billing/keys.py", "touch billing/refunds.py")
    renamed, new = editing(desk, "billing/keys.py", "billing/refunds.py")
    assert "`billing/ids.py` is now `billing/keys.py`" in renamed
    assert "never round" in new


def test_muted_replaced_and_promoted_notes_stay_away(desk):
    desk.call(SetMark, desk.note(NOTE), "muted", True)
    desk.note("Nothing is padded.", replaces=desk.note("billing/ids.py pads to eight."))
    desk.note("Never import Django in billing/ids.py.")
    desk.write({"AGENTS.md": "- Never import Django in billing/ids.py.\n"})
    assert editing(desk, "billing/ids.py") == [""]


def test_the_story_of_a_file_follows_its_renames(desk):
    session = desk.session()
    edited = session.turn("Widen the identifiers.", edits=["billing/ids.py"])
    session.turn("Raise the tax.", edits=["billing/tax.py"])
    noted = desk.note(NOTE)
    desk.sh("git mv billing/ids.py billing/keys.py && git commit -qm rename")
    later = session.turn("Why is keys.py so short?", "It only pads.")
    for name in ("billing/keys.py", "billing/ids.py", str(desk.root / "billing/keys.py")):
        assert desk.found(file=name) == [later, noted, edited]
    assert desk.found(file="keys.py", folder="billing", limit=1, offset=1) == [noted]
    assert desk.found("zeroes tax", file="billing/keys.py") == [noted]
    assert desk.found(file="README.md") == []
