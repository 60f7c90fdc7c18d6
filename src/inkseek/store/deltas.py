"""Stores a text as its difference from a similar one: Zstandard, with that one as the dictionary."""

from typing import TYPE_CHECKING

from inkseek import limits

if TYPE_CHECKING:
    from zstandard import ZstdCompressionDict

# Matches must reach back over the whole base, which may be as large as a document.
WINDOW_LOG = (2 * limits.DOCUMENT_BYTES).bit_length()


def encode(text: bytes, base: bytes = b"") -> bytes:
    from zstandard import ZstdCompressionParameters, ZstdCompressor

    parameters = ZstdCompressionParameters(
        window_log=WINDOW_LOG, hash_log=max(len(base).bit_length() - 2, 12)
    )
    return ZstdCompressor(dict_data=_dictionary(base), compression_params=parameters).compress(text)


def decode(delta: bytes, base: bytes = b"") -> bytes:
    from zstandard import ZstdDecompressor

    return ZstdDecompressor(dict_data=_dictionary(base)).decompress(delta)


def _dictionary(base: bytes) -> "ZstdCompressionDict":
    from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict

    return ZstdCompressionDict(base, dict_type=DICT_TYPE_RAWCONTENT)
