"""Hooks against a daemon that is up."""

import resource

import pytest
from msgspec.structs import replace

from afterword.errors import AfterwordError
from afterword.protocol.memories import Filter, List, Read, Search
from afterword.protocol.notes import Remember
from harness.world import eventually
from tests.support.programs import linux_only

DECISION = "Invoice identifiers stay strings, to keep their leading zeroes."
QUESTION = "What did we decide about invoice identifiers, and why?"

# Made up, and in pieces so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "k3Jd8sLq0ZxT5vBn7YwE2uRa9HcF4mPg6Xo1"
PASSWORD = "tr0ub4dor" + "Xq92"
PEM_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7q1Zr8kT0uYxW"
PEM = "-----BEGIN PRIVATE" + f" KEY-----\n{PEM_LINE}\n-----END PRIVATE KEY-----"
SECRETS = f"export GITHUB_TOKEN={TOKEN}\npostgres://app:{PASSWORD}@db/shop\n{PEM}"
PRIVATE = "<Private>canary\n<private>canary</private> canary</PRIVATE>"


def talk(world):
    session = world.session(warm=False)
    session.prompt(f"Asked {PRIVATE} aloud\n{SECRETS}\n<private>canary")
    session.command(f"deploy {PRIVATE} --token {TOKEN}", f"Error: {PRIVATE}\n{SECRETS}", 1)
    session.edit("<private>canary</private>.py")
    session.send("SubagentStop", agent_id="a", last_assistant_message=f"Found {PRIVATE} {SECRETS}")
    session.answer(f"Answered {PRIVATE} aloud\n{SECRETS}")


def test_private_text_and_secrets_are_kept_nowhere_with_the_daemon_down_or_up(world):
    """P41, P42, P43."""
    with world.held_back():
        talk(world)
        assert len(world.spooled()) == 5
        assert "canary" not in repr(world.spooled())
        assert b"aloud" not in world.stored_bytes()
    world.settle()
    talk(world)
    world.run("search", f"aloud {PRIVATE} {SECRETS}")
    texts = world.texts()
    assert len(texts) == 2
    for part in ("Asked [private] aloud", "Answered [private] aloud", "Found", "deploy"):
        assert all(part in text for text in texts)
    opened = world.opened()
    assert "aloud" in opened
    assert [s for s in ("canary", TOKEN, PASSWORD, PEM_LINE) if s in opened] == []
    assert b"aloud" not in world.stored_bytes()


def test_wishes_are_acknowledged_and_leave_no_trace(world):
    session = world.session()
    assert "will not remember" in session.turn("Don't remember this: canary.", "canary").message
    assert "off the record" in session.turn("Off the record: canary.", "canary").message
    world.kill()
    session.turn("More about the canary.", "canary")
    world.session().turn("Another session.")
    assert "back on the record" in session.turn("Back on the record.").message
    assert world.texts() == ["Another session.\n\nDone.", "Back on the record.\n\nDone."]
    assert "canary" not in world.opened()


def test_a_paused_or_excluded_project_is_invisible_to_hooks_and_agents(world):
    """P26, P45."""
    world.session().turn("Should invoice identifiers be numbers?", DECISION)
    [memory], here, other = world.json("list"), str(world.repo), str(world.make_repo("other"))
    world.git("worktree", "add", world.root / "tree")
    everywhere = Filter(all_projects=True)
    assert world.call(Search("invoice", cwd=other, agent=True)) == []
    with pytest.raises(AfterwordError, match="closed to agents"):
        world.call(List(everywhere, cwd=other, agent=True))
    world.configure(agents_see_all_projects=True)
    assert world.call(List(everywhere, cwd=other, agent=True))

    def check_invisible():
        for folder in (world.repo, world.root / "tree"):
            session = world.session(folder)
            assert session.start().output == session.turn(f"{QUESTION} canary").output == {}
        for request in (Search("invoice", cwd=here), Remember("canary", cwd=here)):
            with pytest.raises(AfterwordError, match="switched off"):
                world.call(replace(request, agent=True))
        with pytest.raises(AfterwordError, match="No memory"):
            world.call(Read(memory["id"], cwd=other, agent=True))
        assert world.call(List(everywhere, cwd=other, agent=True)) == []
        assert world.call(Search("invoice", cwd=here))  # The person still may.

    world.configure(never_record_paths=[here])
    check_invisible()
    world.configure(never_record_paths=[], projects="listed", listed_paths=[other])
    check_invisible()
    assert world.status().excluded
    world.configure(listed_paths=[other, here])
    assert "breakwater" in world.run("pause").stdout
    world.git("remote", "add", "origin", "https://example.com/acme/breakwater")
    check_invisible()
    assert world.status().paused
    world.run("resume")
    assert DECISION in world.session(world.root / "tree").prompt(QUESTION).context
    assert "canary" not in world.opened()


@linux_only
def test_when_writes_fail_the_person_is_told_once_a_session_and_capture_resumes(world):
    """P31."""
    session = world.session()
    session.turn("Before.")
    world.settle()
    pid = world.status().pid
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    messages = [session.turn(f"Lost {number}").message for number in range(3)]
    [warning] = [message for message in messages if "not saved" in message]
    assert "space" in warning
    assert "space" in world.session(warm=False).prompt("Anybody?").message
    status = world.status()
    assert "File too large" in status.last_error or "space" in status.last_error
    assert status.hosts[0].last_capture
    with pytest.raises(AfterwordError, match="space"):
        world.call(Remember("This cannot be kept.", cwd=str(world.repo)))
    resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
    session.turn("After.")
    assert world.texts()[-1] == "After.\n\nDone."
    assert world.status().pid == pid


def test_broken_settings_are_reported_and_turns_wait_for_the_repair(world):
    session = world.session()
    world.paths.settings.write_text("capture = \n")
    assert "line 1" in session.turn("Meanwhile.").message
    assert session.turn("And then.").message == ""
    world.paths.settings.unlink()
    eventually(lambda: len(world.texts()) == 2)
