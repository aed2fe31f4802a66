"""The order of builds and runs, and which of them share the machine."""
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from . import process
from .cases import LIMITS, Case, Group
from .peers import Peers, obstacle
from .refute import Refute
from .results import Contender, Measurement, Results, Run, Verdict
from .tables import cell

OURS_ALONE = (Contender.DEFAULT, Contender.SYMBOLIC)


@dataclass(frozen=True)
class Job:
    case: Case
    contender: Contender

    @property
    def applies(self) -> bool:
        if self.case.group == Group.SCALING:
            return self.contender in OURS_ALONE
        return self.case.known.can_fail or not self.contender.is_peer

    @property
    def obstacle(self) -> str | None:
        return obstacle(self.case) if self.contender.is_peer else None

    @property
    def build(self) -> tuple[str, Contender]:
        """Jobs with the same value need just one build."""
        return Peers.program_name(self.case) if self.contender.is_peer else self.case.package.name, self.contender


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def grouped(jobs: Iterable[Job], key: Callable[[Job], Hashable]) -> list[list[Job]]:
    groups = defaultdict(list)
    for job in jobs:
        groups[key(job)].append(job)
    return list(groups.values())


@dataclass
class Schedule:
    refute: Refute
    peers: Peers
    results: Results
    scales: dict[Contender, float]
    seeds: int
    lanes: int
    build_errors: dict[tuple[str, Contender], str] = field(default_factory=dict)
    is_cancelled: bool = False

    def runner(self, job: Job) -> Refute | Peers:
        return self.peers if job.contender.is_peer else self.refute

    def in_lanes(self, queues: list[list[Job]], act: Callable[[Job], None]) -> None:
        """Takes several queues at once, and the jobs of each in turn."""
        def work_through(queue: list[Job]) -> None:
            for job in queue:
                if not self.is_cancelled:
                    act(job)

        with ThreadPoolExecutor(self.lanes) as pool:
            try:
                list(pool.map(work_through, queues))
            except BaseException:
                self.is_cancelled = True
                process.stop_all()
                raise

    def build_all(self, jobs: list[Job]) -> None:
        builds = [same[0] for same in grouped((job for job in jobs if not job.obstacle), lambda job: job.build)]
        # Builds in one queue share a target folder. The peers also share their copy of the stand-in.
        self.in_lanes(grouped(builds, lambda job: job.contender.is_peer or job.case.package), self.build)

    def build(self, job: Job) -> None:
        log(f"building {job.build[0]} for {job.contender}")
        try:
            self.runner(job).build(job.case, job.contender)
        except Exception as error:
            self.build_errors[job.build] = f"the build failed: {error}"
            log(f"ERROR: {job.build[0]} did not build for {job.contender}: {error}")

    def measure_all(self, jobs: list[Job]) -> None:
        for contender in OURS_ALONE:
            for job in jobs:
                if job.contender == contender:
                    self.measure(job)
        # Two runs of the tool in one package would wait for each other.
        plain = grouped((job for job in jobs if job.contender == Contender.PLAIN), lambda job: job.case.package)
        peers = sorted((job for job in jobs if job.contender.is_peer), key=lambda job: -LIMITS[job.case.group])
        self.in_lanes([*plain, *([job] for job in peers)], self.measure)

    def measure(self, job: Job) -> None:
        case, limit = job.case, LIMITS[job.case.group] * self.scales[job.contender]
        runs = [self.run(job, limit, seed=1)]
        # The search for a failure is where chance counts most.
        is_short = runs[0].seconds < (limit / 4 if case.known.can_fail else min(1, limit / 4))
        if is_short and runs[0].verdict not in (Verdict.NOT_RUN, Verdict.ERROR):
            runs += [self.run(job, limit, seed) for seed in range(2, self.seeds + 1)]
        if self.is_cancelled:
            return
        measurement = Measurement(case.group, case.title, case.known, job.contender, limit, runs)
        self.results.add(measurement)
        errors = {f"\nERROR: {run.note}" for run in runs if run.verdict == Verdict.ERROR}
        log(f"{job.contender:9}  {case.id:70}  {cell(measurement)}{''.join(errors)}")

    def run(self, job: Job, limit: float, seed: int) -> Run:
        if job.obstacle or self.is_cancelled:
            return Run(Verdict.NOT_RUN, note=job.obstacle or "")
        if job.build in self.build_errors:
            return Run(Verdict.ERROR, note=self.build_errors[job.build])
        try:
            return self.runner(job).run(job.case, job.contender, limit, seed)
        except Exception as error:
            # Whatever went wrong, the other cases are still worth their time.
            return Run(Verdict.ERROR, note=f"{type(error).__name__}: {error}")
