"""A person's joints as a JSON file, in a picture's own pixels."""

import json
import math
from pathlib import Path

import numpy as np

from ...common.arrays import Size
from ...common.errors import PuppetryError
from ...common.files import read_text
from ..skeleton_records import SIDES, Skeleton
from . import presets

LARGEST_FILE = 1_000_000  # bytes
_TRUNK = ("hips", "neck", "head")
_LEG = ("hip", "knee", "ankle", "toes")
_ARM = ("shoulder", "elbow", "wrist", "fingers")
_LIMBS = [
    [f"{joint}.{side}" for joint in limb] for limb in (_LEG, _ARM) for side in SIDES
]  # in a person's order
_NAMES = {*_TRUNK, *(name for limb in _LIMBS for name in limb)}


def joints_of(skeleton: Skeleton) -> dict[str, complex]:
    """Return the joints of a person's skeleton by their names in the file."""
    trunk, head, *limbs = skeleton.chains
    joints = dict(zip(_TRUNK, (trunk.joints[0], *head.joints), strict=True))
    for names, limb in zip(_LIMBS, limbs, strict=False):
        joints.update(zip(names, limb.joints, strict=True))
    return joints


def joints_text(skeleton: Skeleton) -> str:
    """Return the file for a person's skeleton."""
    joints = {
        name: [round(place.real, 1), round(place.imag, 1)] for name, place in joints_of(skeleton).items()
    }
    lines = (f"  {json.dumps(name)}: {json.dumps(place)}" for name, place in joints.items())
    return '{"joints": {\n' + ",\n".join(lines) + "\n}}\n"


def read_joints(path: Path, size: Size) -> dict[str, complex]:
    """Read the joints in a file, for a picture of a width and a height."""
    try:
        stored = json.loads(read_text(path, LARGEST_FILE, "a file of joints"))
    except (ValueError, RecursionError) as error:
        raise PuppetryError(f"{path.name} is not JSON: {error}") from error
    places = stored.get("joints") if isinstance(stored, dict) else None
    if not isinstance(places, dict) or not places.keys() & _NAMES:
        raise PuppetryError(
            f'{path.name} has no "joints" such as "shoulder.L". The rig command writes such a file'
        )
    joints = {}
    for name in sorted(places.keys() & _NAMES):
        place = places[name]
        if not (
            isinstance(place, list) and len(place) == 2 and all(type(part) in (int, float) for part in place)
        ):
            raise PuppetryError(f'In {path.name}, "{name}" must be two numbers, x and y')
        if not all(-0.25 * side <= part <= 1.25 * side for part, side in zip(place, size, strict=True)):
            raise PuppetryError(
                f'In {path.name}, "{name}" is not on the picture, which is {size[0]} by {size[1]} pixels'
            )
        joints[name] = complex(*place)
    return joints


def with_joints(found: Skeleton, given: dict[str, complex]) -> Skeleton:
    """Return a person's skeleton with some joints as given. The others go with their neighbours."""
    guessed = joints_of(found)
    if (
        sum(
            (given.get(f"{name}.L", math.nan) - given.get(f"{name}.R", math.nan)).real < 0
            for name in (*_LEG, *_ARM)
        )
        > 3
    ):
        given = {name.translate(str.maketrans("LR", "RL")): place for name, place in given.items()}
    joints = guessed | given
    for _, middle, end, tip in _LIMBS:
        if end in given and tip not in given:
            is_near = abs(given[end] - guessed[end]) < abs(joints[end] - joints[middle]) / 2
            to_tip = guessed[tip] - guessed[end] if is_near else 0.25 * (joints[end] - joints[middle])
            joints[tip] = joints[end] + to_tip
    if "hips" not in given:
        joints["hips"] = (joints["hip.L"] + joints["hip.R"]) / 2
    limbs = [tuple(joints[name] for name in names) for names in _LIMBS]
    skeleton = presets.person(joints["hips"], joints["neck"], joints["head"], limbs[:2], limbs[2:])
    for index, names in enumerate(_LIMBS, 2):
        is_moved = any(abs(joints[name] - guessed[name]) > 1 for name in names)
        skeleton = skeleton.with_chain(index, is_used=found.chains[index].is_used or is_moved)
    for chain in skeleton.chains:
        if np.abs(np.diff(chain.joints)).min() < 0.1:
            raise PuppetryError(f"Two joints of the {chain.name.lower()} are at one place. Move them apart")
    return skeleton
