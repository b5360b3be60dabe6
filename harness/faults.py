"""Things that go wrong, and what is lost, delayed or leaked meanwhile. `disk_full` needs Linux."""

import json
import os
import random
import resource
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from threading import Event

import psutil

from afterword.protocol.health import Diagnose
from afterword.protocol.memories import List
from afterword.system import locks, sockets
from harness.world import World, eventually

CAP_SECONDS = 3.0
WORDS = (
    "invoice ledger refund queue webhook retry cache index migration schema token session login "
    "deploy rollback timeout worker export report currency rounding tenant audit backup"
).split()


def kills(world, sessions=16, times=500, seed=0):
    """Sessions capture at once while the daemon is killed, starting or at work."""
    chance, over = random.Random(seed), Event()

    def talk(session):
        said = []
        while not (over.is_set() and said):
            name = f"{session.id} {len(said)}"
            session.turn(f"Prompt {name}", f"Answer {name}")
            said.append(f"Prompt {name}\n\nAnswer {name}")
        return said

    with ThreadPoolExecutor(sessions) as threads:
        talks = [threads.submit(talk, world.session(warm=False)) for _ in range(sessions)]
        try:
            for number in range(times):
                eventually(lambda: locks.holder(world.paths))
                if number % 2:
                    world.status()  # Every other one gets as far as writing.
                time.sleep(chance.uniform(0, 0.5))
                eventually(world.kill)
        finally:
            over.set()
    said = Counter(text for each in talks for text in each.result())
    eventually(lambda: world.status().pending == 0, 600)
    kept = Counter(_texts(world))
    findings = world.call(Diagnose(cwd=str(world.repo)))
    return {
        "kills": times,
        "turns": said.total(),
        "lost": (said - kept).total(),
        "repeated or changed": (kept - said).total(),
        "vault sound": all(finding.ok for finding in findings if finding.check == "vault"),
    }


@contextmanager
def _launcher_with(world, old, new):
    script = world.paths.launcher.read_text()
    assert script.count(old) == 1, "the launcher has changed, so the fault would not happen"
    world.paths.launcher.write_text(script.replace(old, new))
    yield
    world.paths.launcher.write_text(script)


@contextmanager
def disk_full(world):
    """No file can grow, for the daemon or for the hooks."""
    pid = world.status().pid
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    with _launcher_with(world, "\nexport ", "\nulimit -f 0\nexport "):
        yield
    resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


@contextmanager
def read_only(world):
    """Without a daemon, whose open files would stay writable."""
    world.stop()
    home, hook = world.paths.home, '"$python" -I'
    # Modes bind root only once it has given up overriding them.
    bound = f"setpriv --bounding-set=-dac_override {hook}"
    with _launcher_with(world, hook, bound) if os.getuid() == 0 else nullcontext():
        modes = {path: path.stat().st_mode for path in (home, *home.rglob("*"))}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        yield
        for path, mode in modes.items():
            path.chmod(mode)


def clock_jump(world):
    """The hooks' clock is an hour ahead, so that it jumps back when this ends."""
    ahead = world.root / "ahead.py"
    ahead.write_text(
        "import runpy, sys, time\n"
        "true = time.time\n"
        "time.time = lambda: true() + 3600\n"
        "del sys.argv[0]\n"
        "runpy.run_path(sys.argv[0], run_name='__main__')\n"
    )
    return _launcher_with(world, 'utf8 "$hook"', f'utf8 {ahead} "$hook"')


FAULTS = {
    "disk full": disk_full,
    "read-only folder": read_only,
    "clock jump": clock_jump,
    "SIGSTOP": World.frozen,
}


def under(world, fault, turns=10):
    """Turns during a fault, and one after it."""
    session, seconds, warnings = world.session(), [], 0
    session.turn("Before the fault.")
    with FAULTS[fault](world):
        calls = [(session.start, "startup")]
        for number in range(turns):
            calls += [(session.prompt, f"During {fault} {number}"), (session.answer, "Done.")]
        for send, text in calls:
            began = time.monotonic()
            warnings += send(text).message.startswith("Afterword: ")
            seconds.append(time.monotonic() - began)
        locks.wait_for_spooling(world.paths, 60)
    session.turn(f"After {fault}")
    texts = world.texts()
    return {
        "slowest hook / cap": round(max(seconds) / CAP_SECONDS, 2),
        "warnings": warnings,
        "turns kept": sum(text.startswith(f"During {fault}") for text in texts),
        "resumed": f"After {fault}\n\nDone." in texts,
    }


def delays(world, turns=10):
    return {fault: under(world, fault, turns) for fault in FAULTS}


def endurance(world, turns=10_000):
    """Many short sessions in one daemon."""
    chance, daemon, samples = random.Random(0), psutil.Process(world.status().pid), []
    for number in range(1, turns + 1):
        if number % 20 == 1:
            session = world.session(warm=False)
        _turn(session, chance)
        if number in (turns // 5, turns):
            eventually(lambda: world.status().pending == 0, 600)
            samples.append((_megabytes(daemon), daemon.num_fds()))
    wal = Path(f"{world.paths.vault}-wal").stat().st_size
    kept = world.status().turns
    world.stop()
    return {
        "turns kept": kept,
        "MB at a fifth and at the end": [memory for memory, _ in samples],
        "open files at a fifth and at the end": [files for _, files in samples],
        "write-ahead log MB": round(wal / 2**20, 1),
        "processes left": len(world.daemons()),
    }


def long_session(world, turns=2_000):
    """The last turns of one session against those from the tenth on."""
    chance, session, costs = random.Random(0), world.session(), []
    window = min(50, turns // 4)
    for first, last in ((0, 9), (9, 9 + window), (9 + window, turns - window), (-window, 0)):
        before = _stored_chars(world)
        seconds = [_turn(session, chance) for _ in range(first, last)]
        costs.append((statistics.median(seconds), _stored_chars(world) - before))
    _, early, _, late = costs
    return {"time": round(late[0] / early[0], 2), "space": round(late[1] / early[1], 2)}


def idle(world, seconds=600):
    world.session().turn("Is anybody there?")
    world.settle()
    daemon = psutil.Process(world.status().pid)
    time.sleep(1)
    cpu, size = _cpu_seconds(daemon), _stored_chars(world)
    time.sleep(seconds)
    return {
        "share of one core": round((_cpu_seconds(daemon) - cpu) / seconds, 5),
        "growth": _stored_chars(world) - size,
        "network sockets": len(daemon.net_connections("inet")),
    }


def _turn(session, chance):
    """Straight to the socket: starting a hook costs the same at every turn, and hides the rest."""
    session.turn_id, began = chance.randbytes(16).hex(), time.monotonic()
    prompt, answer = (" ".join(chance.choices(WORDS, k=length)) for length in (12, 40))
    for payload in (
        session.payload("UserPromptSubmit", prompt=f"{prompt}?"),
        session.payload("Stop", last_assistant_message=f"{answer}."),
    ):
        header = sockets.Header(host="codex", time=str(time.time()))
        with closing(sockets.connect(session.world.paths, 60)) as connection:
            sockets.send(connection, header.encode(), json.dumps(payload).encode())
            sockets.receive(connection)
            connection.send(b"!")
    return time.monotonic() - began


def _texts(world):
    offset = 0
    while page := world.call(List(limit=5_000, offset=offset, cwd=str(world.repo))):
        yield from (memory.text for memory in page)
        offset += len(page)


def _stored_chars(world):
    eventually(lambda: world.status().pending == 0, 600)
    return len(world.opened())


def _megabytes(process):
    swapped = process.memory_full_info().swap if psutil.LINUX else 0
    return (process.memory_info().rss + swapped) // 2**20


def _cpu_seconds(process):
    times = process.cpu_times()
    return times.user + times.system
