"""Turns a text into a vector of length 1."""

from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from inkseek.semantic.model.files import Usage

Vector = NDArray[np.float16]

QUERY_TOKENS = 64  # some fifty words. It bounds what one search can cost.
GIBBERISH = (
    "kqzv",
    "wjfhs dkx",
    "mbrpt ygqo",
    "zxn vuql fhw",
    "odkwpzmeh",
    "tqy bjjr",
    "lfgxc a nwuv",
    "hvmk sozdq",
)
# An average of gibberish is a little nearer to any text than one passage is. With the default model, most
# good answers to one word fall short of it by up to 0.02, and the best answers to nonsense by 0.04 or more.
LENIENCE = 0.025


class Encoder:
    """Several threads may use it at once. Each text takes one core."""

    def __init__(self, folder: Path) -> None:
        self._usage = msgspec.json.decode((folder / "usage.json").read_bytes(), type=Usage)
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for each length of text
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._table = np.load(folder / "tokens.npy", mmap_mode="r") if "embeddings" in self._inputs else None
        self._gibberish = normalised(np.mean(list(map(self.passage, GIBBERISH)), axis=0, dtype=np.float32))
        self.dimensions = len(self._gibberish)

    def query(self, text: str) -> tuple[Vector, float]:
        """Its vector, and the least cosine that shows a passage to have anything to do with it.

        Cosines differ too much between models and queries for a fixed floor. But a passage that is no nearer
        than random letters are is no answer, and nothing is nearer to nonsense than other nonsense.
        """
        vector = self._encode(self._usage.query_prompt + text, QUERY_TOKENS)
        return vector, float(vector.astype(np.float32) @ self._gibberish) - LENIENCE

    def passage(self, text: str) -> Vector:
        return self._encode(self._usage.passage_prompt + text, self._usage.most_tokens)

    def _encode(self, text: str, most_tokens: int) -> Vector:
        # With `encode_special_tokens`, a text that spells out one of the model's markers stays text.
        cut = Truncation(most_tokens)
        ids = np.array(
            [self._tokenizer.encode(text, encode_special_tokens=True, truncation=cut, padding=None).ids]
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        if self._table is not None:
            given["embeddings"] = self._table[ids].astype(np.float32)
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return normalised(tokens[0] if self._usage.first_token else tokens.mean(axis=0))


def normalised(vector: NDArray[np.float32]) -> Vector:
    return np.asarray(vector / np.linalg.norm(vector), np.float16)
