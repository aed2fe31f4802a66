"""The results as Markdown."""
from collections.abc import Iterable

from .cases import LIMITS, Group
from .results import Contender, Mark, Measurement, Results, Verdict
from .targets import all_targets
from .units import duration, memory

HEADINGS: dict[Group, str] = {
    Group.BUGGY: "Real bugs",
    Group.FIXED: "Their fixed versions",
    Group.EXCHANGE: "The exchange example",
    Group.SUITE: "The suite",
    Group.SCALING: "Scaling",
}


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (head, *rows)]
    return "\n".join([lines[0], f"|{'---|' * len(head)}", *lines[1:]])


def cell(measurement: Measurement | None) -> str:
    if measurement is None:
        return ""
    run = measurement.median
    flag = "**WRONG** " if measurement.mark == Mark.WRONG else ""
    if not measurement.was_run:
        return f"{flag}{run.verdict}"
    time = "" if run.verdict == Verdict.TIMEOUT else f" {duration(run.seconds)}"
    return f"{flag}{run.verdict}{time}, {memory(measurement.peak_kib)}"


def targets(results: Results) -> str:
    words = {True: "yes", False: "**no**", None: ""}
    return table(["Target", "Measured", "Met"],
                 ([target.goal, target.figure, words[target.is_met]] for target in all_targets(results)))


def totals(results: Results) -> str:
    def solved(contender: Contender, group: Group) -> str:
        measured = [each for each in results.of(contender, group) if each.median.verdict != Verdict.NOT_RUN]
        return f"{sum(each.is_solved for each in measured)} of {len(measured)}" if measured else ""

    return table(["Solved, of those run", *Contender],
                 ([heading, *(solved(contender, group) for contender in Contender)]
                  for group, heading in HEADINGS.items()))


def problems(results: Results) -> list[str]:
    """Each wrong verdict, and each run that broke."""
    lines = []
    for each in results.measurements.values():
        if each.mark == Mark.WRONG:
            verdicts = ", ".join(run.verdict for run in each.runs)
            lines.append(f"- **WRONG**: {each.contender} on `{each.case}` gave {verdicts}; it is `{each.known}`.")
        if each.has_error:
            lines.append(f"- Error: {each.contender} on `{each.case}`.")
    return lines


def setting(results: Results) -> str:
    """The machine, and each contender whose limits were scaled."""
    scales = {(each.contender, round(each.limit / LIMITS[each.group], 6)) for each in results.measurements.values()}
    unusual = ", ".join(f"{scale:g} for {contender}" for contender, scale in sorted(scales) if scale != 1)
    return results.setting + (f" Time limits were multiplied by {unusual}." if unusual else "")


def summary(results: Results) -> str:
    verdicts = "\n".join(problems(results)) or "No verdict was wrong, and no run broke."
    return "\n\n".join([setting(results), targets(results), totals(results), verdicts])


def cases(results: Results) -> str:
    sections = []
    for group, heading in HEADINGS.items():
        contenders = [contender for contender in Contender if results.of(contender, group)]
        titles = sorted({each.title for each in results.measurements.values() if each.group == group})
        rows = ([f"`{title}`", *(cell(results.measurements.get((f"{group}/{title}", each))) for each in contenders)]
                for title in titles)
        if titles:
            sections += [f"### {heading}", table(["Case", *contenders], rows)]
    return "\n\n".join(sections)
