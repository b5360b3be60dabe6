import pytest

from afterword.errors import AfterwordError
from afterword.protocol.rules import DraftRule
from afterword.protocol.tidy import Dismiss, Tidy

RULE = "Invoice identifiers are strings, never integers."
ASKED = "Are invoice identifiers strings or integers?"


def repeated(desk):
    return [(each.text, each.sessions) for each in desk.call(Tidy).repeated]


def test_tidy_points_out_what_was_said_in_three_interactive_sessions(desk):
    twice = desk.session()
    twice.turn("no, we use pnpm here")
    twice.turn("Again: we use pnpm here!")
    desk.session().turn("Add a cart page. Use pnpm, not npm.")
    desk.session(scripted=True).turn("Use pnpm, not npm.")
    desk.session().turn("Use npm, not pnpm.")
    for _ in range(3):
        session = desk.session()
        for prompt in ("run the tests and commit", "Should we use Redis?", "no, thanks", "yes"):
            session.turn(prompt)
    assert repeated(desk) == []
    desk.session().turn("Never use npm in this repo, always pnpm.")
    [finding] = desk.call(Tidy).repeated
    assert finding.sessions == 3
    assert desk.call(DraftRule, finding.id).text == "Never use npm in this repo, always pnpm."

    desk.write({"CLAUDE.md": "Use pnpm instead of npm.\n"})
    assert repeated(desk) == []
    desk.sh("rm CLAUDE.md")
    desk.call(Dismiss, finding.key)
    assert repeated(desk) == []


@pytest.mark.parametrize(
    ("file", "text", "given"),
    [
        ("AGENTS.md", f"# Rules\n\n- Be brief.\n- {RULE}\n", False),
        ("CLAUDE.md", "\ufeff**Invoice identifiers** are strings,\r\nnever integers.\r\n", False),
        ("AGENTS.md", "Invoice identifiers are integers, never strings.\n", True),
        ("AGENTS.md", "- Invoice totals are integers.\n- Identifiers are strings.\n", True),
        ("web/AGENTS.md", RULE, True),
    ],
)
def test_recall_leaves_out_what_the_instruction_files_say(desk, file, text, given):
    desk.note(RULE)
    desk.write({file: text})
    assert bool(desk.ask(ASKED)) is given


def test_a_turn_that_only_laid_the_rule_down_is_left_out_and_one_with_reasons_gives_those(desk):
    desk.session().turn(RULE, "Understood, I will keep to that.")
    assert desk.ask(ASKED)
    desk.write({"AGENTS.md": RULE})
    assert desk.ask(ASKED) == []
    reason = "As integers, invoice identifiers lost their zeroes in the Rotterdam export."
    desk.session().turn("What happened to the invoices?", f"{RULE} {reason}")
    [line] = desk.ask(ASKED)
    assert reason in line
    assert RULE not in line


def test_only_a_rule_of_this_project_is_promoted_and_only_into_it(desk):
    with pytest.raises(AfterwordError, match="no rule"):
        desk.call(DraftRule, desk.session().turn(ASKED))
    with pytest.raises(AfterwordError, match="another project"):
        desk.call(DraftRule, desk.local.note(RULE, project="other"))
    desk.write({"web/AGENTS.md": ""})
    assert desk.call(DraftRule, desk.note("Use tabs.", folder="web")).file.endswith("web/AGENTS.md")
    (desk.root / "AGENTS.md").symlink_to("../elsewhere.md")
    with pytest.raises(AfterwordError, match="out of the project"):
        desk.call(DraftRule, desk.note(RULE))


def test_promote_shows_a_diff_and_writes_only_on_a_yes(world):
    file, old = world.repo / "AGENTS.md", b"# Rules\r\n\r\n- Be brief."
    file.write_bytes(old)
    for _ in range(3):
        world.session().turn("no, we use pnpm here")
    [finding] = world.json("tidy")["repeated"]
    assert "afterword rules" in world.run("tidy").stdout
    assert "+- We use pnpm here." in world.run("promote", finding["id"], "--dry-run").stdout
    assert not world.json("promote", finding["id"], "--dry-run", "--yes")["added"]

    refused = world.run("promote", finding["id"], check=False)
    assert (refused.returncode, file.read_bytes()) == (1, old)
    assert "\n - Be brief.\n+- We use pnpm here.\n" in refused.stdout
    assert world.json("promote", finding["id"], "--yes")["added"]
    assert "says that already" in world.run("promote", finding["id"], "--yes").stdout
    assert file.read_bytes() == old + b"\r\n- We use pnpm here.\r\n"
    assert world.json("tidy")["repeated"] == []

    file.write_bytes(RULE.encode("utf-16"))
    assert "not UTF-8" in world.fails("promote", finding["id"], "--yes")
