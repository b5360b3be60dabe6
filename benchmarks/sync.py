"""How fast sync is, against a real server and PostgreSQL on loopback.

Run from the repository's root: python -m benchmarks.sync [--small] [PART ...]
"""

import argparse
import os
import shutil
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec

from afterword.errors import AfterwordError
from afterword.protocol.memories import Search
from afterword.protocol.notes import Remember
from afterword.protocol.records import AddRecords, Portable, ReadRecords
from afterword.protocol.sync import Choose
from afterword.search import model
from afterword.settings import DEFAULT_MODEL
from afterword.sync.device.cipher import Cipher, Parcel
from afterword.sync.device.remote import Remote
from afterword.sync.messages import Nothing
from afterword.sync.messages.accounts import OVERVIEW
from afterword.sync.messages.records import BATCH_RECORDS, PULL, PUSH, Position, Pull, Push
from harness import filler
from harness.postgres import Postgres
from harness.server import PASSWORD, Server
from harness.world import CACHE, World, eventually

PROJECT = "example.com/acme/shop"
DEVICES_AN_ACCOUNT, ROUNDS, RECORDS_A_ROUND = 4, 5, 10
PULLS = 30
HEAD = "SELECT seq FROM spaces WHERE creator = %s"


class Device:
    """The protocol's side of a device: it seals, sends, fetches and opens, but has no vault."""

    def __init__(self, user):
        self.remote = Remote(user.server.url, user.key)
        self.space = self.remote.call(OVERVIEW, Nothing()).own.id
        self.cipher = Cipher(self.space, [bytes(32)])
        self.seen, self.after = Position(), 0

    def push(self, records):
        for at in range(0, len(records), BATCH_RECORDS):
            batch = [self.cipher.seal(Parcel(r, PROJECT)) for r in records[at : at + BATCH_RECORDS]]
            receipt = self.remote.call(PUSH, Push(self.space, self.seen, batch))
            assert receipt.fates == ["kept"] * len(batch)
            self.seen = receipt.head

    def pull(self):
        count = 0
        while True:
            page = self.remote.call(PULL, Pull(self.space, self.seen, self.after))
            count += len([self.cipher.open(envelope) for envelope in page.envelopes])
            self.seen, self.after = page.head, page.end
            if self.after >= self.seen.seq:
                return count


def notes(count):
    texts = [turn["answer"] for turn in filler.turns(min(count, 500), "")]
    place = {"project": PROJECT, "name": "shop"}

    def note(n):
        id = os.urandom(16).hex()
        body = {"kind": "note", "id": id, "time": n, "place": place}
        body["text"] = f"{n}. {texts[n % len(texts)]}"
        return Portable(id, "1", "note", n, msgspec.Raw(msgspec.json.encode(body)))

    return [note(n) for n in range(count)]


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def throughput(server, small):
    user, records = server.user(), notes(5_000 if small else 50_000)
    sender, receiver = Device(user), Device(user)
    _, pushing = timed(lambda: sender.push(records))
    count, pulling = timed(receiver.pull)
    assert count == len(records)
    size = statistics.mean(len(record.body) for record in records)
    print(f"{count:,} records of {size:.0f} bytes, with encryption (target 5,000 a second):")
    print(f"  pushed {count / pushing:,.0f} a second, pulled {count / pulling:,.0f} a second")


def crowd(server, small):
    count = 40 if small else 200
    users = [server.user() for _ in range(count // DEVICES_AN_ACCOUNT)]
    devices = [Device(user) for user in users * DEVICES_AN_ACCOUNT]
    records, each = notes(count * ROUNDS * RECORDS_A_ROUND), ROUNDS * RECORDS_A_ROUND
    together, errors = threading.Barrier(count), []

    def work(n):
        got = 0
        together.wait()
        for at in range(n * each, (n + 1) * each, RECORDS_A_ROUND):
            try:
                devices[n].remote.call(OVERVIEW, Nothing())
                devices[n].push(records[at : at + RECORDS_A_ROUND])
                got += devices[n].pull()
            except AfterwordError as error:
                errors.append(error)
        together.wait()
        return got + devices[n].pull()

    with ThreadPoolExecutor(count) as threads:
        got, seconds = timed(lambda: list(threads.map(work, range(count))))
    whole = got.count(each * DEVICES_AN_ACCOUNT)
    print(f"{count} devices at once (target no error): {len(errors)} errors in {seconds:.1f} s,")
    print(f"  and {whole} of them got each record of their account exactly once")


def scaling(server, small):
    """All rows are in the one space that is pulled from, which is the worst case."""
    device, held, medians = Device(server.user()), 0, []
    for size in (10_000, 100_000) if small else (100_000, 1_000_000):
        server.query(
            """WITH space AS (UPDATE spaces SET seq = %s WHERE id = %s RETURNING n)
               INSERT INTO records SELECT n, i, '', tag, tag, tag, 1,
                   decode(repeat(md5(i::text), 30), 'hex'), false
               FROM space, generate_series(%s::int, %s::int) AS i,
                   decode(md5(i::text), 'hex') tag""",
            size,
            device.space,
            held + 1,
            size,
        )
        server.query("CHECKPOINT")
        held, times = size, []
        for n in range(PULLS):
            request = Pull(device.space, Position(), n * (size - BATCH_RECORDS) // (PULLS - 1))
            page, seconds = timed(partial(device.remote.call, PULL, request))
            assert len(page.envelopes) == BATCH_RECORDS
            times.append(seconds)
        medians.append(statistics.median(times))
        print(f"A pull of {BATCH_RECORDS:,} among {size:,} records: {medians[-1] * 1000:.1f} ms")
    print(f"  ratio {medians[1] / medians[0]:.2f} (target about 1)")


@contextmanager
def online(user):
    world = World(Path(tempfile.mkdtemp(prefix="aw")).resolve())
    try:
        world.git("remote", "add", "origin", f"https://{PROJECT}")
        key = {"AFTERWORD_API_KEY": user.key}
        world.run("login", user.server.url, "--password-stdin", stdin=PASSWORD, env=key)
        yield world
    finally:
        world.stop()
        shutil.rmtree(world.root)


def daemons(server, small):
    """Two real devices. Unlike `throughput`, a pull here also redacts and stores each record."""
    model.fetch(DEFAULT_MODEL, CACHE / "models")
    user, delays = server.user(), []
    with online(user) as laptop, online(user) as desktop:
        for world in (laptop, desktop):
            world.call(Choose(all_projects=True))
        for n in range(3 if small else 15):
            time.sleep(n % 5 * 0.4)  # So that it falls anywhere between two rounds.
            text = f"Locker {os.urandom(4).hex()} holds the spare keys."
            laptop.call(Remember(text, cwd=str(laptop.repo)))
            search = Search(text, cwd=str(desktop.repo))

            def arrived(search=search, text=text):
                return any(hit.text == text for hit in desktop.call(search))

            delays.append(timed(lambda: eventually(arrived))[1])
        print("A note is recallable on another device (target 5 s):")
        print(f"  median {statistics.median(delays):.1f} s, worst {max(delays):.1f} s")

        for world in (laptop, desktop):
            world.call(Choose(on=False, all_projects=True))
        laptop.call(AddRecords(notes(count := 2_000 if small else 10_000)))
        total = count + len(delays)
        print(f"{count:,} records between two vaults that are indexing them meanwhile:")
        for world, verb, done in (
            (laptop, "pushed", lambda: server.query(HEAD, user.name)[0][0] == total),
            (desktop, "pulled", lambda: desktop.call(ReadRecords(after=total - 1)).records),
        ):
            world.call(Choose(all_projects=True))
            print(f"  {verb} {count / timed(partial(eventually, done, 600))[1]:,.0f} a second")
            world.stop()


PARTS = {part.__name__: part for part in (throughput, crowd, scaling, daemons)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--small", action="store_true", help="only to see that it works")
    args = parser.parse_args()
    os.environ.setdefault("HF_HUB_CACHE", str(CACHE / "models"))
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    with Postgres(durable=True) as postgres, Server(postgres.database()) as server:
        for name in args.parts or PARTS:
            PARTS[name](server, args.small)


if __name__ == "__main__":
    main()
