from afterword import trouble
from afterword.errors import AfterwordError
from afterword.paths import Paths


def test_the_log_stays_small_and_never_quotes_an_unknown_error(tmp_path):
    """P71."""
    paths = Paths.find(tmp_path)
    for number in range(1_000):
        trouble.record(paths, "working", AfterwordError(f"{'long ' * 30}{number}"))
    trouble.record(paths, "working", ValueError("somebody's words"))
    assert paths.errors.stat().st_size < 70_000
    *_, (_, known), (_, unknown) = trouble.recent(paths, 3600)
    assert known.endswith(" 999")
    assert unknown == "working: ValueError"


def test_a_process_remembers_what_the_disk_would_not_take(tmp_path):
    paths = Paths.find(tmp_path / "missing")
    trouble.record(paths, "saving", AfterwordError("Full."))
    assert [text for _, text in trouble.recent(paths, 3600)] == ["saving: Full."]
    told = [trouble.first_mention(paths, tmp_path.name, if_unknown=True) for _ in range(2)]
    assert told == [True, False]
