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
    """A part's channels as Blender has them. Arrays over the frames."""

    x: Array
    y: Array
    z: Array
    turn: Array  # about Y, which is clockwise from the front
    scale_x: Array
    scale_z: Array
    hidden: Array

    @staticmethod
    def of(part: Part) -> "ObjectChannels":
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
    """In Blender, hiding a parent does not hide its children."""
    parts: dict[str, Part] = {}
    for key, part in film.parts.items():
        parts[key] = replace(part, visible=part.visible & parts[part.parent].visible) if part.parent else part
    return parts


def joined(scenes: Sequence[dict[str, Part]], lengths: Sequence[int]) -> dict[str, Part]:
    """One scene after another. What a scene does not have is hidden in it."""
    whole = {}
    for key, part in {key: part for scene in scenes for key, part in scene.items()}.items():
        runs = [
            scene.get(key) or Part.at(part.rest._replace(visible=False), length)
            for scene, length in zip(scenes, lengths, strict=True)
        ]
        whole[key] = replace(
            part, **{name: np.concatenate([getattr(run, name) for run in runs]) for name in ARRAYS}
        )
        whole[key].turn = np.unwrap(whole[key].turn)
    return whole


def keys_of(part: Part, frames: Array, tolerance: float, reach: float, stepped: bool) -> dict[str, Keys]:
    """By the fields of Pose. No point within `reach` of the origin strays more than `tolerance` metres."""
    pose = ObjectChannels.of(part)
    kept = None
    if tolerance > 0 and not stepped:
        lever = reach * np.maximum(np.abs(part.scale_x), np.abs(part.scale_z)).max()
        sizes = reach * (part.scale_x + 1j * part.scale_z)
        kept = needed_keys([part.place, lever * part.turn, sizes], tolerance)
    keys = {"y": Keys(frames, pose.y, stepped=True), "hidden": Keys(frames, 1.0 * pose.hidden, stepped=True)}
    for name in ("x", "z", "turn", "scale_x", "scale_z"):
        values = getattr(pose, name)
        keys[name] = (
            Keys(frames, values, stepped)
            if kept is None
            else Keys(frames[kept], values[kept], slopes=slopes_of(values)[kept])
        )
    return keys
