"""Gets a model from Hugging Face or a folder, and keeps what is needed to run it in the data folder."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from inkseek.errors import BadInput, Unavailable
from inkseek.settings import DEFAULT_MODEL

DEFAULT_REVISION = "d0638e6c9b1f30388df3fd3187951b547c422883"
MOST_TOKENS = 512  # a passage has fewer, and the cost of attention grows with their square
ONNX_FILES = ("onnx/model.onnx", "model.onnx")


class Usage(Struct):
    """How a model expects to be used, as its sentence-transformers files say."""

    most_tokens: int
    first_token: bool  # whether a text's vector is its first token's, and not the mean of them all
    query_prompt: str
    passage_prompt: str


def folder_of(data: Path, model: str) -> Path:
    return data / "models" / hashlib.sha256(model.encode()).hexdigest()[:12]


def install(data: Path, model: str) -> None:
    """The folder appears whole or not at all. Run it in a child process: it needs much memory, once."""
    target = folder_of(data, model)
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    local = data / Path(model).expanduser()
    source = local if local.is_dir() else _download(model)
    try:
        usage = _usage(source)
        shutil.copyfile(source / "tokenizer.json", partial / "tokenizer.json")
        if _is_modernbert(source) and (source / "model.safetensors").exists():
            from inkseek.semantic.model.modernbert import convert

            convert(source, partial, usage.most_tokens)
        else:
            ready = next((name for name in ONNX_FILES if (source / name).exists()), ONNX_FILES[0])
            shutil.copyfile(source / ready, partial / "model.onnx")
    except FileNotFoundError as error:
        name = Path(error.filename).relative_to(source)
        raise BadInput(f"The model {model} has no {name}. Choose another embedding_model.") from None
    (partial / "usage.json").write_bytes(msgspec.json.encode(usage))
    partial.rename(target)


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RevisionNotFoundError

    name, _, revision = model.partition("@")

    def fetch(revision: str) -> Path:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=["*.json"]))
        weights = ["model.safetensors"] if _is_modernbert(folder) else list(ONNX_FILES)
        return Path(snapshot_download(name, revision=revision, allow_patterns=weights))

    try:
        try:
            return fetch(revision or (DEFAULT_REVISION if name == DEFAULT_MODEL else "main"))
        except RevisionNotFoundError:
            if revision:
                raise
            return fetch("main")  # a mirror may keep only the latest
    except Exception as error:  # the hub's client raises those of several libraries
        cause = str(error).strip().partition("\n")[0]
        raise Unavailable(f"{model} is no folder, and Hugging Face did not give it: {cause}") from None


def _is_modernbert(folder: Path) -> bool:
    return bool(_read(folder, "config.json").get("model_type") == "modernbert")


def _usage(folder: Path) -> Usage:
    prompts = _read(folder, "config_sentence_transformers.json").get("prompts", {})
    return Usage(
        min(_read(folder, "sentence_bert_config.json").get("max_seq_length") or MOST_TOKENS, MOST_TOKENS),
        _read(folder, "1_Pooling/config.json").get("pooling_mode_cls_token", False),
        prompts.get("query", ""),
        prompts.get("document") or prompts.get("passage", ""),
    )


def _read(folder: Path, name: str) -> dict[str, Any]:
    return json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}
