from afterword.memory import Note, Place, Turn
from afterword.vault import timeline


def test_paging_meets_each_session_once_even_where_times_are_equal(vault):
    turns = [("a", 1, "p"), ("b", 2, "p"), ("c", 2, "alias"), ("c", 2, "p"), ("a", 3, "p")]
    turns += [("d", 2, "p"), ("b", 9, "other"), ("", 5, "p")]
    for at, (session, time, project) in enumerate(turns):
        place = Place(project, project)
        vault.memories.put(Turn(id=str(at), time=time, place=place, session=session, host=session))
    vault.memories.put(Note(id="n", time=8, place=Place("p", "p"), session="b", text="Later."))
    seen, ours = [None], ["p", "alias"]
    while page := timeline.last_turns(vault.db, ours, "", seen[-1], 1):
        seen += page
    assert seen[1:] == [(3, "a"), (2, "d"), (2, "c"), (2, "b")]
    assert timeline.last_turns(vault.db, ours, "c", None, 9) == [(2, "c")]
    assert timeline.members(vault.db, ours, "b", notes=True) == ["1", "n"]
    assert timeline.members(vault.db, ours, "b", notes=False) == ["1"]
