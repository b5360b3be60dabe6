"""`afterword reflect` as a person meets it, and after sessions."""

import os
import pty
import signal
import subprocess

import pytest

from afterword.errors import AfterwordError
from afterword.hosts import readers
from harness.world import eventually
from tests.support.endpoint import NOTHING, finding
from tests.support.model import PATIENCE_SECONDS, STALL
from tests.support.rules import binding

SEEDS = "Leave the seed files alone."
FOUND = finding(SEEDS, "hands off the seeds")


@pytest.fixture
def two_batches(world):
    session = world.session()
    session.turn("hands off the seeds")
    for n in range(12):
        session.turn(f"Step {n}. {'Rename the column. ' * 50}")


def typing(world, keys, *arguments):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as typed, open(terminal) as stdin:
        typed.write(keys)
        options = {"cwd": world.repo, "env": world.env, "text": True, "timeout": 300}
        command = [world.program, "reflect", *arguments]
        done = subprocess.run(command, stdin=stdin, capture_output=True, **options)
    return done.stdout + done.stderr


def test_it_says_what_it_would_send_and_sends_nothing_unasked(world, endpoint):
    world.session().turn("hands off the seeds")
    shown = world.run("reflect", *endpoint.options, "--dry-run").stdout
    assert (
        f"prompts of 1 turn in this project, with your rules, to scripted at {endpoint.url}"
        in shown
    )
    assert "tokens, in 1 request" in shown
    assert "--yes" in world.fails("reflect", *endpoint.options)
    assert "Nothing was changed" in typing(world, b"n\n", *endpoint.options)
    assert endpoint.batches == []

    endpoint.steps.append(FOUND)
    env = {"AFTERWORD_MODEL_KEY": "ours", "OPENAI_API_KEY": "other", "HTTP_PROXY": "http://[::1]:1"}
    done = world.json("reflect", *endpoint.options, "--yes", env=env)
    assert [(rule["text"], rule["accepted"]) for rule in done["rules"]] == [(SEEDS, False)]
    assert endpoint.keys == ["Bearer ours"]
    assert "nothing new" in world.run("reflect", *endpoint.options).stdout


def test_each_rule_is_kept_edited_or_rejected_and_one_undo_takes_it_all_back(world, endpoint):
    prompts = ["hands off the seeds"] * 2 + ["sign those commits", "shorter answers please"]
    for prompt in prompts:
        world.session().turn(prompt)
    steps = FOUND, finding("Sign commits.", prompts[2]), finding("Answer briefly.", prompts[3])

    def three(batch):
        return {"rules": [step(batch)["rules"][0] for step in steps]}

    endpoint.steps += [three, three]
    shown = typing(world, b"y\no\nk\ne\nBe brief.\nr\n", *endpoint.options)
    assert "3 rules, which you repeated 1 time. Keep them?" in shown
    assert binding(world.session().start().context) == [SEEDS, "Be brief."]
    world.run("undo")
    assert world.json("rules")["rules"] == []
    assert "Kept 3 rules." in typing(world, b"y\ny\n", *endpoint.options)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (429, "rate limit"),
        (401, "AFTERWORD_MODEL_KEY"),
        ("I cannot help with that.", "did not answer with the JSON"),
        ('{"rules": [{"rule": "Cut sho', "did not answer with the JSON"),
    ],
)
def test_a_failure_is_named_and_the_next_run_goes_on(world, endpoint, two_batches, step, cause):
    endpoint.steps += [FOUND, step]
    assert cause in world.fails("reflect", *endpoint.options, "--yes")
    assert SEEDS in world.run("rules").stdout
    world.run("reflect", *endpoint.options, "--yes")
    first, failed, again = (batch.partition("Turns:")[2] for batch in endpoint.batches)
    assert first != failed == again


def test_a_refused_batch_does_not_hold_up_the_next(world, endpoint, two_batches):
    endpoint.steps += ["No.", NOTHING]
    world.fails("reflect", *endpoint.options, "--yes")
    world.run("reflect", *endpoint.options, "--yes")
    assert ["hands off" in batch for batch in endpoint.batches] == [True, False, True]


def test_an_interrupted_run_resumes(world, endpoint, two_batches):
    endpoint.steps += [FOUND, STALL]
    command = [world.program, "reflect", *endpoint.options, "--yes"]
    with subprocess.Popen(command, cwd=world.repo, env=world.env, stderr=subprocess.PIPE) as run:
        assert endpoint.stalled.wait(PATIENCE_SECONDS)
        run.send_signal(signal.SIGTERM)
        assert b"run it again" in run.communicate()[1]
    assert SEEDS in world.run("reflect", *endpoint.options, "--yes").stdout
    assert ["hands off" in batch for batch in endpoint.batches] == [True, False, False]


def test_a_model_that_never_answers_is_given_up(endpoint):
    endpoint.steps.append(STALL)
    with pytest.raises(AfterwordError, match="did not answer in time"):
        readers.reader(endpoint.url, "scripted", seconds=0.2).ask("Read.", "This.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Say whose model"),
        (("--with", "gemini"), "no such reader"),
        (("--with", "codex"), "no `codex` on the PATH"),
        (("--with", "http://127.0.0.1:1"), "--model"),
        (("--with", "http://", "--model", "m"), "no address"),
        (("--max-tokens", "0"), "not above 0"),
    ],
)
def test_a_reader_that_cannot_be_used_is_refused(world, options, message):
    assert message in world.fails("reflect", *options, env={"PATH": os.defpath})


def test_after_sessions_it_runs_only_if_asked_and_within_the_daily_cap(world, endpoint):
    """P5"""

    def work(prompt):
        session = world.session()
        session.turn(prompt)
        session.send("SessionEnd")

    def spent():
        return world.json("status")["reflection"]["tokens"]

    work("Add a cart page.")
    world.configure(auto_reflect=endpoint.url, auto_reflect_model="m", auto_reflect_tokens=900)
    assert spent() == 0
    endpoint.steps.append(FOUND)
    work("hands off the seeds")
    eventually(lambda: world.json("rules")["rules"])
    assert "1 rule waits" in world.session().start().message
    first = spent()
    assert 0 < first < 900
    assert f"{first} of 900 tokens today" in world.run("status").stdout

    world.configure(auto_reflect_tokens=first + 100)
    work("Add a checkout page.")
    shown = world.run("reflect", *endpoint.options, "--yes", "--max-tokens", 100).stdout
    assert "The limit leaves 1 turn" in shown
    assert (spent(), len(endpoint.batches)) == (first, 1)

    world.configure(auto_reflect_tokens=9_000)
    endpoint.steps += [429] * 2
    work("Add a receipt page.")
    eventually(lambda: "rate limit" in world.status().last_error)
