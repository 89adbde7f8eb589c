"""Finding a human's roles in a skeleton, by its names, its shape and which of its joints move skin."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .bone_names import ENDS, MIDDLES, UPPERS, Label, labels_of
from .humanoid import ARM_ROLES, CHEST, HEAD, HIPS, LEG_ROLES, Humanoid, Limb, descendants, length_of, lineage
from .skin import BodySkin
from .structure import limb_chains

_USUAL_RATIOS = {"arm": 0.9, "leg": 1.0}  # of a limb's lower bone to its upper one
_LONG_HEEL = 1.25  # times the toes' reach. A foot that reaches further behind its ankle points that way
_BENT_KNEE = 0.02  # of a leg's length. A knee that is further forward shows the facing too
_NEAR_PELVIS = 0.35  # of a leg's length


class _Evidence(NamedTuple):
    """What is known of each joint."""

    labels: Sequence[Label]
    parents: Sequence[int]
    places: Array  # (joints, 3), in any one pose
    skinned: Collection[int]  # the joints that move skin. Mocap has none

    def named(self, side: str, pattern: str) -> list[int]:
        """Return the joints on a side whose part is one of a pattern's."""
        return [
            joint for joint, label in enumerate(self.labels) if label.side == side and label.matches(pattern)
        ]


class LooseEnds(NamedTuple):
    """The limbs of a rig that do not end in a hand or a foot of their own."""

    parents: dict[int, int]  # the shin or forearm that each foot or hand would hang from, by that end
    tips: list[int]  # shins and forearms that have no end at all


def find_humanoid(
    names: Sequence[str], parents: Sequence[int], places: Array, skinned: Collection[int] = ()
) -> Humanoid | None:
    """Recognise a human by its joints' names, or else by their (joints, 3) places in any one pose."""
    skeleton = _Evidence(labels_of(tuple(names)), parents, places, skinned)
    roles = _roles_by_name(skeleton) or _roles_by_shape(skeleton)
    return with_details(_with_whole_trunk(Humanoid(roles), skeleton), names, parents) if roles else None


def with_details(body: Humanoid, names: Sequence[str], parents: Sequence[int]) -> Humanoid:
    """Return the body with the collarbones and toes that lie next to its limbs. Those that it has stay."""
    labels = labels_of(tuple(names))
    details = {}
    collars = [parents[arm.upper] for arm in body.arms]
    for side, collar, leg in zip("LR", collars, body.legs, strict=True):
        if collar not in (-1, body.chest) and collars[0] != collars[1]:
            details[f"Collar {side}"] = collar
        below_ankle = [joint for joint, parent in enumerate(parents) if parent == leg.end]
        # Where the ankle is named as such, "foot" is the ball of the foot.
        if toes := [joint for joint in below_ankle if re.search("toe|ball|^foot$", labels[joint].part)]:
            details[f"Toe {side}"] = toes[0]
    return Humanoid({**details, **body.roles})


def is_facing_backward(body: Humanoid, parents: Sequence[int], rest: Array, skin: BodySkin) -> bool:
    """Return whether a body's feet and knees point backward, as when its sides are named the wrong way."""
    up = rest[body.chest] - body.pelvis(rest[None])[0]
    forward = np.cross(rest[body.legs[0].upper] - rest[body.legs[1].upper], up)
    for leg in body.legs:
        hip, knee, ankle = rest[list(leg)] @ forward / (np.linalg.norm(forward) or 1)
        if knee - (hip + ankle) / 2 > _BENT_KNEE * length_of(leg, rest[None]):
            return False
        ahead = (skin.part(descendants(parents, leg.end)).points - rest[leg.end]) @ forward
        if not len(ahead) or -ahead.min() < _LONG_HEEL * ahead.max():
            return False
    return True


def loose_ends(names: Sequence[str], parents: Sequence[int]) -> LooseEnds:
    """Find the feet and hands that hang apart from their limbs, as for IK, and the limbs that have none."""
    skeleton = _Evidence(labels_of(tuple(names)), parents, np.empty(0), ())
    result = LooseEnds({}, [])
    for kind in ENDS:
        for side in "lr":
            middles = skeleton.named(side, MIDDLES[kind])
            ends = skeleton.named(side, ENDS[kind])
            if not middles or any(set(middles) & set(lineage(parents, end)) for end in ends):
                continue
            # "Leg" may be a thigh, so the last of them counts.
            middle = max(middles, key=lambda joint: len(lineage(parents, joint)))
            if ends and ends[0] not in lineage(parents, middle):
                result.parents[ends[0]] = middle
            elif not ends and len(_next_joints(skeleton, middle)) != 1:
                result.tips.append(middle)
    return result


def _next_joints(skeleton: _Evidence, joint: int) -> list[int]:
    """Return a joint's children, with each twist bone replaced by its own."""
    children = (child for child, parent in enumerate(skeleton.parents) if parent == joint)
    return [
        one
        for child in children
        for one in (_next_joints(skeleton, child) if skeleton.labels[child].is_twist else [child])
    ]


def _roles_of(hips: int, chest: int, head: int, limbs: Sequence[Sequence[int]]) -> dict[str, int]:
    """Name the joints of the trunk, and of the left and right leg and arm. A head of -1 is left out."""
    roles = {HIPS: hips, CHEST: chest}
    if head >= 0:
        roles[HEAD] = head
    for limb_roles, limb in zip((*LEG_ROLES, *ARM_ROLES), limbs, strict=True):
        roles.update(zip(limb_roles, limb, strict=True))
    return roles


def _with_whole_trunk(body: Humanoid, skeleton: _Evidence) -> Humanoid:
    """Return a body whose hips and chest are those that its skin goes with.

    In a Biped the thighs hang from the spine, and the collarbones from the neck.
    """
    roles = dict(body.roles)
    places = skeleton.places[None]
    reach = _NEAR_PELVIS * length_of(body.legs[0], places)
    for joint in lineage(skeleton.parents, body.hips)[-2::-1]:
        is_near = np.linalg.norm(places[0, joint] - body.pelvis(places)[0]) < reach
        is_spine = skeleton.labels[roles[HIPS]].matches("spine")
        if is_near and (
            joint in skeleton.skinned or (is_spine and skeleton.labels[joint].matches("hips?|pelvis"))
        ):
            roles[HIPS] = joint
    if skeleton.labels[body.chest].matches("neck") and skeleton.parents[body.chest] not in (-1, body.hips):
        roles[CHEST] = skeleton.parents[body.chest]
    return Humanoid(roles)


def _roles_by_shape(skeleton: _Evidence) -> dict[str, int] | None:
    """Find the limbs by shape: among all joints, or else without the controls and twist bones."""
    parents = skeleton.parents
    bearing = {one for joint in skeleton.skinned for one in lineage(parents, joint)} or set(
        range(len(parents))
    )
    plain = [joint for joint in sorted(bearing) if not skeleton.labels[joint].is_twist]
    for kept in (list(range(len(parents))), plain):
        index_of = {joint: index for index, joint in enumerate(kept)}
        above = ([one for one in lineage(parents, joint)[:-1] if one in index_of] for joint in kept)
        kept_parents = [index_of[ancestors[-1]] if ancestors else -1 for ancestors in above]
        if kept and (chains := limb_chains(kept_parents, skeleton.places[kept])):
            legs, arms, head = chains
            limbs = [chain[-3:] for chain in (*legs, *arms)]
            roles = _roles_of(kept_parents[legs[0][0]], kept_parents[arms[0][0]], head, limbs)
            return {role: kept[index] for role, index in roles.items()}
    return None


def _roles_by_name(skeleton: _Evidence) -> dict[str, int] | None:
    """Find the hands and feet by name, and walk up from each pair to where its limbs meet."""
    limbs = {}
    bases = {}
    for kind in ENDS:
        pairs = [_named_limbs(skeleton, kind, side) for side in "lr"]
        if not all(pairs):
            return None
        limbs[kind] = [min(found, key=partial(_oddness, skeleton, kind)) for found in pairs]
        left, right = (lineage(skeleton.parents, limb.upper) for limb in limbs[kind])
        trunk = [joint for joint in left[:-1] if joint in right[:-1]]
        if not trunk:
            return None
        bases[kind] = trunk[-1]
    heads = (
        joint for joint in skeleton.named("", "head") if bases["arm"] in lineage(skeleton.parents, joint)
    )
    return _roles_of(bases["leg"], bases["arm"], next(heads, -1), limbs["leg"] + limbs["arm"])


def _named_limbs(skeleton: _Evidence, kind: str, side: str) -> list[Limb]:
    """Return an "arm" or a "leg" for each joint that may be its end. A skeleton may name several."""
    ends = skeleton.named(side, ENDS[kind]) or [
        end
        for middle in skeleton.named(side, MIDDLES[kind])[-1:]
        for end in _next_joints(skeleton, middle)[:1]
    ]
    other_side = skeleton.named("lr".replace(side, ""), f"{ENDS[kind]}|{MIDDLES[kind]}")
    trunk = {joint for other in other_side for joint in lineage(skeleton.parents, other)}
    limbs = []
    for end in ends:
        chain = [
            joint
            for joint in lineage(skeleton.parents, end)[:-1]
            if not (joint in trunk or joint in ends or skeleton.labels[joint].is_twist)
        ]
        if len(chain) >= 2:
            limbs.append(_limb(skeleton, kind, [*chain, end]))
    return limbs


def _limb(skeleton: _Evidence, kind: str, chain: list[int]) -> Limb:
    """Pick a limb's three joints from the chain that leads to its end."""

    def named(pattern: str, among: range) -> int | None:
        return next((index for index in among if skeleton.labels[chain[index]].matches(pattern)), None)

    middle = named(MIDDLES[kind], range(1, len(chain) - 1))
    if middle is None:  # without a telling name, the limb's two bones are the longest in a row
        lengths = np.linalg.norm(np.diff(skeleton.places[chain], axis=0), axis=1)
        middle = 1 + int((lengths[1:] * lengths[:-1]).argmax())
    upper = named(UPPERS[kind], range(middle))
    return Limb(chain[middle - 1 if upper is None else upper], chain[middle], chain[-1])


def _oddness(skeleton: _Evidence, kind: str, limb: Limb) -> tuple[bool, float, int]:
    """Rank a limb. The likeliest moves skin and has a human's proportions, so a palm is not its wrist."""
    upper, lower = np.linalg.norm(np.diff(skeleton.places[list(limb)], axis=0), axis=1) + 1e-9
    is_bare = not any(joint in skeleton.skinned for joint in limb)
    return is_bare, round(abs(float(np.log(lower / upper / _USUAL_RATIOS[kind]))), 2), -limb.end
