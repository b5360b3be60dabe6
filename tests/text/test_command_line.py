import pytest

from afterword.text.shell import command_line


@pytest.mark.parametrize(
    ("command", "output", "code", "kept"),
    [
        ("pytest", "E   error in a passing run", 0, ""),
        ("./migrate", "3 rows short", 7, "3 rows short"),
        ("./migrate", "", 7, "exit code 7"),
        ("make", "12 passed, 0 failed, no errors", None, ""),
        ("make", "ld: cannot find -lz", None, "ld: cannot find -lz"),
        ("rg needle", "", 1, ""),
        ("cat errors.log", "Error: one\nError: two", None, ""),
        ("cat a.py b.py", "raise Error\ncat: b.py: No such file", 1, "cat: b.py: No such file"),
        ("git diff --exit-code", "+ raise ValueError", 1, ""),
    ],
)
def test_only_a_failure_keeps_output(command, output, code, kept):
    assert command_line.failure(command, output, code) == kept


def test_a_long_failure_keeps_its_first_error_and_its_verdict():
    noise = [f"compiling unit {n}" for n in range(2_000)]
    errors = [f"error: symbol {n} is undefined" for n in range(200)]
    kept = command_line.failure("make", "\n".join([*noise, *errors, "make: build failed"]), 2)
    assert kept.startswith("error: symbol 0 ")
    assert kept.endswith("make: build failed")
    assert "compiling" not in kept
    assert len(kept) < 700
