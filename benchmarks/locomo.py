"""Retrieval on LoCoMo (Maharana and others, 2024; CC BY-NC 4.0, and so not in this repository).

One project for each conversation, one session for each of its sessions, and one memory for each
turn of dialogue. The questions are those of categories 1 to 4 whose evidence can be resolved.
"""

import json
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from afterword.memory import make_id
from afterword.protocol.memories import Search
from benchmarks import peers
from harness.machine import machine, replay, table


class Question(NamedTuple):
    project: str
    text: str
    evidence: set[str]


def load(path: Path) -> tuple[list[dict], list[Question]]:
    history, questions = [], []
    for sample in json.loads(path.read_text("utf-8")):
        project, talk = sample["sample_id"], sample["conversation"]
        turns = [
            t
            for key in talk
            if re.fullmatch(r"session_\d+", key)
            for t in _turns(project, talk, key)
        ]
        history += turns
        for qa in sample["qa"]:
            named = {f"{project} {id}" for id in re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))}
            if qa["category"] < 5 and (evidence := named & {turn["id"] for turn in turns}):
                questions.append(Question(project, qa["question"], evidence))
    return history, questions


def _turns(project: str, talk: dict, session: str) -> list[dict]:
    start = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
    return [
        {
            "id": f"{project} {said['dia_id']}",
            "project": project,
            "session": f"{project} {session}",
            "host": "codex",
            "time": (start + timedelta(seconds=at)).isoformat(),
            "prompt": f"{said['speaker']}: {said['text']}"
            + (f" [photo: {said['blip_caption']}]" if said.get("blip_caption") else ""),
            "answer": "",
            "tools": [],
            "files": [],
        }
        for at, said in enumerate(talk[session])
    ]


def recall(questions: list[Question], find: Callable[[Question], list[str]]) -> list[str]:
    found = [(question.evidence, find(question)) for question in questions]
    shares = ([len(wanted & {*ids[:k]}) / len(wanted) for wanted, ids in found] for k in (5, 10))
    return [f"{100 * mean(each):.1f}" for each in shares]


def compare(path: Path) -> str:
    history, questions = load(path)
    with machine() as world:
        folders = {name: world.make_repo(name) for name in {turn["project"] for turn in history}}
        ids = {make_id("codex", key): id for id, key in replay(world, history, folders).items()}

        def search(question: Question) -> list[str]:
            return [
                ids[m.id]
                for m in world.call(Search(question.text, cwd=str(folders[question.project])))
            ]

        rows = [["**Afterword**", *recall(questions, search)]]
    for name in ("Mem0, extraction off", "BM25"):
        filled = peers.by_project(peers.PEERS[name], history)

        def ask(question: Question, filled: dict[str, peers.Peer] = filled) -> list[str]:
            hits = filled[question.project].rank(question.text, "probe")
            return list(dict.fromkeys(hit.turn for hit in hits))

        rows.append([name, *recall(questions, ask)])
    return table([f"LoCoMo, {len(questions)} questions", "Recall at 5", "At 10"], rows)
