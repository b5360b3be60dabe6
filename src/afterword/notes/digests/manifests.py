"""What a package's manifests say of its stack, and of the commands that go with that."""

import re
from collections.abc import Callable
from typing import NamedTuple

from afterword.notes.digests.tree import Folder, strings, table


class Command(NamedTuple):
    job: str  # "test", "build", "lint", or a script's own name.
    line: str
    runs: str = ""


class Stack(NamedTuple):
    language: str
    tools: list[str]
    dependencies: list[str]
    commands: list[Command]
    description: str = ""


def stacks(folder: Folder) -> list[Stack]:
    readers = dict.fromkeys(read for name, read in _READERS.items() if name in folder.files)
    return [read(folder) for read in readers]


def broken(folder: Folder) -> list[str]:
    parsed = (name for name in _READERS if name.endswith((".json", ".toml")))
    return [name for name in parsed if folder.text(name) and folder.data(name) is None]


def is_package(folder: Folder) -> bool:
    return not folder.files.isdisjoint(_READERS.keys() - _NOT_ALONE)


def _first(folder: Folder, choices: dict[str, str]) -> str:
    return next((choice for file, choice in choices.items() if folder.inherits(file)), "")


def _jobs(**lines: str) -> list[Command]:
    return [Command(job, line) for job, line in lines.items() if line]


def _node(folder: Folder) -> Stack:
    manifest = table(folder.data("package.json"))
    locks = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn"}
    locks |= {"bun.lock": "bun", "bun.lockb": "bun"}
    named = re.match("npm|pnpm|yarn|bun", str(manifest.get("packageManager")))
    tool = named[0] if named else _first(folder, locks) or "npm"
    commands = [
        # `bun test` is Bun's own runner, not the script.
        Command(name, f"{tool} {'' if name == 'test' and tool != 'bun' else 'run '}{name}", runs)
        for name, runs in table(manifest, "scripts").items()
        if isinstance(runs, str) and "no test specified" not in runs
    ]
    names = [*table(manifest, "dependencies"), *table(manifest, "devDependencies")]
    typed = "typescript" in names or "tsconfig.json" in folder.files
    used = [name for name in names if not name.startswith("@types/") and name != "typescript"]
    about = "".join(strings(manifest.get("description")))
    return Stack("TypeScript" if typed else "JavaScript", [tool], used, commands, about)


def _python(folder: Folder) -> Stack:
    manifest = folder.data("pyproject.toml")
    project, tools = table(manifest, "project"), table(manifest, "tool")
    groups = table(project, "optional-dependencies") | table(manifest, "dependency-groups")
    lines = [
        *strings(project.get("dependencies")),
        *table(tools, "poetry", "dependencies"),
        *folder.text("requirements.txt").splitlines(),
        *(line for group in groups.values() for line in strings(group)),
        *(n for g in table(tools, "poetry", "group").values() for n in table(g, "dependencies")),
        *folder.text("requirements-dev.txt").splitlines(),
    ]
    matches = (re.match(r"\s*(\w[\w.-]*)\s*(?:$|[\[<>=!~;@#(])", line) for line in lines)
    names = [match[1] for match in matches if match and match[1] != "python"]
    locks = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
    tool = _first(folder, locks) or next((t for t in ("uv", "poetry", "pdm") if t in tools), "")
    known = {*names, *tools, *(file.partition(".")[0] for file in folder.files)}
    choices = {
        "test": {
            "pytest": "pytest",
            "conftest": "pytest",
            "manage": "python manage.py test",
            "tox": "tox",
            "noxfile": "nox",
        },
        "lint": {"ruff": "ruff check", "flake8": "flake8"},
        "format": {"black": "black .", "ruff": "ruff format"},
        "typecheck": {"mypy": "mypy .", "pyright": "pyright"},
    }
    run = f"{tool} run " if tool else ""
    commands = [
        Command(job, run + line)
        for job, lines_by_sign in choices.items()
        for line in [line for sign, line in lines_by_sign.items() if sign in known][:1]
    ]
    if table(manifest, "build-system"):
        own = tool in ("uv", "poetry", "pdm")
        commands.append(Command("build", f"{tool} build" if own else "python -m build"))
    about = "".join(strings(project.get("description")))
    return Stack("Python", [tool] if tool else [], names, commands, about)


def _rust(folder: Folder) -> Stack:
    manifest = table(folder.data("Cargo.toml"))
    names = [*table(manifest, "dependencies"), *table(manifest, "workspace", "dependencies")]
    whole = " --workspace" if "workspace" in manifest else ""
    commands = _jobs(test=f"cargo test{whole}", build=f"cargo build{whole}", lint="cargo clippy")
    about = "".join(strings(table(manifest, "package").get("description")))
    return Stack("Rust", ["Cargo"], names, commands, about)


def _go(folder: Folder) -> Stack:
    names = _all(r"^(?:require)?[ \t]+(\S+) v\S+[ \t]*$", folder.text("go.mod"))
    commands = _jobs(test="go test ./...", build="go build ./...", lint="go vet ./...")
    return Stack("Go", [], names, commands)


def _ruby(folder: Folder) -> Stack:
    names = _all(r"""^[ \t]*gem ["']([\w.-]+)""", folder.text("Gemfile"))
    rspec = any(name.startswith("rspec") for name in names)
    runner = "rspec" if rspec else "rails test" if "rails" in names else ""
    lint = "bundle exec rubocop" if "rubocop" in names else ""
    commands = _jobs(test=runner and f"bundle exec {runner}", lint=lint)
    return Stack("Ruby", ["Bundler"], names, commands)


def _maven(folder: Folder) -> Stack:
    pattern = r"<dependency>\s*<groupId>[^<]*</groupId>\s*<artifactId>([^<]+)"
    tool = "./mvnw" if "mvnw" in folder.files else "mvn"
    commands = _jobs(test=f"{tool} test", build=f"{tool} package")
    return Stack("Java", ["Maven"], _all(pattern, folder.text("pom.xml")), commands)


def _gradle(folder: Folder) -> Stack:
    script = folder.text("build.gradle") + folder.text("build.gradle.kts")
    names = _all(r"""(?:[iI]mplementation|api)[ (]["'][\w.-]+:([\w.-]+)""", script)
    tool = "./gradlew" if "gradlew" in folder.files else "gradle"
    commands = _jobs(test=f"{tool} test", build=f"{tool} build")
    return Stack("Kotlin" if "kotlin" in script else "Java", ["Gradle"], names, commands)


def _php(folder: Folder) -> Stack:
    manifest = folder.data("composer.json")
    names = [n for part in ("require", "require-dev") for n in table(manifest, part) if "/" in n]
    commands = [Command(name, f"composer {name}") for name in table(manifest, "scripts")]
    commands += _jobs(test="vendor/bin/phpunit" if "phpunit/phpunit" in names else "")
    return Stack("PHP", ["Composer"], names, commands)


def _elixir(folder: Folder) -> Stack:
    names = _all(r'\{:(\w+), "', folder.text("mix.exs"))
    return Stack("Elixir", ["Mix"], names, _jobs(test="mix test", build="mix compile"))


def _swift(folder: Folder) -> Stack:
    return Stack("Swift", [], [], _jobs(test="swift test", build="swift build"))


def _cmake(folder: Folder) -> Stack:
    script = folder.text("CMakeLists.txt")
    test = "ctest --test-dir build" if re.search("enable_testing|CTest", script) else ""
    commands = _jobs(test=test, build="cmake -B build && cmake --build build")
    return Stack("C or C++", ["CMake"], _all(r"find_package\((\w+)", script), commands)


def _all(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text, re.MULTILINE)


_READERS: dict[str, Callable[[Folder], Stack]] = {
    "pyproject.toml": _python,
    "setup.py": _python,
    "requirements.txt": _python,
    "pytest.ini": _python,
    "Cargo.toml": _rust,
    "go.mod": _go,
    "package.json": _node,
    "Gemfile": _ruby,
    "pom.xml": _maven,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "composer.json": _php,
    "mix.exs": _elixir,
    "Package.swift": _swift,
    "CMakeLists.txt": _cmake,
}
_NOT_ALONE = {"setup.py", "pytest.ini", "CMakeLists.txt"}  # Ordinary folders have these too.
