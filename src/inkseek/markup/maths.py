"""TeX formulas to MathML, which browsers draw with no script and no font to fetch."""

import re
from html import escape, unescape

from inkseek.markup import tex
from inkseek.markup.plain_text import shorten
from inkseek.markup.prose import WIDE
from inkseek.markup.typesetter import TYPESETTER
from inkseek.messages import Message

IN_TEXT = re.compile(r'<span data-math-style="(inline|display)">([^<]*)</span>')
FORMULA = re.compile(rf'{IN_TEXT.pattern}|<pre><code class="language-(?:math|katex)">([^<]*)</code></pre>')
# What lies between two prices (5$，另一个6$) or two shell variables ($HOME/$USER).
NOT_A_FORMULA = re.compile(rf"[^\\_^=]*[{WIDE}][^\\_^=]*|\{{?[A-Z_]{{3,}}\}}?[^\w)\]}}|']+")
REFUSAL = re.compile(r'<\w+ class="math-core-error" title="(?:\d+: )?([^"]*)"')
UNKNOWN_LABEL = ">(??)</a>"
# Chromium misplaces these in many fonts: the line of \overline, which the theme draws instead, and \vec.
COMBINING_MARKS = {
    '<mo stretchy="true">\u0332': '<mo class="rule" stretchy="true">\u0332',
    '<mo stretchy="false">\u20d7': '<mo stretchy="false" mathsize="60%">→',
}
LONGEST_FORMULA = 10_000


def restore_prices(html: str) -> str:
    """Give back their dollar signs to the stretches of prose that the parser took for formulas."""
    return IN_TEXT.sub(
        lambda m: (
            f"${m[2]}$" if m[1] == "inline" and len(m[2]) < 1000 and NOT_A_FORMULA.fullmatch(m[2]) else m[0]
        ),
        html,
    )


def typeset(html: str, warnings: list[Message]) -> str:
    """All of an article's formulas are drawn together, because they share macros and equation numbers."""
    typed = [
        (unescape(in_text or fenced).strip(), style != "inline")
        for style, in_text, fenced in FORMULA.findall(html)
    ]
    if not typed:
        return html
    sources = [
        (tex.to_latex(source, is_block=is_block) if len(source) <= LONGEST_FORMULA else "", is_block)
        for source, is_block in typed
    ]
    drawn = TYPESETTER.run(_to_mathml, sources)
    if drawn is None:
        warnings.append(Message("The formulas are shown as typed, because one is too complex to draw."))
    shown = (
        _shown(source, is_block, drawn[number], warnings) if drawn else _as_typed(source, is_block)
        for number, (source, is_block) in enumerate(typed)
    )
    return FORMULA.sub(lambda _: next(shown), html)


def _to_mathml(sources: list[tuple[str, bool]]) -> list[str]:
    from math_core import LatexToMathML

    converter = LatexToMathML(
        macros=tex.MACROS,
        continue_on_error=True,
        allow_unreliable_rendering=True,
        global_group=True,  # a \newcommand holds for the rest of the article
        id_prefix="ink-equation-",
    )
    return converter.convert_all(sources)


def _shown(source: str, is_block: bool, mathml: str, warnings: list[Message]) -> str:
    reason: str
    if len(source) > LONGEST_FORMULA:
        reason = Message("It is longer than {most:,} characters.", most=LONGEST_FORMULA)
    elif refusal := REFUSAL.match(mathml):
        reason = unescape(refusal[1])
    elif UNKNOWN_LABEL in mathml:
        reason = Message("No numbered equation has that label.")
    else:
        for mark, replacement in COMBINING_MARKS.items():
            mathml = mathml.replace(mark, replacement)
        return mathml.replace("<math", '<math tabindex="0"', 1) if is_block else mathml  # a wide one scrolls
    warnings.append(
        Message("The formula {formula} is shown as typed: {reason}", formula=shorten(source), reason=reason)
    )
    return _as_typed(source, is_block)


def _as_typed(source: str, is_block: bool) -> str:
    return f'<code class="math-error{" math-block" * is_block}">{escape(source)}</code>'
