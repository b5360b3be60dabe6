"""What Afterword is compared with. Each peer ranks one project's turns for a prompt."""

import math
import os
import re
import tempfile
from collections import Counter
from types import SimpleNamespace
from typing import NamedTuple, Protocol

import numpy as np

from afterword.memory import Place, Turn
from afterword.privacy.printable import one_line
from afterword.search import passages
from afterword.settings import Settings
from afterword.text import splits, words
from harness import bench

_CHUNK_CHARS = 400  # With its heading, a chunk fits the encoder, and three fit the budget.
_RESULTS = 20


class Hit(NamedTuple):
    turn: str
    text: str
    score: float


class Peer(Protocol):
    def add(self, turn: dict) -> None: ...

    def rank(self, prompt: str, session: str) -> list[Hit]:
        """The best first, and nothing of that session."""


def chunks(turn: dict) -> list[str]:
    """A short turn whole, and a long one in pieces that each start with its prompt."""
    tools = [f"$ {tool['command']}\n{tool['output']}" for tool in turn["tools"]]
    whole = "\n".join(filter(None, [turn["prompt"], turn["answer"], *tools]))
    first, *rest = splits.pieces(whole, _CHUNK_CHARS) or [whole]
    return [first, *(f"{one_line(turn['prompt'], 80)}\n{piece}" for piece in rest)]


def _stems(text: str) -> list[str]:
    """With repeats, without stop words, and with Chinese in pairs of characters."""
    return [term for word in words.split(text) for term in words.word_terms(word)]


class Bm25:
    def __init__(self) -> None:
        self._chunks: list[tuple[dict, str, list[str]]] = []
        self._index = None

    def add(self, turn: dict) -> None:
        self._chunks += [(turn, text, _stems(text) or [""]) for text in chunks(turn)]
        self._index = None

    def rank(self, prompt: str, session: str) -> list[Hit]:
        from rank_bm25 import BM25Okapi

        if not self._chunks:
            return []
        self._index = self._index or BM25Okapi([stems for _, _, stems in self._chunks])
        asked = set(_stems(prompt)) & self._index.idf.keys()
        # Or a long prompt would pass any threshold by its length.
        scores = self._index.get_scores(list(asked)) / math.sqrt(len(set(_stems(prompt))) + 1)
        hits = [
            Hit(turn["id"], text, score)
            for (turn, text, _), score in zip(self._chunks, scores.tolist(), strict=True)
            if score > 0 and turn["session"] != session
        ]
        return sorted(hits, key=lambda hit: -hit.score)[:_RESULTS]


class Plain:
    """The best passage's cosine plus 1.5 times TF-IDF, and the start of the three best turns."""

    def __init__(self) -> None:
        self._turns: list[tuple[dict, np.ndarray, Counter]] = []
        self._having = Counter()

    def add(self, turn: dict) -> None:
        said = {"prompts": (turn["prompt"],), "answer": turn["answer"]}
        cut = passages.split(Turn(id="", time=0, place=Place("", ""), **said), None)
        vectors = np.array([bench.shared_encoder().encode(passage.searched) for passage in cut])
        counts = Counter(_stems(f"{turn['prompt']}\n{turn['answer']}"))
        self._turns.append((turn, vectors, counts))
        self._having.update(counts.keys())

    def rank(self, prompt: str, session: str) -> list[Hit]:
        size = len(self._turns) + 1
        rarity = {term: 1 + math.log(size / (1 + n)) for term, n in self._having.items()}

        def unit(counts: Counter) -> dict[str, float]:
            raw = {t: (1 + math.log(n)) * rarity[t] for t, n in counts.items() if t in rarity}
            length = math.hypot(*raw.values())
            return {term: value / length for term, value in raw.items()}

        vector, asked, hits = (
            bench.shared_encoder().encode(prompt),
            unit(Counter(_stems(prompt))),
            [],
        )
        for turn, vectors, counts in self._turns:
            if turn["session"] != session:
                theirs = unit(counts)
                tf_idf = sum(value * theirs.get(term, 0) for term, value in asked.items())
                prose = re.sub(r"(?s)```.*?```", " ", turn["answer"])
                text = f"{one_line(turn['prompt'], 95)} {one_line(prose, 400)}"
                hits.append(Hit(turn["id"], text, float((vectors @ vector).max()) + 1.5 * tf_idf))
        return sorted(hits, key=lambda hit: -hit.score)[:3]


class _Sparse:
    """In place of fastembed's BM25 encoder, which needs an older `tokenizers` than we do."""

    def embed(self, texts: list[str]):
        for text in texts:
            counts = Counter(map(words.number, _stems(text)))
            damping = 1.2 * (0.25 + 0.75 * counts.total() / 60)
            values = [2.2 * count / (count + damping) for count in counts.values()]
            yield SimpleNamespace(indices=np.array(list(counts)), values=np.array(values))


class Mem0:
    """Local, with our encoder and its hybrid search, and without extraction by a language model."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": self._folder.name}
        from mem0 import Memory
        from mem0.embeddings.base import EmbeddingBase

        class SameEncoder(EmbeddingBase):
            def embed(self, text, memory_action=None):
                return bench.shared_encoder().encode(text).tolist()

        unused = {"provider": "openai", "config": {"api_key": "never called"}}
        store = {"path": f"{self._folder.name}/qdrant", "embedding_model_dims": 384}
        self._memory = Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": ":memory:",
            }
        )
        self._memory.embedding_model = SameEncoder()
        self._memory.vector_store._bm25_encoder = _Sparse()

    def add(self, turn: dict) -> None:
        about = {"turn": turn["id"], "sitting": turn["session"]}
        for text in chunks(turn):
            self._memory.add(text, user_id="dev", metadata=about, infer=False)

    def rank(self, prompt: str, session: str) -> list[Hit]:
        filters = {"user_id": "dev", "sitting": {"ne": session}}
        found = self._memory.search(prompt, filters=filters, top_k=_RESULTS)["results"]
        return [Hit(each["metadata"]["turn"], each["memory"], each["score"]) for each in found]


PEERS = {"Plain ranking": Plain, "BM25": Bm25, "Mem0, extraction off": Mem0}


def by_project(kind: type[Peer], history: list[dict]) -> dict[str, Peer]:
    filled = {project: kind() for project in {turn["project"] for turn in history}}
    for turn in history:
        filled[turn["project"]].add(turn)
    return filled


def injected(hits: list[Hit], threshold: float, shown: set[str]) -> str:
    """What passes the threshold and is not `shown` yet, within Afterword's default budget."""
    texts, room = [], Settings().prompt_budget
    for hit in hits:
        if hit.score < threshold or (room := room - len(hit.text) - 1) < 0:
            break
        if hit.text not in shown:
            shown.add(hit.text)
            texts.append(hit.text)
    return "\n".join(texts)
