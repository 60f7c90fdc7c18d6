"""TeX formulas to MathML, which browsers draw with no script and no font to fetch."""

import re
from html import escape, unescape
from xml.etree.ElementTree import tostring

from inkseek.markup.prose import WIDE
from inkseek.markup.sanitising import CLEANER

IN_TEXT = re.compile(r'<span data-math-style="(inline|display)">([^<]*)</span>')
FENCED = re.compile(r'<pre><code class="language-math">([^<]*)</code></pre>')
# What lies between two prices (5$，另一个6$) or two shell variables ($HOME/$USER).
NOT_A_FORMULA = re.compile(rf"[^\\_^=]*[{WIDE}][^\\_^=]*|\{{?[A-Z_]{{3,}}\}}?[^\w)\]}}|']+")
UNSUPPORTED = re.compile(r"\\(?:nonumber|notag|label\{[^{}]*\}|(?:begin|end)\{equation\*?\})")
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|(?:eqnarray|gather|multline)\*?)\}")
LONGEST_FORMULA = 10_000


def restore_prices(html: str) -> str:
    """Give back their dollar signs to the stretches of prose that the parser took for formulas."""
    return IN_TEXT.sub(
        lambda m: (
            f"${m[2]}$" if m[1] == "inline" and len(m[2]) < 1000 and NOT_A_FORMULA.fullmatch(m[2]) else m[0]
        ),
        html,
    )


def typeset(html: str) -> str:
    html = IN_TEXT.sub(lambda m: _mathml(unescape(m[2]), block=m[1] == "display"), html)
    return FENCED.sub(lambda m: _mathml(unescape(m[1]), block=True), html)


def _mathml(tex: str, *, block: bool) -> str:
    from latex2mathml.converter import convert_to_element

    tex = tex.strip()
    as_typed = f'<code class="math-error">{escape(tex)}</code>'
    if len(tex) > LONGEST_FORMULA:
        return as_typed
    try:
        source = ALIGNED.sub(r"\1{align*}", UNSUPPORTED.sub("", tex))
        mathml = tostring(convert_to_element(source, display="block" if block else "inline"), "unicode")
    except Exception:  # the converter's errors share no base class
        return as_typed
    # The converter spells symbols as character references, and passes on addresses and styles unchecked.
    mathml = CLEANER.clean(mathml.replace("&amp;#x", "&#x"))
    return mathml.replace("<math", '<math tabindex="0"', 1) if block else mathml  # a wide one scrolls
