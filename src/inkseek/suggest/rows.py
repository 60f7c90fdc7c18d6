"""A document as the index keeps it. Its row says which members it has, so they can be removed exactly."""

from hashlib import blake2b

import msgspec
from msgspec import Raw, Struct

from inkseek.schema.coercion import to_text, typed_values
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.paths import values
from inkseek.suggest.entries import END, PINYIN, SPELT, Entry, encode, order
from inkseek.suggest.keys import KEY_BYTES, Cut, written_keys
from inkseek.suggest.spelling import add_pinyin
from inkseek.suggest.tags import Facets, tag, tag_prefix

SHORT_TEXT = 60  # an entry holds a text of so many characters, and only the digest of a longer one
REACH = 1000  # a text is matched within so many characters from its start


class Text(Struct, array_like=True, gc=False):
    text: str
    syllables: str
    keys: list[tuple[bytes, int, int, int]]  # see keys.Keys


class Row(Struct, array_like=True, gc=False):
    texts: list[Text]
    weight: int | float
    facets: bytes
    tags: list[bytes]  # the prefixes of the filter values that are no facets
    packed_source: Raw

    @property
    def source(self) -> Source:
        source: Source = msgspec.json.decode(msgspec.msgpack.decode(self.packed_source))
        return source

    def members(self, id: str) -> list[bytes]:
        name = id.encode()
        return self.key_members(id) + [prefix + name for prefix in self.tags]

    def key_members(self, id: str, prefix: bytes = b"") -> list[bytes]:
        weight, plain = self.weight, self.facets
        rank, spelt = order(weight), SPELT + plain
        members = []
        for text in self.texts:
            label, syllables = stand_in(text.text), text.syllables
            for key, start, whole, usual in text.keys:
                if not prefix or (key + END).startswith(prefix):
                    facets, own = (spelt, syllables) if usual >= PINYIN else (plain, "")
                    members.append(
                        key + END + encode(Entry(whole, rank, label, id, weight, start, facets, own, usual))
                    )
        return members


decode_row = msgspec.msgpack.Decoder(Row).decode


def row_name(id: str) -> bytes:
    return b"d" + id.encode()


def stand_in(text: str) -> str | int:
    if len(text) <= SHORT_TEXT:
        return text
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


class Analyser:
    """Makes rows, and gathers the words in them."""

    def __init__(self, definition: Definition, facets: Facets) -> None:
        self._fields, self._settings, self._facets = definition.fields, definition.settings, facets
        self._pinyin = definition.settings.pinyin or "pinyin"
        self._left_out = "body" if definition.uid == ARTICLES else None  # it would be most of the index
        self.words: set[str] = set()

    def row(self, source: Source) -> Row | None:
        """None if the document has nothing to suggest."""
        if not (texts := self._texts(source)):
            return None
        if self._left_out:
            source = {name: value for name, value in source.items() if name != self._left_out}
        typed = typed_values(self._fields, source)
        facets, tags = b"", set()
        for field, found in typed.items():
            for name in {tag(field, value) for value in found}:
                if facet := self._facets.assign(field, name):
                    facets += facet
                else:
                    tags.add(tag_prefix(name))
        weights = [value for value in typed.get(self._settings.weight or "", ()) if type(value) is not str]
        weight = max(weights, default=0) + 0  # adding turns True into 1
        return Row(texts, weight, bytes(sorted(facets)), list(tags), Raw(encode(msgspec.json.encode(source))))

    def _texts(self, source: Source) -> list[Text]:
        texts: dict[str, Text] = {}
        for field in self._settings.suggest:
            main = field == self._settings.suggest[0]
            senses = not main or isinstance(source.get(field), list)
            for text in map(to_text, values(source, field)):
                if text not in texts and (found := self._text(text, source, main=main, senses=senses)).keys:
                    texts[text] = found
        return list(texts.values())

    def _text(self, text: str, source: Source, *, main: bool, senses: bool) -> Text:
        cut = Cut(text[:REACH])
        keys = written_keys(cut, main=main, senses=senses)
        self.words.update(unit[:-1] for unit in cut.units if len(unit) > 1)
        syllables = ""
        if not cut.folded.isascii() and any(len(unit) == 1 for unit in cut.units):
            own = [value for value in values(source, self._pinyin) if isinstance(value, str)]
            syllables = add_pinyin(keys, cut, own if len(text) <= SHORT_TEXT else (), main=main)
        encoded: dict[bytes, tuple[bytes, int, int, int]] = {}
        for key, (start, whole, usual) in keys.items():
            data = key.encode()[:KEY_BYTES]
            encoded.setdefault(data, (data, start, whole if len(data) < KEY_BYTES else usual, usual))
        return Text(text, syllables, list(encoded.values()))
