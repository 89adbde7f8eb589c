"""Reads pictures from a camera, a video file, an image sequence or a take's kept footage."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import cv2

from ..common import mp4
from ..common.arrays import Array
from ..common.errors import PuppetryError
from .cameras import open_camera
from .images import list_images, read_colour, shrink
from .kept_footage import index_kept_footage, read_kept_footage
from .records import Source, SourceKind
from .view import apply_view

LARGEST_FRAME = 1920  # pixels; anything larger is scaled down for tracking
_CAMERA_TIMEOUT = 3  # seconds without a picture


class Footage(ABC):
    """An opened source, which gives its pictures upright and no larger than LARGEST_FRAME."""

    is_camera = False

    def __init__(self, source: Source) -> None:
        self.source = source
        self.count = 0  # frames to expect, or 0 if that is unknown
        self.rate = source.rate  # frames a second
        self.reduction = 1.0  # pixels of the source to a pixel of the pictures
        self.fault = ""  # why the pictures ended early, if they did

    def pictures(self) -> Iterator[tuple[float, Array]]:
        """Yield (seconds, BGR picture) from the start. An error ends them early and is kept in `fault`."""
        self.fault = ""
        shape = None
        try:
            for seconds, picture in self._read():
                if shape is None:
                    shape = picture.shape
                if picture.shape != shape:
                    raise PuppetryError(f"The pictures change size after {seconds:.1f} s")
                upright = apply_view(picture, self.source.view)
                reduced = shrink(upright, LARGEST_FRAME)
                self.reduction = upright.shape[1] / reduced.shape[1]
                yield seconds, reduced
        except PuppetryError as error:
            self.fault = str(error)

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
        try:
            # Cameras miss a frame now and then, most of all while they warm up.
            while time.perf_counter() - last_picture_time < _CAMERA_TIMEOUT:
                if self._device.grab():
                    now = time.perf_counter()
                    _, picture = self._device.retrieve()
                    if picture is not None:
                        last_picture_time = now
                        yield now - began, picture
                else:
                    time.sleep(0.02)
        finally:
            self._device.release()
        raise PuppetryError(
            "The camera stopped sending pictures. Check its cable, and that nothing else uses it"
        )


class Video(Footage):
    """A video file, decoded by OpenCV's FFmpeg and timed from its first frame."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._path = Path(source.name).absolute()
        if not self._path.is_file():
            raise PuppetryError(f"There is no video file {source.name}")
        video = self._open()
        self.count = max(0, int(video.get(cv2.CAP_PROP_FRAME_COUNT)))
        stated_rate = video.get(cv2.CAP_PROP_FPS)
        self.rate = stated_rate if 0 < stated_rate < 2000 else source.rate
        video.release()

    def _open(self) -> cv2.VideoCapture:
        video = cv2.VideoCapture(str(self._path), cv2.CAP_FFMPEG)
        if not video.isOpened():
            cause = "it was cut short" if mp4.is_cut_short(self._path) else "it is damaged, or is not a video"
            raise PuppetryError(f"Cannot read {self._path.name}: {cause}")
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return video

    def _read(self) -> Iterator[tuple[float, Array]]:
        video = self._open()
        first_stamp = None
        seconds = -1 / self.rate
        frames = 0
        try:
            while (picture := video.read()[1]) is not None:
                # Phones vary their rate, so each frame's own timestamp counts, where it has one.
                stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if first_stamp is None:
                    first_stamp = stamp
                elapsed = stamp - first_stamp
                seconds = elapsed if elapsed > seconds else seconds + 1 / self.rate
                frames += 1
                yield seconds, picture
        finally:
            video.release()
        if frames == 0:
            raise PuppetryError(
                f"Cannot read {self._path.name}: it holds no pictures that can be decoded. "
                "If it is AV1, save it as H.264 or HEVC"
            )
        if frames < self.count - 2 and self._is_cut_short(seconds):
            raise PuppetryError(
                f"{self._path.name} is cut short or damaged: it ends after {frames} of {self.count} frames"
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
        return self.count / self.rate - reached > allowed_seconds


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
