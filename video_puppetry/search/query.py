"""What is asked for, and the files that hold it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...common.files import read_text
from . import relations
from .pose import BONES, JOINTS, directions_of

LONGEST_GAP = 4.0  # seconds
MOST_POSES = 32
_LARGEST_FILE = 1_000_000  # bytes
_BONE_WEIGHTS = np.array([1.5, 0.6, 0.8, 0.8, 1.3, 1.3, 1.2, 1.2, 1, 1, 0.8, 0.8])  # large bones count more


@dataclass(frozen=True)
class Query:
    poses: Array  # (poses, BONES, 3) directions, in playing order. There may be none
    words: str = ""
    parts: Mapping[str, float] = field(default_factory=dict)  # weights, where they are not 1
    mirror: bool = False
    longest_gap: float = LONGEST_GAP

    @property
    def bone_weights(self) -> Array:
        weights = _BONE_WEIGHTS * [self.parts.get(bone[2], 1) for bone in BONES]
        return weights / (weights.sum() or 1)

    @property
    def relation_weights(self) -> Array:
        weights = np.array([self.parts.get(part, 1) for _, part in relations.RELATIONS], float)
        return weights / (weights.sum() or 1)

    def is_like(self, other: "Query") -> bool:
        ours, theirs = (
            (one.poses.shape, one.words, one.parts, one.mirror, one.longest_gap) for one in (self, other)
        )
        return ours == theirs and np.allclose(self.poses, other.poses, atol=0.01)


def read_poses(path: Path) -> Array:
    try:
        stored = json.loads(read_text(path, _LARGEST_FILE, "a pose query"))
    except json.JSONDecodeError as error:
        raise PuppetryError(f"{path.name}, line {error.lineno}: it is not JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise PuppetryError(f"{path.name} is nested too deeply, or has a number that is too long") from error
    poses = _lowered(stored).get("poses")
    if not isinstance(poses, list) or not 0 < len(poses) <= MOST_POSES:
        raise PuppetryError(f'{path.name} needs "poses", a list of 1 to {MOST_POSES}')
    return np.array([_pose(f"{path.name}, pose {number}", pose) for number, pose in enumerate(poses, 1)])


def _lowered(stored: object) -> dict[str, object]:
    return {name.strip().lower(): value for name, value in stored.items()} if isinstance(stored, dict) else {}


def _pose(where: str, stored: object) -> Array:
    joints = _lowered(stored)
    points = []
    for name in JOINTS:
        point = joints.get(name.lower())
        if not (
            isinstance(point, list)
            and len(point) == 3
            and all(type(number) in (int, float) and abs(number) < 1e9 for number in point)
        ):
            raise PuppetryError(f'{where}: "{name}" needs three numbers')
        points.append(point)
    directions = directions_of(np.array(points, float))
    if (lengths := np.linalg.norm(directions, axis=1)).min() < 0.5:
        start, end, *_ = BONES[lengths.argmin()]
        raise PuppetryError(f'{where}: "{start}" and "{end}" are in the same place')
    return directions
