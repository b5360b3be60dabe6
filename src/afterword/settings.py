"""The settings file. docs/settings.md describes each one."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from afterword.errors import AfterwordError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_Count = Annotated[int, msgspec.Meta(ge=0)]
_Amount = Annotated[float, msgspec.Meta(ge=0)]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    capture: Literal["full", "conversation", "off"] = "full"
    capture_scripted: bool = True
    recall: Literal["every", "first", "off"] = "every"
    remind: Literal["prompt", "stop", "off"] = "prompt"
    prompt_budget: _Count = 1_500
    session_budget: _Count = 20_000
    model: str = DEFAULT_MODEL
    projects: Literal["all", "listed"] = "all"
    listed_paths: tuple[str, ...] = ()
    never_record_paths: tuple[str, ...] = ()
    never_record_commands: tuple[str, ...] = ()
    keep_turns_days: _Amount = 0
    keep_output_days: _Amount = 0
    agents_see_all_projects: bool = False
    idle_minutes: Annotated[float, msgspec.Meta(gt=0)] = 30
    lock_after_minutes: _Amount = 0

    def excludes(self, *folders: str) -> bool:
        """Whether a project, given by the folders that it is known under, is out of bounds."""
        if any(self.hides(folder) for folder in folders):
            return True
        return self.projects == "listed" and not any(
            _under(folder, self.listed_paths) for folder in folders
        )

    def hides(self, path: str) -> bool:
        return _under(path, self.never_record_paths)

    def hides_command(self, command: str) -> bool:
        return any(fnmatchcase(command, f"*{pattern}*") for pattern in self.never_record_commands)


def _under(path: str, patterns: tuple[str, ...]) -> bool:
    """Whether `path` or a folder above it matches. A relative pattern matches at any depth."""
    if not path or not patterns:
        return False
    real = Path(path).resolve()
    globs = [Path(pattern).expanduser() for pattern in patterns]
    rules = [str(glob.resolve()) if glob.is_absolute() else f"*/{glob}" for glob in globs]
    return any(
        str(folder) == rule or fnmatchcase(str(folder), rule)
        for folder in (real, *real.parents)
        for rule in rules
    )


def expected(name: str) -> str:
    """The values that a setting takes, in words."""
    kind = Settings.__annotations__[name]
    origin: object = get_origin(kind)
    if origin is Literal:
        return "one of " + ", ".join(get_args(kind))
    return {bool: "true or false", str: "a name"}.get(kind) or (
        "a list of strings" if origin is tuple else "a positive number"
    )


def read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise AfterwordError(f"Cannot read {path} ({error}); correct the file.") from error


def load(path: Path) -> Settings:
    try:
        return msgspec.convert(read(path), Settings)
    except msgspec.ValidationError as error:
        raise AfterwordError(f"Bad setting in {path} ({error}); correct the file.") from error


def load_or_default(path: Path) -> Settings:
    """For sealing events while the file is broken. They are held to its settings when opened."""
    try:
        return load(path)
    except AfterwordError:
        return Settings()
