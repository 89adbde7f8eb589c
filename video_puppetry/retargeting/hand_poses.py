"""Giving a character's fingers the bends of a performer's, or those of a relaxed hand."""

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.clip import Clip
from ..mocap.feet import unit
from ..mocap.humanoid import Humanoid
from .axes import MIRROR, frame_of
from .fingers import NAMES, THUMB, fingers_of, palm_of

_RELAXED = np.radians([14, 22, 12])  # the index finger's three bends
_THUMB_MIRROR = np.diag([1.0, -1, 1])  # its first axis is a direction, where a finger's is an axis of turning
_MORE_CURL = 0.22  # of those, for each finger further from the thumb


class Hand:
    """The fingers of one hand. Each bone has a frame of axes, and bends on the first of them."""

    def __init__(self, clip: Clip, body: Humanoid, side: int) -> None:
        self.palm = palm_of(clip, body.arms[side])
        self.fingers = fingers_of(clip, body.arms[side])
        self._axes = clip.to_world / clip.metres
        knuckles = [
            finger.segments[0] @ self._axes.T for name, finger in self.fingers.items() if name != THUMB
        ]
        if not knuckles:
            return
        self._along = unit(np.mean(knuckles, axis=0))
        thumb = self.fingers[THUMB].segments[:2].sum(0) @ self._axes.T
        to_thumb = knuckles[0] - knuckles[-1] if len(knuckles) > 1 else thumb
        self._inward = unit(np.cross(self._along, to_thumb)) * (1, -1)[side]  # the way that the palm faces
        if any(np.linalg.det(self.frames_at_rest(name)).min() < 0.99 for name in self.fingers):
            self.fingers = {}  # its rest pose is collapsed, and does not show how they bend

    def frames_at_rest(self, name: str) -> Array:
        """Return (joints + 1, 3, 3): the frame that a finger's first bend counts from, and its bones'."""
        segments = self.fingers[name].segments @ self._axes.T
        across = np.cross(self._along, self._inward)
        if name == THUMB:  # its root differs most between rigs, so it counts from the whole hand
            return frame_of(np.array([self._along, *segments[1:]]), self._inward)
        return frame_of(segments, across)

    def bends(self, name: str, turns: Array) -> Array:
        """Return (frames, joints, 3, 3) rotations from each bone to the next, from the clip's posed turns."""
        joints = [self.palm, *self.fingers[name].joints]
        matrices = (
            Rotation.from_quat(turns[:, joints].reshape(-1, 4)).as_matrix().reshape(len(turns), -1, 3, 3)
        )
        frames = self._axes @ matrices @ self._axes.T @ self.frames_at_rest(name)
        return frames[:, :-1].swapaxes(2, 3) @ frames[:, 1:]

    def posed(self, name: str, palm_turn: Array, bends: Array) -> dict[int, Array]:
        """Return the (frames, 4) turns of a finger's joints in the world, for some bends."""
        at_rest = self.frames_at_rest(name)
        frame = Rotation.from_quat(palm_turn).as_matrix() @ at_rest[0]
        turns = {}
        for index, joint in enumerate(self.fingers[name].joints[: bends.shape[1]]):
            frame = frame @ bends[:, index]
            turns[joint] = quaternions.continuous(
                Rotation.from_matrix(frame @ at_rest[index + 1].T).as_quat()
            )
        return turns


def copied_fingers(
    hand: Hand, performer: Hand, source_turns: Array, palm_turn: Array, is_mirrored: bool
) -> dict[int, Array]:
    """Return the turns of a hand's fingers. One that the performer lacks does as its neighbour does."""
    turns: dict[int, Array] = {}
    for name in hand.fingers:
        others = [other for other in performer.fingers if (other == THUMB) == (name == THUMB)]
        _, nearest = min((abs(NAMES.index(other) - NAMES.index(name)), other) for other in others)
        bends = performer.bends(nearest, source_turns)
        mirror = _THUMB_MIRROR if name == THUMB else MIRROR
        turns |= hand.posed(name, palm_turn, mirror @ bends @ mirror if is_mirrored else bends)
    return turns


def relaxed_fingers(hand: Hand, palm_turn: Array, curl: Array) -> dict[int, Array]:
    """Return the turns of fingers that hang loosely. `curl` is (frames,), and at 0 they are straight."""
    turns: dict[int, Array] = {}
    for name in hand.fingers.keys() - {THUMB}:
        angles = np.outer(curl, _RELAXED * (1 + _MORE_CURL * (NAMES.index(name) - 1)))
        bends = Rotation.from_rotvec(angles.reshape(-1, 1) * (1, 0, 0)).as_matrix().reshape(-1, 3, 3, 3)
        turns |= hand.posed(name, palm_turn, bends)
    return turns
