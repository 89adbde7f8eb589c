"""Long work as a generator, which a button can run a slice at a time and a script all at once."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Work: TypeAlias = Generator[float, None, T]  # yields the share that is done


def finish(work: Work[T], report: Callable[[float], object] = float) -> T:
    while True:
        try:
            report(next(work))
        except StopIteration as end:
            result: T = end.value
            return result


def scaled_progress(work: Work[T], start: float, end: float) -> Work[T]:
    """As a stretch of a longer work."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as ended:
        result: T = ended.value
        return result
    finally:
        work.close()
