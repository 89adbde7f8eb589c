"""Rain and snow. Each drop and flake is a small object that falls over and over."""

import numpy as np

from ....common.arrays import Array
from ..effect import Effect, Stage, effect, key, number, puppet
from ..film import Film
from ..memory import Memory
from ..sprites import Drawing, Painted
from ..stage_space import FRONT_Y

_DEPTH_GAP = 2e-4  # metres between two drops or flakes, which would flicker in one plane
# Multiples of these irrational numbers spread evenly between whole numbers.
_SCATTER_STEPS = (0.7548776662, 0.5698402910, 0.6180339887)


def _grid(columns: int, rows: int) -> Array:
    """Return (rows, columns) points from -1 - 1j to 1 + 1j, with the top row first."""
    return np.linspace(-1, 1, columns) + 1j * np.linspace(1, -1, rows)[:, None]


def _inked(inside: Array, fill: tuple[float, ...], rim: tuple[float, ...]) -> Array:
    """Paint a shape with a rim, as (rows, columns, RGBA).

    `inside` is the distance from its edge in rim widths, and negative outside it. The colours are RGB.
    """
    fill_share = np.clip(2 * inside - 1.5, 0, 1)[..., None]
    alpha = np.clip(2 * inside + 0.5, 0, 1)
    return np.dstack([fill_share * fill + (1 - fill_share) * rim, alpha])


def raindrop() -> Array:
    """Paint a blue drop, pointed above and round below, as (64, 32, RGBA) from 0 to 1."""
    points = _grid(32, 64)
    width = 0.8 * np.clip((0.95 - points.imag) / 1.45, 0, 1) ** 1.2
    belly = 0.8 - np.abs(points.real + 2j * (points.imag + 0.5))
    inside = np.where(points.imag > -0.5, width - np.abs(points.real) - 0.04, belly - 0.04)
    return _inked(inside / 0.16, (0.55, 0.8, 1.0), (0.16, 0.4, 0.8))


def snowflake() -> Array:
    """Paint a white flake with six branched arms, as (64, 64, RGBA) from 0 to 1."""
    points = _grid(64, 64)
    # Every point is folded onto one side of one arm, so that two strokes draw the whole flake.
    angle_from_arm = np.abs((np.angle(points) + np.pi / 6) % (np.pi / 3) - np.pi / 6)
    folded = np.abs(points) * np.exp(1j * angle_from_arm)

    def distance_to_stroke(start: complex, end: complex) -> Array:
        along = np.clip(((folded - start) / (end - start)).real, 0, 1)
        return np.abs(folded - start - along * (end - start))

    distance = np.minimum(distance_to_stroke(0, 0.8), distance_to_stroke(0.45, 0.62 + 0.2j))
    return _inked((0.13 - distance) / 0.045, (1.0, 1.0, 1.0), (0.62, 0.76, 0.92))


def _scatter(index: int, fall: Array | int, sequence: int) -> Array:
    """Return a number from 0 to 1, evenly spread over the drops, and fixed for one fall of one drop.

    `sequence` is 0, 1 or 2, and each gives different numbers.
    """
    return np.asarray((index * _SCATTER_STEPS[sequence] + fall * 0.381966 + 0.3) % 1)


def _has_begun(film: Film, falls: Array, pace: float) -> Array:
    """Return False on the frames where a drop jumps back to the top, since motion blur would show the jump.

    `falls` counts its falls so far, with their fraction, and `pace` is falls a second.
    """
    return falls % 1 >= pace / film.scene_data.rate


@effect
class Rain(Effect):
    """Let rain fall from a cloud puppet while it is on stage"""

    stage = Stage.LIGHT
    icon = "MOD_FLUIDSIM"
    cloud: str = puppet("Cloud", "The puppet that the rain falls from")
    drops: int = number("Drops", "How many are in the air at once", 28, 1, 200)
    speed: float = number("Speed", "Metres a second", 4.5, 0.5, 20)
    size: float = number("Size", "A drop's height in metres", 0.26, 0.02, 1)
    wind: float = number("Wind", "How far the rain slants to the right", -0.12, -1, 1)
    shortcut: str = key("Key", "With a key, it rains only while that is on", latches=True)

    def apply(self, film: Film, memory: Memory) -> None:
        outline = film.outline(self.cloud)
        raining = film.present(self.cloud) & (film.pressed() | (not self.shortcut))
        left = outline.real.min(0)
        right = outline.real.max(0)
        underside = outline.imag.min(0)
        pace = self.speed / film.view.imag  # falls a second
        for index in range(self.drops):
            falls = film.times * pace + index / self.drops
            fall = np.floor(falls)
            restarts = memory.change(f"{index} fall", fall) != 0
            start = left + (0.12 + 0.76 * _scatter(index, fall, 0)) * (right - left) + 1j * underside
            drop = film.add(f"{index}", Painted(raindrop, 0.5, 1), depth=FRONT_Y - _DEPTH_GAP * index)
            fallen = (falls - fall) * film.view.imag  # metres
            drop.place = memory.hold(f"{index} start", start, restarts) + fallen * (self.wind - 1j)
            drop.visible = memory.hold(f"{index} falling", raining, restarts) & _has_begun(film, falls, pace)
            drop.turn = drop.turn + np.arctan(self.wind)
            drop.grow(self.size)


@effect
class Snow(Effect):
    """Let snow drift down over the whole stage"""

    stage = Stage.LIGHT
    icon = "FREEZE"
    trigger: str = puppet(
        "Trigger", "It snows while this puppet is shown. With none and no key, always", False
    )
    flake: str = puppet("Flake", "Your own drawing of a flake, a leaf or a petal", False, hidden=True)
    flakes: int = number("Flakes", "How many are in the air at once", 36, 1, 200)
    speed: float = number("Speed", "Metres a second", 0.9, 0.1, 10)
    size: float = number("Size", "A flake's width in metres", 0.22, 0.02, 1)
    drift: float = number("Drift", "Metres that a flake sways to each side", 0.25, 0, 2)
    shortcut: str = key("Key", "It snows while this key is on during a take", latches=True)

    def apply(self, film: Film, memory: Memory) -> None:
        snowing = film.shown(self.trigger) | film.pressed() | (not (self.trigger or self.shortcut))
        sprite = Drawing(self.flake) if self.flake else Painted(snowflake, 1, 1)
        width = 2 * np.abs(film[self.flake].outline).max() if self.flake else 1
        fall_height = film.view.imag + 2 * self.size  # metres, from above the picture to below it
        for index in range(self.flakes):
            nearness = 0.6 + 0.6 * float(_scatter(index, 0, 1))
            pace = self.speed * nearness / fall_height  # falls a second
            falls = film.times * pace + index / self.flakes
            fall = np.floor(falls)
            restarts = memory.change(f"{index} fall", fall) != 0
            sway = np.sin(film.times * (0.8 + nearness) + 7 * index)
            across = (_scatter(index, fall, 0) - 0.5) * film.view.real + self.drift * sway
            flake = film.add(f"{index}", sprite, depth=FRONT_Y - 0.05 - _DEPTH_GAP * index)
            flake.place = across + 1j * (0.5 - falls + fall) * fall_height
            flake.visible = memory.hold(f"{index} falling", snowing, restarts) & _has_begun(film, falls, pace)
            flake.turn = 0.5 * sway + film.times * 2 * (_scatter(index, 0, 2) - 0.5)
            flake.grow(self.size * nearness / width)
