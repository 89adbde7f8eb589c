"""Reads pictures from a camera, a video file, an image sequence or a take's kept footage."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from ..common import mp4
from ..common.arrays import Array
from ..common.errors import PuppetryError, explained_failures
from ..common.files import utf8_path
from ..common.names import readable
from .cameras import PERMISSION, open_camera
from .frame_times import CameraRate, VideoClock, usual_rate
from .images import list_images, read_colour, shrink
from .kept_footage import index_kept_footage, read_kept_footage
from .records import Source, SourceKind
from .view import apply_view

LARGEST_FRAME = 1920  # pixels; anything larger is scaled down for tracking
_CAMERA_TIMEOUT = 3  # seconds without a picture
_HIGHEST_RATE = 240  # frames a second. A file that states more is usually giving its clock's ticks
_RATE_TOLERANCE = 0.01  # the share by which a stated rate may differ from the measured one, and be kept
_MOST_STRETCH = 4  # of a pixel's width over its height, or the reverse


class Footage(ABC):
    """An opened source, which gives its pictures upright and no larger than LARGEST_FRAME."""

    is_camera = False

    def __init__(self, source: Source) -> None:
        self.source = source
        self.count = 0  # frames to expect, or 0 if that is unknown
        self.rate = source.rate  # frames a second
        self.reduction = 1.0  # pixels of the source to a pixel of the pictures
        self.fault = ""  # why the pictures ended early, if they did
        self.camera_warning = ""  # why a camera's latest pictures are poor, if they are
        self.rate_warning = ""  # why a file's stated rate was not believed, if it was not

    def pictures(self) -> Iterator[tuple[float, Array]]:
        """Yield (seconds, BGR picture) from the start. An error ends them early and is kept in `fault`."""
        self.fault = ""
        try:
            with explained_failures():
                yield from self._upright_pictures()
        except PuppetryError as error:
            self.fault = str(error)
        except cv2.error as error:
            self.fault = f"A picture could not be read ({error.err})"

    def progress(self, index: int, _seconds: float) -> float:
        """Return how far through the footage a frame is, from 0 to 1, or 0 if its length is unknown."""
        return min(index / self.count, 1) if self.count else 0

    def _upright_pictures(self) -> Iterator[tuple[float, Array]]:
        shape = None
        for seconds, picture in self._read():
            if shape is None:
                shape = picture.shape
            if picture.shape != shape:
                raise PuppetryError(f"The pictures change size after {seconds:.1f} s")
            upright = apply_view(picture, self.source.view)
            reduced = shrink(upright, LARGEST_FRAME)
            self.reduction = upright.shape[1] / reduced.shape[1]
            yield seconds, reduced

    def first_picture(self) -> Array:
        """Return the first BGR picture, or raise the fault that prevents it."""
        for _, picture in self.pictures():
            return picture
        raise PuppetryError(self.fault)

    def raise_fault(self) -> None:
        """Raise the error that ended the pictures early, if one did."""
        if self.fault:
            raise PuppetryError(self.fault)

    @abstractmethod
    def _read(self) -> Iterator[tuple[float, Array]]:
        """Yield (seconds, BGR picture) as the source gives them, before the view is applied."""


def open_footage(source: Source) -> Footage:
    """Open a source with the reader for its kind."""
    if source.kind == SourceKind.CAMERA:
        return Camera(source, open_camera(source.name, source.size))
    if source.kind == SourceKind.VIDEO:
        return Video(source)
    if source.kind == SourceKind.SEQUENCE:
        return Sequence(source)
    return KeptFootage(source)


class KeptFootage(Footage):
    """The pictures that were kept from a live take, with their original times."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.count = len(index_kept_footage(Path(source.name)))

    def _read(self) -> Iterator[tuple[float, Array]]:
        if self.count == 0:
            raise PuppetryError("This take's footage is empty")
        return read_kept_footage(Path(self.source.name))


class Camera(Footage):
    """A live camera. It can be read only once, as the device is released when reading stops."""

    is_camera = True

    def __init__(self, source: Source, device: cv2.VideoCapture) -> None:
        super().__init__(source)
        self._device = device

    def _read(self) -> Iterator[tuple[float, Array]]:
        began = time.perf_counter()
        last_picture_time = began
        rate = CameraRate()
        try:
            # Cameras miss a frame now and then, most of all while they warm up.
            while time.perf_counter() - last_picture_time < _CAMERA_TIMEOUT:
                if capture := self._capture():
                    last_picture_time, picture = capture
                    self.camera_warning = rate.warning_at(last_picture_time)
                    yield last_picture_time - began, picture
                else:
                    time.sleep(0.02)
        finally:
            self._device.release()
        if last_picture_time == began:
            raise PuppetryError(
                f"The camera sends no pictures. Close other programs that use it, and {PERMISSION}"
            )
        raise PuppetryError(
            "The camera stopped sending pictures. Check its cable, and that nothing else uses it"
        )

    def _capture(self) -> tuple[float, Array] | None:
        """Wait for a picture, and return when it came by time.perf_counter and itself. None is a miss."""
        if not self._device.grab():
            return None
        grabbed_at = time.perf_counter()
        is_retrieved, picture = self._device.retrieve()
        if not is_retrieved:  # DirectShow gives a black picture even then
            return None
        # DirectShow waits for the frame in retrieve. The others wait in grab, and only decode in retrieve.
        is_direct_show = self._device.getBackendName() == "DSHOW"
        return time.perf_counter() if is_direct_show else grabbed_at, picture


class Video(Footage):
    """A video file, decoded by OpenCV's FFmpeg, with square pixels and timed from its first frame.

    The rate that a file states may be wrong, so `rate` is measured once the file has been read through.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._path = Path(source.name).absolute()
        if not self._path.is_file():
            raise PuppetryError(f"There is no video file {source.name}")
        with self._opened() as video:
            # Where a file has no count, this is its length times the stated rate.
            self._stated_count = max(0, int(video.get(cv2.CAP_PROP_FRAME_COUNT)))
            self._stated_rate = video.get(cv2.CAP_PROP_FPS)
            self._stretch = self._stretch_of(video)
        self._length = self._stated_count / self._stated_rate if self._stated_rate > 0 else 0  # seconds
        if 0 < self._stated_rate <= _HIGHEST_RATE:
            self.rate = self._stated_rate
            self.count = self._stated_count

    def progress(self, _index: int, seconds: float) -> float:
        return min(seconds / self._length, 1) if self._length else 0

    @contextmanager
    def _opened(self) -> Iterator[cv2.VideoCapture]:
        with utf8_path(self._path) as path:  # OpenCV crashes on any other
            video = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
        if not video.isOpened():
            cause = "it was cut short" if mp4.is_cut_short(self._path) else "it is damaged, or is not a video"
            raise PuppetryError(f"Cannot read {self._path.name}: {cause}")
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        try:
            yield video
        finally:
            video.release()

    def _stretch_of(self, video: cv2.VideoCapture) -> tuple[float, float]:
        """Return the scales across and down that make the pixels of the upright pictures square."""
        width = video.get(cv2.CAP_PROP_SAR_NUM)
        height = video.get(cv2.CAP_PROP_SAR_DEN)
        if width <= 0 or height <= 0:  # the file does not say
            return 1, 1
        aspect = width / height
        if not 1 / _MOST_STRETCH <= aspect <= _MOST_STRETCH:
            raise PuppetryError(
                f"Cannot read {self._path.name}: it says that its pixels are {width:g} by {height:g}. "
                "Save it with square pixels"
            )
        is_sideways = video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        return (1, aspect) if is_sideways else (aspect, 1)

    def _read(self) -> Iterator[tuple[float, Array]]:
        clock = VideoClock(self.rate)
        with self._opened() as video:
            while (picture := video.read()[1]) is not None:
                seconds = clock.time_of(video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
                yield seconds, _stretched(picture, self._stretch)
        times = clock.times
        if not times:
            raise PuppetryError(
                f"Cannot read {self._path.name}: it holds no pictures that can be decoded. "
                "If it is AV1, save it as H.264 or HEVC"
            )
        self._measure_rate(times)
        if len(times) < self._stated_count - 2 and self._is_cut_short(times[-1]):
            reached = f"{times[-1]:.1f} of {self._length:.1f} s"
            if self.count:
                reached = f"{len(times)} of {self.count} frames"
            raise PuppetryError(f"{self._path.name} is cut short or damaged: it ends after {reached}")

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

    def _is_cut_short(self, reached: float) -> bool:
        """Return whether the end is missing from a file whose pictures stopped at `reached` seconds."""
        if mp4.is_cut_short(self._path):
            return True
        if self._path.suffix.lower() == ".avi":
            allowed_seconds = 0.15
        elif mp4.is_mp4(self._path):
            # A clip trimmed on a phone counts up to a few seconds of frames that it does not show.
            allowed_seconds = 5.0
        else:
            allowed_seconds = 1.0
        return self._length - reached > allowed_seconds


def _stretched(picture: Array, stretch: tuple[float, float]) -> Array:
    """Return a picture scaled across and down. A side that changes is made even, as H.264 needs."""
    if stretch == (1, 1):
        return picture
    size = [
        side if scale == 1 else 2 * max(1, round(side * scale / 2))
        for side, scale in zip(picture.shape[1::-1], stretch, strict=True)
    ]
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


class Sequence(Footage):
    """An image sequence: every picture of a folder, or the numbered run that one picture belongs to."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        path = Path(source.name)
        if path.is_file():
            pattern = _without_number(path)
            self._paths = [other for other in list_images(path.parent) if _without_number(other) == pattern]
        else:
            self._paths = list_images(path)
        self.count = len(self._paths)

    def _read(self) -> Iterator[tuple[float, Array]]:
        if not self._paths:
            raise PuppetryError(f"{Path(self.source.name).name} is not a picture")
        for index, path in enumerate(self._paths):
            yield index / self.rate, read_colour(path)


def _without_number(path: Path) -> str:
    """Return a file's name with its last number replaced by #, which the frames of a run share."""
    return re.sub(r"\d+(?=\D*$)", "#", path.stem) + path.suffix.lower()
