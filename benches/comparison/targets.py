"""The project's targets for speed, each with its measured figure."""
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean, median

from .cases import SCALED_HARNESSES, SIZES, Group, Known
from .results import Contender, Measurement, Results
from .units import duration, memory

COMPARED = (Group.SUITE, Group.EXCHANGE, Group.BUGGY, Group.FIXED)

Pair = tuple[Measurement, Measurement]
"""Ours and a rival's, on one case."""


@dataclass(frozen=True)
class Target:
    goal: str
    figure: str = "not measured"
    is_met: bool | None = None


def all_targets(results: Results) -> list[Target]:
    parts = suite, over_plain, real_bugs, against_libfuzzer, edit_to_verdict, scaling
    return [target for part in parts for target in part(results)]


def suite(results: Results) -> Iterator[Target]:
    if whole := results.whole_suite:
        right = f"{whole.cases - len(whole.not_right)} of {whole.cases}"
        missed = "".join(f"; not `{name}`" for name in whole.not_right[:5]) + "; …" * (len(whole.not_right) > 5)
        yield Target("Suite: all right", right + missed, not whole.not_right)
        slowest = f"{duration(whole.slowest_seconds)}, `{whole.slowest}`"
        yield Target("Suite: each under 10 s", slowest, whole.slowest_seconds < 10)
        yield Target("Suite: 45 s in all, with compilation", duration(whole.seconds), whole.seconds <= 45)
    else:
        yield Target("Suite: all right, each under 10 s, and 45 s in all")
    goal = "Suite: each under 1 GiB"
    if measured := [each for each in results.of(Contender.SYMBOLIC, Group.SUITE) if each.was_run]:
        largest = max(measured, key=lambda each: each.peak_kib)
        yield Target(goal, f"{memory(largest.peak_kib)}, `{largest.title}`", largest.peak_kib < 2**20)
    else:
        yield Target(goal)


def pairs(results: Results, ours: Contender, rival: Contender, *groups: Group) -> list[Pair]:
    both = [(results.measurements.get((theirs.case, ours)), theirs) for theirs in results.of(rival, *groups)]
    return [(mine, theirs) for mine, theirs in both if mine and mine.was_run and theirs.was_run]


def speed_up(goal: str, compared: list[Pair], least: float) -> Target:
    if not compared:
        return Target(goal)
    ratio = geometric_mean(theirs.cost / mine.cost if mine.is_solved or theirs.is_solved else 1
                           for mine, theirs in compared)
    mine, theirs = (sum(not each.is_solved for each in side) for side in zip(*compared))
    figure = f"{ratio:.3g}× as fast on {len(compared)} cases; counted at the limit: {theirs} of its, {mine} of ours"
    return Target(goal, figure, ratio >= least)


def over_plain(results: Results) -> Iterator[Target]:
    for ours in Contender.DEFAULT, Contender.SYMBOLIC:
        # Where `unknown` is a right verdict, there is no answer to wait for.
        slow = [(mine, plain) for mine, plain in pairs(results, ours, Contender.PLAIN, *COMPARED)
                if plain.cost >= 0.1 and plain.known not in (Known.UNPROVED, Known.PARTIAL, Known.UNREFUTED)]
        yield speed_up(f"10× the plain baseline where that needs 0.1 s: {ours}", slow, 10)


def real_bugs(results: Results) -> Iterator[Target]:
    for goal, contender, group, least in [
        ("Real bugs: 12 refuted by default", Contender.DEFAULT, Group.BUGGY, 12),
        ("Real bugs: 10 refuted by the symbolic engine", Contender.SYMBOLIC, Group.BUGGY, 10),
        ("Real bugs: 8 fixed versions proved by default", Contender.DEFAULT, Group.FIXED, 8),
        ("Real bugs: 8 fixed versions proved by the symbolic engine", Contender.SYMBOLIC, Group.FIXED, 8),
    ]:
        measured = results.of(contender, group)
        solved = sum(each.is_solved for each in measured)
        yield Target(goal, f"{solved} of {len(measured)}", solved >= least) if measured else Target(goal)


def against_libfuzzer(results: Results) -> Iterator[Target]:
    both = pairs(results, Contender.DEFAULT, Contender.LIBFUZZER, Group.SUITE, Group.BUGGY)
    compared = [(mine, theirs) for mine, theirs in both if mine.known == Known.REFUTED]
    yield speed_up("Time to a witness: no worse than libFuzzer", compared, 1)
    if compared:
        ratio = geometric_mean((theirs.median.wall_seconds if theirs.is_solved else theirs.limit) / mine.cost
                               for mine, theirs in compared)
        yield Target("For comparison: the same, if libFuzzer's time includes its process", f"{ratio:.3g}× as fast")
    slow = [(mine, theirs) for mine, theirs in compared if theirs.cost > 1]
    yield speed_up("Time to a witness: 5× libFuzzer where that needs over 1 s", slow, 5)


def edit_to_verdict(results: Results) -> Iterator[Target]:
    goal = "Edit to verdict, solving aside: within 2× `cargo test`"
    if times := results.edit_times:
        ours, test, test_lib = median(times.refute), median(times.test), median(times.test_lib)
        figure = f"{ours / test:.2f}×: {duration(ours)} against {duration(test)} (with `--lib`, {duration(test_lib)})"
        yield Target(goal, figure, ours <= 2 * test)
    else:
        yield Target(goal)


def scaling(results: Results) -> Iterator[Target]:
    for name in SCALED_HARNESSES:
        goal = f"{SIZES[1]} elements cost at most 20× {SIZES[0]}: `{name}`"
        small, large = (results.measurements.get((f"{Group.SCALING}/{name}/{size}", Contender.SYMBOLIC))
                        for size in SIZES)
        if not (small and large and small.was_run and large.was_run):
            yield Target(goal)
        elif small.is_solved and large.is_solved:
            ratio = large.cost / small.cost
            yield Target(goal, f"{ratio:.1f}×: {duration(small.cost)}, then {duration(large.cost)}", ratio <= 20)
        else:
            yield Target(goal, f"{small.median.verdict}, then {large.median.verdict}", False)
