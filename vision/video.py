"""Reads a video file through PyAV: upright, with square pixels and with each frame's own time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..common.names import readable
from .footage import Footage
from .frame_times import VideoClock, usual_rate
from .records import Source

_HIGHEST_RATE = 240  # frames a second. A file that states more is usually giving its clock's ticks
_RATE_TOLERANCE = 0.01  # the share by which a stated rate may differ from the measured one, and be kept
_MOST_STRETCH = 4  # of a pixel's width over its height, or the reverse
_UNCOUNTED_SLACK = 1.0  # seconds by which the sound of a file that counts no frames may outlast its picture


class Video(Footage):
    """A video file, timed from its first frame.

    The rate that a file states may be wrong, so `rate` is measured once the file has been read through.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._path = Path(source.name).absolute()
        if not self._path.is_file():
            raise PuppetryError(f"There is no video file {source.name}")
        with self._opened() as stream:
            self._stated_rate = float(stream.average_rate or stream.guessed_rate or 0)
            self._stated_count = stream.frames  # 0 if it does not say
            self._length = (stream.container.duration or 0) / av.time_base  # seconds
            if stream.duration:
                self._length = float(stream.duration * stream.time_base)
            if (
                stream.container.format.name == "avi" and self._stated_rate
            ):  # FFmpeg shortens a torn one's length
                self._length = self._stated_count / self._stated_rate
            self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        if not 1 / _MOST_STRETCH <= self._pixel_aspect <= _MOST_STRETCH:
            raise PuppetryError(
                f"Cannot read {self._path.name}: it says that its pixels are {self._pixel_aspect:.3g} times "
                "as wide as they are high. Save it with square pixels"
            )
        if 0 < self._stated_rate <= _HIGHEST_RATE:
            self.rate = self._stated_rate
            self.count = self._stated_count or round(self._length * self.rate)

    def progress(self, _index: int, seconds: float) -> float:
        return min(seconds / self._length, 1) if self._length else 0

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Yield the file's video stream."""
        av.logging.set_level(av.logging.ERROR)  # only its log tells a file that was cut short from junk
        with av.logging.Capture(local=False) as log:
            try:
                # A playlist that is named as a video must not fetch anything.
                container = av.open(
                    self._path, metadata_errors="replace", container_options={"protocol_whitelist": "file"}
                )
            except av.FFmpegError as error:
                is_cut_short = (
                    any("moov atom not found" in line for *_, line in log) and self._starts_as_mp4()
                )
                cause = "it was cut short" if is_cut_short else "it is damaged, or is not a video"
                raise PuppetryError(f"Cannot read {self._path.name}: {cause}") from error
            finally:
                av.logging.set_level(None)
        with container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise PuppetryError(f"Cannot read {self._path.name}: it holds no pictures, or is not a video")
            stream.codec_context.thread_type = "AUTO"
            yield stream

    def _starts_as_mp4(self) -> bool:
        with self._path.open("rb") as file:
            return b"ftyp" in file.read(8)

    def _read(self) -> Iterator[tuple[float, Array]]:
        clock = VideoClock(self.rate)
        packets = 0
        converter = av.video.reformatter.VideoReformatter()
        with self._opened() as stream:
            try:
                for packet in stream.container.demux(stream):
                    packets += bool(packet.size)
                    for frame in _decoded(packet):
                        picture = converter.reformat(frame, format="bgr24", threads=1).to_ndarray()
                        yield clock.time_of(frame.time or 0), self._as_shown(picture, frame.rotation)
            except av.FFmpegError:
                pass  # the frames that are missing are counted below
        times = clock.times
        if not times:
            raise PuppetryError(f"Cannot read {self._path.name}: it holds no pictures that can be decoded")
        self._measure_rate(times)
        if self._is_cut_short(packets, times[-1]):
            reached = (
                f"{len(times)} of {self.count} frames"
                if self.count
                else f"{times[-1]:.1f} of {self._length:.1f} s"
            )
            raise PuppetryError(f"{self._path.name} is cut short or damaged: it ends after {reached}")

    def _as_shown(self, picture: Array, degrees: int) -> Array:
        """Make a picture's pixels square, and turn it anticlockwise. A stretched width is made even."""
        if self._pixel_aspect != 1:
            width = 2 * max(1, round(picture.shape[1] * self._pixel_aspect / 2))
            picture = cv2.resize(picture, (width, len(picture)), interpolation=cv2.INTER_LINEAR)
        turns = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
        turn = turns.get(round(degrees / 90) % 4)
        return np.ascontiguousarray(picture) if turn is None else cv2.rotate(picture, turn)

    def _measure_rate(self, times: list[float]) -> None:
        """Take the rate from the frames' times if the stated one does not fit them."""
        if len(times) < 2:
            return
        measured = usual_rate(times)
        if abs(self._stated_rate / measured - 1) <= _RATE_TOLERANCE:
            self.rate = self._stated_rate  # which is exact, where stamps are rounded
            return
        self.rate = measured
        if round(measured) != round(self._stated_rate):
            self.rate_warning = (
                f"{readable(self._path.name)} states {self._stated_rate:.4g} frames a second, "
                f"but its frames come at about {measured:.0f}. Their own times are used"
            )

    def _is_cut_short(self, packets: int, reached: float) -> bool:
        """Return whether the end is missing from a file whose pictures stopped at `reached` seconds."""
        missing = self._length - reached
        if self._stated_count:
            # A clip that was trimmed on a phone counts frames that it does not show, but its length is true.
            return packets < self._stated_count - 2 and missing > 3 / self.rate
        return missing > _UNCOUNTED_SLACK


def _decoded(packet: Any) -> list[av.VideoFrame]:
    """Return the frames that a packet completes. One that is damaged is skipped, as players do."""
    try:
        return list(packet.decode())
    except av.InvalidDataError:
        return []
