"""A gzip body joined from parts that were compressed beforehand.

A deflate stream that ends in a sync flush ends on a byte, so another can follow it. Only the checksum in
the gzip trailer has to be worked out for each body, and it can carry on from that of the parts before.
"""

import struct
import zlib

GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
LAST_BLOCK = b"\x03\0"
WINDOW_BYTES = 32 * 1024

trailer = struct.Struct("<II").pack  # of the checksum and the size of the whole text


def fragment(text: bytes, *, after: bytes = b"") -> bytes:
    """Compress a part. One that always comes `after` the same text may refer back to it, and is smaller."""
    compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS, zdict=after[-WINDOW_BYTES:])
    return compressor.compress(text) + compressor.flush(zlib.Z_SYNC_FLUSH)


def inflate(body: bytes) -> bytes:
    """The text of a gzip body, or of its first parts."""
    return zlib.decompressobj(wbits=16 + zlib.MAX_WBITS).decompress(body)
