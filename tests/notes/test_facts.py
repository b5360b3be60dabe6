import math
from datetime import date, datetime

import pytest

from afterword.errors import AfterwordError
from afterword.memory import PERSONAL, Entity, Fact
from afterword.notes.graph import entities, facts
from afterword.notes.graph.entities import Entities
from afterword.vault import changes


@pytest.fixture
def state(save):
    def state(subject, predicate, object, on, *, since=None, until=None, **fields):
        dates = (day and datetime.fromisoformat(day).timestamp() for day in (since, until))
        fact = Fact(subject, predicate, object, *dates)
        return save(f"{subject} {predicate} {object} ({on})", on=on, facts=(fact,), **fields)

    return state


def known(vault):
    return Entities(vault, ["harbor", PERSONAL])


def spans(vault):
    def day(moment):
        return str(date.fromtimestamp(moment)) if math.isfinite(moment) else None

    timeline = facts.timeline(vault, known(vault))
    return [(span.fact.object, day(span.since), day(span.until)) for span in timeline]


@pytest.mark.parametrize(
    ("first", "second"),
    [("led by", "led by"), ("is led by", "has lead"), ("hosted on", "Deployed-To")],
)
def test_a_new_lead_or_hosting_ends_the_old(vault, state, first, second):
    state("Harbor", first, "Alder", "2025-01-10")
    state("harbor", second, "Birch", "2025-06-01")
    assert spans(vault) == [("Alder", "2025-01-10", "2025-06-01"), ("Birch", "2025-06-01", None)]


def test_a_lead_can_be_stated_from_either_end_and_can_lead_two_projects(vault, state):
    state("Dana", "leads", "Harbor", "2025-01-10")
    state("Dana", "leads", "Quay", "2025-02-10")
    state("Harbor", "led by", "Sam", "2025-06-01")
    assert [until for _, _, until in spans(vault)] == ["2025-06-01", None, None]


def test_using_one_tool_does_not_end_using_another(vault, state):
    """P39"""
    state("Harbor", "uses", "Postgres", "2025-01-10")
    state("Harbor", "uses", "Stripe", "2025-06-01")
    assert [until for _, _, until in spans(vault)] == [None, None]


def test_two_leads_in_one_note_lead_together(vault, save):
    both = Fact("Harbor", "led by", "Dana"), Fact("Harbor", "led by", "Sam")
    save("Dana and Sam lead Harbor.", facts=both)
    assert [until for _, _, until in spans(vault)] == [None, None]


def test_a_lead_who_returns_has_two_spans_and_one_who_is_named_again_has_one(vault, state):
    for month, lead in enumerate(["Dana", "Dana", "Sam", "Dana"], 1):
        state("Harbor", "led by", lead, f"2025-0{month}-01")
    assert spans(vault) == [
        ("Dana", "2025-01-01", "2025-03-01"),
        ("Sam", "2025-03-01", "2025-04-01"),
        ("Dana", "2025-04-01", None),
    ]


def test_history_that_is_told_late_goes_by_its_own_dates(vault, state):
    state("Harbor", "led by", "Sam", "2025-07-01", since="2025-06-01")
    state("Harbor", "led by", "Dana", "2025-08-01", since="2024-01-01")
    assert spans(vault) == [("Dana", "2024-01-01", "2025-06-01"), ("Sam", "2025-06-01", None)]


def test_a_backdated_change_overrules_an_undated_fact(vault, state):
    state("Harbor", "led by", "Dana", "2025-07-01")
    state("Harbor", "led by", "Sam", "2025-08-01", since="2025-06-01")
    assert spans(vault) == [("Dana", None, "2025-06-01"), ("Sam", "2025-06-01", None)]


@pytest.mark.parametrize(("until", "since"), [("2025-03-01", "2025-01-10"), ("2024-03-01", None)])
def test_stating_a_fact_with_an_end_ends_it(vault, state, until, since):
    state("Harbor", "uses", "Redis", "2025-01-10")
    state("Harbor", "uses", "Redis", "2025-06-01", until=until)
    assert spans(vault) == [("Redis", since, until)]


def test_a_replaced_notes_facts_end_and_undo_leaves_no_trace_of_the_new_ones(vault, state):
    old = state("Harbor", "uses", "Redis", "2025-01-10")
    state("Harbor", "uses", "Postgres", "2025-06-01", replaces=old)
    assert spans(vault) == [("Redis", "2025-01-10", "2025-06-01"), ("Postgres", "2025-06-01", None)]
    changes.undo(vault, ["harbor"])
    assert spans(vault) == [("Redis", "2025-01-10", None)]


def test_a_replacement_can_correct_a_date(vault, state):
    old = state("Harbor", "uses", "Redis", "2025-06-01", since="2020-01-01")
    state("Harbor", "uses", "Redis", "2025-06-02", since="2024-01-01", replaces=old)
    assert spans(vault) == [("Redis", "2024-01-01", None)]


def test_forgetting_a_note_takes_its_facts_and_what_they_ended_holds_again(vault, state):
    state("Harbor", "led by", "Dana", "2025-01-10")
    vault.records.bury([state("Harbor", "led by", "Sam", "2025-06-01").id])
    assert spans(vault) == [("Dana", "2025-01-10", None)]
    assert {node.name for node in known(vault).nodes.values()} == {"Harbor", "Dana"}


def test_another_projects_facts_stay_there(vault, state):
    state("Harbor", "led by", "Dana", "2025-01-10")
    state("Harbor", "led by", "Sam", "2025-06-01", project="other")
    assert spans(vault) == [("Dana", "2025-01-10", None)]


def test_an_alias_means_its_entity_unless_two_share_it(vault, save):
    save("One.", entities=(Entity("Sam Lee", "person", ("Sam", "slee")),))
    assert known(vault).root("SLEE") == known(vault).root("Sam") == known(vault).root("sam lee")
    save("Two.", entities=(Entity("Sam Park", "person", ("Sam",)),))
    assert len({known(vault).root(name) for name in ("Sam", "Sam Lee", "Sam Park")}) == 3


def test_merging_joins_facts_without_storing_names_and_can_be_undone(vault, state):
    state("Harbor", "led by", "Dana", "2025-01-10")
    state("Harbour", "led by", "Sam", "2025-06-01")
    entities.merge(vault, ["harbor"], "harbour", "Harbor")
    assert spans(vault)[0] == ("Dana", "2025-01-10", "2025-06-01")
    assert known(vault).nodes[known(vault).root("Harbour")].aliases == ("Harbour",)
    [merge] = vault.records.latest(entities.MERGE).values()
    assert "harbour" not in repr(merge).lower()
    for name, into, message in [("Harbor", "Harbour", "already"), ("Quay", "Harbor", "No note")]:
        with pytest.raises(AfterwordError, match=message):
            entities.merge(vault, ["harbor"], name, into)
    changes.undo(vault, ["harbor"])
    assert spans(vault)[0] == ("Dana", "2025-01-10", None)
