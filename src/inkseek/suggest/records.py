"""A document as the index keeps it. Its row says which members it has, so they can be removed exactly."""

from collections.abc import Sequence
from hashlib import blake2b
from math import inf

import msgspec
from msgspec import Struct

from inkseek.schema.coercion import LONGS, coerce_all, to_text
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.paths import Scalar, covers, flatten
from inkseek.suggest.entries import END, EQUIVALENT, EXACT, PINYIN, PREFIX, SPELT, Entry, encode, order
from inkseek.suggest.filter_values import KEYLESS, Tagger
from inkseek.suggest.pinyin_keys import add_pinyin
from inkseek.suggest.text_keys import KEY_BYTES, Keys, SplitText, written_keys
from inkseek.text.pinyin.own_readings import own_readings

SHORT_TEXT = 60  # an entry holds a text of so many characters, and only the digest of a longer one
REACH = 1000  # a text is matched within so many characters from its start


class Text(Struct, array_like=True, gc=False):
    text: str
    syllables: str
    keys: Keys


class Record(Struct, array_like=True, gc=False):
    texts: list[Text]
    weight: int | float
    facets: bytes
    listings: list[bytes]  # of its filter values that are no facets
    json: bytes

    @property
    def source(self) -> Source:
        source: Source = msgspec.json.decode(self.json)
        return source

    def has_key(self, prefix: bytes) -> bool:
        return any(key.encode().startswith(prefix) for text in self.texts for key in text.keys)

    def members(self, id: str) -> set[bytes]:
        members, name = set(self.key_members(id)), id.encode()  # cut keys can repeat
        for listing in self.listings:
            members.add(listing + name)
        return members

    def key_members(self, id: str) -> list[bytes]:
        members = []
        entry = Entry(0, order(self.weight), "", id, self.weight, 0, b"", "", 0)  # filled in for each key
        written, spelt = self.facets, SPELT + self.facets
        for text in self.texts:
            entry.text, entry.syllables = text_or_digest(text.text), text.syllables
            for key, (entry.start, entry.group, entry.usual_group) in text.keys.items():
                entry.facets = spelt if entry.usual_group >= PINYIN else written
                if len(data := key.encode()) >= KEY_BYTES:
                    data, entry.group = data[:KEY_BYTES], entry.usual_group
                members.append(data + END + encode(entry))
        return members


decode_record = msgspec.msgpack.Decoder(Record).decode


def record_name(id: str) -> bytes:
    return b"d" + id.encode()


def text_or_digest(text: str) -> str | int:
    if len(text) <= SHORT_TEXT:
        return text
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


class Analyser:
    """Makes rows, and gathers the words in them."""

    def __init__(self, definition: Definition, tagger: Tagger) -> None:
        settings = definition.settings
        self._suggest, self._weight = settings.suggest, settings.weight or ""
        self._definition = definition
        self._pinyin = settings.pinyin or ("" if covers(settings.hidden, "pinyin") else "pinyin")
        self._left_out = "body" if definition.uid == ARTICLES else None  # it would be most of the index
        self._tagger = tagger
        self.words: dict[str, float] = {}  # with the weight of the heaviest document

    def row(self, source: Source) -> Record | None:
        """None if the document has nothing to suggest."""
        if self._left_out:
            source = {name: value for name, value in source.items() if name != self._left_out}
        flat = flatten(source)
        weight = weight_of(self._definition, flat.get(self._weight, []))
        texts: dict[str, Text] = {}
        main, keyless = True, False
        for field in self._suggest:
            senses = not main or type(source.get(field)) is list
            for value in flat.get(field, ()):
                text = value if type(value) is str else to_text(value)
                if text not in texts:
                    texts[text], words = _analyse(text, flat.get(self._pinyin, ()), main, senses)
                    keyless = keyless or not texts[text].keys
                    for word in words:
                        if self.words.get(word, -inf) < weight:
                            self.words[word] = weight
            main = False
        if not texts:
            return None
        facets, listings = self._tagger.tag(flat)
        if keyless:
            listings.append(KEYLESS)
        return Record(list(texts.values()), weight, facets, listings, msgspec.json.encode(source))


def weight_of(definition: Definition, found: list[Scalar]) -> int | float:
    """From the values of the weight field. A list weighs as its greatest, and a date as its milliseconds."""
    if len(found) == 1 and type(found[0]) is int and found[0] in LONGS:
        return found[0]
    kind = definition.fields.get(definition.settings.weight or "", "double")
    numbers = coerce_all(kind if kind in ("date", "boolean") else "double", found)
    return max(numbers, default=0) + 0  # adding turns True into 1


def whole_key(text: str) -> bytes:
    """A key of every document that suggests this text, with its END. Empty if the text has none."""
    keys = _analyse(text, (), main=False, senses=False)[0].keys
    return next((key.encode()[:KEY_BYTES] + END for key in keys), b"")


def _analyse(text: str, readings: Sequence[Scalar], main: bool, senses: bool) -> tuple[Text, list[str]]:
    """A text's keys, and its words."""
    if len(text) < KEY_BYTES and text.isascii() and text.isalnum():  # one word, as in most word lists
        word = text.lower()
        return Text(text, "", {word: (0, EXACT if main else EQUIVALENT, PREFIX)}), [word]
    cut = SplitText(text[:REACH])
    keys = written_keys(cut, main=main, has_senses=senses)
    words = [unit[:-1] for unit in cut.units if len(unit) > 1]
    if len(words) == len(cut.units):
        return Text(text, "", keys), words
    own = own_readings(text, readings)
    return Text(text, add_pinyin(keys, cut, own, main=main), keys), words
