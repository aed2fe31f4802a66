"""Has lldb run the replay up to the plan's first stop."""

from __future__ import annotations

import os
import re
import sys
from typing import Any, Iterator

import lldb

from refute_plan import MOST_FRAMES, Plan, printable

plan = Plan()
waypoints: dict[int, lldb.SBBreakpoint] = {}


def on_waypoint(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, _globals: Any) -> bool:
    address = location.GetAddress().GetFileAddress()
    stops = plan.stops_at(address, lambda: show_locals(frame))
    if address == plan.start:
        enable_waypoints()
    return stops


def show_locals(frame: lldb.SBFrame) -> list[str]:
    # Without arguments or statics, and only those in scope.
    variables = frame.GetVariables(False, True, False, True)
    return [line for variable in variables for line in str(variable).splitlines()]


def enable_waypoints() -> None:
    needed = plan.addresses()
    for address, waypoint in waypoints.items():
        waypoint.SetEnabled(address in needed)


def frames(thread: lldb.SBThread) -> Iterator[tuple[lldb.SBFrame, str]]:
    # Asking for their number would unwind the whole stack.
    depth = 0
    while (frame := thread.GetFrameAtIndex(depth)).IsValid():
        yield frame, frame.GetLineEntry().GetFileSpec().fullpath or ""
        depth += 1


class StopHook:
    def __init__(self, _target: lldb.SBTarget, _arguments: Any, _globals: Any) -> None:
        pass

    def handle_stop(self, context: lldb.SBExecutionContext, output: lldb.SBStream) -> bool:
        thread, announcements = context.GetThread(), plan.take_announcements()
        if announcements or thread.GetStopReason() == lldb.eStopReasonSignal:
            enable_waypoints()
            if frame := plan.own_frame(frames(thread), is_signal=not announcements):
                thread.SetSelectedFrame(frame.GetFrameID())
            output.Print("".join(f"{announcement}\n" for announcement in announcements))
        return True


def prepare(debugger: lldb.SBDebugger) -> None:
    """Sets up a target that someone else has made and will launch, as CodeLLDB does."""
    target = debugger.GetSelectedTarget()
    program = target.FindModule(target.GetExecutable())
    for address in plan.addresses():
        waypoints[address] = target.BreakpointCreateBySBAddress(program.ResolveFileAddress(address))
        waypoints[address].SetScriptCallbackFunction("refute_lldb.on_waypoint")
    if plan.overflows:
        run(debugger, f"settings set target.process.thread.max-backtrace-depth {MOST_FRAMES}")
    if plan.has_library_source():
        mapping = f'{plan.library_source} "{plan.installed_source}"'
        run(debugger, f"settings append target.source-map {mapping}")
    run(debugger, "target stop-hook add -P refute_lldb.StopHook")


def run(debugger: lldb.SBDebugger, command: str) -> lldb.SBCommandReturnObject:
    result = lldb.SBCommandReturnObject()
    # The command that is running this script may have started before there was a target.
    context = lldb.SBExecutionContext(debugger.GetSelectedTarget())
    debugger.GetCommandInterpreter().HandleCommand(command, context, result)
    return result


def load_printers(debugger: lldb.SBDebugger) -> None:
    sys.path.append(plan.printers)
    if not run(debugger, "command script import lldb_lookup").Succeeded():
        print("warning: this toolchain's pretty-printers cannot be loaded")
        return
    with open(os.path.join(plan.printers, "lldb_commands"), encoding="utf-8") as commands:
        for command in commands.read().splitlines():
            run(debugger, command)


def launch(debugger: lldb.SBDebugger) -> None:
    load_printers(debugger)
    # lldb takes `u8` and `i8` for C's characters.
    run(debugger, 'type format add --format unsigned --skip-pointers "unsigned char"')
    run(debugger, 'type format add --format decimal --skip-pointers "signed char" char')
    debugger.SetSelectedTarget(debugger.CreateTarget(plan.program))
    prepare(debugger)
    command = "process launch"
    if os.isatty(1):
        # If lldb relays the output of a program that it starts during its own start, Ctrl-C hangs it.
        command += f" -i {os.devnull} -o {os.ttyname(1)} -e {os.ttyname(1)}"
    was_asynchronous, was_coloured = debugger.GetAsync(), debugger.GetUseColor()
    debugger.SetAsync(False)
    # lldb's own colours could not be told from the controls in a value or a source line.
    debugger.SetUseColor(False)
    result = run(debugger, command)
    if not result.Succeeded():
        # A container may forbid turning address randomisation off.
        run(debugger, "settings set target.disable-aslr false")
        result = run(debugger, command)
    debugger.SetAsync(was_asynchronous)
    debugger.SetUseColor(was_coloured)
    # The last line only repeats the program's path, which may hold any character.
    stop = re.split(r"^Process \d+ launched: ", result.GetOutput() or "", flags=re.MULTILINE)[0]
    print(printable((stop + (result.GetError() or "")).replace("\r\n", "\n")), end="")
