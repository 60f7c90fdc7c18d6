"""Rewrites the TeX that KaTeX and MathJax accept into the stricter LaTeX that math-core reads."""

import re

# Commands that math-core lacks.
MACROS = {
    "C": r"\mathbb{C}",
    "Q": r"\mathbb{Q}",
    "KaTeX": r"\text{KaTeX}",
    "LaTeX": r"\text{LaTeX}",
    "TeX": r"\text{TeX}",
    **dict.fromkeys(("dotsc", "dotso"), r"\ldots"),
    **dict.fromkeys(("dotsb", "dotsi", "dotsm"), r"\cdots"),
    "sdot": r"\cdot",
    "intop": r"\int",
    "hdashline": r"\hline",
    "textcolorHTML": r"{\color[HTML]{#1}#2}",  # math-core's \textcolor takes only names
    "hbox": r"\text{#1}",
    "mbox": r"\text{#1}",
    "pmb": r"\boldsymbol{#1}",
    "mathds": r"\mathbb{#1}",
    "mathbbm": r"\mathbb{#1}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    # These only adjust room or size, so the formula reads the same without them.
    **dict.fromkeys(("smash", "mathclap", "mathllap", "mathrlap", "mathnormal"), "{#1}"),
    **dict.fromkeys(("tiny", "scriptsize", "footnotesize", "small", "normalsize"), ""),
    **dict.fromkeys(("large", "Large", "LARGE", "huge", "Huge", "allowbreak", "hfill", "strut"), ""),
}

GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"  # braces, nested up to three deep
ARGUMENT = rf"(?:{GROUP}|\\[a-zA-Z]+|\w)"
RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Older Markdown engines made authors escape these.
        (r"\\\\\{([^{}]*)\\\\\}", r"\\{\1\\}"),
        (r"(?<!\\)\\\*", "*"),
        (r"\\(begin|end)\{split\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{smallmatrix\}", r"\\\1{matrix}"),
        (r"\\(begin|end)\{displaymath\}", r"\\\1{equation*}"),
        (
            r"\\(begin|end)\{(?:fl)?(align(?:ed)?)(?:at)?(\*?)\}(?:(?<=at\})\{\d+\}|(?<=at\*\})\{\d+\})?",
            r"\\\1{\2\3}",
        ),
        (r"\\begin\{eqnarray\*?\}", r"\\begin{darray}{rcl}"),
        (r"\\end\{eqnarray\*?\}", r"\\end{darray}"),
        (r"\\(?:cr|newline)(?![a-zA-Z])", r"\\\\"),
        (r"\\hspace\*", r"\\hspace"),
        (r"\\require\{\w+\}", ""),
        (r"\\left\s*<", r"\\left\\langle "),
        (r"\\right\s*>", r"\\right\\rangle "),
        (rf"\\mathop\s*({GROUP})\s*(?:\\limits\s*)?_\s*({ARGUMENT})", r"\\mathop{\\underset{\2}\1}"),
        (rf"\\mathop\s*({GROUP})\s*\\limits\s*\^\s*({ARGUMENT})", r"\\mathop{\\overset{\2}\1}"),
        (rf"\\DeclareMathOperator(\*?)\{{(\\[a-zA-Z]+)\}}({GROUP})", r"\\def\2{\\operatorname\1\3}"),
        # An author may define a command that exists here, and redefine one that does not.
        (r"\\(?:re)?newcommand\s*\{?(\\[a-zA-Z]+)\}?", r"\\def\1{}\\renewcommand{\1}"),
    )
]
COLOUR = re.compile(r"\\(text)?color\s*\{(#(?:[0-9a-fA-F]{3}){1,2}|[a-z]+)\}")
TEXT = re.compile(rf"\\text({GROUP})")
MATH_IN_TEXT = re.compile(r"(?<!\\)\$([^$]+)\$")
CHEMISTRY = re.compile(rf"\\ce({GROUP})")
NUMBERING = re.compile(rf"\\(?:tag\*?|label)\s*{GROUP}")
NUMBERED_ENVIRONMENT = re.compile(r"\\begin\{(?:equation|align|gather|multline)\*?\}")
ALIGNED = re.compile(r"\\begin\{aligned\}(.*)\\end\{aligned\}", re.DOTALL)
NESTING = re.compile(r"\\begin\b|\\end\b|\\.|[{}]", re.DOTALL)

REACTION_SIGNS = {
    "+": "+",
    "=": "=",
    "->": r"\longrightarrow",
    "<-": r"\longleftarrow",
    "<->": r"\longleftrightarrow",
    "<=>": r"\rightleftharpoons",
    "^": r"\uparrow",
    "v": r"\downarrow",
}
# Such as 2H2O, Ca(OH)2, SO4^2-, Na+ and NaCl(aq).
SUBSTANCE = re.compile(r"(\d*)((?:[A-Za-z()\[\]]\d*)*)(?:\^\{?(\d*[+-])\}?|([+-]))?(\((?:aq|[slg])\))?")


def to_latex(tex: str, *, is_block: bool) -> str:
    for pattern, replacement in RESPELLINGS:
        tex = pattern.sub(replacement, tex)
    tex = COLOUR.sub(_css_colour, tex)
    tex = TEXT.sub(lambda text: MATH_IN_TEXT.sub(r"}{\1}\\text{", text[0]), tex)
    tex = CHEMISTRY.sub(_reaction, tex)
    if NUMBERED_ENVIRONMENT.search(tex):
        return tex
    tags = tex.count("\\tag")
    if tags > 1:
        aligned = ALIGNED.fullmatch(tex)
        return _within("align*", aligned[1]) if aligned else _within("gather*", tex)
    numbering, tex = "".join(NUMBERING.findall(tex)), NUMBERING.sub("", tex)
    if _breaks_lines(tex):
        tex = _within("gathered", tex)
    return _within("equation*", f"{tex}\n{numbering}") if tags and is_block else tex


def _css_colour(command: re.Match[str]) -> str:
    """KaTeX takes the colours of CSS, where math-core has those of LaTeX."""
    from PIL.ImageColor import getrgb

    try:
        digits = bytes(getrgb(command[2])).hex()
    except ValueError:
        return command[0]
    return rf"\textcolorHTML{{{digits}}}" if command[1] else rf"\color[HTML]{{{digits}}}"


def _within(environment: str, tex: str) -> str:
    """The line break ends any comment, which would swallow the environment's end."""
    return f"\\begin{{{environment}}}{tex}\n\\end{{{environment}}}"


def _breaks_lines(tex: str) -> bool:
    r"""Whether it has a `\\` outside all braces and environments."""
    depth = 0
    for token in NESTING.findall(tex):
        if token == "\\\\" and not depth:
            return True
        depth += (token in ("{", "\\begin")) - (token in ("}", "\\end"))
    return False


def _reaction(command: re.Match[str]) -> str:
    r"""The plain part of mhchem's `\ce`. Anything else stays, and is then refused as an unknown command."""
    parts = []
    for word in command[1][1:-1].split():
        if word in REACTION_SIGNS:
            parts.append(REACTION_SIGNS[word])
        elif substance := SUBSTANCE.fullmatch(word):
            amount, atoms, charge, lone_sign, state = substance.groups("")
            atoms = re.sub(r"\d+", r"_{\g<0>}", atoms)
            raised = f"{{}}^{{{charge or lone_sign}}}" if charge or lone_sign else ""
            parts.append((rf"{amount}\," if amount else "") + rf"\mathrm{{{atoms}{raised}{state}}}")
        else:
            return command[0]
    return "{" + " ".join(parts) + "}"
