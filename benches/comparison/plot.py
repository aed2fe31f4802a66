"""The results as an SVG: how many cases each contender solves within a time."""
import math
from collections.abc import Iterator
from dataclasses import dataclass

from .cases import Known
from .results import Contender, Results, Verdict
from .targets import COMPARED
from .units import duration

WIDTH, HEIGHT = 920, 400
PANEL_WIDTH, PANEL_HEIGHT, TOP = 390, 270, 40
FIRST_DECADE, LAST_DECADE = -5, 2

# Dashes tell the lines apart where they overlap, and without colour.
STROKES: dict[Contender, str] = {
    Contender.DEFAULT: 'stroke="#0b5cad" stroke-width="3"',
    Contender.SYMBOLIC: 'stroke="#45a9e0" stroke-width="2" stroke-dasharray="7 3"',
    Contender.PLAIN: 'stroke="#666666" stroke-width="2" stroke-dasharray="2 3"',
    Contender.LIBFUZZER: 'stroke="#d9600b" stroke-width="2"',
    Contender.PROPTEST: 'stroke="#1a9668" stroke-width="2" stroke-dasharray="10 3 2 3"',
}


def text(x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{extra}>{words}</text>'


def line(path: str, stroke: str = 'stroke="#e2e2e2"') -> str:
    return f'<path d="{path}" fill="none" {stroke}/>'


@dataclass(frozen=True)
class Panel:
    left: int
    title: str
    cases: int
    times: dict[Contender, list[float]]

    def x(self, seconds: float) -> float:
        share = (math.log10(max(seconds, 10.0**FIRST_DECADE)) - FIRST_DECADE) / (LAST_DECADE - FIRST_DECADE)
        return round(self.left + PANEL_WIDTH * min(share, 1), 1)

    def y(self, solved: int) -> float:
        return round(TOP + PANEL_HEIGHT * (1 - solved / max(self.cases, 1)), 1)

    def draw(self) -> Iterator[str]:
        middle, right, bottom = self.left + PANEL_WIDTH / 2, self.left + PANEL_WIDTH, self.y(0)
        yield text(middle, TOP - 16, f"{self.title}, of {self.cases} cases", extra=' font-weight="bold"')
        yield text(middle, bottom + 38, "time for one case")
        for decade in range(FIRST_DECADE, LAST_DECADE + 1):
            yield line(f"M{self.x(10.0**decade)} {TOP}V{bottom}")
            yield text(self.x(10.0**decade), bottom + 18, duration(1.001 * 10.0**decade).replace(".0", ""))
        step = 10 if self.cases > 20 else 2
        for solved in [*range(0, self.cases - step // 3, step), self.cases]:
            yield line(f"M{self.left} {self.y(solved)}H{right}")
            yield text(self.left - 8, self.y(solved) + 4, str(solved), "end")
        for contender, times in self.times.items():
            steps = "".join(f"H{self.x(seconds)}V{self.y(solved)}" for solved, seconds in enumerate(sorted(times), 1))
            yield line(f"M{self.left} {bottom}{steps}H{right}", STROKES[contender])


def panel(results: Results, left: int, title: str, known: Known) -> Panel:
    """Leaves out a case that some contender cannot run, so that every line has the same cases."""
    measured = [each for each in results.measurements.values() if each.group in COMPARED and each.known == known]
    unfit = {each.case for each in measured if each.median.verdict == Verdict.NOT_RUN}
    measured = [each for each in measured if each.case not in unfit]
    times = {contender: [each.cost for each in measured if each.contender == contender and each.is_solved]
             for contender in Contender if any(each.contender == contender for each in measured)}
    return Panel(left, title, len({each.case for each in measured}), times)


def legend() -> Iterator[str]:
    for index, contender in enumerate(Contender):
        left = 150 + 130 * index
        yield line(f"M{left} {HEIGHT - 22}h34", STROKES[contender])
        yield text(left + 42, HEIGHT - 18, contender, "start")


def plot(results: Results) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
        ' font-family="sans-serif" font-size="13" fill="#222222">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        *panel(results, 45, "Witnesses found", Known.REFUTED).draw(),
        *panel(results, 500, "Proofs finished", Known.PROVED).draw(),
        *legend(),
        "</svg>\n",
    ])
