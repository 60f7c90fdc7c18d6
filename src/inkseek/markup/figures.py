"""Pictures and tables, made to load late and to fit a small screen."""

import re
from collections.abc import Callable

from msgspec import Struct

from inkseek.markup.sanitising import attributes_html, attributes_of

IMAGE = re.compile(r"<img([^>]*)>")
CAPTIONED = re.compile(r'<p>((?:<a [^>]*>)?<img[^>]*?) title="([^"]+)"([^>]*>(?:</a>)?)</p>')
REACHABLE = re.compile(r"(?:https?:)?//|/media/[0-9a-f]{20}/")  # any other picture is a missing one
PIXELS = re.compile("[0-9]{1,5}")
SIZES = "(max-width: 48rem) 100vw, 48rem"
SMALLEST_COVER = 100  # anything narrower is an icon


class ImageInfo(Struct, frozen=True):
    width: int
    height: int
    srcset: str = ""


Images = Callable[[str], ImageInfo | None]


def add_captions(html: str) -> str:
    return CAPTIONED.sub(r"<figure>\1\3<figcaption>\2</figcaption></figure>", html)


def wrap_tables(html: str) -> str:
    html = html.replace("<table", '<div class="table-scroll" tabindex="0"><table')
    return html.replace("</table>", "</table></div>")


def enrich_pictures(html: str, images: Images | None) -> tuple[str, str | None]:
    """Returns the HTML, and the first picture that could serve as a cover."""
    covers: list[str] = []
    first = html.find("<img")

    def rewrite(image: re.Match[str]) -> str:
        attributes = {"alt": ""} | attributes_of(image[1])
        source = attributes.get("src", "")
        if info := images and images(source):
            attributes |= _size(info, attributes.get("width", ""), attributes.get("height", ""))
            if info.srcset:
                attributes |= {"srcset": info.srcset, "sizes": SIZES}
        # The first picture is likely to be on the first screen, and a diagram has nothing to fetch.
        if image.start() > first and not source.startswith("data:"):
            attributes["loading"] = "lazy"
        width = attributes.get("width", "")
        icon = width.isdecimal() and len(width) < 4 and int(width) < SMALLEST_COVER
        if (
            (info or REACHABLE.match(source))
            and not icon
            and "dark" not in attributes.get("class", "").split()
        ):
            covers.append(source)
        return f'<img{attributes_html(attributes)} decoding="async">'

    return IMAGE.sub(rewrite, html), covers[0] if covers else None


def _size(info: ImageInfo, width: str, height: str) -> dict[str, str]:
    """The lengths that the author left out. With both, the browser keeps room for the picture."""
    if not width and not height:
        return {"width": str(info.width), "height": str(info.height)}
    if not height and PIXELS.fullmatch(width):
        return {"height": str(round(int(width) * info.height / info.width))}
    if not width and PIXELS.fullmatch(height):
        return {"width": str(round(int(height) * info.width / info.height))}
    return {}
