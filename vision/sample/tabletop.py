"""A simulated overhead camera. It films the sample, and footage with known motion for the tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from ...common.arrays import Array, Size
from ...common.errors import PuppetryError
from ..tracking.geometry import similarity, transform

Key = tuple[float, float, float, float, float]  # seconds, x, y, degrees clockwise, scale
Trajectory = Callable[[float], tuple[complex, complex]]  # seconds to gain and place


def keyed(*keys: Key) -> Trajectory:
    """Return an eased trajectory through some keys, at rest before the first and after the last."""
    if len(keys) == 1:  # a spline needs two
        a_second_later = (keys[0][0] + 1, *keys[0][1:])
        keys = (keys[0], a_second_later)
    table = np.array(keys, float)
    spline = PchipInterpolator(table[:, 0], table[:, 1:])

    def trajectory(time: float) -> tuple[complex, complex]:
        x, y, degrees, scale = spline(np.clip(time, table[0, 0], table[-1, 0]))
        return complex(scale * np.exp(1j * np.radians(degrees))), complex(x, y)

    return trajectory


@dataclass(frozen=True)
class Prop:
    """Something flat that moves over the table."""

    sprite: Array  # BGRA, premultiplied
    pivot: complex  # the pixel of the sprite that follows the trajectory
    way: Trajectory

    @staticmethod
    def of(
        art: Array, longest: int, way: Trajectory, margin: int = 0, pivot: complex | None = None
    ) -> "Prop":
        """Make a prop of BGRA art, scaled to `longest` pixels a side.

        With a `margin` in pixels, it is on paper cut that far round it. `pivot` is a pixel of the art, and
        by default its middle.
        """
        ratio = longest / max(art.shape[:2])
        pad = margin + 14
        art = cv2.resize(art, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA)
        art = cv2.copyMakeBorder(art, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=(255, 255, 255, 0))
        alpha = _paper_round(art[..., 3], margin) if margin else art[..., 3]
        ink = 14 + art[..., :3] * np.array([0.85, 0.88, 0.9])
        sprite = np.dstack([ink * (alpha[..., None] / 255), alpha]).round().astype(np.uint8)
        middle = complex(art.shape[1], art.shape[0]) / 2
        return Prop(sprite, middle if pivot is None else pivot * ratio + complex(pad, pad), way)

    def placement(self, at: float) -> Array:
        """Return the 3x3 matrix from a pixel of the sprite to a pixel of the frame, `at` some seconds."""
        gain, place = self.way(at)
        return similarity(gain, place - gain * self.pivot)


def _paper_round(drawn: Array, margin: int) -> Array:
    """Return the alpha of paper cut with straight snips, about `margin` pixels round a drawing's alpha."""
    near = np.uint8(cv2.distanceTransform(np.uint8(drawn < 128), cv2.DIST_L2, 3) <= margin)
    outline = max(cv2.findContours(near, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    return cv2.fillPoly(np.zeros_like(drawn), [cv2.approxPolyDP(outline, margin / 4, True)], 255, cv2.LINE_AA)


class Tabletop:
    """A simulated camera over a wooden table, with uneven light, noise, and `exposure` seconds of blur."""

    def __init__(
        self, size: Size = (1280, 720), exposure: float = 1 / 100, noise: float = 2.0, seed: int = 0
    ) -> None:
        self.size = size
        self._exposure = exposure
        self._random = np.random.default_rng(seed)
        width, height = size
        streaks = cv2.resize(self._random.normal(size=(height // 5, 7)), size, interpolation=cv2.INTER_CUBIC)
        self._wood = (np.array([62, 96, 140]) * (1 + 0.07 * streaks[..., None])).astype(np.uint8)
        y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        lamp = 1 - 0.1 * (x + 0.4) ** 2 - 0.07 * y**2
        self._light = (255 * lamp[..., None] * [0.9, 0.96, 1]).astype(np.uint8)
        self._grain = (noise * self._random.normal(size=(height + 64, width + 64, 3))).round().astype(np.int8)

    def cover_with(self, surface: Array) -> None:
        """Replace the wood with a BGR picture, stretched over the table."""
        self._wood = cv2.resize(surface, self.size, interpolation=cv2.INTER_CUBIC)

    def shoot(self, props: Sequence[Prop], at: float = 0.0) -> Array:
        """Return the BGR frame `at` some seconds. Later props lie on earlier ones."""
        picture = self._wood.copy()
        for prop in props:
            self._draw_prop(picture, prop, at)
        picture = cv2.GaussianBlur(cv2.multiply(picture, self._light, scale=1 / 255), (3, 3), 0.6)
        x, y = self._random.integers(64, size=2)
        return cv2.add(picture, self._grain[y : y + self.size[1], x : x + self.size[0]], dtype=cv2.CV_8U)

    def portrait(self, prop: Prop) -> tuple[Array, Array]:
        """Return a BGR photo of a prop alone in the middle of the table, and its placement there."""
        posed = Prop(prop.sprite, prop.pivot, keyed((0, self.size[0] / 2, self.size[1] / 2, 0, 1)))
        return self.shoot([posed]), posed.placement(0)

    def film(
        self, path: Path, props_at: Callable[[float], Sequence[Prop]], seconds: float, rate: float
    ) -> None:
        """Write Motion JPEG, as a webcam sends it. `props_at` gives the props at a time in seconds."""
        video = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"MJPG"), rate, self.size)
        if not video.isOpened():
            raise PuppetryError(f"Cannot write {path}")
        for time in np.arange(round(seconds * rate)) / rate:
            video.write(self.shoot(props_at(time), time))
        video.release()

    def _draw_prop(self, picture: Array, prop: Prop, time: float) -> None:
        """Draw a prop and its shadow onto the picture, blurred by its motion while the shutter is open."""
        height, width = prop.sprite.shape[:2]
        corners = np.array([0, width, complex(width, height), 1j * height])
        corners_at_open = transform(prop.placement(time - 0.5 * self._exposure), corners)
        corners_at_close = transform(prop.placement(time + 0.5 * self._exposure), corners)
        swept = np.r_[corners_at_open, corners_at_close]
        left = max(int(swept.real.min()), 0)
        top = max(int(swept.imag.min()), 0)
        right = min(int(swept.real.max()), self.size[0])
        bottom = min(int(swept.imag.max()), self.size[1])
        if right <= left or bottom <= top:
            return
        count = min(1 + int(np.abs(corners_at_close - corners_at_open).max() / 2), 16)
        total = np.zeros((bottom - top, right - left, 4), np.float32)
        for instant in time + self._exposure * (np.arange(count) - (count - 1) / 2) / count:
            matrix = similarity(1 + 0j, -complex(left, top)) @ prop.placement(instant)
            cv2.accumulate(cv2.warpAffine(prop.sprite, matrix[:2], total.shape[1::-1]), total)
        layer = cv2.convertScaleAbs(total, alpha=1 / count)
        alpha = np.ascontiguousarray(layer[..., 3])
        shadow = cv2.blur(alpha, (11, 11), anchor=(8, 9), borderType=cv2.BORDER_CONSTANT) // 3
        through = cv2.cvtColor(cv2.multiply(255 - alpha, 255 - shadow, scale=1 / 255), cv2.COLOR_GRAY2BGR)
        under = picture[top:bottom, left:right]
        shaded = cv2.multiply(under, through, scale=1 / 255)
        under[:] = cv2.add(shaded, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR))
