"""Progress bars."""

import sys

from tqdm import tqdm


def bar(title: str, total: int, unit: str) -> tqdm:
    """On stderr. A log file gets a line now and then instead of every redraw."""
    return tqdm(desc=title, total=total or None, unit=unit, mininterval=0.1 if sys.stderr.isatty() else 5)
