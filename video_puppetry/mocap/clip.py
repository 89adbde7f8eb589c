"""A clip: a skeleton, and its rotations and travel at a steady rate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions

_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


class Joint(NamedTuple):
    name: str
    parent: int  # -1 for a root; parents come first
    offset: tuple[float, ...]  # from its parent, at rest
    channels: tuple[str, ...] = ()  # as a BVH names them
    tip: tuple[float, ...] | None = None  # where a last bone ends


@dataclass(frozen=True)
class Clip:
    """It keeps its file's units and axes, so that it can be written back. `positions` converts them."""

    joints: tuple[Joint, ...]
    rotations: Array  # (frames, joints, 4), each in its parent's space. At rest all are the identity
    frame_time: float
    travel: dict[int, Array] = field(default_factory=dict)  # (frames, 3) in place of the offset
    metres: float = 1.0  # of one unit
    up: str = "Y"

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def times(self) -> Array:
        return np.arange(len(self)) * self.frame_time

    @property
    def parents(self) -> list[int]:
        return [joint.parent for joint in self.joints]

    @property
    def to_world(self) -> Array:
        """The matrix from the file's units and axes to metres with Z up."""
        return self.metres * (_Y_UP_TO_Z_UP if self.up == "Y" else np.eye(3))

    def offset_of(self, joint: int) -> Array:
        return self.travel.get(joint, np.array(self.joints[joint].offset))

    def posed(self) -> tuple[Array, Array]:
        """Every joint's place and rotation in the file's own space."""
        places = np.empty((len(self.joints), len(self), 3))
        turns = np.array(self.rotations.swapaxes(0, 1), order="C")
        for index, joint in enumerate(self.joints):
            places[index] = self.offset_of(index)
            if joint.parent >= 0:
                places[index] = places[joint.parent] + quaternions.rotate(turns[joint.parent], places[index])
                turns[index] = quaternions.multiply(turns[joint.parent], turns[index])
        return places.swapaxes(0, 1), turns.swapaxes(0, 1)

    def positions(self) -> Array:
        """(frames, joints, 3) in metres, with Z up."""
        return self.posed()[0] @ self.to_world.T

    def in_world(self) -> "Clip":
        """The same clip in metres, with Z up."""
        matrix = self.to_world

        def moved(vector: tuple[float, ...]) -> tuple[float, ...]:
            return tuple((matrix @ vector).tolist())

        joints = tuple(
            one._replace(offset=moved(one.offset), tip=one.tip and moved(one.tip)) for one in self.joints
        )
        rotations = np.concatenate(
            [self.rotations[..., :3] @ matrix.T / self.metres, self.rotations[..., 3:]], -1
        )
        travel = {joint: values @ matrix.T for joint, values in self.travel.items()}
        return Clip(joints, rotations, self.frame_time, travel, up="Z")

    def with_motion_of(self, world: "Clip") -> "Clip":
        """Its last frames replaced by those of a clip that came from `in_world`."""
        rotations = self.rotations.copy()
        travel = {joint: self.travel[joint].copy() for joint in world.travel}
        rotations[-len(world) :] = world.rotations
        rotations[-len(world) :, :, :3] = world.rotations[..., :3] @ self.to_world / self.metres
        for joint, values in world.travel.items():
            travel[joint][-len(world) :] = values @ self.to_world / self.metres**2
        return replace(self, rotations=rotations, travel=travel)

    def frames(self, wanted: slice) -> "Clip":
        travel = {joint: values[wanted] for joint, values in self.travel.items()}
        return replace(
            self,
            rotations=self.rotations[wanted],
            travel=travel,
            frame_time=self.frame_time * (wanted.step or 1),
        )

    def only(self, joints: Sequence[int]) -> "Clip":
        """Some joints, in their order and with all their ancestors."""
        index = {-1: -1} | {joint: at for at, joint in enumerate(joints)}
        return replace(
            self,
            joints=tuple(self.joints[one]._replace(parent=index[self.joints[one].parent]) for one in joints),
            rotations=self.rotations[:, list(joints)],
            travel={index[joint]: values for joint, values in self.travel.items() if joint in index},
        )

    def sampled(self, times: Array) -> "Clip":
        """A frame for each of some seconds."""
        at = np.clip(np.round(times / self.frame_time, 6), 0, len(self) - 1)
        before = np.floor(at).astype(int)
        after = np.ceil(at).astype(int)
        share = (at % 1)[:, None]
        rotations = quaternions.between(self.rotations[before], self.rotations[after], share)
        travel = {joint: v[before] + share * (v[after] - v[before]) for joint, v in self.travel.items()}
        return replace(self, rotations=rotations, travel=travel)

    def starts_with_t_pose(self) -> bool:
        """Whether the first frame is a rest pose that a converter put before the motion."""
        if len(self) < 3 or len(self.joints) < 6:
            return False
        limbs = self.rotations[:12, 1:]
        steps = quaternions.angle_between(limbs[1:], limbs[:-1]).mean(1)
        is_plain = np.median(quaternions.angle_between(limbs[0], quaternions.IDENTITY)) < np.radians(3)
        return bool(is_plain and steps[0] > max(4 * np.median(steps[1:]), np.radians(3)))
