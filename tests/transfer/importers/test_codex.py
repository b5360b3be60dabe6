"""Codex's history of every generation."""

import json
import shutil

import pytest

from afterword.memory import make_id
from afterword.transfer.sources.source import zstd
from harness.transcripts import Rollout, iso
from tests.support.import_samples import ROLLOUT, ROOT, SAMPLES, sample

SESSIONS = SAMPLES / "codex" / "sessions"


@pytest.mark.parametrize("step", [1, -1])
def test_the_first_client_s_repeated_saves_give_each_turn_once(importer, step):
    importer.take(*sorted(SESSIONS.glob("*.json"))[::step])
    assert importer.said == [
        ("Which port does the tide service listen on?", "It listens on 7411, set in tide.ini."),
        ("Move it to 7412.", "The tide service now uses 7412."),
    ]
    assert {(t.place.name, iso(t.time)[:10]) for t in importer.turns} == {("unknown", "2025-04-20")}


def test_bare_rows_keep_a_repeated_prompt_as_two_turns(importer):
    importer.take(SESSIONS / "2025" / "08")
    first = "berth_rows stopped one short; the range now includes the end."
    assert importer.said == [
        ("Why does the berth report drop the last row?", first),
        ("run it again", ""),
        ("run it again", "All three berth tests pass."),
    ]
    turn = importer.turns[0]
    assert (turn.place.root, turn.project) == (ROOT, "git.example/dev/breakwater")
    assert (turn.place.branch, turn.place.commit) == ("main", "4b" * 20)
    assert [(o.command, o.exit_code) for o in turn.outcomes] == [
        ("pytest -q tests/test_berth.py", 1)
    ]


def test_envelopes_without_turn_markers(importer):
    importer.take(SESSIONS / "2025" / "10")
    assert [answer for _, answer in importer.said] == [
        "Mooring fees are now whole cents in FEE_CENTS.",
        "",
        "BW-14 is done: draught is rounded upwards.",
    ]
    first = importer.turns[0]
    assert (first.prompt[:5], first.files) == ("계류 요금", ("src/fees.py",))
    assert iso(first.time) == "2025-10-24T09:00:12+00:00"
    assert importer.problems == []
    assert importer.remarks.skipped == {"sessions without a turn": 1}


def test_turn_markers_from_windows(importer):
    """P36: the AGENTS.md preamble is not the person's words."""
    importer.take(SESSIONS / "2026")
    assert [(prompt, answer[:10]) for prompt, answer in importer.said] == [
        ("The buoy import times out. Find out why.", "buoy_fetch"),
        ("Rename every module.", ""),
        ("Match the chart colour to this picture.", "The chart "),
        ("Now publish the harbour notes.", ""),
    ]
    first, second, *_ = importer.turns
    assert first.id == make_id("codex", "83f1535f-99ab-4bf4-a9d0-2dfd85d3e3f7")
    assert first.place.root == "C:\\Users\\dev\\breakwater"
    assert first.outcomes[0].error == "TimeoutError in buoy_fetch"
    assert second.interrupted
    assert "base64" not in importer.stored


def test_the_current_format_without_injected_text_or_a_hook_s_follow_up(importer):
    """P35."""
    importer.take(ROLLOUT)
    assert importer.said == [
        (
            "Store invoice ids as strings.",
            "Invoice ids are now strings, which keeps leading zeroes.",
        ),
        ("$recall Why strings?", "Integers drop leading zeroes."),
        ("Now migrate the database.", ""),
    ]
    first = importer.turns[0]
    assert (first.files, first.outcomes[0].exit_code, first.scripted) == (("invoice.py",), 1, True)
    assert "Recalled" not in importer.stored
    assert importer.problems == []


def test_both_history_modes_give_the_same_turns(importer, tmp_path):
    """P12. P36: a real question about AGENTS.md is kept."""
    for legacy in (True, False):
        rollout = Rollout(tmp_path / f"{legacy}.jsonl", "/gone", legacy=legacy)
        rollout.turn("What is in AGENTS.md?", "Two rules.", "a").turn("Thanks", "Welcome.", "b")
        assert importer.take(rollout.path) == ["new" if legacy else "already there"] * 2
    assert importer.said == [("What is in AGENTS.md?", "Two rules."), ("Thanks", "Welcome.")]


def test_old_sessions_that_begin_alike_stay_apart(importer, tmp_path):
    for answer in ("Three pass.", "Four pass."):
        rollout = Rollout(tmp_path / f"{answer}.jsonl", "/gone")
        rollout.row("event_msg", type="user_message", message="run the tests")
        rollout.row("event_msg", type="agent_message", message=answer)
    assert importer.take(tmp_path / "Three pass..jsonl", rollout.path) == ["new", "new"]


def test_a_plan_is_kept_and_a_sub_agent_s_task_is_not(importer, tmp_path):
    rollout = Rollout(tmp_path / "main.jsonl", "/gone")
    rollout.prompt("Plan it")
    plan = json.dumps({"plan": [{"step": "Dredge", "status": "pending"}]})
    rollout.row("response_item", type="function_call", name="update_plan", arguments=plan)
    child = Rollout(tmp_path / "child.jsonl", "/gone", source={"subagent": "review"})
    importer.take(rollout.path, child.turn("flotsam").path)
    assert [turn.plan for turn in importer.turns] == ["- [ ] Dredge"]


def test_a_home_folder_gives_archived_and_compressed_rollouts_and_nothing_else(importer, tmp_path):
    home = tmp_path / "codex"
    (home / "archived_sessions").mkdir(parents=True)
    (home / "archived_sessions" / "a.jsonl.zst").write_bytes(zstd.compress(ROLLOUT.read_bytes()))
    (home / "AGENTS.md").write_text("flotsam")
    assert importer.take(home) == ["new"] * 3


def test_memories_go_to_their_project_or_follow_their_owner(importer, tmp_path):
    folder = shutil.copytree(sample("memories"), tmp_path / "memories")
    (folder / "raw_memories.md").write_text("flotsam")
    importer.take(folder)
    assert [(note.text[:24], note.project) for note in importer.notes] == [
        ("Profile before optimisin", "personal"),
        ("Release tags are signed ", "personal"),
        ("Run the tests with TZ se", "personal"),
        ("buoy_fetch must share on", f"path:{ROOT}"),
        ("dev maintains breakwater", "personal"),
        ("longer timeout -> only h", f"path:{ROOT}"),
        ("on slow tests, dev said ", f"path:{ROOT}"),
    ]
    shared = importer.notes[3]
    assert shared.text == "buoy_fetch must share one connection across rows."
    assert (iso(shared.time), shared.session[:8]) == ("2026-08-14T09:20:00+00:00", "ae7be26c")
    assert importer.take(*folder.glob("[Mm][Ee]*.md")) == ["already there"] * 7
