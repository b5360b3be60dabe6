import pytest

from afterword.errors import AfterwordError
from afterword.memory import Entity
from afterword.notes import admission
from afterword.privacy.echo import CLOSING, OPENING
from afterword.protocol.notes import Statement

PASSWORD, CARD = "Tr0ub4dor-x9", "4111 1111 1111 1111"


@pytest.mark.parametrize(
    ("admit", "given"),
    [
        (admission.text, f"The staging password is {PASSWORD}"),
        (admission.text, f"Pay with {CARD}."),
        (admission.entities, [Entity(f"postgres://app:{PASSWORD}@db/app")]),
        (admission.entities, [Entity("Company card", aliases=(CARD,))]),
        (admission.entities, [Entity("staging password", aliases=(PASSWORD,))]),
        (admission.entities, [Entity(PASSWORD, "password")]),
        (admission.facts, [Statement("staging password", "is", PASSWORD)]),
        (admission.facts, [Statement("staging", "has_password", PASSWORD)]),
        (admission.facts, [Statement("Dana", "pays with", CARD)]),
    ],
)
def test_a_secret_is_refused_with_the_reason_and_not_repeated(gate, admit, given):
    with pytest.raises(AfterwordError, match=r"seems to hold a (password|card number)") as refusal:
        admit(gate, given)
    assert PASSWORD not in str(refusal.value)
    assert "4111" not in str(refusal.value)


@pytest.mark.parametrize(
    "value",
    ["9e3eaae1c6b3abb0acfa7dd48d183bf11f23945b", "01a2ae03-3e1d-75e0-b803-8fb0c75936ba", "3.11.14"],
)
def test_hashes_uuids_and_versions_are_no_secrets(gate, value):
    assert value in admission.text(gate, f"The fault came in with {value}.")
    assert admission.facts(gate, [Statement("Harbor", "pinned to", value)])[0].object == value


def test_private_and_recalled_parts_are_left_out(gate):
    """P42, P35"""
    recalled = f"{OPENING}\nold news\n{CLOSING}"
    assert admission.text(gate, f"Ask <private>canary</private> first.{recalled}") == (
        "Ask [private] first."
    )
    for nothing in ("<private>canary</private>", recalled, " \n", "\x00"):
        with pytest.raises(AfterwordError, match="is empty"):
            admission.text(gate, nothing)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (Statement("a", "b", "c", since="2026-02-30"), "not a date"),
        (Statement("a", "b", "c", since="9999-01-01"), "out of range"),
        (Statement("a", "b", "c", since="2026-03-02", until="2026-03-01"), "must end after"),
        (Statement("a", "", "c"), "predicate is empty"),
        (Statement("a" * 201, "b", "c"), "the limit is 200"),
    ],
)
def test_a_bad_fact_is_refused(gate, statement, message):
    with pytest.raises(AfterwordError, match=message):
        admission.facts(gate, [statement])
