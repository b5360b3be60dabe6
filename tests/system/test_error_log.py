from afterword.errors import AfterwordError
from afterword.system.error_log import ErrorLog
from afterword.system.paths import Paths


def test_the_log_stays_small_and_never_quotes_an_unknown_error(tmp_path):
    """P71."""
    paths = Paths.find(tmp_path)
    errors = ErrorLog(paths)
    for number in range(1_000):
        errors.record("working", AfterwordError(f"{'long ' * 30}{number}"))
    errors.record("working", ValueError("somebody's words"))
    assert paths.errors.stat().st_size < 70_000
    *_, (_, known), (_, unknown) = errors.recent(3600)
    assert known.endswith(" 999")
    assert unknown == "working: ValueError"


def test_a_process_remembers_what_the_disk_would_not_take(tmp_path):
    paths = Paths.find(tmp_path / "missing")
    errors = ErrorLog(paths)
    errors.record("saving", AfterwordError("Full."))
    assert [text for _, text in errors.recent(3600)] == ["saving: Full."]
    told = [errors.first_mention(tmp_path.name, if_unknown=True) for _ in range(2)]
    assert told == [True, False]
