"""Reads pictures from a camera, a video file, an image sequence or a take's kept footage."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from ..common.arrays import Array
from ..common.errors import PuppetryError
from .cameras import PERMISSION, open_camera
from .footage import Footage
from .frame_times import CameraRate
from .images import FLAT_SUFFIXES, list_images, read_colour
from .kept_footage import index_kept_footage, read_kept_footage
from .records import Source, SourceKind

_CAMERA_TIMEOUT = 3  # seconds without a picture


def open_footage(source: Source) -> Footage:
    """Open a source with the reader for its kind."""
    if source.kind == SourceKind.CAMERA:
        return Camera(source, open_camera(source.name, source.size))
    if source.kind == SourceKind.VIDEO:
        from .video import Video  # a camera need not wait for PyAV to load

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


class Sequence(Footage):
    """An image sequence: every picture of a folder, or the numbered run that one picture belongs to."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        path = Path(source.name)
        if path.is_file():
            pattern = _without_number(path)
            self._paths = [
                other
                for other in list_images(path.parent, FLAT_SUFFIXES)
                if _without_number(other) == pattern
            ]
        else:
            self._paths = list_images(path, FLAT_SUFFIXES)
        self.count = len(self._paths)

    def _read(self) -> Iterator[tuple[float, Array]]:
        if not self._paths:
            raise PuppetryError(f"{Path(self.source.name).name} is not a picture")
        for index, path in enumerate(self._paths):
            yield index / self.rate, read_colour(path)


def _without_number(path: Path) -> str:
    """Return a file's name with its last number replaced by #, which the frames of a run share."""
    return re.sub(r"\d+(?=\D*$)", "#", path.stem) + path.suffix.lower()
