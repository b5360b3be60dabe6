"""Where imported turns go, and the rules that they are held to."""

import pytest

from afterword.capture import clones, gaps
from afterword.capture.intake import Intake
from afterword.memory import Event
from afterword.privacy.echo import CLOSING, OPENING
from afterword.repo import identity
from afterword.settings import Settings
from harness.transcripts import LONG_AGO, Rollout
from tests.support.import_samples import sample

REMOTE = {"repository_url": "git@git.example:dev/breakwater.git"}


@pytest.fixture
def rollout(tmp_path):
    made = []

    def make(cwd="/gone/breakwater", **options):
        made.append(tmp_path / f"{len(made)}.jsonl")
        return Rollout(made[-1], cwd, time=LONG_AGO + 100 * len(made), **options)

    return make


def groups(importer):
    return [importer.vault.projects.group(turn.project)[0] for turn in importer.turns]


def test_branch_and_commit_are_never_today_s(importer, rollout, world):
    (folder := world.repo / "src").mkdir()
    importer.take(rollout(folder).turn("a").path)
    importer.take(rollout(world.repo / "deleted", git={"branch": "old"}).turn("b").path)
    assert groups(importer) == [identity.locate(str(world.repo)).project] * 2
    places = [(t.place.folder, t.place.branch, t.place.commit) for t in importer.turns]
    assert places == [("src", "", ""), ("deleted", "old", "")]


@pytest.mark.parametrize("step", [1, -1])
def test_a_gone_folder_is_one_project_whichever_transcript_names_its_remote(
    importer, rollout, step
):
    importer.take(*[rollout().turn("a").path, rollout(git=REMOTE).turn("b").path][::step])
    importer.take(rollout("/gone/breakwater/src").turn("c").path)
    importer.take(rollout("/elsewhere/breakwater").turn("d").path)
    assert groups(importer) == [*["git.example/dev/breakwater"] * 3, "path:/elsewhere/breakwater"]


def test_a_deleted_clone_that_we_knew_keeps_its_project(importer, rollout, world):
    repo = world.make_repo("old", "https://git.example/dev/tides")
    clones.notice(importer.vault, identity.locate(str(repo)))
    repo.rename(repo.with_name("moved"))
    importer.take(rollout(repo / "src").turn("a").path)
    assert groups(importer) == ["git.example/dev/tides"]


def test_a_folder_that_holds_another_repository_now_does_not_get_the_turns(
    importer, rollout, world
):
    repo = world.make_repo("api", "https://git.example/dev/renamed")
    commit = world.git("rev-parse", "HEAD", cwd=repo)
    importer.take(rollout(repo, git=REMOTE | {"commit_hash": "4b" * 20}).turn("a").path)
    importer.take(rollout(repo, git=REMOTE | {"commit_hash": commit}).turn("b").path)
    assert groups(importer) == ["git.example/dev/breakwater", "git.example/dev/renamed"]


def test_one_project_can_take_everything(importer, world):
    importer.take(sample("rollout-2025-10-24*"), sample("memory_summary.md"), into=str(world.repo))
    memories = [*importer.turns, *importer.notes]
    assert {memory.project for memory in memories} == {identity.locate(str(world.repo)).project}
    assert importer.turns[0].files == ("src/fees.py",)


def test_private_spans_secrets_and_recalled_text_stay_out(importer, rollout):
    """P35, P42."""
    secret = "ghp_" + "R8mQ2vX7kLp4Zt9Wc3Yb6Nd1Hs5Jf0Ga8Ue2"
    echo = f"{OPENING}\nflotsam\n{CLOSING}"
    importer.take(rollout().turn("a <private>flotsam</private> b", f"{echo}Use {secret}").path)
    assert importer.turns[0].prompt == "a [private] b"
    assert secret not in importer.stored


def test_wishes_in_a_transcript_are_granted(importer, rollout):
    told = rollout().turn("one").turn("Don't remember this: flotsam").turn("Off the record.")
    importer.take(told.turn("flotsam", "flotsam").turn("Back on the record.").turn("two").path)
    assert [prompt for prompt, _ in importer.said] == ["one", "Back on the record.", "two"]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_pause_keeps_out_everything_while_it_lasts_and_its_time_for_good(
    importer, rollout, elsewhere
):
    options = {"into": str(importer.folder)} if elsewhere else {}
    told = rollout().turn("before")
    gaps.begin(importer.vault, "paused", "path:/gone/breakwater", at=told.time + 0.5)
    told.turn("flotsam", "flotsam")
    assert importer.take(told.path, **options) == ["in a paused project"] * 2
    gaps.end(importer.vault, "paused", "path:/gone/breakwater", at=told.time + 0.5)
    assert importer.take(told.turn("after").path, **options) == ["new", "paused", "new"]


@pytest.mark.parametrize(
    ("settings", "fate"),
    [
        (Settings(capture="off"), "capture off"),
        (Settings(capture_scripted=False), "scripted"),
        (Settings(never_record_paths=("/gone",)), "excluded by the settings"),
        (Settings(projects="listed"), "excluded by the settings"),
        (Settings(keep_turns_days=1), "older than the retention setting"),
    ],
)
def test_settings_hold(importer, rollout, settings, fate):
    importer.settings = settings
    assert importer.take(rollout(source="exec").turn("flotsam").path) == [fate]


def test_a_forgotten_turn_does_not_come_back(importer, rollout):
    importer.take(path := rollout().turn("a").path)
    importer.vault.records.bury([importer.turns[0].id])
    assert importer.take(path) == ["forgotten"]


def test_what_hooks_worded_differently_is_not_doubled(importer, rollout):
    """P66."""
    typed = "# Context from my IDE setup:\n\n## My request for Codex:\nBuild it"
    told = rollout()
    told.prompt(typed, "t")
    told.command("make", "error: no rule", 2, "call")
    told.answer("Fixed.")
    shared = {"host": "codex", "session": told.session, "cwd": "/gone/breakwater", "turn": "t"}
    shared["time"] = told.time
    Intake(importer.vault, importer.gate, Settings(), live=True).take(
        [
            Event(kind="prompt", text=typed, **shared),
            Event(kind="command", key="call", text="make all", output="error: no", **shared),
            Event(kind="answer", text="Fixed, at last.", **shared),
        ]
    )
    before = importer.stored
    assert importer.take(told.path) == ["already there"]
    assert importer.stored == before


def test_a_growing_transcript_ends_up_with_each_turn_once(importer, rollout):
    """P34."""
    told = rollout()
    told.row("event_msg", type="user_message", message="Why?")
    told.row("event_msg", type="agent_message", message="Looking.")
    told.row("event_msg", type="agent_message", message="Because.")
    whole = told.path.read_bytes()
    told.path.write_bytes(whole[:-9])
    assert importer.take(told.path) == ["new"]
    assert importer.problems == [(4, "Skipped an entry that is cut off or not JSON.")]
    told.path.write_bytes(whole)
    assert importer.take(told.path) == ["completed"]
    assert importer.said == [("Why?", "Because.")]
