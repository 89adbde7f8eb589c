"""Spreading work over the cores, from the command or from the worker."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ..common.errors import PuppetryError
from ..video_puppetry.live.worker_client import PACKAGE_FOLDER

_FEW = 40  # items, which are done sooner than a pool starts
_MOST_PROCESSES = 4
# Each process of the pool runs this first. It loads the package from its folder, since an installed
# extension cannot be imported by name, and makes the process end when its parent is killed.
_START = """
import importlib.util, multiprocessing, os, signal, sys, threading
spec = importlib.util.spec_from_file_location("puppetry", path)
sys.modules.setdefault("puppetry", importlib.util.module_from_spec(spec))
signal.signal(signal.SIGINT, signal.SIG_IGN)
threading.Thread(target=lambda: (multiprocessing.parent_process().join(), os._exit(0)), daemon=True).start()
"""


def parallel_map(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """Yield a function's result for each item in order, from several processes if the items are many."""
    if len(items) < _FEW:
        yield from map(function, items)
        return
    pool = ProcessPoolExecutor(
        max_workers=min(os.cpu_count() or 1, _MOST_PROCESSES),
        mp_context=multiprocessing.get_context("spawn"),
        initializer=exec,
        initargs=(_START, {"path": str(PACKAGE_FOLDER / "__init__.py")}),
    )
    try:
        yield from pool.map(function, items)
    except BrokenProcessPool as error:
        raise PuppetryError(
            "A worker process stopped unexpectedly. The machine may be out of memory"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
