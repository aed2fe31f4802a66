"""Has gdb run the replay up to the plan's first stop."""

from __future__ import annotations

import os
import runpy
import sys
from typing import Iterator

import gdb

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
        stops = plan.stops_at(self.address)
        if stops or self.address == plan.start:
            needed = plan.addresses()
            for waypoint in waypoints:
                waypoint.enabled = waypoint.address in needed
        return stops


def frames() -> Iterator[tuple[gdb.Frame, str]]:
    frame = gdb.newest_frame()
    while frame:
        source = frame.find_sal().symtab
        yield frame, source.fullname() if source else ""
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

gdb.execute("set language c")
waypoints = [Waypoint(address) for address in plan.addresses()]
gdb.execute("set language auto")
gdb.events.stop.connect(on_stop)
gdb.execute("run")
