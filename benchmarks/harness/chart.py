"""The README's chart: how many times each peer's speed Inkseek reaches."""

from html import escape
from math import log10
from typing import NamedTuple

from benchmarks.harness.rows import figure

WIDTH, LEFT, RIGHT, TOP, STEP = 900, 430, 825, 52, 40
STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1f2328 }
.note { font-size: 12px; fill: #59636e } line { stroke: #59636e }
.ahead { fill: #1f7a68 } .behind { fill: #8c959f } .paper { fill: #fff }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9198a1 } .ahead { fill: #4cc2a9 } .paper { fill: #0d1117 }
}
"""


class Bar(NamedTuple):
    path: str
    peer: str
    ratio: float


def draw(bars: list[Bar]) -> str:
    """Bars start at "as fast as the peer", on a logarithmic scale, since ratios span hundreds."""
    logs = [log10(bar.ratio) for bar in bars]
    low, high = min([0, *logs]), max([1, *logs])

    def x(log: float) -> float:
        return round(LEFT + (log - low) / (high - low) * (RIGHT - LEFT), 1)

    height = TOP + STEP * len(bars) + 8
    title = "Inkseek's speed as a multiple of each peer's"
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{title}</title><style>{STYLE}</style>",
        f'<rect class="paper" width="{WIDTH}" height="{height}" rx="6"/>',
        f'<text x="16" y="24" font-weight="600">{title} <tspan class="note">(log scale)</tspan></text>',
        f'<text class="note" x="{x(0)}" y="{TOP - 6}" text-anchor="middle">1×</text>',
        f'<line x1="{x(0)}" x2="{x(0)}" y1="{TOP}" y2="{height - 8}"/>',
    ]
    for number, (bar, log) in enumerate(sorted(zip(bars, logs, strict=True), key=lambda pair: -pair[1])):
        y = TOP + STEP * number
        start, end = sorted([x(0), x(log)])
        shapes += [
            f'<text x="16" y="{y + 17}">{escape(bar.path)}</text>',
            f'<text class="note" x="16" y="{y + 32}">Peer: {escape(bar.peer)}</text>',
            f'<rect class="{"ahead" if log >= 0 else "behind"}" x="{start}" y="{y + 10}" '
            f'width="{end - start:.1f}" height="20" rx="2"/>',
            f'<text x="{end + 8}" y="{y + 25}" font-weight="600">{figure(bar.ratio)}×</text>',
        ]
    return "\n".join([*shapes, "</svg>", ""])
