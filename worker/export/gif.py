"""Writes a looping GIF. One palette is chosen for the whole film, so that colors do not flicker."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from ...common.arrays import Array
from ...video_puppetry.export.formats import Output
from .writer import FilmWriter

_TICK = Fraction(1, 100)  # seconds; a GIF's unit of time
_HIGHEST_RATE = 50  # browsers slow a faster GIF down to 10 frames a second
_SAMPLED_FRAMES = 120  # that the palette is chosen from
# An ordered dither stays still where the picture does, which also keeps the file small.
_DITHER = "dither=bayer:bayer_scale=4:diff_mode=rectangle"


class GifWriter(FilmWriter):
    """Keeps the frames on disk until it has seen them all, and then maps them to the palette."""

    def __init__(self, output: Output, folder: Path) -> None:
        self._output = output
        self._kept = folder / "frames"
        self._step = math.ceil(output.rate / _HIGHEST_RATE)

    def prepare(self, pixels: Array) -> Array:
        return np.asarray(cv2.imencode(".png", pixels[..., :3])[1])

    def write(self, frames: Iterable[Array]) -> Iterator[float]:
        count = len(self._output.frames)
        indices = range(0, count, self._step)
        histogram, [pictures] = self._graph("palettegen", "stats_mode=full", self._output.size)
        with self._kept.open("w+b") as kept:
            for index, data in enumerate(frames):
                if index in indices:
                    np.save(kept, data)
                if index % math.ceil(count / _SAMPLED_FRAMES) == 0:
                    pictures.push(self._frame(data, index))
                yield (index + 1) / count / 2
            pictures.push(None)
            kept.seek(0)
            mapped = self._mapped((self._frame(np.load(kept), index) for index in indices), histogram.vpull())
            for done in self._encode(mapped, len(indices)):
                yield (1 + done) / 2

    def _frame(self, data: Array, index: int) -> av.VideoFrame:
        frame = av.VideoFrame.from_ndarray(
            cv2.cvtColor(cv2.imdecode(data, cv2.IMREAD_COLOR), cv2.COLOR_RGB2BGRA), "bgra"
        )
        frame.pts = self._ticks(index)
        frame.time_base = _TICK
        return frame

    def _ticks(self, index: int) -> int:
        return round(index / self._output.rate / _TICK)

    def _graph(self, name: str, options: str, *sizes: tuple[int, int]) -> tuple[av.filter.Graph, list]:
        """Return a graph of one of FFmpeg's filters, and its inputs, which take BGRA frames of some sizes."""
        graph = av.filter.Graph()
        node = graph.add(name, options)
        inputs = [graph.add_buffer(None, width, height, "bgra", time_base=_TICK) for width, height in sizes]
        for number, source in enumerate(inputs):
            source.link_to(node, 0, number)
        node.link_to(graph.add("buffersink"))
        graph.configure()
        return graph, inputs

    def _mapped(self, frames: Iterable[av.VideoFrame], palette: av.VideoFrame) -> Iterator[av.VideoFrame]:
        """Yield frames in a palette's colors."""
        graph, (pictures, palettes) = self._graph("paletteuse", _DITHER, self._output.size, (16, 16))
        palette.pts = 0
        palettes.push(palette)
        palettes.push(None)
        for frame in frames:
            pictures.push(frame)
            yield graph.vpull()

    def _encode(self, frames: Iterable[av.VideoFrame], count: int) -> Iterator[float]:
        last_delay = self._ticks(len(self._output.frames)) - self._ticks((count - 1) * self._step)
        options = {"loop": "0", "final_delay": str(max(last_delay, 2))}
        with av.open(self._output.path, "w", "gif", container_options=options) as container:
            stream = container.add_stream("gif", 1 / _TICK)
            stream.width, stream.height = self._output.size
            stream.pix_fmt = "pal8"
            for index, frame in enumerate(frames, 1):
                container.mux(stream.encode(frame))
                yield index / count
            container.mux(stream.encode(None))
