"""A character's poses, and the values of its channels that some weights give."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.combining import kind_of
from ..curves.rotation_modes import rotations_in, values_near
from .weights import BODY, FACE, TURNS, pass_of

Values: TypeAlias = Mapping[str, Sequence[float]]  # by data path

# seconds to close or to open, and between blinks on average
_BLINK = 0.11
_BLINK_EVERY = 3.5
_XYZW = [1, 2, 3, 0]
_SWAYS = np.array([[0.13, 0.31, 0.71], [0.17, 0.37, 0.59], [0.11, 0.29, 0.47]])  # hertz, for each axis


class TurnedBone(NamedTuple):
    """A bone that is turned on top of the poses."""

    path: str  # of its rotation
    mode: str
    axes: Array  # from the armature's to its own, at rest
    sway: float  # radians of idle noise
    is_head: bool


class PoseSet:
    def __init__(
        self,
        name: str,
        idle: Values,
        poses: Mapping[str, Values],
        turned_bones: Sequence[TurnedBone],
        blinks: Sequence[str],
    ) -> None:
        """Poses are by weight's name. `idle` has every path, and stands in where a pose lacks one."""
        ends = np.cumsum([len(values) for values in idle.values()], dtype=int).tolist()
        self.columns = {path: slice(end - len(idle[path]), end) for path, end in zip(idle, ends, strict=True)}
        self._idle = np.array([value for values in idle.values() for value in values], float)
        self._poses = {}
        for pose, own in poses.items():
            row = self._poses[pose] = self._idle.copy()
            for path in own.keys() & idle.keys():
                row[self.columns[path]] = own[path]
        starts = [at.start for path, at in self.columns.items() if kind_of(path) == "rotation_quaternion"]
        self._quaternions = np.add.outer(np.array(starts, int), _XYZW)
        self._turns = {pose: self._unit(row) for pose, row in self._poses.items()}
        self._rest = self._unit(self._idle)
        self._faces = {
            pose: quaternions.to_vectors(quaternions.multiply(quaternions.inverse(self._rest), turns))
            for pose, turns in self._turns.items()
            if pass_of(pose) == FACE
        }
        self._turned_bones = turned_bones
        self._blinks = blinks
        self._seed = zlib.crc32(name.encode()) % 1000

    def _unit(self, row: Array) -> Array:
        return quaternions.normalised(row[self._quaternions] + 1e-12 * quaternions.IDENTITY)

    def values(self, weights: Mapping[str, Array], times: Array) -> Array:
        """(frames, channels). Like Blender's own blending, it turns quaternions and mixes the rest."""
        nothing = np.zeros(len(times))
        weights = {
            **weights,
            **{name: np.maximum(weights.get(name, nothing), self._blink(times)) for name in self._blinks},
        }
        used = sorted(name for name in weights.keys() & self._poses.keys() if weights[name].any())
        body = {name: np.maximum(weights[name], 0) for name in used if pass_of(name) == BODY}
        total = sum(body.values(), nothing)
        values = np.tile(self._idle, (len(times), 1))
        turns = self._rest[None]
        so_far = np.maximum(1 - total, 0)
        for name, weight in body.items():
            values += (weight / np.maximum(total, 1))[:, None] * (self._poses[name] - self._idle)
            so_far = so_far + weight
            turns = quaternions.along_arc(
                turns, self._turns[name], (weight / np.maximum(so_far, 1e-12))[:, None]
            )
        for name in (name for name in used if name in self._faces):
            values += weights[name][:, None] * (self._poses[name] - self._idle)
            if np.abs(self._faces[name]).max(initial=0) > 1e-6:
                turns = quaternions.multiply(
                    turns, quaternions.from_vectors(weights[name][:, None, None] * self._faces[name])
                )
        values[:, self._quaternions] = quaternions.continuous(turns)
        head = np.stack([weights.get(name, nothing) for name in TURNS], 1)
        for index, turned_bone in enumerate(self._turned_bones):
            _turn(
                values[:, self.columns[turned_bone.path]],
                turned_bone,
                turned_bone.is_head * head + turned_bone.sway * self._sway(times, index),
            )
        return values

    def _blink(self, times: Array) -> Array:
        """It depends on the time alone, so a bake and a performance agree."""
        beat = np.floor(times / _BLINK_EVERY + 0.37 * self._seed)
        moment = (beat - 0.37 * self._seed + 0.1 + 0.8 * (np.sin(beat * 12.9898) * 437.5 % 1)) * _BLINK_EVERY
        return np.clip(1.3 * (1 - np.abs(times - moment) / _BLINK), 0, 1)

    def _sway(self, times: Array, index: int) -> Array:
        return np.sin(2 * np.pi * _SWAYS * (times[:, None, None] + self._seed + 40 * index)) @ (0.6, 0.3, 0.1)


def _turn(values: Array, turned_bone: TurnedBone, angles: Array) -> None:
    """In place, by yaw, pitch and roll."""
    if angles.any():
        turn = quaternions.from_eulers("ZXY", angles)
        turn[:, :3] = turn[:, :3] @ turned_bone.axes.T
        if (
            turned_bone.mode == "QUATERNION"
        ):  # which is most, and needs no search for the nearest way to write it
            values[:, _XYZW] = quaternions.multiply(values[:, _XYZW], turn)
            return
        values[:] = values_near(
            turned_bone.mode, quaternions.multiply(rotations_in(turned_bone.mode, values), turn), values
        )
