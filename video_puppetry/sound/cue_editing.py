"""Correcting mouth cues one by one. Times are seconds of the sound, and `frame` is one frame's length."""

from bisect import bisect_right
from collections.abc import Sequence

from ...common.errors import PuppetryError
from .cues import Cue


def index_at(cues: Sequence[Cue], start: float, frame: float) -> int:
    """Return the index of the cue that shows on the frame which begins at `start`, or -1 before the first."""
    return bisect_right(cues, start + frame / 2, key=lambda cue: cue[0]) - 1


def with_shape(cues: Sequence[Cue], start: float, frame: float, shape: str) -> list[Cue]:
    """Return the cues with a shape from one frame until the next cue."""
    before = [cue for cue in cues if cue[0] <= start - frame / 2]
    after = [cue for cue in cues if cue[0] > start + frame / 2]
    return _without_repeats([*before, (max(start, 0), shape), *after])


def without_cue(cues: Sequence[Cue], index: int) -> list[Cue]:
    """Return the cues without one, so that the one before it lasts longer."""
    return _without_repeats([*cues[:index], *cues[index + 1 :]]) or [(0, "X")]


def with_cue_moved(cues: Sequence[Cue], index: int, seconds: float) -> list[Cue]:
    """Return the cues with one begun earlier or later. Raise if that would leave one with no time at all."""
    start, shape = cues[index]
    earliest = cues[index - 1][0] if index else -abs(seconds)
    latest = cues[index + 1][0] if index + 1 < len(cues) else float("inf")
    if not earliest + abs(seconds) / 2 < start + seconds < latest - abs(seconds) / 2:
        raise PuppetryError("There is no frame to move it to. Remove the cue beside it first")
    return [*cues[:index], (max(start + seconds, 0), shape), *cues[index + 1 :]]


def _without_repeats(cues: Sequence[Cue]) -> list[Cue]:
    return [cue for index, cue in enumerate(cues) if not index or cue[1] != cues[index - 1][1]]
