"""Copies of source trees in the work folder."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Tree = dict[str, str]
"""The text of each file, by its relative path."""


def read_tree(folder: Path) -> Tree:
    tree: Tree = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("target", "witnesses")]
        tree |= {str(Path(parent, name).relative_to(folder)): Path(parent, name).read_text() for name in names}
    return dict(sorted(tree.items()))


def write_tree(folder: Path, tree: Tree) -> Path:
    """Leaves alone what has not changed, and a lock file that cargo has adapted, so that builds are kept."""
    for name, text in tree.items():
        path = folder / name
        if not path.exists() or name != "Cargo.lock" and path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    return folder


def replace_once(text: str, old: str, new: str) -> str:
    if text.count(old) != 1:
        raise ValueError(f"expected to find `{old}` once, but found it {text.count(old)} times")
    return text.replace(old, new)
