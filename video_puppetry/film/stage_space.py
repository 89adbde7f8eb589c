"""From poses on the table to places on the stage.

The stage stands upright in the XZ plane and is seen from -Y, as in Blender's front view. The
longer side of the camera's picture spans STAGE_SIZE.
"""

import cmath
from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array, Size
from ...vision.records import TrackState
from ..takes.take import Take

STAGE_SIZE = 8.0  # metres
STAGE_Y = -2.0  # the backdrop; in front of whatever stands at the origin, such as the default cube
LAYER_GAP = 0.04  # metres between two puppets
PIECE_GAP = 0.001  # metres between the pieces of one
FRONT_Y = STAGE_Y - 8  # in front of every puppet


@dataclass(frozen=True)
class Mount:
    """How a puppet's mesh lies on its photo."""

    pivot: complex  # the pixel at the object's origin
    pixel_size: float  # metres at scale 1

    def local(self, pixels: Array | complex) -> Array:
        """Convert pixels of the photo, as x + iy, to metres in the object's own space, as x + iz."""
        return np.conj(pixels - self.pivot) * self.pixel_size

    def pixel(self, point: complex) -> complex:
        """Undo `local`, for one point."""
        return self.pivot + point.conjugate() / self.pixel_size


@dataclass(frozen=True)
class StageMotion:
    """One puppet's motion on the stage in one take. Each array is (frames,)."""

    place: Array  # metres, as x + iz
    turn: Array  # radians, anticlockwise
    size: Array  # the object's scale
    layer: Array  # higher is in front
    state: Array  # of TrackState


def stage_transform(
    mount: Mount, size: Size, gain: Array | complex, shift: Array | complex
) -> tuple[Array, Array, Array]:
    """Return the place, turn and size, as in StageMotion, for paper poses in frames of `size` pixels."""
    metres_per_pixel = STAGE_SIZE / max(size)
    frame_centre = complex(size[0] - 1, size[1] - 1) / 2
    place = (gain * mount.pivot + shift - frame_centre) * metres_per_pixel
    # A picture's y runs down, and the stage's Z up.
    return np.conj(place), -np.angle(gain), np.abs(gain) * metres_per_pixel / mount.pixel_size


def paper_transform(
    mount: Mount, size: Size, place: complex, turn: float, scale: float
) -> tuple[complex, complex]:
    """Undo `stage_transform`: return the gain and the shift that put a puppet at a place, turn and scale."""
    metres_per_pixel = STAGE_SIZE / max(size)
    frame_centre = complex(size[0] - 1, size[1] - 1) / 2
    gain = cmath.rect(scale * mount.pixel_size / metres_per_pixel, -turn)
    return gain, place.conjugate() / metres_per_pixel + frame_centre - gain * mount.pivot


def resample(take: Take, puppet: str, mount: Mount, times: Array) -> StageMotion:
    """Return a puppet's motion at `times`, which are seconds of the take."""
    track = take.tracks[puppet]
    present = track["state"] != TrackState.ABSENT
    is_known = present if present.any() else ~present  # the mouse can keep a puppet off stage throughout
    poses = track[is_known]
    pose_times = take.times[is_known]
    place, turn, size = stage_transform(
        mount, take.size, poses["gain"].astype(complex), poses["shift"].astype(complex)
    )
    nearest_frame = np.searchsorted((take.times[1:] + take.times[:-1]) / 2, times)
    # Off stage it waits where it left, and no motion is made up between an exit and the next entrance.
    latest_pose = np.maximum(np.cumsum(present)[nearest_frame] - 1, 0)
    last_frame = len(present) - 1
    frame_before = np.clip(np.searchsorted(take.times, times, side="right") - 1, 0, last_frame)
    frame_after = np.minimum(frame_before + 1, last_frame)
    is_between_poses = present[frame_before] & present[frame_after]

    def at_times(values: Array) -> Array:
        return np.where(is_between_poses, np.interp(times, pose_times, values), values[latest_pose])

    return StageMotion(
        place=at_times(place),
        turn=at_times(np.unwrap(turn)),
        size=at_times(size),
        layer=poses["layer"][latest_pose],
        state=track["state"][nearest_frame],
    )
