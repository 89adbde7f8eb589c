"""Progress bars and warnings, which go to stderr."""

import sys
from pathlib import Path

from tqdm import tqdm

from ..common.progress import T, Work, finish


def bar(title: str, total: int, unit: str, layout: str | None = None) -> tqdm:
    """Return a progress bar on stderr. A log file gets a line now and then instead of every redraw."""
    return tqdm(
        desc=title,
        total=total or None,
        unit=unit,
        bar_format=layout,
        mininterval=0.1 if sys.stderr.isatty() else 5,
    )


def with_bar(title: str, work: Work[T]) -> T:
    """Run work to its end under a progress bar, and return its result."""
    with bar(title, 100, "%", "{l_bar}{bar}| {elapsed}<{remaining}") as progress:
        result = finish(work, lambda done: progress.update(int(100 * done) - progress.n))
        progress.update(100 - progress.n)
    return result


def warn(path: Path, warning: str) -> None:
    """Print a warning about a file, if there is one."""
    if warning:
        print(f"warning: {path.name}: {warning}", file=sys.stderr)
