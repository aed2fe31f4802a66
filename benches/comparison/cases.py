"""What is measured: the cases, their known verdicts, and the sources of the packages that hold them."""
import re
import tomllib
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from .files import ROOT, Tree, read_tree, replace_once


class Group(StrEnum):
    SUITE = "suite"
    EXCHANGE = "exchange"
    BUGGY = "buggy"
    FIXED = "fixed"
    SCALING = "scaling"


class Known(StrEnum):
    """A case's known verdict, in the words that begin the names of the suite's harnesses."""

    PROVED = "proved"
    BOUNDED = "bounded"
    REFUTED = "refuted"
    VACUOUS = "vacuous"
    UB = "ub"
    UNPROVED = "unproved"
    PARTIAL = "partial"
    UNREFUTED = "unrefuted"

    @property
    def can_fail(self) -> bool:
        return self in (Known.REFUTED, Known.UB, Known.UNPROVED, Known.PARTIAL)


LIMITS: dict[Group, float] = {Group.SUITE: 10, Group.EXCHANGE: 30, Group.BUGGY: 60, Group.FIXED: 60, Group.SCALING: 60}
SCALED_HARNESSES: list[str] = ["proved_sixty_four_independent_branches", "proved_maximum_of_sixty_four"]
SIZES: tuple[int, int] = (64, 640)


@dataclass(frozen=True)
class Package:
    name: str
    files: Tree = field(compare=False, repr=False)


@dataclass(frozen=True)
class Case:
    group: Group
    title: str
    package: Package
    harness: str
    known: Known
    attributes: str = ""

    @property
    def id(self) -> str:
        return f"{self.group}/{self.title}"


def all_cases() -> list[Case]:
    return [*suite(), *exchange(), *bugs(), *scaling()]


def suite() -> list[Case]:
    package = Package("suite", read_tree(ROOT / "tests/suite"))
    harness = re.compile(rf"((?:^#\[.*\n)+)fn (({'|'.join(Known)})_\w+)", re.MULTILINE)
    cases = []
    for path, source in package.files.items():
        for attributes, name, word in harness.findall(source):
            full_name = f"{Path(path).stem}::{name}"
            cases.append(Case(Group.SUITE, full_name, package, full_name, Known(word), attributes))
    return cases


def exchange() -> list[Case]:
    """The example's README has a row for each obligation, which ends in its verdict."""
    package = Package("exchange", read_tree(ROOT / "examples/exchange"))
    rows = re.findall(r"^\| `(\w+)` \|.*\| (proved|refuted) \|$", package.files["README.md"], re.MULTILINE)
    return [Case(Group.EXCHANGE, name, package, name, Known(verdict)) for name, verdict in rows]


def bugs() -> list[Case]:
    cases = []
    lock = (ROOT / "benches/Cargo.lock").read_text()
    for description in sorted(ROOT.glob("benches/bugs/*/case.toml")):
        versions, folder = tomllib.loads(description.read_text()), description.parent
        for group, known in (Group.BUGGY, Known.REFUTED), (Group.FIXED, Known.PROVED):
            manifest = (folder / "Cargo.toml").read_text()
            manifest = replace_once(manifest, f'"={versions["buggy"]}"', f'"={versions[group]}"')
            files = {"Cargo.toml": f"{manifest}\n[workspace]\n", "Cargo.lock": lock,
                     "src/lib.rs": (folder / "src/lib.rs").read_text()}
            cases.append(Case(group, folder.name, Package(f"{folder.name}-{group}", files), "check", known))
    return cases


def scaling() -> list[Case]:
    """The suite's hard.rs, with another number wherever it says 64."""
    original, cases = read_tree(ROOT / "tests/suite"), []
    for size in SIZES:
        source = re.sub(rf"\b{SIZES[0]}\b", str(size), original["src/hard.rs"])
        package = Package(f"scaling-{size}", {"Cargo.toml": original["Cargo.toml"], "src/lib.rs": source})
        cases += [Case(Group.SCALING, f"{name}/{size}", package, name, Known.PROVED) for name in SCALED_HARNESSES]
    return cases
