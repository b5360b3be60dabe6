import json
import time

import pytest
from msgspec.structs import replace

from afterword.memory import PERSONAL, Anchor
from afterword.protocol.memories import Read
from afterword.protocol.notes import SetMark
from afterword.repo import branches, identity
from afterword.repo.checkout import Checkout
from afterword.repo.git import NoAnswer
from afterword.repo.git_answers import GitAnswers
from harness.desk import Desk

ASKED = "How are invoice identifiers padded?"
NOTE = "Invoice identifiers are padded by `parse_invoice_id` in billing/ids.py."
TOUCH, COMMIT = "echo '# more' >> billing/ids.py", "git add -A && git commit -qm work"
CHANGED = "`billing/ids.py` has changed since"


def test_a_note_follows_its_file_through_an_edit_a_rename_and_a_deletion(desk):
    id = desk.note(NOTE)
    assert desk.remarks(id) == ()
    desk.sh("git mv billing/ids.py billing/identifiers.py", COMMIT)
    moved = "`billing/ids.py` is now `billing/identifiers.py`"
    assert desk.remarks(id) == (moved,)
    desk.sh("sed s/parse_/read_/ billing/identifiers.py >new; mv new billing/identifiers.py")
    assert desk.remarks(id) == (
        moved,
        "`billing/identifiers.py` has changed since",
        "`parse_invoice_id` no longer exists in `billing/identifiers.py`",
    )
    desk.sh("git rm -qf billing/identifiers.py", COMMIT)
    [line] = desk.ask(ASKED)
    assert "`billing/ids.py` no longer exists] Invoice" in line


def test_saying_a_note_again_vouches_for_todays_code(desk):
    id = desk.note(NOTE)
    desk.sh(TOUCH)
    assert desk.remarks(id) == (CHANGED,)
    assert desk.note(NOTE) == id
    assert desk.remarks(id) == ()


def test_edits_after_a_note_in_its_own_turn_are_no_change(desk):
    session = desk.session()
    session.prompt("Widen the identifiers.")
    id = desk.note(NOTE, agent=True, host="codex")
    desk.sh(TOUCH)
    session.edit("billing/ids.py")
    session.send("answer", "Done.")
    assert desk.remarks(id) == ()
    desk.sh(TOUCH)
    assert desk.remarks(id) == (CHANGED,)


def test_a_turn_is_anchored_as_it_ends_or_else_at_its_last_edit(desk):
    unended, formatted = desk.session(), desk.session()
    for session in (unended, formatted):
        session.prompt(ASKED)
        session.edit("billing/ids.py")
    desk.sh(TOUCH)
    formatted.send("answer", "Done.")
    assert [desk.remarks(s.turn_id) for s in (unended, formatted)] == [(CHANGED,), ()]


def test_gone_code_ranks_lower_and_is_still_given(desk):
    kept = desk.note("Invoice identifiers are padded to ten digits by the ledger, see README.md.")
    gone = desk.note(
        "Invoice identifiers are padded to eight digits with zeroes, see billing/ids.py."
    )
    query = "invoice identifiers padded"
    assert desk.found(query) == [gone, kept]
    desk.sh("rm billing/ids.py")
    assert desk.found(query) == [kept, gone]
    first, second = desk.ask(ASKED)
    assert kept[:8] in first
    assert "no longer exists" in second


def test_the_brief_and_compaction_give_marks_too(desk):
    id = desk.note(NOTE)
    session = desk.session()
    assert CHANGED not in session.prompt(ASKED)
    desk.sh(TOUCH)
    assert CHANGED in session.send("compact")
    desk.call(SetMark, id, "pinned", True)
    assert f"pinned, {CHANGED}" in desk.session().send("start")


@pytest.mark.parametrize(
    "state",
    [
        "git checkout -q --detach",
        "git checkout -q --orphan fresh",
        "git rebase -qx false HEAD~ || true",
        "git clone -q --depth 1 file://$PWD ../thin && cp ../thin/.git/shallow .git/",
    ],
)
def test_recall_works_without_marks_in_an_unusual_checkout(desk, state):
    desk.note(NOTE)
    desk.sh(TOUCH, COMMIT, state)
    [line] = desk.ask(ASKED)
    assert line.endswith(f"noted by the person] {NOTE}")


def test_recall_works_without_marks_outside_git_and_in_a_bare_clone(desk):
    plain = Desk(desk.local, "plain")
    plain.write({"billing/ids.py": "WIDTH = 8\n"})
    plain.note(NOTE)
    plain.sh(TOUCH)
    desk.note(NOTE)
    desk.sh("git clone -q --bare . ../bare")
    for where in (plain, Desk(desk.local, "bare")):
        [line] = where.ask(ASKED)
        assert line.endswith(f"noted by the person] {NOTE}")


def test_an_ignored_file_is_not_gone_for_being_absent_from_another_worktree(desk):
    desk.write({"local.toml": "port = 1\n", ".git/info/exclude": "local.toml\n"})
    id = desk.note("The port is set in local.toml.")
    desk.sh("git worktree add -q ../other", "rm local.toml")
    assert desk.remarks(id, "../other") == ()
    assert desk.remarks(id) == ("`local.toml` no longer exists",)


def test_nothing_hidden_private_or_outside_the_project_is_anchored(desk):
    desk.local.configure(never_record_paths=["web"])
    (desk.root.parent / "outside.py").write_text("A = 1\n")
    (desk.root / "up").symlink_to("..")
    desk.sh("mkfifo pipe.txt")
    said = "See web/cart.ts, ../outside.py, up/outside.py, pipe.txt, <private>README.md</private>."
    anchors = desk.call(Read, desk.session().turn(ASKED, said)).memory.anchors
    assert anchors == (Anchor("up/outside.py"), Anchor("pipe.txt"))


def test_imported_turns_get_no_anchors(desk):
    id = desk.local.turn(ASKED, NOTE)
    assert desk.call(Read, id).memory.anchors == ()


def test_git_runs_no_program_of_the_repository_and_leaves_its_files_alone(desk):
    desk.sh("git checkout -qb wide")
    turn = desk.session().turn(ASKED, "Done.", does=TOUCH, edits=["billing/ids.py"])
    desk.sh(COMMIT, "git checkout -q main", "echo 1 >> README.md", COMMIT)
    note = desk.note("The rate is in billing/tax.py.")
    desk.sh("git mv billing/tax.py billing/vat.py", "touch billing/*.py .git/index.lock")
    desk.write({".git/info/attributes": "* diff=ours filter=ours\n"})
    named = "core.fsmonitor core.pager diff.external diff.ours.textconv filter.ours.clean"
    desk.sh(*(f"git config {name} 'touch {desk.root}/ran; cat'" for name in named.split()))
    before = {file: file.stat().st_ctime_ns for file in desk.root.rglob("*")}
    assert desk.remarks(turn) == ("from branch `wide`, not merged here",)
    assert desk.remarks(note) == ("`billing/tax.py` is now `billing/vat.py`",)
    assert desk.found(file="billing/vat.py") == [note]
    assert desk.call(Read, desk.note("`cartTotal` ignores discounts.")).memory.anchors
    assert desk.call(Read, desk.note("Rounding is in cart.ts.")).memory.anchors
    assert {file: file.stat().st_ctime_ns for file in desk.root.rglob("*")} == before


def test_a_second_prompt_starts_no_git(desk, monkeypatch):
    desk.sh("git checkout -qb wide")
    desk.note(NOTE)
    desk.sh(TOUCH, COMMIT, "git checkout -q main", "git merge -q --squash wide", COMMIT)
    desk.sh("git mv billing/ids.py billing/keys.py", COMMIT)
    [line] = desk.ask(ASKED)
    assert "is now `billing/keys.py`" in line
    monkeypatch.setenv("PATH", "")
    assert desk.ask(ASKED) == [line]


def test_without_an_answer_from_git_a_mark_claims_less(desk):
    desk.sh("git checkout -qb wide")
    memory = desk.call(Read, desk.note(NOTE)).memory
    desk.sh("git checkout -q main")
    checkout = Checkout(identity.locate(str(desk.root)), GitAnswers())
    assert checkout.drift(memory).remarks == ("from branch `wide`",)


def test_a_late_answer_serves_the_next_caller():
    asked = []

    def question():
        asked.append(True)
        while len(asked) < 2:
            time.sleep(0.01)
        return "yes"

    answers = GitAnswers()
    with pytest.raises(NoAnswer):
        answers.within(0.5).get(question)
    asked.append(False)
    while True:
        try:
            assert answers.get(question) == "yes"
            break
        except NoAnswer:
            time.sleep(0.01)
    assert asked.count(True) == 1


def test_what_was_tried_on_a_deleted_or_idle_branch_does_not_read_as_decided(desk):
    desk.sh("git checkout -qb wide")
    memory = desk.call(Read, desk.note(NOTE)).memory
    desk.sh(
        TOUCH, f"export GIT_COMMITTER_DATE='2020-01-01T00:00Z'; {COMMIT}", "git checkout -q main"
    )
    [line] = desk.ask(ASKED)
    assert "decision noted by the person, from branch `wide`, not merged here]" in line
    checkout = Checkout(identity.locate(str(desk.root)), GitAnswers().within(60))
    assert checkout.drift(replace(memory, time=1.5e9)).branch_state == "abandoned"
    desk.sh("git branch -qD wide")
    [line] = desk.ask(ASKED)
    assert "tried on branch `wide`, which was abandoned" in line
    assert "decision" not in line


def test_a_turn_belongs_to_the_branch_that_it_made(desk):
    does = f"git checkout -qb wide; {TOUCH}; {COMMIT}"
    id = desk.session().turn(ASKED, does=does, edits=["billing/ids.py"])
    desk.sh("git checkout -q main")
    assert desk.remarks(id) == ("from branch `wide`, not merged here",)


def test_a_branch_of_another_worktree_is_plain_once_it_is_squashed_and_removed(desk):
    desk.sh("git worktree add -qb wide ../wide")
    other = Desk(desk.local, "wide")
    id = other.session().turn(ASKED, does=TOUCH, edits=["billing/ids.py"])
    assert desk.remarks(id) == ("from branch `wide`, not merged here",)
    other.sh(COMMIT)
    desk.sh("git merge -q --squash wide", COMMIT, "git worktree remove ../wide; git branch -D wide")
    assert desk.remarks(id) == ()


def test_hooks_and_commands_give_marks_even_for_a_turn_that_was_spooled(world):
    (world.repo / "ids.py").write_text("WIDTH = 8\n")
    with world.held_back():
        session = world.session(warm=False)
        session.prompt(ASKED)
        session.edit("ids.py")
        session.answer("Invoice identifiers are padded with zeroes to eight digits.")
    (world.repo / "ids.py").write_text("WIDTH = 10\n")
    mark = "`ids.py` has changed since"
    assert mark in world.session().prompt(ASKED).context
    [found] = json.loads(world.run("search", "--file", "ids.py", "--json").stdout)
    assert found["remarks"] == [mark]
    assert mark in world.run("show", found["id"]).stdout
    assert "no file of this project" in world.fails("search", "--file", "../elsewhere.py")
    assert "give a QUERY or --file" in world.fails("search")


def test_no_shard_is_held_while_recall_waits_for_git(desk, monkeypatch):
    desk.sh("git checkout -qb wide")
    desk.note(NOTE)
    desk.sh(TOUCH, COMMIT, "git checkout -q main")
    with desk.local.daemon.open() as services:
        shard = services.index.shard([identity.locate(str(desk.root)).project, PERSONAL])
    free, fate = [], branches.state

    def watched(*arguments):
        """Git is asked in a thread of its own."""
        free.append(shard.lock.acquire(timeout=5))
        if free[-1]:
            shard.lock.release()
        return fate(*arguments)

    monkeypatch.setattr(branches, "state", watched)
    [line] = desk.ask(ASKED)
    assert "not merged here" in line
    assert free == [True]


def test_of_many_changed_files_one_is_named_and_the_rest_are_counted(desk):
    files = ["billing/ids.py", "billing/tax.py", "web/cart.ts"]
    id = desk.session().turn(ASKED, edits=files)
    desk.sh(*(f"echo >> {file} more" for file in files))
    assert desk.remarks(id) == (CHANGED, "2 more of its files changed")
