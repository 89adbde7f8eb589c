"""Telling left from right, although they share a colour."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from .anatomy import LIMB_BONES, DollMeasurements, Mark, Marks, gap
from .paints import ANKLE, ELBOW, HEAD, HIP, KNEE, PAINTS, SHOULDER, WRIST, unit

NAMES = ("head", *(f"{paint}.{side}" for paint in PAINTS if paint != "head" for side in "LR"))
_FACING = 0.3  # how much it counts that the doll first faced the cameras, against a knee at a right angle

Sided = list[Mark | None]  # one side's, then the other's


def name_joints(marks: Marks, measurements: DollMeasurements, swapped: bool = False) -> dict[str, Array]:
    """Return the joints' places by their NAMES, in millimetres with Z up and the cameras toward -Y.

    Joints that cannot be placed yet are left out. `swapped` exchanges left and right.
    """
    if not (len(marks[SHOULDER]) == len(marks[HIP]) == 2):
        return {"head": _upright(marks[HEAD][0].place, measurements)} if marks[HEAD] else {}
    sided: dict[int, Sided] = {SHOULDER: list(marks[SHOULDER]), HIP: list(marks[HIP])}
    shoulders = marks[SHOULDER][0].place - marks[SHOULDER][1].place
    hips = marks[HIP][0].place - marks[HIP][1].place
    if shoulders @ hips < 0:
        sided[HIP] = sided[HIP][::-1]
        hips = -hips
    for base, middle, end in ((SHOULDER, ELBOW, WRIST), (HIP, KNEE, ANKLE)):
        for near, far in ((base, middle), (middle, end)):
            length = measurements.bones[LIMB_BONES.index((min(near, far), max(near, far)))]
            sided[far] = _assign_sides(sided[near], marks[far], length, measurements, sided[base])
    is_first_left = _leftness(sided, shoulders, hips) > 0
    sides = "LR" if is_first_left != swapped else "RL"
    named = {"head": marks[HEAD][0]} if marks[HEAD] else {}
    for paint, pair in sided.items():
        named |= {f"{PAINTS[paint]}.{side}": mark for side, mark in zip(sides, pair, strict=True) if mark}
    places = _with_true_bones(named, measurements)
    return {name: _upright(place, measurements) for name, place in places.items()}


def _assign_sides(
    parents: Sided, marks: Sequence[Mark], length: float, measurements: DollMeasurements, bases: Sided
) -> Sided:
    """Order up to two marks so that each is a bone's `length` from its side's parent.

    In a close case each stays near its side's base, a shoulder or a hip, so that limbs do not cross.
    """

    def cost(order: Sided) -> float:
        misfits = []
        distances = []
        for mark, parent, base in zip(order, parents, bases, strict=True):
            if mark and base:
                misfit = (gap(mark, parent) - length) / (0.02 * measurements.height) if parent else 2
                misfits.append(misfit**2)
                distances.append(3 * gap(mark, base) / measurements.height)
        return sum(misfits) + sum(distances)

    order: Sided = [*marks, None, None][:2]
    return min(order, order[::-1], key=cost)


def _leftness(sided: dict[int, Sided], shoulders: Array, hips: Array) -> float:
    """Return a score that is above 0 if the first side is the left. Knees bend back and elbows forward."""
    evidence = _FACING * unit(shoulders + hips)[0]
    for paints, across, weight in (
        ((HIP, KNEE, ANKLE), hips, 1.0),
        ((SHOULDER, ELBOW, WRIST), shoulders, -0.35),
    ):
        for base, middle, end in zip(*(sided[paint] for paint in paints), strict=True):
            if base and middle and end:
                bend = np.cross(unit(middle.place - base.place), unit(end.place - middle.place))
                evidence += weight * bend @ unit(across)
    return float(evidence)


def _with_true_bones(named: dict[str, Mark], measurements: DollMeasurements) -> dict[str, Array]:
    """Return the joints' places, moved by least squares toward the measured lengths of the bones.

    Each joint moves most in the direction in which it is least sure, which is mostly depth.
    """
    index = {name: number for number, name in enumerate(named)}
    bones = [
        (index[start], index[end], length)
        for start, end, length in _named_bones(measurements)
        if start in index and end in index
    ]
    lengths = [length for _, _, length in bones]
    seen = np.array([mark.place for mark in named.values()])
    # A block-diagonal matrix, with a 3x3 block for each joint.
    blocks = [mark.sureness for mark in named.values()]
    sureness = np.einsum("ab,aij->aibj", np.eye(len(seen)), blocks).reshape(seen.size, -1)
    stiffness = (0.008 * measurements.height) ** -2
    places = seen
    for _ in range(2):
        rows = np.zeros((len(bones), *seen.shape))
        for row, (start, end, _) in zip(rows, bones, strict=True):
            row[start] = unit(places[start] - places[end])
            row[end] = -row[start]
        jacobian = rows.reshape(len(bones), -1)
        normal = sureness + stiffness * jacobian.T @ jacobian
        pull = sureness @ seen.ravel() + stiffness * jacobian.T @ lengths
        places = np.linalg.solve(normal, pull).reshape(-1, 3)
    return dict(zip(named, places, strict=True))


def _named_bones(measurements: DollMeasurements) -> list[tuple[str, str, float]]:
    """Return the two joints' names and the length of each limb bone, the shoulders and the hips."""
    bones = [
        (f"{PAINTS[near]}.{side}", f"{PAINTS[far]}.{side}", length)
        for (near, far), length in zip(LIMB_BONES, measurements.bones, strict=True)
        for side in "LR"
    ]
    shoulder_width, hip_width = measurements.widths
    return [*bones, ("shoulder.L", "shoulder.R", shoulder_width), ("hip.L", "hip.R", hip_width)]


def _upright(place: Array, measurements: DollMeasurements) -> Array:
    """Turn a point from the left camera's space to one with Z up and the cameras toward -Y."""
    across = unit(np.cross((0, 0, 1), measurements.up))
    return np.array([across, np.cross(measurements.up, across), measurements.up]) @ place
