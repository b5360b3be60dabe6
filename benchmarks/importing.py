"""How fast an import is, how much memory it takes, and whether a hook notices it. Linux only.

Run from the repository's root: python -m benchmarks.importing [--turns N] [--megabytes N]
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from afterword.protocol.memories import Search
from harness import filler
from harness.machine import machine
from harness.transcripts import Rollout
from harness.world import PROGRAM

TURNS_A_SESSION = 20
IDLE_PROMPTS = 100


@contextmanager
def warm_world():
    with machine() as world:
        world.session().turn("Warm the model up")
        world.settle()
        yield world


def write_history(folder, cwd, count, seed=0):
    for number, turn in enumerate(filler.turns(count, "", seed=seed)):
        if number % TURNS_A_SESSION == 0:
            rollout = Rollout(folder / f"{number:06}.jsonl", cwd)
        rollout.prompt(turn["prompt"])
        for tool in turn["tools"]:
            rollout.command(tool["command"], tool["output"], tool["exit_code"])
        rollout.answer(turn["answer"])
    return rollout


def start_import(world, path):
    command = [PROGRAM, "import", path, "--json"]
    return subprocess.Popen(command, cwd=world.repo, env=world.env, stdout=subprocess.PIPE)


def speed(count):
    with warm_world() as world:
        write_history(world.root / "history", world.repo, count).turn("Where is the zeppelin?")
        began = time.monotonic()
        report = world.json("import", world.root / "history")
        found = world.call(Search("zeppelin", cwd=str(world.repo)))
        seconds = time.monotonic() - began
        assert report["turns"] == count + 1
        assert "zeppelin" in found[0].text
        print(f"{count:,} turns searchable by words in {seconds:.1f} s (target: 10,000 in 20 s)")


def prompt_times(world, goes_on):
    times = []
    for turn in filler.turns(5_000, "", seed=1):
        if not goes_on(times):
            break
        session = world.session(warm=False)
        began = time.monotonic()
        session.prompt(turn["prompt"])
        times.append(1000 * (time.monotonic() - began))
        time.sleep(0.05)
    return times


def hooks(count):
    """Idle is measured on the same memories, so that only the import differs."""
    with warm_world() as world:
        write_history(world.root / "first", world.repo, count // 20, seed=2)
        world.run("import", world.root / "first")
        world.settle()
        write_history(world.root / "history", world.make_repo("other"), count)
        idle = prompt_times(world, lambda times: len(times) < IDLE_PROMPTS)
        with start_import(world, world.root / "history") as running:
            busy = prompt_times(world, lambda times: running.poll() is None or len(times) < 20)
        embedding = prompt_times(world, lambda times: len(times) < IDLE_PROMPTS)
        p95 = [statistics.quantiles(times, n=20)[-1] for times in (idle, busy, embedding)]
        print(
            f"prompt hook p95: idle {p95[0]:.0f} ms, importing {p95[1] / p95[0]:.2f} times that "
            f"({len(busy)} prompts), embedding afterwards {p95[2] / p95[0]:.2f} (target: 2)"
        )


def megabytes_of(pid, field):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024


def memory(megabytes):
    with warm_world() as world:
        rollout, count = Rollout(world.root / "huge.jsonl", world.repo), 0
        output = "".join(f"compiling unit {n} of the harbour\n" for n in range(8_000))
        while rollout.path.stat().st_size < megabytes * 2**20:
            count += 1
            rollout.prompt(f"Build release {count}")
            rollout.command(
                "make", f"{output}error: no rule for pier {count}", 2 * (count % 9 == 0)
            )
            rollout.answer(f"Release {count} is built.")
        daemon = world.status().pid
        idle = megabytes_of(daemon, "VmRSS")
        Path(f"/proc/{daemon}/clear_refs").write_text("5")  # Starts its peak afresh.
        began = time.monotonic()
        with start_import(world, rollout.path) as running:
            assert json.load(running.stdout)["turns"] == count
            client = os.wait4(running.pid, 0)[2].ru_maxrss / 1024
        grown = megabytes_of(daemon, "VmHWM") - idle
        print(
            f"{megabytes} MB transcript in {time.monotonic() - began:.1f} s: the daemon grew by "
            f"{grown:.0f} MB and the command took {client:.0f} MB (target: under 200 together)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, default=500)
    args = parser.parse_args()
    speed(args.turns)
    hooks(args.turns)
    memory(args.megabytes)


if __name__ == "__main__":
    main()
