"""Follows the plan.json beside this file. plan.rs says what it means."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from typing import Any, Callable, Iterable, TypeVar

Frame = TypeVar("Frame")

MOST_FRAMES = 200
"""How much is listed of a stack that has overflowed."""

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Writes what could steer a terminal as Rust escapes."""
    return UNPRINTABLE.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", text)


class Stop:
    """How far a run has got towards one stop."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.announcement: str = stored["announcement"]
        self.only_looks: bool = stored["only_looks"]
        self.stages: list[dict[str, Any]] = list(stored["stages"])
        self.passes: Counter[int] = Counter()

    def is_reached_at(self, address: int) -> bool:
        if not self.stages or address not in self.stages[0]["addresses"]:
            return False
        self.passes[address] += 1
        if self.passes[address] < self.stages[0]["pass"]:
            return False
        del self.stages[0]
        self.passes.clear()
        return not self.stages


class Plan:
    def __init__(self) -> None:
        with open(os.path.join(os.path.dirname(__file__), "plan.json"), encoding="utf-8") as file:
            stored = json.load(file)
        self.program: str = stored["program"]
        self.start: int = stored["start"]
        self.overflows: bool = stored["overflows"]
        self.printers: str = os.path.join(stored["sysroot"], "lib/rustlib/etc")
        self.library_source: str | None = stored["library_source"]
        self.installed_source: str = os.path.join(stored["sysroot"], "lib/rustlib/src/rust")
        self._own_files = {os.path.realpath(file) for file in stored["own_files"]}
        self._stored_stops: list[dict[str, Any]] = stored["stops"]
        self._stops = [Stop(stop) for stop in self._stored_stops]
        self._announcements: list[str] = []
        self._seen: list[str] = []

    def addresses(self) -> set[int]:
        """Those that still need a breakpoint."""
        stages = (stage for stop in self._stops for stage in stop.stages)
        return {self.start}.union(*(stage["addresses"] for stage in stages))

    def stops_at(self, address: int, show_locals: Callable[[], list[str]]) -> bool:
        if address == self.start:
            self._seen = []
            self._stops = [Stop(stop) for stop in self._stored_stops]
        reached = [stop for stop in self._stops if stop.is_reached_at(address)]
        for stop in reached:
            if stop.only_looks and (shown := [line for line in show_locals() if "__refute_entry_" not in line]):
                self._seen.append(printable("\n    ".join([stop.announcement, *shown])))
        self._announcements = [stop.announcement for stop in reached if not stop.only_looks]
        if self._announcements:
            self._announcements += self._seen
            self._seen = []
        return bool(self._announcements)

    def take_announcements(self) -> list[str]:
        """What to say of the stops that the run has just reached."""
        announcements, self._announcements = self._announcements, []
        return announcements

    def is_own(self, file: str) -> bool:
        return os.path.realpath(file) in self._own_files

    def own_frame(self, frames: Iterable[tuple[Frame, str]], is_signal: bool) -> Frame | None:
        """The first whose file is the user's."""
        for depth, (frame, file) in enumerate(frames):
            is_half_made = self.overflows and is_signal and depth == 0
            if not is_half_made and self.is_own(file):
                return frame
            if self.overflows and depth == MOST_FRAMES:
                break
        return None

    def has_library_source(self) -> bool:
        """Whether it is installed, at a path that needs no more than quotes."""
        is_plain = self.installed_source.isprintable() and not set(self.installed_source) & set('"`\\')
        return bool(self.library_source) and is_plain and os.path.isdir(self.installed_source)
