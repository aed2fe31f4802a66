"""Has gdb run the replay up to the plan's first stop."""

from __future__ import annotations

import os
import re
import runpy
import sys
from typing import Iterator

import gdb
from gdb.FrameDecorator import FrameDecorator

sys.path.insert(0, os.path.dirname(__file__))
from refute_plan import MOST_FRAMES, Plan

plan = Plan()


class Waypoint(gdb.Breakpoint):
    def __init__(self, address: int) -> None:
        # Where the program will be loaded is not known yet.
        place = f"*((char *) &__refute_debug_start + {address - plan.start})"
        super().__init__(place, internal=True)
        self.address = address
        self.silent = True

    def stop(self) -> bool:
        stops = plan.stops_at(self.address, show_locals)
        if stops or self.address == plan.start:
            needed = plan.addresses()
            for waypoint in waypoints:
                waypoint.enabled = waypoint.address in needed
        return stops


def show_locals() -> list[str]:
    try:
        lines = gdb.execute("info locals", to_string=True).splitlines()
    except (gdb.error, UnicodeError):
        return []
    return [line for line in lines if " = " in line]


def file_of(frame: gdb.Frame) -> str:
    source = frame.find_sal().symtab
    return source.fullname() if source else ""


class PlainFrame(FrameDecorator):
    def function(self) -> str:
        # Some names have the hash of each crate.
        return re.sub(r"\[[0-9a-f]{12,16}\]", "", self.inferior_frame().name() or "??")


class HarnessFilter:
    """Ends a backtrace with the user's outermost frame, as the rest only starts the harness."""

    name, priority, enabled = "refute", 100, True

    def filter(self, stack: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        held: list[FrameDecorator] = []
        has_own = False
        for frame in stack:
            held.append(PlainFrame(frame))
            if plan.is_own(file_of(frame.inferior_frame())):
                yield from held
                held, has_own = [], True
        # An overflowed stack is cut anyway, maybe before the user's next frame.
        if not has_own or plan.overflows:
            yield from held


def frames() -> Iterator[tuple[gdb.Frame, str]]:
    frame = gdb.newest_frame()
    while frame:
        yield frame, file_of(frame)
        frame = frame.older()


def on_stop(event: gdb.StopEvent) -> None:
    announcements = plan.take_announcements()
    if announcements or isinstance(event, gdb.SignalEvent):
        # Ctrl-C finds the first thread, which only waits for the harness's.
        threads = sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num)
        if len(threads) > 1 and gdb.selected_thread() == threads[0]:
            threads[1].switch()
        (plan.own_frame(frames(), is_signal=not announcements) or gdb.newest_frame()).select()
        gdb.write("".join(f"\n{announcement}\n" for announcement in announcements))
        gdb.execute("frame")


printers = os.path.join(plan.printers, "gdb_load_rust_pretty_printers.py")
if os.path.isfile(printers):
    runpy.run_path(printers)
else:
    gdb.write("warning: this toolchain has no pretty-printers\n")
if plan.has_library_source():
    gdb.execute(f'set substitute-path {plan.library_source} "{plan.installed_source}"')
if plan.overflows:
    gdb.execute(f"set backtrace limit {MOST_FRAMES}")
gdb.execute("set print thread-events off")
gdb.frame_filters[HarnessFilter.name] = HarnessFilter()

gdb.execute("set language c")
waypoints = [Waypoint(address) for address in plan.addresses()]
gdb.execute("set language auto")
gdb.events.stop.connect(on_stop)
gdb.execute("run")
