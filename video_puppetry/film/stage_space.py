"""From poses on the table to places on the stage.

The stage stands upright in the XZ plane and is seen from -Y, as in Blender's front view. The
longer side of the camera's picture spans STAGE_SIZE.
"""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array, Size
from ...vision.records import TrackState
from ..takes.take import Take

STAGE_SIZE = 8.0  # metres
STAGE_Y = -2.0  # the backdrop; in front of whatever stands at the origin, such as the default cube
LAYER_GAP = 0.04  # between two characters
PIECE_GAP = 0.001  # between the pieces of one
FRONT_Y = STAGE_Y - 8  # before every character


@dataclass(frozen=True)
class Mount:
    """How a puppet's mesh lies on its photo."""

    pivot: complex  # the pixel at the object's origin
    pixel_size: float  # metres at scale 1

    def local(self, pixels: Array | complex) -> Array:
        """Pixels of the photo in the object's own space, as x + iz."""
        return np.conj(pixels - self.pivot) * self.pixel_size


@dataclass(frozen=True)
class StageMotion:
    place: Array  # x + iz
    turn: Array  # anticlockwise
    size: Array
    layer: Array
    state: Array


def on_stage(
    mount: Mount, size: Size, gain: Array | complex, shift: Array | complex
) -> tuple[Array, Array, Array]:
    """The place, turn and size for some poses in frames of a size."""
    metres = STAGE_SIZE / max(size)
    place = (gain * mount.pivot + shift - complex(size[0] - 1, size[1] - 1) / 2) * metres
    return np.conj(place), -np.angle(gain), np.abs(gain) * metres / mount.pixel_size


def resample(take: Take, puppet: str, mount: Mount, times: Array) -> StageMotion:
    """A puppet's motion at the given seconds of a take."""
    track = take.tracks[puppet]
    present = track["state"] != TrackState.ABSENT
    poses = track[present]
    known = take.times[present]
    place, turn, size = on_stage(
        mount, take.size, poses["gain"].astype(complex), poses["shift"].astype(complex)
    )
    nearest = np.searchsorted((take.times[1:] + take.times[:-1]) / 2, times)
    # Off stage it waits where it left, and no motion is made up between an exit and the next entrance.
    latest = np.maximum(np.cumsum(present)[nearest] - 1, 0)
    before = np.clip(np.searchsorted(take.times, times, side="right") - 1, 0, len(present) - 1)
    flowing = present[before] & present[np.minimum(before + 1, len(present) - 1)]
    place, turn, size = (
        np.where(flowing, np.interp(times, known, values), values[latest])
        for values in (place, np.unwrap(turn), size)
    )
    return StageMotion(place, turn, size, poses["layer"][latest], track["state"][nearest])
