"""The clock of a take, which paper, voices and the pose pads all record by."""

from .messages import Phase


class RecordingClock:
    """Goes from rehearsal through a countdown to recording. Times are seconds of any one steady clock."""

    def __init__(self) -> None:
        self.start: float | None = None  # when the take begins, once that has been ordered

    @property
    def is_ordered(self) -> bool:
        """Whether the rehearsal is over."""
        return self.start is not None

    def begin_at(self, start: float) -> None:
        """End the rehearsal, and count down to a moment."""
        self.start = start

    def take_time(self, now: float) -> float:
        """Return the seconds since the take began: negative in the countdown, and 0 in rehearsal."""
        return 0.0 if self.start is None else now - self.start

    def phase(self, now: float) -> Phase:
        """Return whether a moment is in the rehearsal, the countdown or the take."""
        if self.start is None:
            return Phase.REHEARSING
        return Phase.COUNTDOWN if now < self.start else Phase.RECORDING
