import pytest

from afterword.protocol.notes import SetMark

ASKED = "Which installer fetches the storefront dependencies?"
WRONG = "The storefront dependencies are fetched with the npm installer."


@pytest.mark.parametrize("answer", ["Understood, pnpm it is.", None])
def test_a_correction_goes_above_the_wrong_answer_even_if_its_turn_never_ended(desk, answer):
    session = desk.session()
    wrong = session.turn(ASKED, WRONG)
    session.prompt("no, we use pnpm here")
    if answer:
        session.send("answer", answer)
    correction = session.turn_id
    assert desk.found(ASKED) == [correction, wrong]
    assert desk.found(ASKED, limit=1) == [correction]
    assert desk.remarks(wrong) == (f"corrected by {correction[:8]}",)
    later = desk.session()
    for given in (later.prompt(ASKED), later.send("compact")):
        assert given.index("we use pnpm") < given.index(f"corrected by {correction[:8]}")


def test_the_wrong_answer_is_not_injected_when_its_correction_cannot_be(desk):
    session = desk.session()
    session.turn(ASKED, WRONG)
    desk.call(SetMark, session.turn("no, we use pnpm here", "Understood."), "muted", True)
    assert desk.ask(ASKED) == []


def test_a_note_that_the_agent_saved_in_the_wrong_turn_comes_with_the_correction(desk):
    session = desk.session()
    session.prompt(ASKED)
    note = desk.note(WRONG, agent=True, host="codex")
    session.send("answer", WRONG)
    session.turn("no, we use pnpm here", "Understood.")
    first, second = desk.ask(ASKED)
    assert "we use pnpm" in first
    assert note[:8] in second


def test_declining_an_offer_corrects_nothing(desk):
    session = desk.session()
    id = session.turn(ASKED, f"{WRONG} Shall I run it?")
    session.turn("No, that's fine.")
    assert desk.remarks(id) == ()
    assert any(f"{id[:8]}]" in line for line in desk.ask(ASKED))
