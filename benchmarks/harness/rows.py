"""One measurement, and how it reads in the table."""

from dataclasses import KW_ONLY, dataclass

COLUMNS = ("Area", "Path", "Inkseek", "Peer", "Peer's figure", "Ratio", "Target", "Result")
COSTS = {"s", "ms", "µs", "MB", "KB", "bytes"}  # units in which less is better


@dataclass(frozen=True)
class Row:
    path: str
    ours: float
    unit: str = ""
    _: KW_ONLY
    peer: str = ""
    theirs: float | None = None
    times: float | None = None  # target: at least so many times as good as the peer
    under: float | None = None  # target: below this figure
    at_least: float | None = None  # target: this figure or more
    headline: bool = False  # also in docs/performance.md and its chart

    @property
    def ratio(self) -> float | None:
        """Above 1, Inkseek is the better, whichever way the unit points."""
        if self.theirs is None:
            return None
        better, worse = (self.theirs, self.ours) if self.unit in COSTS else (self.ours, self.theirs)
        return better / worse if worse else float("inf")

    def targets(self) -> dict[str, bool]:
        targets = {}
        if self.times is not None:
            targets[f"≥ {figure(self.times)}×"] = self.ratio >= self.times
        if self.under is not None:
            targets[f"< {self._amount(self.under)}"] = self.ours < self.under
        if self.at_least is not None:
            targets[f"≥ {self._amount(self.at_least)}"] = self.ours >= self.at_least
        return targets

    def cells(self, area: str) -> tuple[str, ...]:
        targets = self.targets()
        path = self.path.replace("|", "/")
        return (
            area,
            f"**{path}**" if self.headline else path,
            self._amount(self.ours),
            self.peer,
            "" if self.theirs is None else self._amount(self.theirs),
            "" if self.ratio is None else f"{figure(self.ratio)}×",
            ", ".join(targets),
            "" if not targets else "met" if all(targets.values()) else "**missed**",
        )

    def _amount(self, value: float) -> str:
        return f"{figure(value)} {self.unit}".strip()


def figure(value: float) -> str:
    """Three significant digits, which is already more than a second run repeats."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"
