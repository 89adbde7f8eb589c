"""The times of a video's frames, and the true frame rate of a video or a camera."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from .cameras import CAMERA_RATE

_LONGEST_INTERVAL = 2.5  # in usual intervals; a longer one is a pause, or a lost frame
_LARGEST_LEAD = 0.25  # seconds by which guessed times may be ahead of the stamps, and wait for them
_WARM_UP = 1.0  # seconds in which a camera sets its exposure
_WINDOW = 2.0  # seconds over which a camera's rate is judged
_SLOW = 0.7 * CAMERA_RATE  # it lets 24 and 25 pass


def usual_rate(times: Sequence[float]) -> float:
    """Return the frames a second of two or more rising times, leaving out any pauses."""
    intervals = np.diff(times)
    usual = intervals[intervals <= _LONGEST_INTERVAL * np.median(intervals)]
    return float(1 / usual.mean())


class VideoClock:
    """Turns a video's timestamps into rising times from 0. Phones vary their rate, so every stamp counts."""

    def __init__(self, rate: float) -> None:
        self.times: list[float] = []
        self._rate = rate  # frames a second, until the stamps show better
        self._first_stamp = 0.0
        self._last_stamp = 0.0

    def time_of(self, stamp: float) -> float:
        """Return the next frame's time. If its stamp is missing or out of order, the time is guessed."""
        if not self.times:
            self._first_stamp = stamp
        seconds = stamp - self._first_stamp
        if self.times and seconds <= self.times[-1]:
            is_catching_up = stamp > self._last_stamp and self.times[-1] - seconds < _LARGEST_LEAD
            seconds = self.times[-1] + (0.001 if is_catching_up else self._usual_interval())
        self._last_stamp = stamp
        self.times.append(seconds)
        return seconds

    def _usual_interval(self) -> float:
        return 1 / (usual_rate(self.times[-30:]) if len(self.times) > 1 else self._rate)


class CameraRate:
    """Notices when a camera runs well under the rate that it was asked for."""

    def __init__(self) -> None:
        self._judged_from: float | None = None
        self._times: deque[float] = deque()

    def warning_at(self, seconds: float) -> str:
        """Count a frame, and return a warning if the latest have come too slowly, or else an empty string."""
        if self._judged_from is None:
            self._judged_from = seconds + _WARM_UP
        if seconds < self._judged_from:
            return ""
        self._times.append(seconds)
        while len(self._times) > 2 and seconds - self._times[1] >= _WINDOW:
            self._times.popleft()
        span = seconds - self._times[0]
        if span < _WINDOW:
            return ""
        rate = (len(self._times) - 1) / span
        if rate >= _SLOW:
            return ""
        return (
            f"The camera gives {rate:.0f} frames a second, not {CAMERA_RATE}. "
            "Add light, or choose a lower resolution"
        )
