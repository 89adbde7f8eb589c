"""What every source of pictures shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import cv2

from ..common.arrays import Array
from ..common.errors import PuppetryError, explained_failures
from .images import shrink
from .records import Source
from .view import apply_view

LARGEST_FRAME = 1920  # pixels; anything larger is scaled down for tracking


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
