"""What the benchmarks over published crates share: getting a crate, and printing a table."""
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path


def output(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def download(crate: str, work: Path) -> Path:
    """A writable copy of NAME@VERSION in `work`, by way of cargo's own registry, unless one is there."""
    name, version = crate.split("@")
    folder = work / f"{name}-{version}"
    if folder.exists():
        return folder
    with tempfile.TemporaryDirectory() as holder:
        subprocess.run(["cargo", "init", "-q", "--vcs=none", "--name=holder", holder], check=True)
        subprocess.run(["cargo", "add", "-q", f"{name}@={version}"], cwd=holder, check=True)
        metadata = subprocess.check_output(["cargo", "metadata", "-q", "--format-version=1"], cwd=holder)
    package = next(each for each in json.loads(metadata)["packages"] if (each["name"], each["version"]) == (name, version))
    shutil.copytree(Path(package["manifest_path"]).parent, folder, ignore=shutil.ignore_patterns(".cargo-ok"))
    # `work` may lie within another workspace.
    with open(folder / "Cargo.toml", "a") as manifest:
        manifest.write("\n[workspace]\n")
    # The packaged lock file may name versions that the registry does not serve.
    if subprocess.run(["cargo", "fetch"], cwd=folder, capture_output=True).returncode != 0:
        (folder / "Cargo.lock").unlink(missing_ok=True)
    return folder


def print_row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(titles: list[str]) -> None:
    print_row(titles)
    print("|" + "---|" * len(titles))
