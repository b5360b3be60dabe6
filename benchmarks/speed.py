"""What hooks, tools and commands cost, against a bare Python started in turn with each.

    python -m benchmarks.speed [--turns N …] [--keep FOLDER]

The vault is filled with made-up turns. Past the first few thousand passages, vectors are reused
instead of computed, which changes what is found and not what finding it costs.
"""

import argparse
import asyncio
import itertools
import json
import random
import shutil
import subprocess
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from mcp import Client, StdioServerParameters

from afterword.capture.intake import Intake
from afterword.privacy.gate import Gate
from afterword.repo import identity
from afterword.search import model
from afterword.search.encoder import Encoder
from afterword.search.shard import Floats
from afterword.settings import Settings
from afterword.vault import keys
from harness import bench, filler, sets
from harness.machine import machine, replay, settle, table
from harness.world import PROGRAM, World

REMOTE = "https://example.com/acme/breakwater.git"
RUNS = 100
_REAL_VECTORS = 4000
_KEPT = ("vault.db", "key.json", "spool.pub")


class ReusingEncoder(Encoder):
    def __init__(self, files: model.ModelFiles) -> None:
        super().__init__(files)
        self._known: list[Floats] = []

    def encode(self, text):
        if len(self._known) < _REAL_VECTORS:
            self._known.append(encoding := super().encode(text))
            return encoding
        return self._known[zlib.crc32(text.encode()) % _REAL_VECTORS]


@contextmanager
def filled(turns: int, keep: Path | None = None) -> Iterator[World]:
    """A machine whose repository has this many turns. `keep` saves building them again."""
    with machine() as world:
        world.git("remote", "add", "origin", REMOTE)
        kept = keep and keep / str(turns)
        if kept and kept.exists():
            shutil.copytree(kept, world.paths.home, dirs_exist_ok=True)
        else:
            _fill(world, turns)
            if kept:
                kept.mkdir(parents=True)
                for name in _KEPT:
                    shutil.copy(world.paths.home / name, kept)
        yield world


def _fill(world: World, turns: int) -> None:
    real = [turn for turn in sets.load("coding").history if turn["project"] == "breakwater"]
    keys.ensure(world.paths)
    encoder = ReusingEncoder(model.fetch(Settings().model, world.paths.model_cache))
    place, key = identity.locate(str(world.repo)), keys.load(world.paths).database
    filling = bench.Bench(world.paths.home, encoder=encoder, key=key)
    intake = Intake(filling.vault, Gate(), Settings(), live=False)
    with filling:
        for history in (real, filler.turns(turns - len(real), "breakwater")):
            for at in range(0, len(history), 500):
                intake.take(e for turn in history[at : at + 500] for e in bench.events(turn, place))
            filling.settle()


def seconds(command: list, world: World, stdin: bytes = b"") -> float:
    start = time.perf_counter()
    subprocess.run(
        command, input=stdin, env=world.env, cwd=world.repo, capture_output=True, check=True
    )
    return time.perf_counter() - start


def against_bare(
    world: World, run: Callable[[], float], runs: int = RUNS
) -> tuple[float, float, float]:
    """The median and the 95th percentile over bare Python's median, and that in milliseconds."""
    ours, bare = [], []
    for _ in range(runs):
        bare.append(seconds([sys.executable, "-I", "-S", "-c", "pass"], world))
        ours.append(run())
        time.sleep(0.08)  # No turn is faster, and the daemon finishes indexing this one.
    usual = median(bare)
    return median(ours) / usual, quantiles(ours, n=20)[-1] / usual, usual * 1000


def hook(world: World, event: str, **fields: object) -> float:
    session = world.session(warm=False)
    session.turn_id = str(uuid.uuid4())
    if event == "PostToolUse":
        call = {"type": "CommandExecution", "id": fields["tool_use_id"], "exit_code": 0}
        session.transcript.write_text(json.dumps({"payload": {"item": call}}))
    purpose = "recall" if event == "UserPromptSubmit" else "capture"
    payload = json.dumps(session.payload(event, **fields)).encode()
    return seconds([world.paths.launcher, "hook", "codex", purpose], world, payload)


def prompts() -> Iterator[str]:
    """The coding set's, in their own proportions, but only those that are looked up."""
    probes = [p for p in sets.load("coding").probes if p["kind"] not in ("routine", "long")]
    texts = [p["prompt"] for p in probes if p["project"] == "breakwater" and len(p["prompt"]) > 25]
    random.Random(0).shuffle(texts)
    return itertools.cycle(texts)


def pasted_log(chance: random.Random) -> str:
    lines = [turn["answer"][:140] for turn in filler.turns(200, "", seed=chance.randrange(10**6))]
    stamped = (
        f"2026-06-02T10:{n // 60:02}:{n % 60:02}Z worker ERROR {line}"
        for n, line in enumerate(lines)
    )
    return "why are the webhook retries failing?\n" + "\n".join(stamped)[:20_000]


async def tool_seconds(world: World) -> float:
    server = StdioServerParameters(
        command=str(world.paths.launcher), args=["mcp"], env=world.env, cwd=world.repo
    )
    times = []
    async with Client(server) as client:
        for query in itertools.islice(prompts(), RUNS // 2):
            start = time.perf_counter()
            result = await client.call_tool("search_memory", {"query": query})
            times.append(time.perf_counter() - start)
            assert not result.is_error, result
    return median(times)


def cold_prompt(world: World) -> tuple[float, bool]:
    """How long it takes, and whether it finds one of the oldest turns in the vault."""
    world.stop()
    start = time.perf_counter()
    answer = world.session(warm=False).prompt("how are money amounts stored in the db?")
    return time.perf_counter() - start, bool(answer.context)


def measure(world: World, turns: int) -> dict[str, str]:
    asked, chance = prompts(), random.Random(0)
    answers = (turn["answer"] for turn in filler.turns(RUNS, "", seed=1))
    tool = {
        "tool_name": "Bash",
        "tool_input": {"command": "make build"},
        "tool_response": "ok\n" * 200,
    }
    timed = {
        "Prompt hook": (lambda: hook(world, "UserPromptSubmit", prompt=next(asked)), RUNS),
        "Prompt hook, 20 KB of log": (
            lambda: hook(world, "UserPromptSubmit", prompt=pasted_log(chance)),
            30,
        ),
        "Hook after a command": (
            lambda: hook(world, "PostToolUse", tool_use_id="call", **tool),
            RUNS,
        ),
        "Hook after an answer": (
            lambda: hook(world, "Stop", last_assistant_message=next(answers)),
            RUNS,
        ),
        "`afterword --help`": (lambda: seconds([PROGRAM, "--help"], world), 30),
        "`afterword status`": (lambda: seconds([PROGRAM, "status"], world), 30),
        "`afterword search`": (lambda: seconds([PROGRAM, "search", next(asked)], world), 30),
    }
    disk = world.paths.vault.stat().st_size / turns / 1000
    world.settle()
    cold, found = zip(*(cold_prompt(world) for _ in range(5)), strict=True)
    time.sleep(5)  # A large project finishes loading.
    ratios = {name: against_bare(world, *how) for name, how in timed.items()}
    prompt_ratio, _, bare = ratios["Prompt hook"]
    tool_ratio = asyncio.run(tool_seconds(world)) * 1000 / (prompt_ratio * bare)
    resident = subprocess.check_output(["ps", "-o", "rss=", "-p", str(world.status().pid)])
    forgetting = seconds([PROGRAM, "forget", "--last", "--yes"], world)
    return {
        name: f"{usual:.1f}× (p95 {slow:.1f}×)" for name, (usual, slow, _) in ratios.items()
    } | {
        "`search_memory`, against the prompt hook": f"{tool_ratio:.1f}×",
        "First prompt, daemon not running": f"{median(cold):.1f} s, {sum(found)} of 5 in full",
        "`afterword forget`": f"{forgetting:.1f} s",
        "Daemon's memory": f"{int(resident) / 1024:.0f} MB",
        "Disk for each turn": f"{disk:.1f} KB",
        "Bare Python": f"{bare:.1f} ms",
    }


def indexing() -> float:
    """Passages a second, as the daemon catches up once its model is there."""
    data = sets.load("coding", more_turns=300)
    with machine() as world:
        world.configure(model="/no/model")
        folders = {project: world.make_repo(f"sets/{project}") for project in data.projects}
        replay(world, data.history, folders)
        world.configure(model=Settings().model)
        waiting, start = world.status().pending, time.perf_counter()
        settle(world)
        return waiting / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[10_000, 100_000], metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the filled vaults here")
    args = parser.parse_args()
    columns = []
    for turns in args.turns:
        with filled(turns, args.keep) as world:
            columns.append(measure(world, turns))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print(table(["", *(f"{turns:,} turns" for turns in args.turns)], rows))
    print(f"\nIndexing: {indexing():.0f} passages a second.")


if __name__ == "__main__":
    main()
