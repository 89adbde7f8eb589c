"""A clip: a skeleton, and its rotations and travel at a steady rate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions

# The BVH channels of a skeleton that does not come from a BVH. Only its root has the positions.
POSITION_CHANNELS = ("Xposition", "Yposition", "Zposition")
ROTATION_CHANNELS = ("Zrotation", "Yrotation", "Xrotation")
# The rotation from a file's axes to the world's, by the file's up axis.
TO_Z_UP = {
    "Y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "Z": np.eye(3),
    "X": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "-X": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
    "-Y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-Z": np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, -1]]),
}


class Joint(NamedTuple):
    """A joint of a clip's skeleton. Lengths are in the clip's units."""

    name: str
    parent: int  # -1 for a root; parents come first
    offset: tuple[float, ...]  # from its parent, at rest
    channels: tuple[str, ...] = ()  # as a BVH names them
    tip: tuple[float, ...] | None = None  # from a leaf joint to the end of its bone


@dataclass(frozen=True)
class Clip:
    """A skeleton and its motion.

    It keeps its file's units and axes, so that it can be written back. `positions` converts them.
    """

    joints: tuple[Joint, ...]
    rotations: Array  # (frames, joints, 4), each in its parent's space. At rest all are the identity
    frame_time: float  # seconds
    travel: dict[int, Array] = field(default_factory=dict)  # by joint, (frames, 3) in place of its offset
    metres: float = 1.0  # the length of one unit
    up: str = "Y"  # one of TO_Z_UP

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def times(self) -> Array:
        """The time of each frame, in seconds from the first."""
        return np.arange(len(self)) * self.frame_time

    @property
    def parents(self) -> list[int]:
        """The index of each joint's parent, or -1 for a root."""
        return [joint.parent for joint in self.joints]

    @property
    def to_world(self) -> Array:
        """The 3 by 3 matrix from the file's units and axes to metres with Z up."""
        return self.metres * TO_Z_UP[self.up]

    def offset_of(self, joint: int) -> Array:
        """Return a joint's offset from its parent: (frames, 3) if it travels, and otherwise (3,)."""
        return self.travel.get(joint, np.array(self.joints[joint].offset))

    def posed(self) -> tuple[Array, Array]:
        """Return the places (frames, joints, 3) and rotations (frames, joints, 4) in the file's own space."""
        places = np.empty((len(self.joints), len(self), 3))
        turns = np.array(self.rotations.swapaxes(0, 1), order="C")
        for index, joint in enumerate(self.joints):
            places[index] = self.offset_of(index)
            if joint.parent >= 0:
                places[index] = places[joint.parent] + quaternions.rotate(turns[joint.parent], places[index])
                turns[index] = quaternions.multiply(turns[joint.parent], turns[index])
        return places.swapaxes(0, 1), turns.swapaxes(0, 1)

    def positions(self) -> Array:
        """Return the joints' places as (frames, joints, 3) in metres, with Z up."""
        places, _ = self.posed()
        return places @ self.to_world.T

    def in_world(self) -> "Clip":
        """Return the same clip in metres, with Z up."""
        matrix = self.to_world

        def converted(vector: tuple[float, ...]) -> tuple[float, ...]:
            return tuple((matrix @ vector).tolist())

        joints = tuple(
            joint._replace(offset=converted(joint.offset), tip=joint.tip and converted(joint.tip))
            for joint in self.joints
        )
        vector_parts = self.rotations[..., :3] @ matrix.T / self.metres
        rotations = np.concatenate([vector_parts, self.rotations[..., 3:]], -1)
        travel = {joint: values @ matrix.T for joint, values in self.travel.items()}
        return Clip(joints, rotations, self.frame_time, travel, up="Z")

    def with_motion_of(self, world: "Clip") -> "Clip":
        """Return this clip with its last frames replaced by those of a clip that came from `in_world`."""
        replaced = slice(-len(world), None)
        rotations = self.rotations.copy()
        travel = {joint: self.travel[joint].copy() for joint in world.travel}
        rotations[replaced] = world.rotations
        rotations[replaced, :, :3] = world.rotations[..., :3] @ self.to_world / self.metres
        for joint, values in world.travel.items():
            travel[joint][replaced] = values @ self.to_world / self.metres**2
        return replace(self, rotations=rotations, travel=travel)

    def frames(self, wanted: slice) -> "Clip":
        """Return a clip of a slice of the frames. The slice's step multiplies the frame time."""
        travel = {joint: values[wanted] for joint, values in self.travel.items()}
        return replace(
            self,
            rotations=self.rotations[wanted],
            travel=travel,
            frame_time=self.frame_time * (wanted.step or 1),
        )

    def only(self, joints: Sequence[int]) -> "Clip":
        """Return a clip of only these joints. They must be in order, and include all their ancestors."""
        new_index = {-1: -1} | {joint: index for index, joint in enumerate(joints)}
        kept = [self.joints[joint] for joint in joints]
        return replace(
            self,
            joints=tuple(joint._replace(parent=new_index[joint.parent]) for joint in kept),
            rotations=self.rotations[:, list(joints)],
            travel={new_index[joint]: values for joint, values in self.travel.items() if joint in new_index},
        )

    def sampled(self, times: Array) -> "Clip":
        """Return a clip with a frame interpolated at each time, in seconds. `frame_time` is left as it is."""
        frames = np.clip(np.round(times / self.frame_time, 6), 0, len(self) - 1)
        before = np.floor(frames).astype(int)
        after = np.ceil(frames).astype(int)
        share = (frames % 1)[:, None]
        rotations = quaternions.nlerp(self.rotations[before], self.rotations[after], share)
        travel = {
            joint: values[before] + share * (values[after] - values[before])
            for joint, values in self.travel.items()
        }
        return replace(self, rotations=rotations, travel=travel)

    def starts_with_t_pose(self) -> bool:
        """Return whether the first frame is a rest pose that a converter put before the motion."""
        if len(self) < 3 or len(self.joints) < 6:
            return False
        opening = self.rotations[:12, 1:]  # the first frames, without the root
        steps = quaternions.angle_between(opening[1:], opening[:-1]).mean(1)
        is_at_rest = np.median(quaternions.angle_between(opening[0], quaternions.IDENTITY)) < np.radians(3)
        leaps_away = steps[0] > max(4 * np.median(steps[1:]), np.radians(3))
        return bool(is_at_rest and leaps_away)
