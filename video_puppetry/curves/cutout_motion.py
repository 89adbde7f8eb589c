"""From poses on the table to places on the stage.

The stage stands upright in the XZ plane and is seen from -Y, as in Blender's front view. The
longer side of the camera's picture spans STAGE_SIZE.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from ...vision.records import Array, Size, State
from ..take import Take

STAGE_SIZE = 8.0  # metres
STAGE_Y = -2.0  # the backdrop; in front of whatever stands at the origin, such as the default cube
LAYER_GAP = 0.02


@dataclass(frozen=True)
class Mount:
    """How a puppet's mesh lies on its photo."""

    pivot: complex  # the pixel at the object's origin
    pixel_size: float  # metres at scale 1


@dataclass(frozen=True)
class StageMotion:
    """Arrays of one length, or single numbers."""

    x: Array
    y: Array
    z: Array
    turn: Array  # about Y, which is clockwise from the front
    scale: Array


def depth_of(puppet: str, layer: Array | int) -> Array:
    # Each puppet has its own place within a layer, so that two from different takes never coincide.
    own = zlib.crc32(puppet.encode()) % 800 / 1000
    return STAGE_Y - LAYER_GAP * (1 + own + np.asarray(layer))


def on_stage(
    puppet: str, mount: Mount, size: Size, gain: Array | complex, shift: Array | complex, layer: Array | int
) -> StageMotion:
    metres = STAGE_SIZE / max(size)
    place = np.asarray((gain * mount.pivot + shift - complex(size[0] - 1, size[1] - 1) / 2) * metres)
    scale = np.abs(gain) * metres / mount.pixel_size
    return StageMotion(
        place.real, depth_of(puppet, layer), -place.imag, np.asarray(np.angle(gain)), np.asarray(scale)
    )


def resample(take: Take, puppet: str, mount: Mount, times: Array) -> tuple[StageMotion, Array]:
    """A puppet's motion at the given seconds, and whether it is on stage at each."""
    track = take.tracks[puppet]
    present = track["state"] != State.ABSENT
    poses, known = track[present], take.times[present]
    motion = on_stage(
        puppet,
        mount,
        take.size,
        poses["gain"].astype(complex),
        poses["shift"].astype(complex),
        poses["layer"],
    )
    nearest = _nearest(take.times, times)
    # Off stage it waits where it left, and no motion is made up between an exit and the next entrance.
    latest = np.maximum(np.cumsum(present)[nearest] - 1, 0)
    before = np.clip(np.searchsorted(take.times, times, side="right") - 1, 0, len(present) - 1)
    flowing = present[before] & present[np.minimum(before + 1, len(present) - 1)]

    def at_times(values: Array) -> Array:
        return np.where(flowing, np.interp(times, known, values), values[latest])

    x, z, turn, scale = (at_times(v) for v in (motion.x, motion.z, np.unwrap(motion.turn), motion.scale))
    return StageMotion(x, motion.y[latest], z, turn, scale), present[nearest]


def _nearest(known: Array, wanted: Array) -> Array:
    return np.searchsorted((known[1:] + known[:-1]) / 2, wanted)
