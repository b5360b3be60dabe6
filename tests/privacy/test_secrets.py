import base64
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import redaction_corpus as corpus
from harness.redaction_corpus import HISTORY, HOSTILE

SECRETS = corpus.secrets(seed=1)
INNOCENTS = corpus.innocents(seed=1)


def made_up(template):
    return corpus.fill(template, random.Random(template))


# None of our own rules knows this shape.
CATALOG_KEY = made_up(corpus.SHAPED["Postman"])


def test_the_corpus_is_broad():
    assert len(corpus.SHAPED | corpus.NAMED) >= 60
    assert len(set(INNOCENTS)) >= 200


def test_nearly_every_secret_is_caught(redactor):
    missed = [each.text for each in SECRETS if each.leaks_into(redactor.redact(each.text))]
    assert len(missed) <= 0.02 * len(SECRETS), missed


def test_look_alikes_are_left_alone(redactor):
    alarms = [text for text in INNOCENTS if redactor.redact(text) != text or redactor.find(text)]
    assert len(alarms) <= 0.01 * len(INNOCENTS), alarms


@pytest.mark.parametrize("sample", corpus.placed(seed=1), ids=lambda sample: sample.kind[:40])
def test_only_the_secret_is_removed(redactor, sample):
    assert redactor.redact(sample.text) == sample.text.replace(sample.secret, "[redacted]")


def test_ordinary_history_is_unchanged(redactor):
    for line in HISTORY.read_text(encoding="utf-8").splitlines():
        turn = json.loads(line)
        tools = [str(field) for tool in turn.get("tools", []) for field in tool.values()]
        for text in (turn["prompt"], turn["answer"], *tools):
            assert redactor.redact(text) == text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([each.text for each in SECRETS] + INNOCENTS), max_size=4),
    st.sampled_from(["", " ", "\n", ","]),
)
def test_redacted_text_has_nothing_left_to_find(redactor, texts, glue):
    once = redactor.redact(glue.join(texts))
    assert redactor.redact(once) == once
    assert redactor.find(once) is None


@pytest.mark.parametrize("before", ["İİİ 日本語 🙂 ", "\ud800 ", "a\0" * 200, "\ufeff"], ids=ascii)
def test_odd_characters_do_not_shift_the_cut(redactor, before):
    text = f"{before} {CATALOG_KEY} é password={made_up('{a12}')} é"
    assert redactor.redact(text) == f"{before} [redacted] é password=[redacted] é"


@pytest.mark.parametrize("comment", ["gitleaks:allow", "kingfisher:ignore", "betterleaks:allow"])
def test_an_ignore_comment_lets_nothing_through(redactor, comment):
    assert redactor.redact(f"{CATALOG_KEY} # {comment}") == f"[redacted] # {comment}"


def test_a_key_inside_base64_is_removed(redactor):
    encoded = base64.b64encode(f"the one to use: {CATALOG_KEY} ".encode()).decode()
    assert redactor.redact(f"é {encoded} é") == "é [redacted] é"


def test_every_key_of_a_long_text_is_removed(redactor):
    assert redactor.redact(f"{CATALOG_KEY} " * 1200) == "[redacted] " * 1200


def test_a_commit_beside_the_name_of_a_service_stays(redactor):
    text = made_up("netlify: {h40}\nheroku app = {uuid}\nsentry release: {h64}\n")
    assert redactor.redact(text) == text


@pytest.mark.parametrize("gap", ["", " ", "-"])
def test_a_card_must_pass_its_checksum(redactor, gap):
    digits = made_up("{card4,16}")
    card = gap.join(digits[i : i + 4] for i in range(0, 16, 4))
    mistyped = card[:-1] + str((int(card[-1]) + 1) % 10)
    assert redactor.redact(f"{card} 12/29, {mistyped}") == f"[redacted] 12/29, {mistyped}"


@pytest.mark.parametrize(
    ("template", "kind"),
    [
        ("the password is {a12}, the card {card4,16}", "a password"),
        ("pay with {card4,16}, the password is {a12}", "a card number"),
        ("use ghp_{a36}", "a key or token"),
        ("-----BEGIN {pem}-----\n{b64}", "a private key"),
        ("commit {h40}", None),
    ],
)
def test_the_first_secret_is_named_by_its_kind(redactor, template, kind):
    assert redactor.find(made_up(template)) == kind


@pytest.mark.parametrize("unit", HOSTILE.values(), ids=HOSTILE.keys())
def test_hostile_text_does_not_hide_what_follows(redactor, unit):
    text = unit * (20_000 // len(unit))
    assert CATALOG_KEY not in redactor.redact(f"{text}\n\n{CATALOG_KEY}")


def test_threads_can_share_a_redactor(redactor):
    texts = [sample.text for sample in SECRETS[:300]]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(redactor.redact, texts)) == [redactor.redact(t) for t in texts]
