"""Runs a command under a time limit, and watches the memory of its process tree."""
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

BUILD_LIMIT = 1800.0
COMPILERS = {"cargo", "rustc", "rustdoc", "rustup", "cc", "gcc", "clang"}

# These would make a run depend on the shell that started it.
UNWANTED = re.compile(r"REFUTE_STRATEGY|RUST_BACKTRACE|(CARGO_ENCODED_)?RUSTFLAGS|CARGO_TARGET_DIR|PROPTEST_.*")

running: set[int] = set()


class Failure(Exception):
    """A command did not do its job."""


@dataclass(frozen=True)
class Finished:
    status: int | None
    """`None` if it was stopped at the limit."""
    seconds: float
    peak_kib: int
    output: str
    errors: str

    def failure(self) -> Failure:
        how = "did not end in time" if self.status is None else f"exit status {self.status}"
        return Failure(f"{how}\n{self.errors[-1500:]}".strip())


def tree_kib(pid: int) -> int:
    """The sum of the kernel's high-water marks over a process and its descendants, without compilers."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        if status.split()[1] in COMPILERS:
            return 0
        own = re.search(r"VmHWM:\s*(\d+)", status)
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return 0
    children: list[str] = []
    for thread in threads:
        with suppress(OSError):
            children += Path(f"/proc/{pid}/task/{thread}/children").read_text().split()
    return (int(own[1]) if own else 0) + sum(tree_kib(int(child)) for child in children)


def run(command: Sequence[str | Path], folder: Path, limit: float = BUILD_LIMIT,
        variables: Mapping[str, str] = {}, watch_memory: bool = False) -> Finished:
    environment = {name: value for name, value in os.environ.items() if not UNWANTED.fullmatch(name)}
    with tempfile.TemporaryFile("w+", errors="replace") as output, \
            tempfile.TemporaryFile("w+", errors="replace") as errors:
        start, peak, has_ended = time.monotonic(), 0, False
        child = subprocess.Popen(command, cwd=folder, env={**environment, **variables}, process_group=0,
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        running.add(child.pid)
        handle = os.pidfd_open(child.pid)
        try:
            while not has_ended and (elapsed := time.monotonic() - start) < limit:
                # Often enough to see a short run, and seldom enough to leave a long one its cores.
                pause = min(max(elapsed / 40, 0.005), 0.1) if watch_memory else limit
                has_ended = bool(select.select([handle], [], [], min(pause, limit - elapsed))[0])
                if watch_memory and not has_ended:
                    peak = max(peak, tree_kib(child.pid))
            seconds = time.monotonic() - start
        finally:
            os.close(handle)
            stop(child.pid)
            child.wait()
        output.seek(0)
        errors.seek(0)
        return Finished(child.returncode if has_ended else None, seconds, peak, output.read(), errors.read())


def succeed(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str] = {}) -> Finished:
    finished = run(command, folder, variables=variables)
    if finished.status != 0:
        raise finished.failure()
    return finished


def stop(group: int) -> None:
    running.discard(group)
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def stop_all() -> None:
    for group in list(running):
        stop(group)
