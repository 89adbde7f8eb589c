"""A character's poses, and the values of its channels that some weights give."""

import zlib
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.combining import kind_of
from ..curves.rotation_modes import rotations_in, values_near
from .weights import BODY, FACE, TURNS, pass_of

Values: TypeAlias = Mapping[str, Sequence[float]]  # by data path

_BLINK = 0.11  # seconds to close or to open
_BLINK_EVERY = 3.5  # seconds between blinks, on average
_XYZW = [1, 2, 3, 0]  # where x, y, z and w are in Blender's w, x, y, z
_SWAY_AMPLITUDES = (0.6, 0.3, 0.1)  # of the three sine waves on each axis
_SWAY_RATES = np.array([[0.13, 0.31, 0.71], [0.17, 0.37, 0.59], [0.11, 0.29, 0.47]])  # hertz, by axis


class TurnedBone(NamedTuple):
    """A bone that is turned on top of the poses, by the performer's head or by idle sway."""

    path: str  # of its rotation
    mode: str  # its rotation mode
    axes: Array  # (3, 3), from the armature's axes to the bone's, at rest
    sway: float  # radians of idle noise
    is_head: bool


class PoseSet:
    """Blends a character's poses. `columns` says where each data path lies in a row of channels."""

    def __init__(
        self,
        name: str,
        idle: Values,
        poses: Mapping[str, Values],
        turned_bones: Sequence[TurnedBone],
        blinks: Sequence[str],
    ) -> None:
        """Lay each pose out as a row of channels.

        `poses` are by weight name. `idle` has every path, and stands in where a pose lacks one. `blinks` are
        the weights that pulse by themselves. `name` seeds blinks and sway, so that characters differ.
        """
        ends = np.cumsum([len(values) for values in idle.values()], dtype=int).tolist()
        self.columns = {path: slice(end - len(idle[path]), end) for path, end in zip(idle, ends, strict=True)}
        self._idle = np.array([value for values in idle.values() for value in values], float)
        self._poses = {
            pose: np.fromiter(chain.from_iterable(map(pose_values.get, idle, idle.values())), float)
            for pose, pose_values in poses.items()
        }
        starts = [span.start for path, span in self.columns.items() if kind_of(path) == "rotation_quaternion"]
        self._quaternion_columns = np.add.outer(np.array(starts, int), _XYZW)  # (quaternions, 4)
        self._pose_rotations = {pose: self._rotations_of(row) for pose, row in self._poses.items()}
        self._idle_rotations = self._rotations_of(self._idle)
        undo_idle = quaternions.inverse(self._idle_rotations)
        self._face_turns = {  # rotation vectors from the idle pose
            pose: quaternions.to_vectors(quaternions.multiply(undo_idle, rotations))
            for pose, rotations in self._pose_rotations.items()
            if pass_of(pose) == FACE
        }
        self._turned_bones = turned_bones
        self._blinks = blinks
        self._seed = zlib.crc32(name.encode()) % 1000

    def _rotations_of(self, row: Array) -> Array:
        """Return the (quaternions, 4) unit quaternions in a row of channels."""
        return quaternions.normalised(row[self._quaternion_columns] + 1e-12 * quaternions.IDENTITY)

    def values(self, weights: Mapping[str, Array], times: Array) -> Array:
        """Return the (frames, channels) values for (frames,) weights at `times`, in seconds.

        Like Blender's own blending, it turns quaternions along their arc and mixes the rest linearly.
        """
        zeros = np.zeros(len(times))
        blinks = {name: np.maximum(weights.get(name, zeros), self._blink(times)) for name in self._blinks}
        weights = {**weights, **blinks}
        used = sorted(name for name in weights.keys() & self._poses.keys() if weights[name].any())
        body = {name: np.maximum(weights[name], 0) for name in used if pass_of(name) == BODY}
        values, rotations = self._blend_body(body, len(times))
        for name in used:
            if name not in self._face_turns:
                continue
            # A face is added to the body's blend, as its difference from the idle pose.
            values += weights[name][:, None] * (self._poses[name] - self._idle)
            if np.abs(self._face_turns[name]).max(initial=0) > 1e-6:
                turns = quaternions.from_vectors(weights[name][:, None, None] * self._face_turns[name])
                rotations = quaternions.multiply(rotations, turns)
        values[:, self._quaternion_columns] = quaternions.continuous(rotations)
        head_angles = np.stack([weights.get(name, zeros) for name in TURNS], 1)
        for index, bone in enumerate(self._turned_bones):
            angles = bone.is_head * head_angles + bone.sway * self._sway(times, index)
            _turn(values[:, self.columns[bone.path]], bone, angles)
        return values

    def _blend_body(self, weights: Mapping[str, Array], frames: int) -> tuple[Array, Array]:
        """Blend body poses into (frames, channels) values and (frames, quaternions, 4) rotations."""
        total = sum(weights.values(), np.zeros(frames))
        values = np.tile(self._idle, (frames, 1))
        rotations = np.tile(self._idle_rotations, (frames, 1, 1))
        blended_weight = np.maximum(1 - total, 0)  # it starts as the idle pose's
        for name, weight in weights.items():
            # In a long film, most poses have no weight on most frames.
            shown = slice(None) if weight.all() else np.flatnonzero(weight)
            values[shown] += (weight / np.maximum(total, 1))[shown, None] * (self._poses[name] - self._idle)
            blended_weight = blended_weight + weight
            share = weight / np.maximum(blended_weight, 1e-12)
            rotations[shown] = quaternions.slerp(
                rotations[shown], self._pose_rotations[name], share[shown, None]
            )
        return values, rotations

    def _blink(self, times: Array) -> Array:
        """Return how shut the eyes are, from 0 to 1. Only time decides, so a bake and a preview agree."""
        phase = 0.37 * self._seed
        beat = np.floor(times / _BLINK_EVERY + phase)
        jitter = np.sin(beat * 12.9898) * 437.5 % 1  # a hash of the beat, from 0 to 1
        blink_time = (beat - phase + 0.1 + 0.8 * jitter) * _BLINK_EVERY
        return np.clip(1.3 * (1 - np.abs(times - blink_time) / _BLINK), 0, 1)

    def _sway(self, times: Array, bone_index: int) -> Array:
        """Return (frames, 3) smooth noise from -1 to 1, for one bone's yaw, pitch and roll."""
        shifted_times = times[:, None, None] + self._seed + 40 * bone_index
        return np.sin(2 * np.pi * _SWAY_RATES * shifted_times) @ _SWAY_AMPLITUDES


def _turn(values: Array, bone: TurnedBone, angles: Array) -> None:
    """Turn a bone's rotation values in place, by (frames, 3) radians of yaw, pitch and roll."""
    if not angles.any():
        return
    turn = quaternions.from_eulers("ZXY", angles)
    turn[:, :3] = turn[:, :3] @ bone.axes.T
    if bone.mode == "QUATERNION":  # the usual mode, which needs no search for the nearest values
        values[:, _XYZW] = quaternions.multiply(values[:, _XYZW], turn)
    else:
        turned = quaternions.multiply(rotations_in(bone.mode, values), turn)
        values[:] = values_near(bone.mode, turned, values)
