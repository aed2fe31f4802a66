"""Writes the tables and the plot into a page."""
import re
from pathlib import Path

from . import tables
from .files import ROOT
from .plot import plot
from .results import Results

PAGE = ROOT / "docs/benchmarks.md"


def write_page(results: Results, folder: Path) -> Path:
    """Writes the project's page into the folder, with new text between each pair of its markers."""
    picture = f"![Cases solved against time]({PAGE.stem}.svg)"
    page = PAGE.read_text()
    for name, text in ("summary", f"{picture}\n\n{tables.summary(results)}"), ("cases", tables.cases(results)):
        before, _, after = re.split(rf"<!-- /?{name} -->", page)
        page = f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}"
    (folder / f"{PAGE.stem}.svg").write_text(plot(results))
    (folder / PAGE.name).write_text(page)
    return folder / PAGE.name
