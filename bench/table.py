"""Figures, their targets and their verdicts."""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from enum import StrEnum


class Verdict(StrEnum):
    NONE = ""
    GOAL = "goal met"
    FLOOR = "floor met"
    MISSED = "**missed**"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Row:
    name: str
    figure: str
    baseline: str = ""
    ratio: str = ""
    floor: str = ""
    goal: str = ""
    verdict: Verdict = Verdict.NONE


@dataclass(frozen=True)
class Target:
    """The worst value that passes, and the one hoped for."""

    floor: float
    goal: float | None = None
    at_most: bool = False

    def judge(self, value: float, show: Callable[[float], str]) -> tuple[str, str, Verdict]:
        """The last three cells of a row."""

        def meets(bound: float) -> bool:
            return value <= bound if self.at_most else value >= bound

        sign = "≤" if self.at_most else "≥"
        if not meets(self.floor):
            verdict = Verdict.MISSED
        else:
            verdict = Verdict.GOAL if self.goal is not None and meets(self.goal) else Verdict.FLOOR
        return f"{sign} {show(self.floor)}", "" if self.goal is None else f"{sign} {show(self.goal)}", verdict


def speed_row(name: str, seconds: float, baseline: float, target: Target | None = None) -> Row:
    ratio = baseline / seconds
    judgement = target.judge(ratio, times) if target else ("", "", Verdict.NONE)
    return Row(name, duration(seconds), duration(baseline), f"{times(ratio)} as fast", *judgement)


def size_row(name: str, size: int, baseline: int, target: Target) -> Row:
    ratio = size / baseline
    return Row(name, megabytes(size), megabytes(baseline), f"{times(ratio)} the size", *target.judge(ratio, times))


def fault_row(name: str, faults: int, checked: int) -> Row:
    """A count that must be zero. Checking nothing proves nothing, so that misses too."""
    verdict = Verdict.FLOOR if checked and not faults else Verdict.MISSED
    return Row(name, f"{faults:,} of {checked:,}", floor="0", verdict=verdict)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.2f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB"


def times(ratio: float) -> str:
    return f"{ratio:.3g}x"


def render(rows: Iterable[Row]) -> str:
    header = ("Measurement", "Promptarium", "Baseline", "Ratio", "Floor", "Goal", "Verdict")
    lines = [header, ("---",) * len(header), *map(astuple, rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
