"""Progress bars."""

import sys

from tqdm import tqdm

from ..common.progress import T, Work, finish


def bar(title: str, total: int, unit: str, layout: str | None = None) -> tqdm:
    """On stderr. A log file gets a line now and then instead of every redraw."""
    return tqdm(
        desc=title,
        total=total or None,
        unit=unit,
        bar_format=layout,
        mininterval=0.1 if sys.stderr.isatty() else 5,
    )


def with_bar(title: str, work: Work[T]) -> T:
    with bar(title, 100, "%", "{l_bar}{bar}| {elapsed}<{remaining}") as shown:
        result = finish(work, lambda done: shown.update(int(100 * done) - shown.n))
        shown.update(100 - shown.n)
    return result
