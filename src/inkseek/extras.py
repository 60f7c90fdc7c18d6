"""Checks for the libraries that a plain install leaves out."""

from importlib.util import find_spec

from inkseek.errors import BadInput
from inkseek.messages import Message

SEMANTIC = (
    "huggingface_hub",
    "ml_dtypes",
    "onnx",
    "onnxruntime",
    "pgvector",
    "safetensors",
    "tokenizers",
    "numkong",
)


def require_semantic() -> None:
    if not all(map(find_spec, SEMANTIC)):
        raise BadInput(Message('To search by meaning, run: pip install "inkseek[semantic]"'))
