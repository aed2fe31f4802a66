"""Builds and runs the same harnesses under libFuzzer and proptest, by way of benches/peers."""
import json
import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import process
from .cases import Case, Group, Known
from .files import ROOT, Tree, read_tree, replace_once, write_tree
from .results import Contender, Run, Verdict

CHECKS = ["-Cdebug-assertions", "-Coverflow-checks", "-Ccodegen-units=1", "--cap-lints=allow"]
COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares", "stack-depth"]
RUSTFLAGS: dict[Contender, list[str]] = {
    Contender.LIBFUZZER: [*CHECKS, "--cfg=fuzzing", "-Cpasses=sancov-module",
                          "-Cllvm-args=-simplifycfg-branch-fold-threshold=0",
                          *(f"-Cllvm-args=-sanitizer-coverage-{option}" for option in COVERAGE)],
    Contender.PROPTEST: CHECKS,
}
# What the expansions of each peer's macros name.
DEPENDENCIES: dict[Contender, dict[str, str]] = {
    Contender.LIBFUZZER: {"arbitrary": "1", "libfuzzer-sys": "0.4"},
    Contender.PROPTEST: {"proptest": "1"},
}
# No harness draws more than 64 bytes, so libFuzzer need neither try longer inputs nor work up to that length.
LIBFUZZER_OPTIONS = ["-use_value_profile=1", "-max_len=64", "-len_control=0", "-verbosity=0"]
PROPTEST_OPTIONS = {"PROPTEST_CASES": str(2**32 - 1), "PROPTEST_DISABLE_FAILURE_PERSISTENCE": "1"}


def obstacle(case: Case) -> str | None:
    """Why the peers cannot look for this case's failure."""
    if case.known == Known.UB:
        return "undefined behaviour needs a sanitizer, which stable Rust lacks"
    if re.search(r"kani::(stub|proof_for_contract|should_panic)", case.attributes):
        return "the peers have no stubs or contracts"
    return None


@dataclass(frozen=True)
class Peers:
    tool: Path
    work: Path

    @cached_property
    def host(self) -> str:
        return process.succeed(["rustc", "--print=host-tuple"], ROOT).output.strip()

    @staticmethod
    def program_name(case: Case) -> str:
        """One program holds all of a package's Kani harnesses, but `gen` writes one for each obligation."""
        return case.harness if case.group == Group.EXCHANGE else case.package.name

    def target_folder(self, peer: Contender) -> Path:
        return self.work / peer.lower() / "target"

    def generated(self, case: Case, peer: Contender) -> str:
        """What `gen` writes for an obligation, with the stopwatch added."""
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            folder = write_tree(Path(scratch), case.package.files)
            command = ["gen", f"--target={peer.lower()}", "--format=json", "--exact", case.harness]
            results = json.loads(process.succeed([self.tool, *command], folder).output)["results"]
            [written] = [each for each in results if case.harness in each["obligations"]]
            if written["path"] is None:
                raise process.Failure(written["reason"])
            source = (folder / written["path"]).read_text()
        if peer == Contender.LIBFUZZER:
            return replace_once(source, "fuzz_target!(", "fuzz_target!(init: kani::stopwatch::start(), ")
        return replace_once(source, "#[test]", "#[kani::proof]") + "\nkani::main!();\n"

    def sources(self, case: Case, peer: Contender) -> Tree:
        name, files = self.program_name(case), dict(case.package.files)
        manifest = files["Cargo.toml"]
        if case.group == Group.EXCHANGE:
            files["src/main.rs"] = self.generated(case, peer)
        else:
            head = "#![no_main]\n" if peer == Contender.LIBFUZZER else ""
            files["src/main.rs"] = f"{head}{files.pop('src/lib.rs')}\nkani::main!();\n"
        manifest += f'\n[[bin]]\nname = "{name}"\npath = "src/main.rs"\n'
        manifest += f'\n[dependencies.kani]\npath = "../../peers/kani"\nfeatures = ["{peer.lower()}"]\n'
        for crate, version in DEPENDENCIES[peer].items():
            # The stand-in chooses proptest's features.
            defaults = "default-features = false\n" if peer == Contender.PROPTEST else ""
            manifest += f'\n[dependencies.{crate}]\nversion = "{version}"\n{defaults}'
        return files | {"Cargo.toml": manifest, "Cargo.lock": (ROOT / "benches/Cargo.lock").read_text()}

    def build(self, case: Case, peer: Contender) -> None:
        name = self.program_name(case)
        write_tree(self.work / "peers", read_tree(ROOT / "benches/peers"))
        folder = write_tree(self.work / peer.lower() / name, self.sources(case, peer))
        # With `--target`, the flags stay away from build scripts and macros.
        process.succeed(["cargo", "rustc", "--release", f"--bin={name}", f"--target={self.host}",
                         f"--target-dir={self.target_folder(peer)}", "--", "--cfg=kani"],
                        folder, {"RUSTFLAGS": " ".join(RUSTFLAGS[peer])})

    def run(self, case: Case, peer: Contender, limit: float, seed: int) -> Run:
        program = self.target_folder(peer) / self.host / "release" / self.program_name(case)
        options = [*LIBFUZZER_OPTIONS, f"-seed={seed}"] if peer == Contender.LIBFUZZER else []
        variables = {"HARNESS": case.harness, "PROPTEST_RNG_SEED": str(seed), **PROPTEST_OPTIONS}
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            finished = process.run([program, *options], Path(scratch), limit, variables, watch_memory=True)
        if finished.status is None:
            return Run(Verdict.TIMEOUT, limit, finished.seconds, finished.peak_kib)
        # The exit status says nothing: libFuzzer objects to a target that exits.
        report = re.search(r'^\{"seconds".*', finished.output, re.MULTILINE)
        if report is None:
            raise finished.failure()
        found = json.loads(report[0])
        place = re.search(r"panicked at .*\n.*", finished.errors)
        return Run(Verdict.REFUTED, found["seconds"], finished.seconds, found["peak_kib"], place[0] if place else "")
