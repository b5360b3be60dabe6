"""How long `afterword index` takes on a large repository, and the MCP server to start.

Run from the repository's root: python -m benchmarks.digest [--size N]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from afterword.search import model
from afterword.settings import DEFAULT_MODEL
from harness.world import CACHE, PROGRAM, World

PACKAGES = 50
FILES_A_FOLDER = 25
TARGET_SECONDS = 10
STARTS = 7
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "benchmark", "version": "1"},
    },
}


def commits(size):
    """A stream for `git fast-import` in which each commit adds one file."""
    needs = {f"library-{n}": "^1" for n in range(30)}
    manifest = json.dumps({"scripts": {"test": "vitest", "build": "tsc"}, "dependencies": needs})
    for n in range(size):
        package, folder = n % PACKAGES, n // PACKAGES // FILES_A_FOLDER
        name = "package.json" if n < PACKAGES else f"src/part{folder}/file{n}.ts"
        content = manifest if n < PACKAGES else f"export const value = {n};"
        message = f"Add file {n}\n\nBecause part {folder} needs the value {n}."
        yield (
            f"commit refs/heads/main\ncommitter Dev {n % 3} <dev@example.com> {10**9 + n} +0000\n"
            f"data {len(message)}\n{message}\n"
            f"M 644 inline packages/p{package}/{name}\ndata {len(content)}\n{content}\n"
        )


def timed(action):
    began = time.monotonic()
    result = action()
    return time.monotonic() - began, result


def index(world, size):
    (repo := world.root / "large").mkdir()
    world.git("init", cwd=repo)
    stream = "".join(commits(size)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo, input=stream, check=True)
    world.git("checkout", "--force", "main", cwd=repo)
    walk, _ = timed(lambda: world.git("log", "--format=%an %B", cwd=repo))
    print(f"{size:,} files and commits; git prints the whole log in {walk:.2f} s")
    for run in ("with a cold daemon", "again"):
        took, result = timed(lambda: world.json("index", cwd=repo))
        print(
            f"index {run}: {took:.2f} s, {took / TARGET_SECONDS:.2f} of the target, "
            f"{result['changed']} digests saved"
        )


def first_line(world, *command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    began = time.monotonic()
    with subprocess.Popen(command, cwd=world.repo, env=world.env, **pipes) as process:
        print(json.dumps(HELLO), file=process.stdin, flush=True)
        assert process.stdout.readline()
        return time.monotonic() - began


def start_up(world):
    bare = "from mcp.server.mcpserver import MCPServer; MCPServer().run()"
    runs = [
        (first_line(world, PROGRAM, "mcp"), first_line(world, sys.executable, "-c", bare))
        for _ in range(STARTS)
    ]
    ours, sdk = map(statistics.median, zip(*runs, strict=True))
    print(f"MCP server's first answer: {ours:.2f} s, {ours / sdk:.2f} times an empty SDK server's")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000, help="files, and commits")
    size = parser.parse_args().size
    model.fetch(DEFAULT_MODEL, CACHE / "models")
    world = World(Path(tempfile.mkdtemp(prefix="aw")).resolve())
    world.env |= {"HF_HUB_CACHE": str(CACHE / "models"), "KF_RULE_CACHE_DIR": str(CACHE / "rules")}
    world.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    try:
        start_up(world)
        index(world, size)
    finally:
        world.stop()
        shutil.rmtree(world.root)


if __name__ == "__main__":
    main()
