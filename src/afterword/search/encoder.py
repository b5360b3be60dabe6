"""Text as a vector."""

import os

import numpy as np

from afterword.errors import AfterwordError
from afterword.search.model import ModelFiles
from afterword.search.shard import Floats
from afterword.text import words

_MOST_TOKENS = 160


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

    def encode(self, text: str) -> Floats:
        """The mean of the first tokens' vectors, at unit length."""
        ids = [self._opening]
        for word in words.split(text):
            ids += self._tokenizer.encode(word, add_special_tokens=False).ids
            if len(ids) >= _MOST_TOKENS:
                break
        row = np.array([[*ids[:_MOST_TOKENS], self._closing]], np.int64)
        feed = {
            "input_ids": row,
            "attention_mask": np.ones_like(row),
            "token_type_ids": np.zeros_like(row),
        }
        states = self._graph.run(self._output, {name: feed[name] for name in self._inputs})[0][0]
        vector: Floats = states.mean(axis=0)
        return vector / float(np.linalg.norm(vector))


def packed(vector: Floats) -> bytes:
    """In 8 bits a dimension, as the vault stores it."""
    return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8))
