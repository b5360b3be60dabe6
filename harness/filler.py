"""Made-up turns about other matters, to stand for a long history. The same seed gives the same."""

import random
from datetime import UTC, datetime, timedelta

_AREAS = """telescope,star catalogue,orchard,beehive,museum,chess engine,choir,ferry,bakery,\
quarry,tram,aquarium,glacier,pottery,archery,vineyard,lighthouse,sawmill,observatory,herbarium,\
regatta,foundry,puppet theatre,ski lift,canal,windmill,tapestry,crossword,planetarium""".split(",")
_PARTS = """planner,viewer,importer,scheduler,ledger,map,sorter,exporter,parser,cache,dashboard,\
report,editor,indexer,simulator,validator,widget,worker,client,timeline""".split(",")
_THINGS = """label,offset,colour,batch,heading,margin,counter,snapshot,marker,weight,slot,range,\
caption,entry,layer,tick,preset,outline,sample,bucket""".split(",")
_FAULTS = [
    "shows the wrong {thing} after a reload",
    "is slow when there are many {thing}s",
    "crashes on an empty {thing}",
    "drops the last {thing}",
    "counts each {thing} twice",
    "ignores the {thing} that the user picked",
]
_PROMPTS = [
    "the {area} {part} {fault}, have a look",
    "why is it that the {area} {part} {fault}?",
    "add a {thing} option to the {area} {part}",
    "refactor the {area} {part} so that the {thing} logic is in one place",
    "can you write tests for the {thing} handling in the {area} {part}",
    "how does the {area} {part} choose its {thing}?",
    "document the {area} {part}, mainly the {thing} part",
]
_SENTENCES = [
    "The cause was in `{file}`, where `{symbol}` read the {thing} before it had been set.",
    "I moved the {thing} handling into `{symbol}`, and both callers use it now.",
    "The {area} {part} keeps at most {number} {thing}s, and discards the oldest first.",
    "Each {thing} is checked against the {other} before it is written.",
    "I added {few} tests for the empty case and for a very long {other}.",
    "This takes about {number} ms on the sample data, most of it in sorting.",
    "The {other} is computed once per {thing} and reused, which removes the inner loop.",
    "Nothing outside the {part} depends on that, so the change is small.",
    "One thing I left alone: `{file}` has a second copy of the {other} rule.",
    "A missing {other} is treated as zero, as the {area} team asked.",
    "I considered a lookup table, but the {thing}s change too often for that to pay.",
    "The comment above `{symbol}` explains why the order of the steps matters.",
    "The unit tests pass, and I checked the result by hand with {few} examples.",
    "If the {thing} is out of range, it raises an error that names the {other}.",
    "The page lists every {thing} with its {other}, newest first.",
]
_CHORES = [
    ("run the tests", "All {number} tests pass, in {few} seconds. Nothing was changed."),
    ("commit this", "Committed as `{hash}`, with the changes to the {area} {part}."),
    ("git status", "You are on `main` with {few} modified files, all under the {part}."),
    ("push it", "Pushed {few} commits. The pipeline has started."),
    ("fix the lint errors", "Fixed {few} findings in `{file}`, and the linter is clean now."),
]


def turns(count: int, project: str, *, seed: int = 0) -> list[dict]:
    """In the shape of `data/*/history.jsonl`, spread over the same months."""
    chance, start = random.Random(seed), datetime(2026, 1, 5, tzinfo=UTC)
    return [
        _turn(chance)
        | {
            "id": f"filler-{seed}-{number}",
            "project": project,
            "session": f"filler-{seed}-{number // 5}",
            "time": (start + timedelta(days=175) * (number / count)).isoformat(),
            "host": "codex",
            "branch": "main",
        }
        for number in range(count)
    ]


def _turn(chance: random.Random) -> dict:
    area, part = chance.choice(_AREAS), chance.choice(_PARTS)
    thing, other = chance.sample(_THINGS, 2)
    values = {
        "area": area,
        "part": part,
        "thing": thing,
        "other": other,
        "fault": chance.choice(_FAULTS).format(thing=thing),
        "file": f"src/{area.replace(' ', '_')}/{part}.py",
        "symbol": f"{chance.choice(['load', 'build', 'pick', 'merge'])}_{thing}_{other}",
        "number": chance.randrange(12, 900),
        "few": chance.randrange(2, 9),
        "hash": f"{chance.getrandbits(28):07x}",
    }
    if chance.random() < 0.2:
        prompt, answer = (text.format(**values) for text in chance.choice(_CHORES))
        return {"prompt": prompt, "answer": answer, "tools": [], "files": []}
    answer = " ".join(chance.sample(_SENTENCES, chance.randint(4, 14))).format(**values)
    failure = f"FAILED tests/test_{part}.py::test_{values['symbol']} - AssertionError"
    tools = [
        {"command": f"pytest tests/test_{part}.py", "exit_code": code, "output": output}
        for code, output in ((1, failure), (0, "passed"))
    ]
    return {
        "prompt": chance.choice(_PROMPTS).format(**values),
        "answer": answer,
        "tools": tools * (chance.random() < 0.15),
        "files": [values["file"]],
    }
