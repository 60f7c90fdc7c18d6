"""Removes where a picture or film was taken, without decoding it.

The data is overwritten in place. No offset moves, so the same code serves JPEG, WebP, AVIF, HEIC, TIFF
and MP4, and also the second picture or short film that a phone hides inside a photo. A file that names
no place stays the same, byte for byte.
"""

import re
import struct
import zlib
from contextlib import suppress

EXIF_HEADER = re.compile(rb"II\*\x00|MM\x00\*")
GPS_DIRECTORY = 0x8825
ENTRY_BYTES = 12
VALUE_BYTES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}  # by Exif type; the others take one
MOST_ENTRIES = 200
MOST_EXIF_BLOCKS = 1000

XMP_PLACE = rb":(?:G[Pp][Ss]\w{0,30}|City|State|Country\w{0,4}|Location|Sublocation|ProvinceState)"
XMP_VALUE = re.compile(XMP_PLACE + rb"""(?:=["']|>)([^"'<\xff]{1,200})""")
ISO_6709 = re.compile(rb"[+-](\d\d\.\d{2,12}[+-]\d{3}\.\d{2,12}[\d.+-]{0,16})/")
IPTC_BLOCK = re.compile(rb"8BIM\x04\x04\x00\x00(....)", re.DOTALL)
IPTC_PLACES = {90, 92, 95, 100, 101}  # city, district, province, country

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PACKED_METADATA = re.compile(rb"Raw profile type |XML:com.adobe.xmp\x00\x01|zTXtXML:")


def without_location(data: bytes) -> bytes:
    return _clean_png(data) if data.startswith(PNG_SIGNATURE) else _blank(data)


def _blank(data: bytes) -> bytes:
    clean = bytearray(data)
    for header, _ in zip(EXIF_HEADER.finditer(data), range(MOST_EXIF_BLOCKS), strict=False):
        with suppress(struct.error):  # four bytes of pixels that only look like a header
            _remove_gps(clean, header.start())
    for pattern, filler in ((XMP_VALUE, b" "), (ISO_6709, b"0")):
        for found in pattern.finditer(data):
            clean[found.start(1) : found.end(1)] = filler * len(found[1])
    if block := IPTC_BLOCK.search(data):
        _blank_iptc(clean, block.end(), min(block.end() + int.from_bytes(block[1]), len(data)))
    return data if clean == data else bytes(clean)


def _remove_gps(data: bytearray, base: int) -> None:
    order = "<" if data[base] == ord("I") else ">"

    def entries(directory: int) -> list[tuple[int, ...]]:
        (count,) = struct.unpack_from(order + "H", data, directory)
        starts = range(directory + 2, directory + 2 + ENTRY_BYTES * min(count, MOST_ENTRIES), ENTRY_BYTES)
        return [(start, *struct.unpack_from(order + "HHII", data, start)) for start in starts]

    def erase(start: int, length: int) -> None:
        if start + length <= len(data):
            data[start : start + length] = bytes(length)

    main = base + struct.unpack_from(order + "I", data, base + 4)[0]
    for start, tag, _, count, offset in entries(main):
        if tag == GPS_DIRECTORY and count == 1:
            place = entries(base + offset)
            for _, _, type, values, at in place:
                if 4 < (length := values * VALUE_BYTES.get(type, 1)) < 1024:
                    erase(base + at, length)
            erase(base + offset, 2 + ENTRY_BYTES * len(place))
            # Close the gap in the main directory, which ends with a four-byte link to the next.
            (total,) = struct.unpack_from(order + "H", data, main)
            end = min(main + 2 + ENTRY_BYTES * total + 4, len(data))
            data[start:end] = data[start + ENTRY_BYTES : end] + bytes(ENTRY_BYTES)
            struct.pack_into(order + "H", data, main, total - 1)
            return


def _blank_iptc(data: bytearray, at: int, end: int) -> None:
    while at + 5 <= end and data[at] == 0x1C:
        _, record, dataset, length = struct.unpack_from(">BBBH", data, at)
        at += 5 + length
        if record == 2 and dataset in IPTC_PLACES and at <= end:
            data[at - length : at] = b" " * length


def _clean_png(data: bytes) -> bytes:
    """PNG's chunks have checksums, and may hold their metadata compressed or in hexadecimal."""
    clean = bytearray()
    at, copied = len(PNG_SIGNATURE), 0
    while at + 12 <= len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if data[at + 4 : at + 8] in (b"eXIf", b"iTXt", b"tEXt", b"zTXt"):
            chunk = data[at + 4 : end - 4]
            blanked = b"" if PACKED_METADATA.search(chunk, 0, 30) else _blank(chunk)
            if blanked != chunk:
                clean += data[copied:at]
                clean += blanked and data[at : at + 4] + blanked + zlib.crc32(blanked).to_bytes(4)
                copied = end
        at = end
    return bytes(clean + data[copied:]) if copied else data
