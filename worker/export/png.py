"""Writes a folder of numbered PNGs."""

from collections.abc import Iterable, Iterator

import cv2

from ...common.arrays import Array
from ...video_puppetry.export.formats import Output, frame_name
from .writer import FilmWriter, with_spread_colors


class PngWriter(FilmWriter):
    """Names each picture by its frame on Blender's timeline."""

    def __init__(self, output: Output) -> None:
        self._output = output

    def prepare(self, pixels: Array) -> bytes:
        if self._output.is_transparent:
            picture = cv2.cvtColor(with_spread_colors(pixels), cv2.COLOR_RGBA2BGRA)
        else:
            picture = cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR)
        return bytes(cv2.imencode(".png", picture)[1])

    def write(self, frames: Iterable[bytes]) -> Iterator[float]:
        self._output.path.mkdir()
        for index, (frame, data) in enumerate(zip(self._output.frames, frames, strict=True), 1):
            (self._output.path / frame_name(frame)).write_bytes(data)
            yield index / len(self._output.frames)
