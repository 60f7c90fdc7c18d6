"""The models that this process has loaded: one, or two while vectors are rebuilt for a new one."""

import threading
from functools import lru_cache
from pathlib import Path

from inkseek.errors import Unavailable
from inkseek.processes import Job
from inkseek.semantic.model.encoder import Encoder
from inkseek.semantic.model.files import folder_of, install

REMEMBERED_QUERIES = 256  # the next page, or a wider look under a filter, asks for the same again


class Models:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._loading = threading.Lock()
        self._encoders: dict[str, Encoder] = {}
        self.query = lru_cache(REMEMBERED_QUERIES)(lambda model, text: self.get(model).query(text))

    def install(self, model: str) -> None:
        if not folder_of(self._data, model).exists():
            job = Job(install, self._data, model)
            try:
                job.outcome.result()
            finally:
                job.stop()

    def get(self, model: str) -> Encoder:
        if model not in self._encoders:
            with self._loading:
                if model not in self._encoders:
                    self._encoders[model] = self._load(model)
        return self._encoders[model]

    def keep_only(self, model: str) -> None:
        self._encoders = {model: self.get(model)}

    def _load(self, model: str) -> Encoder:
        folder = folder_of(self._data, model)
        if not folder.exists():
            raise Unavailable(f"The model {model} is not on this node yet.")
        try:
            return Encoder(folder)
        except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no other class
            raise Unavailable(f"Cannot load {model}. Delete {folder} to get it afresh: {error}") from None
