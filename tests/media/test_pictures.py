from io import BytesIO

import pytest
from PIL import Image, ImageChops, PngImagePlugin

from inkseek import limits
from inkseek.errors import BadInput, TooLarge
from inkseek.markup import render
from inkseek.media import thumbnail_url

GPS, ORIENTATION, MAKE = 0x8825, 0x0112, 0x010F
XMP = b'<x:xmpmeta><rdf:Description exif:GPSLatitude="31,14.4N"><photoshop:City>Suzhou</photoshop:City>'


def picture(format="JPEG", size=(64, 48), mode="RGB", **options):
    output = BytesIO()
    Image.linear_gradient("L").resize(size).convert(mode).save(output, format, **options)
    return output.getvalue()


def located(endian="<"):
    exif = Image.Exif()
    exif.endian = endian
    exif[ORIENTATION], exif[MAKE], exif[0x9C9B] = 6, "Camera", b"after the pointer"
    exif[GPS] = {1: "N", 2: (31.0, 14.0, 24.0), 18: "Secret garden"}
    return exif.tobytes()


@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_location_is_removed_and_nothing_else(app, format, endian):
    original = picture(format, exif=located(endian))
    assert b"Secret garden" in original

    file = app.media.upload(f"photo.{format}", original)
    stored = app.media.read(file)

    before, after = Image.open(BytesIO(original)), Image.open(BytesIO(stored))
    assert b"Secret garden" not in stored
    assert dict(after.getexif()) == {tag: value for tag, value in before.getexif().items() if tag != GPS}
    assert not ImageChops.difference(before.convert("RGB"), after.convert("RGB")).getbbox()
    assert (file.width, file.height) == (48, 64)
    assert app.media.add(file.name, stored).url == file.url


def test_location_is_removed_from_text_metadata_and_films(app):
    packed = PngImagePlugin.PngInfo()
    packed.add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=True)
    png = app.media.read(app.media.upload("a.png", picture("PNG", pnginfo=packed)))
    assert "XML:com.adobe.xmp" not in Image.open(BytesIO(png)).info

    jpeg = app.media.read(app.media.upload("a.jpg", picture(xmp=XMP)))
    assert b"Suzhou" not in jpeg
    assert b"31,14" not in jpeg

    film = app.media.upload("a.mov", b"....\xa9xyz\x00\x12\x15\xc7+31.2304+121.4737/....")
    assert b"121.47" not in app.media.read(film)


def test_a_file_without_a_location_is_kept_byte_for_byte(app):
    for format in ("JPEG", "PNG", "GIF"):
        data = picture(format)
        assert app.media.read(app.media.add("a", data)) == data


def test_every_size_in_a_srcset_is_served_upright(app, client):
    file = app.media.add("照片 1.jpg", picture(size=(3000, 2000), exif=located()))
    html = render(f"![]({file.url})", images=app.media.describe).html
    assert 'width="2000" height="3000"' in html
    assert file.srcset in html
    sizes = [
        Image.open(BytesIO(client.get(choice.split()[0]).data)).size for choice in file.srcset.split(", ")
    ]
    assert sizes == [(640, 960), (1280, 1920), (1920, 2880)]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16"])
def test_thumbnails_of_every_kind_of_png(app, client, mode):
    file = app.media.add("a.png", picture("PNG", (1000, 500), mode))
    thumbnail = Image.open(BytesIO(client.get(thumbnail_url(file.url)).data))
    assert (thumbnail.format, thumbnail.size) == ("WEBP", (640, 320))


def test_only_our_bitmaps_have_thumbnails(app):
    for url in ("https://example.org/a.png", "/old/a.png", app.media.add("a.svg", b"<svg/>").url):
        assert thumbnail_url(url) == url


def test_an_animation_is_not_swapped_for_a_still(app):
    moving = picture("GIF", (800, 100), save_all=True, append_images=[Image.new("RGB", (800, 100), "red")])
    assert app.media.add("a.gif", moving).srcset == ""


def test_a_picture_that_cannot_be_scaled_stands_in_for_its_thumbnail(app, client):
    for data in (picture("PNG", (7000, 7000), "1"), picture("PNG", (900, 900))[:300]):
        file = app.media.add("a.png", data)
        assert client.get(thumbnail_url(file.url)).location == file.url


@pytest.mark.parametrize(
    ("name", "make", "error", "message"),
    [
        ("a.jpg", lambda: picture(size=(900, 900))[:2000], BadInput, "damaged"),
        ("a.png", lambda: b"<html>", BadInput, "no picture"),
        ("a.heic", lambda: b"\0\0\0\x18ftypheic", BadInput, "Use JPEG"),
        ("a.pdf", lambda: b"", BadInput, "empty"),
        ("a.png", lambda: picture("PNG", (9000, 9000), "1"), TooLarge, "9000 × 9000"),
        ("a.zip", lambda: bytes(limits.MEDIA_BYTES + 1), TooLarge, "30 MB"),
    ],
)
def test_unfit_uploads_are_refused_with_the_reason(app, name, make, error, message):
    with pytest.raises(error, match=message):
        app.media.upload(name, make())
    assert app.media.all() == []
