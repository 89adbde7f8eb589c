"""Telling left from right, although they share a colour."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from .anatomy import LIMB_BONES, DollMeasurements, Mark, Marks, gap
from .paints import ANKLE, ELBOW, HEAD, HIP, KNEE, PAINTS, SHOULDER, WRIST, unit

NAMES = ("head", *(f"{paint}.{side}" for paint in PAINTS if paint != "head" for side in "LR"))
_FACING = 0.3  # how much it counts that the doll first faced the cameras, against a knee at a right angle

Sided = list[Mark | None]  # one side's, then the other's


def name_joints(marks: Marks, build: DollMeasurements, swapped: bool = False) -> dict[str, Array]:
    """Places with Z up and the cameras toward -Y. Joints that cannot be placed yet are left out."""
    sided: dict[int, Sided] = {paint: [*marks[paint], None, None][:2] for paint in (SHOULDER, HIP)}
    if not (len(marks[SHOULDER]) == len(marks[HIP]) == 2):
        return {"head": _upright(marks[HEAD][0].place, build)} if marks[HEAD] else {}
    shoulders, hips = (marks[paint][0].place - marks[paint][1].place for paint in (SHOULDER, HIP))
    if shoulders @ hips < 0:
        sided[HIP] = sided[HIP][::-1]
        hips = -hips
    for near, far in ((SHOULDER, ELBOW), (ELBOW, WRIST), (HIP, KNEE), (KNEE, ANKLE)):
        length = build.bones[LIMB_BONES.index((min(near, far), max(near, far)))]
        sided[far] = _following(
            sided[near], marks[far], length, build, sided[HIP if near > HEAD else SHOULDER]
        )
    is_first_left = _leftness(sided, shoulders, hips) > 0
    named = {"head": marks[HEAD][0]} if marks[HEAD] else {}
    for paint, pair in sided.items():
        sides = "LR" if is_first_left != swapped else "RL"
        named |= {f"{PAINTS[paint]}.{side}": mark for side, mark in zip(sides, pair, strict=True) if mark}
    return {name: _upright(place, build) for name, place in _with_true_bones(named, build).items()}


def _following(
    parents: Sided, marks: Sequence[Mark], length: float, build: DollMeasurements, bases: Sided
) -> Sided:
    """Each goes to the parent that is a bone's length away. In a close case, limbs do not cross."""

    def cost(order: Sided) -> float:
        own = [
            (mark, parent, base)
            for mark, parent, base in zip(order, parents, bases, strict=True)
            if mark and base
        ]
        misfits = (
            (gap(mark, parent) - length) / (0.02 * build.height) if parent else 2 for mark, parent, _ in own
        )
        return sum(misfit**2 for misfit in misfits) + sum(
            3 * gap(mark, base) / build.height for mark, _, base in own
        )

    order: Sided = [*marks, None, None][:2]
    return min(order, order[::-1], key=cost)


def _leftness(sided: dict[int, Sided], shoulders: Array, hips: Array) -> float:
    """Above 0 if the first side is the left. Knees bend backward and elbows forward."""
    evidence = _FACING * unit(shoulders + hips)[0]
    for paints, across, weight in (
        ((HIP, KNEE, ANKLE), hips, 1.0),
        ((SHOULDER, ELBOW, WRIST), shoulders, -0.35),
    ):
        for base, middle, end in zip(*(sided[paint] for paint in paints), strict=True):
            if base and middle and end:
                evidence += (
                    weight
                    * np.cross(unit(middle.place - base.place), unit(end.place - middle.place))
                    @ unit(across)
                )
    return float(evidence)


def _with_true_bones(named: dict[str, Mark], build: DollMeasurements) -> dict[str, Array]:
    """Each joint gives way where it is least sure, which is mostly in depth."""
    index = {name: at for at, name in enumerate(named)}
    bones = [
        (f"{PAINTS[near]}.{side}", f"{PAINTS[far]}.{side}", length)
        for (near, far), length in zip(LIMB_BONES, build.bones, strict=True)
        for side in "LR"
    ] + [
        (f"{name}.L", f"{name}.R", width)
        for name, width in zip(("shoulder", "hip"), build.widths, strict=True)
    ]
    known = [(index[a], index[b], length) for a, b, length in bones if a in index and b in index]
    seen = places = np.array([mark.place for mark in named.values()])
    sureness = np.einsum(
        "ab,aij->aibj", np.eye(len(seen)), [mark.sureness for mark in named.values()]
    ).reshape(seen.size, -1)
    stiffness = (0.008 * build.height) ** -2
    for _ in range(2):
        rows = np.zeros((len(known), *seen.shape))
        for row, (a, b, _) in zip(rows, known, strict=True):
            row[a] = unit(places[a] - places[b])
            row[b] = -row[a]
        flat = rows.reshape(len(known), -1)
        lengths = [length for *_, length in known]
        normal = sureness + stiffness * flat.T @ flat
        pull = sureness @ seen.ravel() + stiffness * flat.T @ lengths
        places = np.linalg.solve(normal, pull).reshape(-1, 3)
    return dict(zip(named, places, strict=True))


def _upright(place: Array, build: DollMeasurements) -> Array:
    across = unit(np.cross((0, 0, 1), build.up))
    return np.array([across, np.cross(build.up, across), build.up]) @ place
