"""Line charts over time, drawn with OpenCV since it is there already."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.files import write_whole
from ..vision.images import encode_png

_WIDTH = 1200
_HEIGHT = 360
_LEFT = 64
_TOP = 44
_BOTTOM = 40
_INK = (60, 60, 60)
_FAINT = (228, 228, 228)
_MARK = (150, 200, 250)
_LINES = ((160, 160, 160), (200, 100, 20), (60, 150, 60), (60, 60, 210), (170, 60, 170), (150, 150, 0))


class Chart(NamedTuple):
    title: str
    lines: Mapping[str, tuple[Array, Array]]  # seconds and values, by label. NaN breaks a line
    marks: Array  # seconds
    marked: str = "keys"


def write_plot(path: Path, charts: Sequence[Chart]) -> None:
    write_whole(path, encode_png(np.vstack([_drawn(chart) for chart in charts])))


def _drawn(chart: Chart) -> Array:
    picture = np.full((_HEIGHT, _WIDTH, 3), 255, np.uint8)
    end, top = (max(np.nanmax(line[axis], initial=1e-3) for line in chart.lines.values()) for axis in (0, 1))

    def text(words: str, x: float, y: float, color: tuple[int, ...] = _INK) -> None:
        cv2.putText(picture, words, (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, 0.5, color, 1, cv2.LINE_AA)

    def line(
        seconds: Sequence[float] | Array, values: Sequence[float] | Array, color: tuple[int, ...]
    ) -> Array:
        x = _LEFT + np.asarray(seconds) / end * (_WIDTH - _LEFT - 24)
        y = _HEIGHT - _BOTTOM - np.asarray(values) / top * (_HEIGHT - _BOTTOM - _TOP)
        strokes = (part[~np.isnan(part[:, 0])] for part in np.split(np.c_[x, y], np.flatnonzero(np.isnan(x))))
        cv2.polylines(
            picture,
            [(16 * part).astype(np.int32) for part in strokes if len(part)],
            False,
            color,
            1,
            cv2.LINE_AA,
            4,
        )
        return np.c_[x, y]

    for value in _ticks(top):
        text(f"{value:g}", 14, line((0, end), (value, value), _FAINT)[0, 1] + 5)
    for seconds in _ticks(end):
        text(f"{seconds:g} s", line((seconds, seconds), (0, top), _FAINT)[0, 0] - 10, _HEIGHT - 18)
    for seconds in chart.marks:
        line((seconds, seconds), (0, top), _MARK)
    for index, (label, points) in enumerate(chart.lines.items()):
        line(*points, color := _LINES[index % len(_LINES)])
        text(label[:14], 330 + 130 * index, 28, color)
    text(chart.marked, _WIDTH - 70, 28, (40, 130, 230))
    text(chart.title, _LEFT, 28)
    return picture


def _ticks(most: float) -> Array:
    power = 10 ** np.floor(np.log10(most / 4))
    return np.arange(0, most, next(step * power for step in (1, 2, 5, 10) if most / (step * power) <= 8))
