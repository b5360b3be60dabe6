import json

import pytest

from afterword.notes.digests import topics
from afterword.protocol.graph import RecallEntity
from afterword.repo import identity

PACKAGE = {
    "scripts": {"test": "vitest run", "build": "vite build", "lint": "eslint ."},
    "dependencies": {"react": "^19", "stripe": "^17"},
}
WORKFLOW = (
    "on: push\njobs:\n  test:\n    steps:\n      - run: |\n          pnpm i\n          pnpm test\n"
)


def track(world, files, message="Add files"):
    for name, text in files.items():
        (world.repo / name).parent.mkdir(parents=True, exist_ok=True)
        (world.repo / name).write_bytes(text.encode())
    world.git("add", "--force", *files)
    world.git("commit", "-m", message)


def notes(world):
    return {note["id"] for note in world.json("list", "--kind", "note")}


def digests(world, gate, hides=lambda path: False):
    found = topics.drafts(identity.locate(str(world.repo)), hides, gate.clean)
    return {f"{draft.folder} {draft.topic}".strip(): draft.text for draft in found}


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"package.json": json.dumps(PACKAGE)}, "npm test"),
        ({"package.json": "\ufeff" + json.dumps(PACKAGE), "bun.lock": ""}, "bun run test"),
        (
            {"package.json": json.dumps(PACKAGE), "Makefile": "X := 1\r\ntest: a\r\n\t@go\r\n"},
            "make test",
        ),
        (
            {"pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8"]', "uv.lock": ""},
            "uv run pytest",
        ),
        (
            {"pyproject.toml": "[tool.poetry.group.dev.dependencies]\npytest = '*'"},
            "poetry run pytest",
        ),
        ({"requirements.txt": "# web\nDjango==5\n-e .", "manage.py": ""}, "python manage.py test"),
        ({"Cargo.toml": "[workspace]"}, "cargo test --workspace"),
        ({"go.mod": "module m"}, "go test ./..."),
        ({"Gemfile": "gem 'rspec-rails'"}, "bundle exec rspec"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw test"),
        ({"go.mod": "", "scripts/test": "#!/bin/sh\n"}, "scripts/test"),
        ({"README.md": "Test it:\n```\n$ ./x.py test --all\n```\n"}, "./x.py test --all"),
    ],
)
def test_the_first_test_command_is_the_projects_own(world, gate, files, command):
    track(world, files)
    assert digests(world, gate)["tests"].split("`")[1] == command


@pytest.mark.parametrize(
    "text", [" ", "[]", "{", '{"scripts": 3, "dependencies": [1]}', "[" * 9999]
)
def test_a_broken_manifest_is_passed_over(world, gate, text):
    names = ["package.json", "pyproject.toml", "composer.json", ".github/workflows/ci.yml"]
    track(world, dict.fromkeys(names, text))
    assert set(digests(world, gate)) == {"stack", "layout", "ci"}


def test_a_manifest_that_does_not_parse_is_named(world, gate):
    track(world, {"package.json": '{"scripts": {},}', "pyproject.toml": ""})
    assert "syntax error: package.json." in digests(world, gate)["stack"]


def test_only_tracked_files_are_read_and_secrets_are_taken_out(world, gate):
    (world.root / "outside").write_text("test:\n\tcanary")
    (world.repo / "Makefile").symlink_to(world.root / "outside")
    world.git("add", "Makefile")
    scripts = {"test": "DB=postgres://app:Tr0ub4dor-x9@db/app jest"}
    hidden = {"vault/package.json": '{"description": "canary"}', ".env": "NAME=canary"}
    message = "Rotate\n\nBecause it leaked, the password is Tr0ub4dor-x9 now."
    track(world, {"package.json": json.dumps({"scripts": scripts})} | hidden, message)
    (world.repo / "justfile").write_text("test:\n  canary")
    everything = "\n".join(digests(world, gate, lambda path: "/vault" in path).values())
    assert "jest" in everything
    assert "Because it leaked" in everything
    for unwanted in ("canary", "Tr0ub4dor", "vault", ".env", "just", "make test"):
        assert unwanted not in everything


def test_a_monorepo_has_digests_for_each_package(world, gate):
    packages = {"web/package.json": json.dumps(PACKAGE), "api/go.mod": "", "pnpm-lock.yaml": ""}
    track(world, packages | {"api/testdata/go.mod": ""})
    found = digests(world, gate)
    assert "pnpm test" in found["web tests"]
    assert "go test" in found["api tests"]
    assert "Packages: api, web." in found["layout"]


def test_index_answers_how_to_run_the_tests_and_running_it_again_replaces(world):
    assert "tracks no files" in world.fails("index")
    assert "repository" in world.fails("index", cwd=world.home)
    files = {"package.json": json.dumps(PACKAGE), "pnpm-lock.yaml": "", "api/go.mod": ""}
    message = "Use pnpm\n\nBecause npm hoisted two copies of React.\n\nSigned-off-by: Dev <d@e.f>"
    track(world, files | {".github/workflows/ci.yml": WORKFLOW, "src/app.ts": ""}, message)
    first = world.json("index")
    everything = "\n".join(world.texts())
    for part in ("react, stripe", "src/ (.ts", "`pnpm i`, `pnpm test`", "hoisted", "pnpm run lint"):
        assert part in everything
    assert "Signed-off" not in everything
    assert "`pnpm test`" in world.session().prompt("how do I run the tests here?").context
    now = world.call(RecallEntity("breakwater", cwd=str(world.repo))).now
    assert {("uses", "stripe"), ("maintained by", "Dev")} <= {(e.predicate, e.object) for e in now}
    assert world.git("status", "--porcelain") == ""
    assert world.json("index") == first | {"changed": 0}

    world.git("rm", "-r", "api", "pnpm-lock.yaml")
    track(world, {"yarn.lock": ""})
    second = world.json("index")
    assert notes(world) == {digest["id"] for digest in second["digests"]}
    assert "go test" not in "".join(world.texts())
    context = world.session().prompt("how do I run the tests here?").context
    assert "`yarn test`" in context
    world.run("undo")
    assert notes(world) == {digest["id"] for digest in first["digests"]}


def test_a_corrected_digest_stands_until_the_repository_changes(world):
    track(world, {"go.mod": ""})
    [digest] = [d for d in world.json("index")["digests"] if "run the tests" in d["text"]]
    world.run("remember", "--replaces", digest["id"], "Run the tests with `go test -race ./...`.")
    assert world.json("index")["changed"] == 0
    assert digest["text"] not in world.texts()
