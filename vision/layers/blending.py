"""The blend modes that are painted into the layers beneath. Colours are BGR from 0 to 1."""

from collections.abc import Callable

import numpy as np

from ...common.arrays import Array

_LUMA = np.array([0.11, 0.59, 0.3], np.float32)
_TINY = 1e-6


def _hard_light(under: Array, over: Array) -> Array:
    return np.where(over <= 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))


def _soft_light(under: Array, over: Array) -> Array:
    return under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), np.sqrt(under) - under)


def _with_luminosity(colour: Array, source: Array) -> Array:
    """Return a colour with the luminosity of `source`, made greyer where it would leave the range."""
    luma = (source @ _LUMA)[..., None]
    chroma = colour - (colour @ _LUMA)[..., None]
    room = np.where(chroma > 0, 1 - luma, luma) / np.maximum(np.abs(chroma), _TINY)
    return luma + chroma * room.min(axis=2, keepdims=True).clip(0, 1)


BLEND_MODES: dict[str, Callable[[Array, Array], Array]] = {
    "normal": lambda under, over: over,
    "multiply": lambda under, over: under * over,
    "screen": lambda under, over: under + over - under * over,
    "overlay": lambda under, over: _hard_light(over, under),
    "hard light": _hard_light,
    "soft light": _soft_light,
    "darken": np.minimum,
    "lighten": np.maximum,
    "color dodge": lambda under, over: under / np.maximum(1 - over, _TINY),
    "color burn": lambda under, over: 1 - (1 - under) / np.maximum(over, _TINY),
    "linear dodge": lambda under, over: under + over,
    "linear burn": lambda under, over: under + over - 1,
    "difference": lambda under, over: np.abs(under - over),
    "exclusion": lambda under, over: under + over - 2 * under * over,
    "subtract": lambda under, over: under - over,
    "color": lambda under, over: _with_luminosity(over, under),
    "luminosity": _with_luminosity,
}


def paint(under: Array, over: Array, mode: str) -> None:
    """Blend 8-bit BGRA `over` into `under`, which is of the same size and keeps its alpha."""
    colour = under[..., :3] / np.float32(255)
    blended = BLEND_MODES[mode](colour, over[..., :3] / np.float32(255)).clip(0, 1)
    under[..., :3] = (colour * 255 + (blended - colour) * over[..., 3:]).round()
