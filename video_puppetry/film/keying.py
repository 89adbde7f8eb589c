"""From played scenes to the keys of one long film."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array
from ..curves.keys import Keys
from ..curves.reduction import needed_keys, slopes_of
from .film import Film
from .part import ARRAYS, Part


@dataclass(frozen=True)
class ObjectChannels:
    """A part's channels as Blender has them. Each is (frames,), and the location is in metres."""

    x: Array
    y: Array
    z: Array
    turn: Array  # radians about Y, which is clockwise from the front
    scale_x: Array
    scale_z: Array
    hidden: Array

    @staticmethod
    def of(part: Part) -> "ObjectChannels":
        """Convert a part. Its object is hidden also while it wears another drawing."""
        return ObjectChannels(
            part.place.real,
            part.depth,
            part.place.imag,
            -part.turn,
            part.scale_x,
            part.scale_z,
            ~(part.visible & part.bare),
        )


def flattened(film: Film) -> dict[str, Part]:
    """Return the parts by key, each hidden wherever its parent is. Blender does not pass hiding down."""
    parts: dict[str, Part] = {}
    for key, part in film.parts.items():
        if part.parent:
            parts[key] = replace(part, visible=part.visible & parts[part.parent].visible)
        else:
            parts[key] = part
    return parts


def joined(scenes: Sequence[dict[str, Part]], lengths: Sequence[int]) -> dict[str, Part]:
    """Join scenes of `lengths` frames end to end. A part is hidden in the scenes that do not have it."""
    all_parts = {key: part for scene in scenes for key, part in scene.items()}
    whole = {}
    for key, part in all_parts.items():
        hidden_rest = part.rest._replace(visible=False)
        runs = [
            scene.get(key) or Part.at(hidden_rest, length)
            for scene, length in zip(scenes, lengths, strict=True)
        ]
        arrays = {name: np.concatenate([getattr(run, name) for run in runs]) for name in ARRAYS}
        arrays["turn"] = np.unwrap(arrays["turn"])
        whole[key] = replace(part, **arrays)
    return whole


def keys_of(part: Part, frames: Array, tolerance: float, reach: float, stepped: bool) -> dict[str, Keys]:
    """Return a part's keys for each field of ObjectChannels.

    Keys are left out while no point within `reach` of the part's origin strays more than `tolerance` metres.
    """
    channels = ObjectChannels.of(part)
    kept = None
    if tolerance > 0 and not stepped:
        # Turn and scale are measured by how far they move a point at the reach.
        radius = reach * np.maximum(np.abs(part.scale_x), np.abs(part.scale_z)).max()
        sizes = reach * (part.scale_x + 1j * part.scale_z)
        kept = needed_keys([part.place, radius * part.turn, sizes], tolerance)
    keys = {
        "y": Keys(frames, channels.y, stepped=True),
        "hidden": Keys(frames, channels.hidden.astype(float), stepped=True),
    }
    for name in ("x", "z", "turn", "scale_x", "scale_z"):
        values = getattr(channels, name)
        if kept is None:
            keys[name] = Keys(frames, values, stepped)
        else:
            keys[name] = Keys(frames[kept], values[kept], slopes=slopes_of(values)[kept])
    return keys
