"""Whether anything is lost, delayed or leaked when things go wrong.

Run from the repository's root: python -m benchmarks.faults [SCENARIO…] [--scale FRACTION]

The tests run the same scenarios at a small size. The full disk of `delays` needs Linux.
"""

import argparse
import json

from harness.faults import delays, endurance, idle, kills, long_session
from harness.machine import machine


def main():
    scenarios = {
        "kills": (kills, "times", 500, 1),
        "delays": (delays, "turns", 10, 1),
        "endurance": (endurance, "turns", 10_000, 40),
        "long-session": (long_session, "turns", 2_000, 40),
        "idle": (idle, "seconds", 600, 1),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=", ".join(scenarios))
    parser.add_argument("--scale", type=float, default=1, help="a fraction of the full size")
    args = parser.parse_args()
    for name in args.names or scenarios:
        run, option, size, least = scenarios[name]
        with machine() as world:
            result = run(world, **{option: max(round(size * args.scale), least)})
            print(name, json.dumps(result, indent=2), flush=True)


if __name__ == "__main__":
    main()
