"""Line charts over time, drawn with OpenCV since it is there already."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.files import write_whole
from ..common.names import readable
from ..vision.images import encode_png

# A chart's size and its margins, in pixels.
_WIDTH = 1200
_HEIGHT = 360
_LEFT = 64
_RIGHT = 24
_TOP = 44
_BOTTOM = 40
_SUBPIXEL_BITS = 4  # OpenCV takes points as fixed-point numbers
# Colors, as BGR.
_INK = (60, 60, 60)
_FAINT = (228, 228, 228)
_MARK = (150, 200, 250)
_MARK_LABEL = (40, 130, 230)
_LINES = ((160, 160, 160), (200, 100, 20), (60, 150, 60), (60, 60, 210), (170, 60, 170), (150, 150, 0))


class Chart(NamedTuple):
    """Some lines over one time axis, with moments marked on it."""

    title: str
    lines: Mapping[str, tuple[Array, Array]]  # seconds and values, by label. NaN breaks a line
    marks: Array  # seconds at which to draw a vertical line
    marked: str = "keys"  # what the legend calls the marks


def write_plot(path: Path, charts: Sequence[Chart]) -> None:
    """Write the charts into a PNG, one above another."""
    write_whole(path, encode_png(np.vstack([_draw_chart(chart) for chart in charts])))


def _draw_chart(chart: Chart) -> Array:
    """Return a chart as a BGR picture. Both axes start at 0."""
    picture = np.full((_HEIGHT, _WIDTH, 3), 255, np.uint8)
    end = max(np.nanmax(seconds, initial=1e-3) for seconds, _ in chart.lines.values())
    top = max(np.nanmax(values, initial=1e-3) for _, values in chart.lines.values())

    def to_pixels(seconds: Sequence[float] | Array, values: Sequence[float] | Array) -> Array:
        x = _LEFT + np.asarray(seconds) / end * (_WIDTH - _LEFT - _RIGHT)
        y = _HEIGHT - _BOTTOM - np.asarray(values) / top * (_HEIGHT - _BOTTOM - _TOP)
        return np.c_[x, y]

    for value in _ticks(top):
        grid_line = to_pixels((0, end), (value, value))
        _draw_line(picture, grid_line, _FAINT)
        _draw_text(picture, f"{value:g}", 14, grid_line[0, 1] + 5)
    for seconds in _ticks(end):
        grid_line = to_pixels((seconds, seconds), (0, top))
        _draw_line(picture, grid_line, _FAINT)
        _draw_text(picture, f"{seconds:g} s", grid_line[0, 0] - 10, _HEIGHT - 18)
    for seconds in chart.marks:
        _draw_line(picture, to_pixels((seconds, seconds), (0, top)), _MARK)
    for index, (label, points) in enumerate(chart.lines.items()):
        color = _LINES[index % len(_LINES)]
        _draw_line(picture, to_pixels(*points), color)
        _draw_text(picture, label[:14], 330 + 130 * index, 28, color)
    _draw_text(picture, chart.marked, _WIDTH - 70, 28, _MARK_LABEL)
    _draw_text(picture, chart.title, _LEFT, 28)
    return picture


def _draw_line(picture: Array, points: Array, color: tuple[int, ...]) -> None:
    """Draw a line through (N, 2) pixels, with a gap wherever x is NaN."""
    gaps = np.flatnonzero(np.isnan(points[:, 0]))
    strokes = [stroke[~np.isnan(stroke[:, 0])] for stroke in np.split(points, gaps)]
    fixed_point = [(2**_SUBPIXEL_BITS * stroke).astype(np.int32) for stroke in strokes if len(stroke)]
    cv2.polylines(picture, fixed_point, False, color, 1, cv2.LINE_AA, _SUBPIXEL_BITS)


def _draw_text(picture: Array, text: str, x: float, y: float, color: tuple[int, ...] = _INK) -> None:
    cv2.putText(
        picture, readable(text), (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, 0.5, color, 1, cv2.LINE_AA
    )


def _ticks(limit: float) -> Array:
    """Return at most eight round values, evenly spaced from 0 towards a limit."""
    power = 10 ** np.floor(np.log10(limit / 4))
    steps = [factor * power for factor in (1, 2, 5, 10)]
    step = next(step for step in steps if limit / step <= 8)
    return np.arange(0, limit, step)
