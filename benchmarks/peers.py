"""What Afterword is compared with. Each ranks a project's history for a prompt."""

import os
import re
import tempfile
from collections.abc import Callable

from afterword.search import words
from afterword.settings import Settings
from benchmarks import bench

# From a project and a prompt to texts with their scores, best first.
Ranker = Callable[[str, str], list[tuple[str, float]]]

MEM0_THRESHOLD = 0.1


def whole(turn: dict) -> str:
    """Peers do better with whole turns than with single messages or paragraphs."""
    tools = [f"$ {tool['command']}\n{tool['output']}" for tool in turn["tools"]]
    return "\n".join(filter(None, [turn["prompt"], turn["answer"], *tools]))


def bm25(history: list[dict]) -> Ranker:
    """Without stop words."""
    from rank_bm25 import BM25Okapi

    def split(text: str) -> list[str]:
        return [word for word in re.findall(r"\w+", text.lower()) if word not in words.STOP_WORDS]

    texts: dict[str, list[str]] = {}
    for turn in history:
        texts.setdefault(turn["project"], []).append(whole(turn))
    indexes = {project: BM25Okapi([split(t) for t in each]) for project, each in texts.items()}

    def rank(project: str, prompt: str) -> list[tuple[str, float]]:
        scored = zip(texts[project], indexes[project].get_scores(split(prompt)), strict=True)
        return sorted((pair for pair in scored if pair[1] > 0), key=lambda pair: -pair[1])[:20]

    return rank


def mem0(history: list[dict]) -> Ranker:
    """Local, without its language model, and with the encoder that Afterword uses."""
    folder = tempfile.TemporaryDirectory()
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder.name}
    from mem0 import Memory
    from mem0.embeddings.base import EmbeddingBase

    class SameEncoder(EmbeddingBase):
        def embed(self, text, memory_action=None):
            return bench.shared_encoder().encode(words.split(text)).vector.tolist()

    unused = {"provider": "openai", "config": {"api_key": "never called"}}
    store = {"path": f"{folder.name}/qdrant", "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": ":memory:",
        }
    )
    memory.embedding_model, memory.folder = SameEncoder(), folder
    for turn in history:
        memory.add(whole(turn), user_id=turn["project"], infer=False)

    def rank(project: str, prompt: str) -> list[tuple[str, float]]:
        found = memory.search(prompt, filters={"user_id": project}, threshold=MEM0_THRESHOLD)
        return [(result["memory"], result["score"]) for result in found["results"]]

    return rank


def injected(ranked: list[tuple[str, float]], threshold: float) -> str:
    """What passes the threshold, within Afterword's default budget."""
    passing = (text for text, score in ranked if score >= threshold)
    return "\n".join(passing)[: Settings().prompt_budget]
