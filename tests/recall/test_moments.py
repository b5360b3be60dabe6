"""When recall speaks: at a session's start, a new subject, a question or an error."""

import pytest

from afterword.recall.frame import POINTER
from afterword.recall.moment import read_moment
from afterword.vault.sessions import Session
from harness import filler
from tests.support.history import PROJECT

CAUSE = "The webhook worker crashed because the signing key was missing from its environment."
HINDI = """बैकअप तीस दिनों तक रखे जाते हैं।
माइग्रेशन सिर्फ़ नीता चलाती है।
भुगतान रेज़रपे से होता है।
सूची हर रात मिटाई जाती है।
कीमतें पैसे में रखी जाती हैं।
रिलीज़ हर शुक्रवार को होती है।
छुट्टी की नीति मीना तय करती है।
खाता खोलने के लिए पैन चाहिए।""".splitlines()


@pytest.fixture
def project(history, gate):
    history.add(filler.turns(30, PROJECT), gate)
    history.turn(
        "KeyError: 'SIGNING_KEY' in the webhook worker, why?",
        f"{CAUSE} I added `SIGNING_KEY` to the worker's compose file.",
    )
    return history


def in_session(history, *turns):
    """What the last prompt is given, in a session that has had the other turns."""
    history.sessions.clear()
    for prompt, answer in turns:
        given = history.give(PROJECT, prompt, "now")
        history.turn(prompt, answer, days_ago=0, session="now")
    return given


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("Why did we drop the cache?", "question"),
        ("It prints ValueError: bad tide table", "error"),
        ("Make the harbour map zoomable", "later"),
        ("can you commit and push?", "steering"),
        ("ok, go ahead", "steering"),
        ("What did we work on yesterday?", "steering"),
    ],
)
def test_the_moment_of_a_later_prompt(prompt, kind):
    assert read_moment(prompt, Session(host="codex", id="s", recalls=1)).kind == kind


@pytest.mark.parametrize(
    "prompt",
    [
        "Why did the webhook worker crash last time?",
        "Traceback (most recent call last):\n  File \"worker.py\", line 3\nKeyError: 'SIGNING_KEY'",
        "Now the webhook worker: give it a second signing key",
    ],
)
def test_a_question_an_error_or_a_new_subject_is_answered_in_the_middle_of_a_session(
    project, prompt
):
    styling = "Make the login form's buttons rounder", "The buttons have an 8 px radius."
    assert "SIGNING_KEY" in in_session(project, styling, (prompt, "Done."))


def test_steering_of_work_in_view_gets_nothing(project):
    work = "Restyle the login form", "The webhook worker's signing key field is on the form too."
    assert in_session(project, work, ("move the signing key field up a bit", "Done.")) == ""


def test_a_vague_opening_gets_the_latest_work_and_not_its_twin(project):
    project.turn(
        "Plan the tide import", "The plan: parse tide tables, then load them.", session="a"
    )
    project.turn("Implement the plan.", "The tide import works, as in the plan.", session="b")
    plan = "The plan has three steps: add a berth table, backfill berths, then drop the old column."
    project.turn("Write a plan for moving berths to their own table", plan, days_ago=0)
    given = project.given("Implement the plan.")
    assert "backfill berths" in given
    assert "tide import works" not in given


@pytest.mark.parametrize(
    ("earlier", "prompt"),
    [
        ("Continue to iterate?", "Continue to iterate?"),
        ("address 26", "address 27"),
        ("address 27", "address 27"),
        ("/pr-review 150", "/pr-review 170"),
        ("/simplify", "/simplify"),
        ("Rework what the review comments ask for and push",) * 2,
        ("繼續下一步", "繼續下一步"),
    ],
)
@pytest.mark.parametrize("before", [[], ["Make the login form's buttons rounder"]])
def test_a_stock_prompt_does_not_find_its_twins(project, earlier, prompt, before):
    for thing in ("tide tables", "berth fees"):
        project.turn(earlier, f"I reworked how {thing} are loaded, and the tests pass.")
    assert "reworked" not in project.given(*before, prompt)


def test_a_command_for_the_same_thing_finds_what_it_said_before(project):
    project.turn("/pr-review 150", "PR 150 leaks a file handle in `load_tides`; that blocks it.")
    assert "load_tides" in project.given("/pr-review 150")


def test_today_narrows_and_is_no_evidence(history):
    for turn in filler.turns(40, PROJECT):
        history.turn(turn["prompt"], turn["answer"], days_ago=0.001)
    for prompt in (
        "Draw a logo with a purple otter",
        "Suggest a name for my sailing boat",
        "What is the weather in Lisbon",
        "Translate the licence into Welsh",
    ):
        assert history.given(f"{prompt} today") == ""


def test_a_date_in_a_question_picks_among_like_memories(project):
    for days, step in ((40, "migration"), (1, "upload"), (0, "build")):
        project.turn("ship it to staging", f"The deploy failed in the {step} step.", days_ago=days)
    assert "upload step" in project.given("why did the deploy fail yesterday?")
    assert "migration step" in project.given("why did the deploy fail 40 days ago?")


@pytest.mark.parametrize(
    ("said", "question"),
    [
        ("Our commit message format is type(scope): subject.", "What's our commit message format?"),
        ("Always use pnpm here, never npm.", "npm or pnpm?"),
        ("Do not add code comments to functions.", "should I add code comments to this function?"),
    ],
)
def test_a_question_in_everyday_words_is_answered(project, said, question):
    project.turn(said, "Understood.")
    assert said in project.given(question)
    assert POINTER not in project.given(question)


def test_words_with_vowel_signs_are_found(history):
    ids = [history.turn(line, "OK.") for line in HINDI]
    assert history.found("सूची")[0] == ids[3]
    assert history.found("खाता")[0] == ids[7]
    assert HINDI[6] in history.given("छुट्टी की नीति क्या है?")
    assert history.given("मौसम कैसा है?") == ""


@pytest.mark.parametrize(
    "prompt", ["好", "繼續", "可以，就這樣做", "幫我寫一首關於海的詩", "да, давай"]
)
def test_silence_does_not_depend_on_english(history, prompt):
    history.turn("發票編號要用什麼型別？", "發票編號保持字串，這樣才不會丟掉開頭的零。")
    history.turn("好", "已經把側邊欄的間距調整完成，測試都通過。")
    history.turn("繼續", "縮圖快取已經改成每天晚上清除一次。")
    history.turn("да, давай", "Кэш миниатюр теперь очищается каждую ночь.")
    assert history.given(prompt) == ""
    assert "開頭的零" in history.given("發票編號為什麼是字串？")
