"""The command line."""
import argparse
import math
import os
import re
import shutil
import signal
import time
from pathlib import Path

from . import process, report, tables, workflows
from .cases import LIMITS, Group, all_cases, suite
from .files import ROOT
from .peers import Peers
from .refute import Refute
from .results import Contender, Results
from .schedule import Job, Schedule, log

WHOLE_SUITE, EDIT = "whole-suite", "edit-to-verdict"


def scale(text: str) -> dict[Contender, float]:
    name, _, factor = text.lower().rpartition("=")
    scales = {contender: float(factor) for contender in Contender if name in ("", contender.lower())}
    if not scales or not 0 < float(factor) < math.inf:
        raise ValueError(text)
    return scales


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Times cargo refute against a plain baseline, libFuzzer and proptest.")
    add = parser.add_argument
    add("--tool", type=Path, default=ROOT / "target/release/cargo-refute", help="the binary to measure")
    add("--work", type=Path, default=ROOT / "target/compare", help="keeps the builds, the results and the page")
    add("--only", nargs="+", metavar="TEXT",
        help=f"cases whose id, such as buggy/uuid-error-slice, contains one of these; or {WHOLE_SUITE}, {EDIT}")
    add("--contenders", nargs="+", type=str.lower, choices=[each.lower() for each in Contender])
    add("--scale", type=scale, nargs="+", default=[], metavar="[CONTENDER=]X", help="multiplies the time limits")
    add("--seeds", type=int, default=3, help="how many runs a short case gets")
    add("--lanes", type=int, default=2, help="how many builds, or runs of a single-threaded contender, go at once")
    add("--docs", action="store_true", help="write the page and its plot to docs/")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--build-only", action="store_true", help="compile, and measure nothing")
    mode("--resume", action="store_true", help="keep the saved results, and measure what is missing or broke")
    mode("--update", action="store_true", help="keep the saved results, and measure the selection again")
    mode("--redraw", action="store_true", help="only write the page, from the saved results")
    return parser


def setting(tool: Path) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    refute = process.succeed([tool, "--version"], ROOT).output.strip()
    rustc = process.succeed(["rustc", "--version"], ROOT).output.split(" (")[0]
    cores = f"{len(os.sched_getaffinity(0))} cores ({processor[1] if processor else os.uname().machine})"
    return f"Measured with {refute} and {rustc} on {cores}."


def measure(arguments: argparse.Namespace, results: Results) -> bool:
    """Returns whether every build and workflow succeeded."""
    def is_selected(name: str, contender: Contender) -> bool:
        return (not arguments.only or any(text in name for text in arguments.only)) and (
            not arguments.contenders or contender.lower() in arguments.contenders)

    def is_done(job: Job) -> bool:
        saved = results.measurements.get((job.case.id, job.contender))
        return arguments.resume and saved is not None and not saved.has_error

    jobs = [job for case in all_cases() for job in (Job(case, contender) for contender in Contender)
            if job.applies and is_selected(case.id, job.contender)]
    # `--only suite/` asks for the cases one by one, so a workflow must be named in full.
    wanted = [name for name, contender in ((WHOLE_SUITE, Contender.SYMBOLIC), (EDIT, Contender.DEFAULT))
              if is_selected(name, contender) and name in (arguments.only or [name])]
    if not jobs and not wanted:
        parser().error("the filters leave nothing to measure")
    jobs = [job for job in jobs if not is_done(job)]

    # A copy, so that a rebuild of the tool cannot change it during the run.
    tool = arguments.work / "cargo-refute"
    if tool != arguments.tool.resolve():
        shutil.copy2(arguments.tool, tool)
    results.setting = setting(tool)
    process.succeed([tool, "setup"], arguments.work)
    refute = Refute(tool, arguments.work)
    scales = dict.fromkeys(Contender, 1.0) | {name: x for each in arguments.scale for name, x in each.items()}
    schedule = Schedule(refute, Peers(tool, arguments.work), results, scales, arguments.seeds, arguments.lanes)
    schedule.build_all(jobs)
    is_whole = not schedule.build_errors
    if arguments.build_only:
        return is_whole

    for name in wanted:
        if arguments.resume and (results.whole_suite if name == WHOLE_SUITE else results.edit_times):
            continue
        log(f"timing {name}")
        try:
            if name == WHOLE_SUITE:
                limit = LIMITS[Group.SUITE] * scales[Contender.SYMBOLIC]
                results.whole_suite = workflows.whole_suite(refute, suite(), limit)
            else:
                results.edit_times = workflows.edit_times(refute)
        except Exception as error:
            log(f"ERROR: {name}: {type(error).__name__}: {error}")
            is_whole = False
        results.save()
    schedule.measure_all(jobs)
    return is_whole


def main() -> int:
    arguments, start = parser().parse_args(), time.monotonic()
    if min(arguments.seeds, arguments.lanes) <= 0:
        parser().error("--seeds and --lanes must be positive")
    if not arguments.redraw and not arguments.tool.is_file():
        parser().error(f"there is no {arguments.tool}: run `cargo build --release`")
    arguments.work = arguments.work.resolve()
    saved = arguments.work / "results.json"
    keeps_results = arguments.resume or arguments.update or arguments.redraw
    if keeps_results and not saved.is_file():
        parser().error(f"there is no {saved}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    if saved.is_file() and not (arguments.redraw or arguments.build_only):
        shutil.copy(saved, saved.with_name("previous-results.json"))
    results = Results.load(saved) if keeps_results else Results(saved)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        is_whole = arguments.redraw or measure(arguments, results)
    except process.Failure as failure:
        log(f"ERROR: {failure}")
        return 2
    except KeyboardInterrupt:
        log("stopped; --resume goes on from here")
        return 130
    if not arguments.build_only:
        print(tables.summary(results))
        log(f"wrote {report.write_page(results, report.PAGE.parent if arguments.docs else arguments.work)}")
    log(f"took {time.monotonic() - start:.0f} s")
    return 0 if is_whole and not tables.problems(results) else 1
