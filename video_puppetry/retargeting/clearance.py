"""Keeping a stocky character's arms out of its trunk, which is modelled as a stack of ellipses."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.smoothing import smoothed
from ..mocap.clip import Clip
from ..mocap.feet import unit
from ..mocap.humanoid import Humanoid, Limb, lineage
from ..mocap.skin import BodySkin
from .axes import frame_of
from .body_motion import BodyMotion, as_clip

_SLICES = 6
_FEWEST_POINTS = 8  # in a slice
_ROUNDS = 5
_EASING = 0.05  # seconds
_WIDEST_SWING = 1.0  # radians
_PRESS = 0.6  # of its radius, by which an arm may press into the trunk, as flesh and cloth do


class _Slice(NamedTuple):
    """One level of the trunk at rest. Its coordinates are left, back and up."""

    joint: int  # that carries it
    centre: Array  # (3,)
    radii: Array  # (3,), of which the last is half its height


def with_arms_clear(
    motion: BodyMotion, target: Clip, body: Humanoid, skin: BodySkin, frame_time: float
) -> BodyMotion:
    """Return a motion whose arms are swung out at the shoulder, no further than they need to be."""
    rest = target.positions()[0]
    shoulders = rest[[arm.upper for arm in body.arms]]
    axes = frame_of(shoulders.mean(0) - body.pelvis(rest[None])[0], shoulders[0] - shoulders[1])
    slices = _trunk_slices(skin.part({body.hips, *lineage(target.parents, body.chest)}), axes, rest, body)
    if not slices:
        return motion
    places, turns = as_clip(target, body, motion, frame_time).posed()
    new_turns = dict(motion.turns)
    for arm in body.arms:
        margin = (1 - _PRESS) * _radius(skin, arm, rest)
        shoulder, elbow, wrist = places[:, list(arm)].swapaxes(0, 1)
        levers = np.stack([elbow, (elbow + wrist) / 2, wrist], 1) - shoulder[:, None]
        swing = np.zeros((len(places), 3))
        for _ in range(_ROUNDS):
            swung = quaternions.rotate(quaternions.from_vectors(swing)[:, None], levers)
            pushes = np.concatenate(
                [
                    _pushes(shoulder[:, None] + swung, one, margin, axes, rest, places, turns)
                    for one in slices
                ],
                1,
            )
            swung = np.tile(swung, (1, len(slices), 1))
            wanted = np.cross(swung, pushes) / (swung**2).sum(2, keepdims=True)
            largest = wanted[np.arange(len(wanted)), np.linalg.norm(wanted, axis=2).argmax(1)]
            swing = swing + smoothed(largest, _EASING / frame_time)
        swing = unit(swing) * np.minimum(np.linalg.norm(swing, axis=1, keepdims=True), _WIDEST_SWING)
        for joint in arm:
            new_turns[joint] = quaternions.multiply(quaternions.from_vectors(swing), motion.turns[joint])
    return replace(motion, turns=new_turns)


def _trunk_slices(trunk: BodySkin, axes: Array, rest: Array, body: Humanoid) -> list[_Slice]:
    """Measure the trunk from its lowest point up to the armpits."""
    if len(trunk.points) < _FEWEST_POINTS:
        return []
    points = trunk.points @ axes
    shoulder, elbow, _ = rest[list(body.arms[0])]
    top = (shoulder @ axes)[2] - 0.3 * np.linalg.norm(elbow - shoulder)
    levels, step = np.linspace(points[:, 2].min(), top, _SLICES + 1, retstep=True)
    slices = []
    for middle in levels[:-1] + step / 2 if step > 0 else ():
        is_within = np.abs(points[:, 2] - middle) < 0.75 * step
        if is_within.sum() >= _FEWEST_POINTS:
            low, high = np.percentile(points[is_within, :2], (2, 98), axis=0)
            joint = int(np.bincount(trunk.owners[is_within]).argmax())
            slices.append(_Slice(joint, np.append((low + high) / 2, middle), np.append(high - low, step) / 2))
    return slices


def _radius(skin: BodySkin, arm: Limb, rest: Array) -> float:
    """Return a forearm's usual distance from its bone."""
    offsets = skin.part([arm.middle]).points - rest[arm.middle]
    distances = np.linalg.norm(np.cross(offsets, unit(rest[arm.end] - rest[arm.middle])), axis=1)
    return float(np.median(distances)) if len(distances) else 0.0


def _pushes(
    points: Array, level: _Slice, margin: float, axes: Array, rest: Array, places: Array, turns: Array
) -> Array:
    """Return how (frames, points, 3) places in the world must move to leave one slice."""
    turn = turns[:, level.joint, None]
    at_rest = (
        quaternions.rotate(quaternions.inverse(turn), points - places[:, level.joint, None])
        + rest[level.joint]
    )
    offsets = at_rest @ axes - level.centre
    radii = level.radii[:2] + margin + 1e-9
    share = np.linalg.norm(offsets[..., :2] / radii, axis=2, keepdims=True)
    is_inside = (share < 1) & (np.abs(offsets[..., 2:]) <= level.radii[2])
    outward = unit(offsets[..., :2] / radii**2)
    depth = (1 - share) * np.linalg.norm(outward * radii, axis=2, keepdims=True)
    return quaternions.rotate(turn, (is_inside * depth * outward) @ axes[:, :2].T)
