"""Text as vectors: one for the whole, and one for each token."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from afterword.errors import AfterwordError
from afterword.search import words
from afterword.search.model import ModelFiles
from afterword.search.shard import Floats

_MOST_TOKENS = 160


class Encoding(NamedTuple):
    vector: Floats
    tokens: Floats  # Of unit length, for the words that carry meaning.
    words: NDArray[np.int64]  # Which word each of those came from.

    def packed(self, heading_words: int) -> tuple[bytes, bytes]:
        """The vector in 8 bits a dimension; the tokens in one, after how many are the heading's."""
        vector = np.round(self.vector * (127 / np.abs(self.vector).max())).astype(np.int8)
        heading = bytes([int((self.words < heading_words).sum())])
        return vector.tobytes(), heading + np.packbits(self.tokens > 0, axis=1).tobytes()


class Encoder:
    """Encodes one text at a time: a quantised model's result would depend on its batch."""

    def __init__(self, files: ModelFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
        except ImportError as error:
            raise AfterwordError("onnxruntime has no build for this platform.") from error
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._graph = onnxruntime.InferenceSession(
            str(files.graph), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {node.name for node in self._graph.get_inputs()}
        self._output = [self._graph.get_outputs()[0].name]
        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._opening, self._closing = self._tokenizer.encode("").ids

    def encode(self, text: Sequence[str]) -> Encoding:
        """`text` is split into words already, so that each token can be traced to its word."""
        ids, sources = [self._opening], [-1]
        for at, word in enumerate(text):
            pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
            ids += pieces
            sources += [at if words.word_terms(word) else -1] * len(pieces)
            if len(ids) >= _MOST_TOKENS:
                break
        row = np.array([[*ids[:_MOST_TOKENS], self._closing]], np.int64)
        feed = {
            "input_ids": row,
            "attention_mask": np.ones_like(row),
            "token_type_ids": np.zeros_like(row),
        }
        states = self._graph.run(self._output, {name: feed[name] for name in self._inputs})[0][0]
        origin = np.array(sources[:_MOST_TOKENS])
        kept = np.flatnonzero(origin >= 0)
        return Encoding(_unit(states.mean(axis=0)), _unit(states[kept]), origin[kept])


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
