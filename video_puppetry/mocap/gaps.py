"""Filling the values that a mocap file gives as NaN, as solvers do for a joint that they could not see."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from .clip import Clip

_MOST_NAMED = 5  # joints in a warning


def without_gaps(clip: Clip, file_name: str, notes: list[str]) -> Clip:
    """Return a clip with each NaN filled from the frames round it, and add a warning to `notes`.

    A joint that has no value in any frame stays at rest.
    """
    is_missing = np.isnan(clip.rotations[..., 3])  # (frames, joints); a NaN angle reaches every component
    for joint, values in clip.travel.items():
        is_missing[:, joint] |= np.isnan(values).any(1)
    joints = np.flatnonzero(is_missing.any(0)).tolist()
    if not joints:
        return clip
    rotations = clip.rotations.copy()
    travel = dict(clip.travel)
    for joint in joints:
        rotations[:, joint] = _filled_rotations(rotations[:, joint])
        if joint in travel:
            travel[joint] = _filled_places(travel[joint], clip.joints[joint].offset)
    names = ", ".join(clip.joints[joint].name for joint in joints[:_MOST_NAMED])
    if len(joints) > _MOST_NAMED:
        names += f" and {len(joints) - _MOST_NAMED} more"
    notes.append(
        f"{file_name} has NaN in place of numbers for {names}, in {is_missing.any(1).sum()} of {len(clip)} "
        "frames. Gaps are bridged, and a joint with no numbers at all stays at rest"
    )
    return replace(clip, rotations=rotations, travel=travel)


def _filled_rotations(rotations: Array) -> Array:
    """Return (frames, 4) rotations that cross each gap by the shortest way."""
    known = np.flatnonzero(~np.isnan(rotations).any(1))
    if len(known) == 0:
        return np.tile(quaternions.IDENTITY, (len(rotations), 1))
    return quaternions.normalised(_bridged(quaternions.continuous(rotations[known]), known, len(rotations)))


def _filled_places(places: Array, rest: tuple[float, ...]) -> Array:
    """Return (frames, 3) places that cross each gap in a straight line."""
    known = np.flatnonzero(~np.isnan(places).any(1))
    if len(known) == 0:
        return np.tile(rest, (len(places), 1))
    return _bridged(places[known], known, len(places))


def _bridged(values: Array, known: Array, frames: int) -> Array:
    """Interpolate rows, which belong to the frames `known`, at every frame. The first and last are held."""
    return np.stack([np.interp(np.arange(frames), known, column) for column in values.T], 1)
