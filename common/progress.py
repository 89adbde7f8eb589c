"""Long work as a generator, which a button can run a slice at a time and a script all at once."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Work: TypeAlias = Generator[float, None, T]  # yields the share that is done


def finish(work: Work[T], report: Callable[[float], object] = float) -> T:
    """Run work to its end and return its result. `report` is given each share that it yields."""
    while True:
        try:
            report(next(work))
        except StopIteration as stop:
            result: T = stop.value
            return result


def scaled_progress(work: Work[T], start: float, end: float) -> Work[T]:
    """Run work as one stretch of a longer one, yielding shares from `start` to `end`."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        work.close()
