"""Times whole commands, compilation included."""
import shutil
from collections.abc import Callable

from . import process
from .cases import Case, exchange
from .files import replace_once, write_tree
from .refute import Refute, Result, verdict_of
from .results import EditTimes, Mark, WholeSuite, judge

EDITED_LINE = "let shortfall = wheat_value - sheep_value;"
QUICK_OBLIGATION = "normal_trade_within_one_percent"
EDITS = 5


def whole_suite(refute: Refute, cases: list[Case], limit: float) -> WholeSuite:
    """One command for all of the suite, from a clean target folder."""
    folder = refute.work / "whole-suite"
    shutil.rmtree(folder, ignore_errors=True)
    write_tree(folder, cases[0].package.files)
    results, finished = refute.check(folder, ["--engine=symbolic", f"--timeout={limit}", "--exact",
                                              *(case.harness for case in cases)])
    by_name = {result["name"]: result for result in results}
    not_right = [case.title for case in cases
                 if judge(case.known, verdict_of(by_name[case.harness], limit)) != Mark.RIGHT]
    slowest = max(results, key=lambda result: result["seconds"])
    return WholeSuite(finished.seconds, len(cases), not_right, slowest["name"], slowest["seconds"])


def edit_times(refute: Refute) -> EditTimes:
    """Each command is timed after an edit of its own, which changes a function's code but not its result."""
    files = exchange()[0].package.files
    folder = write_tree(refute.work / "edit", files)
    commands: list[Callable[[], float]] = [
        lambda: without_solving(*refute.check(folder, ["--exact", QUICK_OBLIGATION])),
        lambda: process.succeed(["cargo", "test"], folder).seconds,
        lambda: process.succeed(["cargo", "test", "--lib"], folder).seconds,
    ]
    times: list[list[float]] = [[] for _ in commands]
    for edit in range((EDITS + 1) * len(commands)):
        line = f"let shortfall = (wheat_value + {edit + 1}) - (sheep_value + {edit + 1});"
        write_tree(folder, {"src/lib.rs": replace_once(files["src/lib.rs"], EDITED_LINE, line)})
        times[edit % len(commands)].append(commands[edit % len(commands)]())
    # The first round fills the target folder.
    return EditTimes(*(each[1:] for each in times))


def without_solving(results: list[Result], finished: process.Finished) -> float:
    return finished.seconds - sum(float(result["seconds"]) for result in results)
