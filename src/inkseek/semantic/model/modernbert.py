"""Writes a ModernBERT model's weights as a small ONNX graph, so that it runs without PyTorch.

The graph takes one text's token embeddings. Their table is most of the model, and stays a mapped file.
"""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16, in which the weights may be stored.
import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

# Weights are rounded to 8 bits, with a scale for each block. That keeps a cosine of 0.999 with the full
# model, where one scale for a whole matrix keeps 0.94.
BLOCK = 128
INT8_ARITHMETIC = 4  # ONNX Runtime's `accuracy_level`
ROWS_AT_ONCE = 10_000


def convert(source: Path, target: Path, most_tokens: int) -> None:
    """Write `model.onnx` and `tokens.npy`."""
    config = json.loads((source / "config.json").read_bytes())
    with safe_open(source / "model.safetensors", "np") as weights:
        (target / "model.onnx").write_bytes(_Graph(config, weights, most_tokens).build().SerializeToString())
        table = weights.get_slice("embeddings.tok_embeddings.weight")
        shape = tuple(table.get_shape())
        tokens = np.lib.format.open_memmap(target / "tokens.npy", "w+", np.float16, shape)
        for start in range(0, len(tokens), ROWS_AT_ONCE):
            end = min(start + ROWS_AT_ONCE, len(tokens))
            tokens[start:end] = table[start:end]
        tokens.flush()


class _Graph:
    def __init__(self, config: dict[str, Any], weights: Any, most_tokens: int) -> None:
        self._config = config
        self._weights = weights
        self._most_tokens = most_tokens
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> ModelProto:
        config = self._config
        count = self._node("Shape", "embeddings", start=1, end=2)
        positions = self._node("Range", self._constant(0), self._node("Squeeze", count), self._constant(1))
        self._row = self._node("Unsqueeze", positions, self._constant([0]))
        column = self._node("Unsqueeze", positions, self._constant([1]))
        apart = self._node("Abs", self._node("Sub", self._row, column))
        near = self._node("LessOrEqual", apart, self._constant(config["local_attention"] // 2))
        # Most layers look only at nearby tokens, and each kind has its own rotation.
        local = self._rotation(config["local_rope_theta"]), [near]
        overall: tuple[list[str], list[str]] = self._rotation(config["global_rope_theta"]), []

        state = self._norm("embeddings", "embeddings.norm")
        for number in range(config["num_hidden_layers"]):
            layer = f"layers.{number}"
            normed = self._norm(state, f"{layer}.attn_norm") if number else state
            reach = local if number % config["global_attn_every_n_layers"] else overall
            state = self._node("Add", state, self._attention(normed, layer, *reach))
            state = self._node("Add", state, self._gated(self._norm(state, f"{layer}.mlp_norm"), layer))

        shape: list[int | str] = [1, "tokens", config["hidden_size"]]
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
            for name in ("embeddings", self._norm(state, "final_norm"))
        ]
        graph = helper.make_graph(self._nodes, "modernbert", ends[0], ends[1], self._constants)
        operators = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=11)

    def _attention(self, state: str, layer: str, rotation: list[str], mask: list[str]) -> str:
        heads = self._config["num_attention_heads"]
        query, key, value = self._linear(state, f"{layer}.attn.Wqkv", parts=3)
        query, key = (
            self._node("RotaryEmbedding", each, *rotation, self._row, num_heads=heads)
            for each in (query, key)
        )
        mixed = self._node("Attention", query, key, value, *mask, q_num_heads=heads, kv_num_heads=heads)
        return self._linear(mixed, f"{layer}.attn.Wo")[0]

    def _gated(self, state: str, layer: str) -> str:
        signal, gate = self._linear(state, f"{layer}.mlp.Wi", parts=2)
        if self._config["hidden_activation"] == "silu":
            active = self._node("Mul", signal, self._node("Sigmoid", signal))
        else:
            active = self._node("Gelu", signal)
        return self._linear(self._node("Mul", active, gate), f"{layer}.mlp.Wo")[0]

    def _rotation(self, theta: float) -> list[str]:
        width = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(self._most_tokens), theta ** (-np.arange(0, width, 2) / width))
        return [self._constant(each(angles).astype(np.float32)) for each in (np.cos, np.sin)]

    def _norm(self, state: str, name: str) -> str:
        scale = self._constant(self._weight(name))
        return self._node("LayerNormalization", state, scale, epsilon=self._config["norm_eps"])

    def _linear(self, state: str, name: str, parts: int = 1) -> list[str]:
        """One matrix may hold several, whose products are wanted apart."""
        products = []
        for weight in np.split(self._weight(name), parts):
            blocks = weight.reshape(len(weight), -1, BLOCK)
            scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
            rounded = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
            inputs = state, self._constant(rounded), self._constant(scales)
            shape = {"N": weight.shape[0], "K": weight.shape[1], "bits": 8, "block_size": BLOCK}
            products.append(
                self._node(
                    "MatMulNBits", *inputs, domain="com.microsoft", accuracy_level=INT8_ARITHMETIC, **shape
                )
            )
        return products

    def _weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._weights.get_tensor(f"{name}.weight"), np.float32)

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
