"""The owner's accent colour, made dark or light enough to be read as text."""

import colorsys
from functools import lru_cache

Colour = tuple[float, float, float]

# The backgrounds that are hardest on the accent: `--shaded` in prose.css.
BACKGROUNDS = {"light": "#f3efe7", "dark": "#242220"}
LEAST_CONTRAST = 4.6  # WCAG's 4.5 for text, and a little for rounding to whole bytes
STEP = 0.01


@lru_cache(maxsize=8)
def legible(accent: str, scheme: str) -> str:
    """The nearest colour of the same hue that stands out in the "light" or "dark" colour scheme."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_parse(accent))
    background = _luminance(_parse(BACKGROUNDS[scheme]))
    while True:
        colour = colorsys.hls_to_rgb(hue, lightness, saturation)
        darker, lighter = sorted((_luminance(colour), background))
        if (lighter + 0.05) / (darker + 0.05) >= LEAST_CONTRAST:
            return "#" + bytes(round(part * 255) for part in colour).hex()
        lightness += STEP if scheme == "dark" else -STEP


def _parse(text: str) -> Colour:
    red, green, blue = bytes.fromhex(text[1:])
    return red / 255, green / 255, blue / 255


def _luminance(colour: Colour) -> float:
    """As WCAG 2 defines it."""
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
