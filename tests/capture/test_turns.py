from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

KINDS = "prompt", "answer", "failure", "success", "edit", "finding", "plan", "interrupt"
SCRIPTS = st.lists(st.lists(st.sampled_from(KINDS), max_size=5), min_size=1, max_size=3)


def play(c, script):
    for turn, kinds in enumerate(script):
        yield c.event("prompt", f"Prompt {turn}.", turn)
        for step, kind in enumerate(kinds):
            name = f"{turn}-{step}"
            if kind in ("failure", "success"):
                code = int(kind == "failure")
                yield c.event("command", "make", turn, key=name, output="Error", exit_code=code)
            elif kind == "finding":
                yield c.event(kind, name, f"own {name}", agent="scout")
            else:
                yield c.event(kind, name, turn, files=(name,) * (kind == "edit"))


def comparable(c, start):
    return [replace(t, id="", session="", time=round(t.time - start)) for t in c.turns()]


@given(SCRIPTS, st.randoms(use_true_random=False))
def test_any_order_or_repetition_of_events_gives_the_same_turns(c, script, random):
    """P30."""
    c.renew()
    start = c.now
    c.take(*play(c, script))
    expected = comparable(c, start)
    assert len(expected) == len(script)

    c.renew()
    start, events = c.now, list(play(c, script))
    events += random.choices(events, k=len(events))
    random.shuffle(events)
    c.take(*events, live=random.random() < 0.5)
    assert comparable(c, start) == expected


@given(st.permutations(range(8)), st.booleans())
def test_no_order_of_arrival_keeps_what_was_off_the_record(c, order, live):
    c.renew()
    said = ["Before.", "Off the record.", "Hush.", "Back on the record."]
    events = [
        event
        for turn, text in enumerate(said)
        for event in (c.event("prompt", text, turn), c.event("answer", f"Re: {text}", turn))
    ]
    c.take(*(events[i] for i in order), live=live)
    assert c.texts()[0] == "Before.\n\nRe: Before."
    assert not any("Hush" in text or "Off the" in text for text in c.texts())
