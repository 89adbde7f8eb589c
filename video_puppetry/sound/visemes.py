"""The shape keys that make each of Rhubarb's mouth shapes on a 3D face, by their usual names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .mouth_shapes import CLOSURES

_EASING = 0.025  # seconds; the deviation of the blur between two shapes
_PREFIX = re.compile(r"^.*(?:viseme_?|mth_|\.v_|\.)|^v_")  # as in "vrc.v_aa" and "Face.Fcl_MTH_A"
_SIDE = re.compile(r"(?:left|right|[_.][lr])$")


class _ShapeKeySet(NamedTuple):
    """One convention for naming a face's shape keys."""

    needed: tuple[str, ...]  # the keys that it is known by
    weights: Mapping[str, Mapping[str, float]]  # by key, and then by Rhubarb's letter
    other_names: Mapping[str, str]


# From the one that has the most to say about speech to the one that has the least.
_SETS = (
    _ShapeKeySet(  # Oculus
        ("pp", "aa"),
        {
            "pp": {"A": 1},
            "ff": {"G": 1},
            "ss": {"B": 0.6},
            "ih": {"B": 0.35},
            "e": {"C": 0.9},
            "aa": {"D": 1, "H": 0.25},
            "oh": {"E": 0.9},
            "ou": {"F": 1},
            "nn": {"H": 0.8},
        },
        {"i": "ih", "o": "oh", "u": "ou", "ee": "e"},
    ),
    _ShapeKeySet(  # VRM 1, with the names of VRM 0, VRoid and MMD
        ("aa", "ih", "ou"),
        {
            "close": {"A": 1},
            "ih": {"B": 0.7, "G": 0.25, "H": 0.2},
            "ee": {"C": 0.85},
            "aa": {"D": 1, "H": 0.45},
            "oh": {"E": 0.85},
            "ou": {"F": 1},
        },
        dict(zip("aiueoあいうえお", ("aa", "ih", "ou", "ee", "oh") * 2, strict=True)),
    ),
    _ShapeKeySet(  # ARKit
        ("jawopen",),
        {
            "jawopen": {"B": 0.1, "C": 0.35, "D": 0.62, "E": 0.34, "F": 0.12, "G": 0.05, "H": 0.3},
            "mouthpress": {"A": 0.55},
            "mouthrolllower": {"A": 0.25, "G": 0.75},
            "mouthrollupper": {"A": 0.25},
            "mouthfunnel": {"E": 0.55, "F": 0.4},
            "mouthpucker": {"E": 0.2, "F": 0.8},
            "mouthstretch": {"B": 0.3, "C": 0.2, "D": 0.1},
            "mouthupperup": {"B": 0.2, "C": 0.2, "D": 0.2, "G": 0.4, "H": 0.15},
            "mouthlowerdown": {"B": 0.4, "C": 0.35, "D": 0.35, "H": 0.25},
        },
        {"mouthopen": "jawopen"},
    ),
)


def speaking_keys(names: Iterable[str]) -> dict[str, Mapping[str, float]]:
    """Return the weights, by Rhubarb's letter, of those of a mesh's shape keys that it speaks with."""
    plain = {name: _plain(name) for name in names}
    for needed, weights, other_names in _SETS:
        # Where a mesh has a key under both of its names, the two would add up.
        aliases = {other: usual for other, usual in other_names.items() if usual not in plain.values()}
        usual_names = {name: aliases.get(word, word) for name, word in plain.items()}
        if set(needed) <= set(usual_names.values()):
            return {name: weights[word] for name, word in usual_names.items() if word in weights}
    return {}


def key_values(weights: Mapping[str, float], letters: Array, rate: float) -> Array:
    """Return a shape key's value on each frame. It eases between shapes, but a closure is made in full."""
    values = sum((weight * (letters == letter) for letter, weight in weights.items()), np.zeros(len(letters)))
    reach = int(3 * _EASING * rate) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (_EASING * rate)) ** 2)
    eased = np.convolve(np.pad(values, reach, mode="edge"), kernel / kernel.sum(), "valid")
    return np.where(np.isin(letters, list(CLOSURES)), values, eased).round(3)


def _plain(name: str) -> str:
    """Return a shape key's name without its prefix, its side, its case and its separators."""
    word = _PREFIX.sub("", _SIDE.sub("", unicodedata.normalize("NFKC", name).lower()))
    return re.sub(r"[\W_]", "", word)
