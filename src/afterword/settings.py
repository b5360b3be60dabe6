"""The settings file. docs/settings.md describes each one."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from afterword.errors import AfterwordError
from afterword.system.paths import folded

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_Count = Annotated[int, msgspec.Meta(ge=0)]
_Amount = Annotated[float, msgspec.Meta(ge=0)]
_Name = Annotated[str, msgspec.Meta(min_length=1)]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    capture: Literal["full", "conversation", "off"] = "full"
    capture_scripted: bool = True
    recall: Literal["every", "first", "off"] = "every"
    remind: Literal["prompt", "stop", "off"] = "prompt"
    prompt_budget: _Count = 1_500
    session_budget: _Count = 20_000
    rules_budget: _Count = 2_400
    auto_reflect: str = ""
    auto_reflect_model: str = ""
    auto_reflect_tokens: _Count = 50_000
    model: _Name = DEFAULT_MODEL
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
        patterns = filter(None, self.never_record_commands)
        return any(text in command or fnmatchcase(command, f"*{text}*") for text in patterns)


def _under(path: str, patterns: tuple[str, ...]) -> bool:
    """Whether `path` or a folder above it matches. A relative pattern matches at any depth."""
    if not path or not patterns:
        return False
    globs = [Path(os.path.expanduser(pattern)) for pattern in patterns]
    rules = [folded(_real(glob) if glob.is_absolute() else f"*/{glob}") for glob in globs]
    # As named, too: a rule for ".env" holds when that is a link to a file with another name.
    spellings = {Path(folded(name)) for name in (_real(path), os.path.normpath(path))}
    return any(
        str(folder) == rule or fnmatchcase(str(folder), rule)
        for spelling in spellings
        for folder in (spelling, *spelling.parents)
        for rule in rules
    )


def _real(path: str | Path) -> str:
    return os.path.realpath(str(path).replace("\0", "").encode(errors="replace").decode())


def choices(name: str) -> tuple[str, ...]:
    """Empty unless the setting takes one of a few words."""
    kind = Settings.__annotations__[name]
    origin: object = get_origin(kind)
    return ("true", "false") if kind is bool else get_args(kind) if origin is Literal else ()


def expected(name: str) -> str:
    """The values that a setting takes, in words."""
    kind = Settings.__annotations__[name]
    origin: object = get_origin(kind)
    if origin is Literal:
        return "one of " + ", ".join(get_args(kind))
    if origin is tuple:
        return "a list of strings"
    words = {
        bool: "true or false",
        str: "a text",
        _Name: "a name",
        _Count: "a whole number, 0 or more",
    }
    return (words | {_Amount: "a number, 0 or more"}).get(kind, "a number above 0")


def read(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text("utf-8-sig")
        import tomllib  # Only now: a hook may be waiting, and most people have no such file.

        return tomllib.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeError as error:
        raise AfterwordError(f"Cannot read {path} (it is not UTF-8); save it as that.") from error
    except (OSError, ValueError) as error:
        raise AfterwordError(f"Cannot read {path} ({error}); correct the file.") from error


def accepts(name: str, value: object) -> bool:
    try:
        msgspec.convert({name: value}, Settings)
    except msgspec.ValidationError:
        return False
    return True


def load(path: Path) -> Settings:
    values = read(path)
    if name := next((name for name in values if not accepts(name, values[name])), None):
        raise AfterwordError(f"The setting {name} in {path} is not valid; give {expected(name)}.")
    return msgspec.convert(values, Settings)


def load_or_default(path: Path) -> Settings:
    """For sealing events while the file is broken. They are held to its settings when opened."""
    try:
        values = read(path)
    except AfterwordError:
        return Settings()
    return msgspec.convert({k: v for k, v in values.items() if accepts(k, v)}, Settings)
