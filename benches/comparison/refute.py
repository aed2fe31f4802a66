"""Runs cargo refute, in each of its three forms."""
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import process
from .cases import Case
from .files import write_tree
from .results import Contender, Run, Verdict

Result = dict[str, Any]
"""One of the `results` that `--format json` prints."""

# The tool keeps to its own limit. This is for a start and an end that take far too long.
GRACE = 120.0


def verdict_of(result: Result, limit: float) -> Verdict:
    verdict = Verdict(result["verdict"])
    if verdict == Verdict.REFUTED and any(each["kind"] == "undefined-behavior" for each in result["witnesses"]):
        return Verdict.UB
    return Verdict.TIMEOUT if verdict == Verdict.UNKNOWN and result["seconds"] >= 0.95 * limit else verdict


@dataclass(frozen=True)
class Refute:
    tool: Path
    work: Path

    def check(self, folder: Path, options: list[str], limit: float = process.BUILD_LIMIT, strategy: str = "",
              watch_memory: bool = False) -> tuple[list[Result], process.Finished]:
        """Runs `check` with nothing to replay from an earlier run."""
        for memory in "refute/witnesses", "target/refute/corpus", "target/refute/verdicts":
            shutil.rmtree(folder / memory, ignore_errors=True)
        finished = process.run([self.tool, "check", "--format=json", *options], folder, limit,
                               {"REFUTE_STRATEGY": strategy}, watch_memory)
        if finished.status not in (0, 1, 3):
            raise finished.failure()
        return json.loads(finished.output)["results"], finished

    def folder(self, case: Case) -> Path:
        return self.work / "refute" / case.package.name

    def build(self, case: Case, contender: Contender) -> None:
        """Compiles the case's package and, by fuzzing for a moment, the instrumented program."""
        write_tree(self.folder(case), case.package.files)
        engine = "fuzz" if contender == Contender.DEFAULT else "symbolic"
        self.check(self.folder(case), [f"--engine={engine}", "--timeout=0.2", "--exact", case.harness])

    def run(self, case: Case, contender: Contender, limit: float, seed: int) -> Run:
        engine = "auto" if contender == Contender.DEFAULT else "symbolic"
        options = [f"--engine={engine}", f"--timeout={limit}", f"--seed={seed}", "--exact", case.harness]
        strategy = "plain" if contender == Contender.PLAIN else ""
        results, finished = self.check(self.folder(case), options, limit + GRACE, strategy, watch_memory=True)
        # A harness that relies on a contract brings the proof of that contract along.
        [result] = [each for each in results if each["name"] == case.harness]
        note = result["reason"] or result["engine"] or ""
        return Run(verdict_of(result, limit), result["seconds"], finished.seconds, finished.peak_kib, note)
