from afterword.protocol.records import ReadMemories
from afterword.transfer.export import markdown
from tests.vault.make_sample import fill


def written(local):
    folder = local.root / "out"
    markdown.write(folder, local.call(ReadMemories()))
    assert {path.stat().st_mode & 0o077 for path in folder.rglob("*")} == {0}
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.md")}


def test_each_note_and_each_session_has_a_file(local):
    fill(local)
    local.turn("And a second question?", "A second answer.")
    files = written(local)
    kinds = sorted((path.parts[0].partition("-")[0], path.parts[1]) for path in files)
    assert kinds == [
        ("blog", "sessions"),
        ("personal", "notes"),
        *[("shop", "notes")] * 2,
        ("shop", "sessions"),
    ]
    [session] = [text for text in files.values() if "They stay strings. 请保留前导零" in text]
    assert session.index("error: no ledger") < session.index("A second answer.")
    assert any(
        "- Harbor hosted on Fly" in text and "pinned: true" in text for text in files.values()
    )
    assert any("Heroku" in text and "replaced_by:" in text for text in files.values())


def test_pages_follow_on_between_turns_of_one_moment(local):
    ids = {local.turn(f"Question {n}", time=1_780_000_000.0) for n in range(3)}
    first, *_ = (detail.memory for detail in local.call(ReadMemories()))
    rest = local.call(ReadMemories((first.session, first.time, first.id)))
    assert {detail.memory.id for detail in rest} == ids - {first.id}


def test_stored_text_neither_picks_the_path_nor_acts_in_a_viewer(local):
    hostile = "```\n<img src=x onerror=alert(1)> ![](http://example.com/x)"
    local.turn("Hello", hostile, host="../../x", session="../../../y\n---")
    [(path, text)] = written(local).items()
    assert len(path.parts) == 3
    assert f"````text\n{hostile}\n````" in text
    assert text.splitlines().count("---") == 2
