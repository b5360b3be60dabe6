"""How much the redactor catches, how often it is wrong, and how its time grows.

Run from the repository's root: python -m benchmarks.redaction [--seeds N] [--largest BYTES] [-v]
"""

import argparse
import time

from afterword.privacy.secrets import Redactor
from harness import redaction_corpus as corpus
from harness.redaction_corpus import HISTORY, HOSTILE


def report_accuracy(redactor: Redactor, seeds: int, verbose: bool) -> None:
    secrets = [sample for seed in range(seeds) for sample in corpus.secrets(seed)]
    innocents = [text for seed in range(seeds) for text in corpus.innocents(seed)]
    missed = [each.text for each in secrets if each.leaks_into(redactor.redact(each.text))]
    alarms = [text for text in innocents if redactor.redact(text) != text]
    kinds = len(corpus.SHAPED | corpus.NAMED)
    print(f"{kinds} kinds of secret, {len(corpus.innocents(0))} look-alikes, {seeds} seeds")
    print(f"caught        {1 - len(missed) / len(secrets):7.2%} of {len(secrets):,}")
    print(f"false alarms  {len(alarms) / len(innocents):7.2%} of {len(innocents):,}")
    if verbose:
        for text in dict.fromkeys(missed + alarms):
            print(f"  {text[:100]!r} -> {redactor.redact(text)[:100]!r}")


def report_time(redactor: Redactor, largest: int) -> None:
    history = HISTORY.read_text(encoding="utf-8")
    for size in (1_000, 20_000):
        texts = [history[start : start + size] for start in range(0, len(history) - size, size)]
        times = sorted(seconds(redactor, text) for text in texts)
        print(f"{size:,} characters of history: median {times[len(times) // 2] * 1e3:.2f} ms")

    sizes = [size for size in (2**15, 2**18, 2**21, 2**25) if size < largest] + [largest]
    print("\nTime per byte, as a ratio to the smallest size")
    print(f"{'':12}{'ns/byte':>8}" + "".join(f"{size // 1024:>9,} K" for size in sizes))
    all_secrets = "\n".join(sample.text for sample in corpus.secrets(0))
    for name, unit in {"history": history, "secrets": all_secrets, **HOSTILE}.items():
        texts = [(unit * (size // len(unit) + 1))[:size] for size in sizes]
        costs = [seconds(redactor, text) / len(text) for text in texts]
        ratios = "".join(f"{cost / costs[0]:>11.2f}" for cost in costs)
        print(f"{name:12}{costs[0] * 1e9:>8.0f}{ratios}", flush=True)


def seconds(redactor: Redactor, text: str) -> float:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    redactor.redact(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--largest", type=int, default=2**21, help="bytes in the largest text")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the mistakes")
    options = parser.parse_args()
    redactor = Redactor()
    report_accuracy(redactor, options.seeds, options.verbose)
    report_time(redactor, options.largest)


if __name__ == "__main__":
    main()
