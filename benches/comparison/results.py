"""Raw results, their file, and how each compares with the known verdict."""
import json
import threading
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

from .cases import Group, Known


class Contender(StrEnum):
    DEFAULT = "default"
    SYMBOLIC = "symbolic"
    PLAIN = "plain"
    LIBFUZZER = "libFuzzer"
    PROPTEST = "proptest"

    @property
    def is_peer(self) -> bool:
        return self in (Contender.LIBFUZZER, Contender.PROPTEST)


class Verdict(StrEnum):
    PROVED = "proved"
    BOUNDED = "bounded"
    REFUTED = "refuted"
    UB = "ub"
    """Refuted, as undefined behaviour."""
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"
    TIMEOUT = "time-out"
    ERROR = "error"
    NOT_RUN = "not run"

    @property
    def is_claim(self) -> bool:
        return self in (Verdict.PROVED, Verdict.BOUNDED, Verdict.REFUTED, Verdict.UB, Verdict.VACUOUS)


class Mark(StrEnum):
    RIGHT = "right"
    OPEN = "open"
    WRONG = "WRONG"


NO_ANSWER = {Verdict.UNKNOWN, Verdict.TIMEOUT}
RIGHT: dict[Known, set[Verdict]] = {
    Known.PROVED: {Verdict.PROVED},
    Known.BOUNDED: {Verdict.BOUNDED},
    Known.REFUTED: {Verdict.REFUTED},
    Known.VACUOUS: {Verdict.VACUOUS},
    Known.UB: {Verdict.UB},
    Known.UNPROVED: {Verdict.REFUTED, *NO_ANSWER},
    Known.PARTIAL: {Verdict.REFUTED, Verdict.BOUNDED, *NO_ANSWER},
    Known.UNREFUTED: {Verdict.PROVED, *NO_ANSWER},
}


def judge(known: Known, verdict: Verdict) -> Mark:
    if verdict in RIGHT[known]:
        return Mark.RIGHT
    is_modest = verdict == Verdict.BOUNDED and known != Known.UNPROVED
    return Mark.WRONG if verdict.is_claim and not is_modest else Mark.OPEN


@dataclass(frozen=True)
class Run:
    verdict: Verdict
    seconds: float = 0
    wall_seconds: float = 0
    """From the start of the process to its end."""
    peak_kib: int = 0
    note: str = ""


@dataclass(frozen=True)
class Measurement:
    """The runs of one contender on one case, one for each seed."""

    group: Group
    title: str
    known: Known
    contender: Contender
    limit: float
    runs: list[Run]

    @property
    def case(self) -> str:
        return f"{self.group}/{self.title}"

    def solves(self, run: Run) -> bool:
        return run.verdict.is_claim and judge(self.known, run.verdict) == Mark.RIGHT

    @property
    def median(self) -> Run:
        """Runs without the answer count as the slowest."""
        return sorted(self.runs, key=lambda run: (not self.solves(run), run.seconds))[len(self.runs) // 2]

    @property
    def is_solved(self) -> bool:
        return self.solves(self.median)

    @property
    def was_run(self) -> bool:
        return self.median.verdict not in (Verdict.NOT_RUN, Verdict.ERROR)

    @property
    def has_error(self) -> bool:
        return any(run.verdict == Verdict.ERROR for run in self.runs)

    @property
    def cost(self) -> float:
        """The time to the answer, or the limit if there was none."""
        return self.median.seconds if self.is_solved else self.limit

    @property
    def peak_kib(self) -> int:
        return max(run.peak_kib for run in self.runs)

    @property
    def mark(self) -> Mark:
        """One wrong run is enough."""
        is_wrong = any(judge(self.known, run.verdict) == Mark.WRONG for run in self.runs)
        return Mark.WRONG if is_wrong else judge(self.known, self.median.verdict)


@dataclass(frozen=True)
class WholeSuite:
    seconds: float
    cases: int
    not_right: list[str]
    slowest: str
    slowest_seconds: float


@dataclass(frozen=True)
class EditTimes:
    refute: list[float]
    test: list[float]
    test_lib: list[float]


@dataclass
class Results:
    path: Path
    setting: str = ""
    measurements: dict[tuple[str, Contender], Measurement] = field(default_factory=dict)
    whole_suite: WholeSuite | None = None
    edit_times: EditTimes | None = None
    lock: threading.RLock = field(default_factory=threading.RLock)

    def of(self, contender: Contender, *groups: Group) -> list[Measurement]:
        return [each for each in self.measurements.values() if each.contender == contender and each.group in groups]

    def add(self, measurement: Measurement) -> None:
        with self.lock:
            self.measurements[measurement.case, measurement.contender] = measurement
            self.save()

    def save(self) -> None:
        with self.lock:
            document = {
                "setting": self.setting,
                "whole_suite": self.whole_suite and asdict(self.whole_suite),
                "edit_times": self.edit_times and asdict(self.edit_times),
                "measurements": list(self.measurements.values()),
            }
            draft = self.path.with_suffix(".draft")
            draft.write_text(json.dumps(document, default=vars))
            draft.replace(self.path)

    @staticmethod
    def load(path: Path) -> "Results":
        document = json.loads(path.read_text())
        results = Results(path, document["setting"])
        results.whole_suite = document["whole_suite"] and WholeSuite(**document["whole_suite"])
        results.edit_times = document["edit_times"] and EditTimes(**document["edit_times"])
        for each in document["measurements"]:
            runs = [Run(**{**run, "verdict": Verdict(run["verdict"])}) for run in each["runs"]]
            measurement = Measurement(Group(each["group"]), each["title"], Known(each["known"]),
                                      Contender(each["contender"]), each["limit"], runs)
            results.measurements[measurement.case, measurement.contender] = measurement
        return results
