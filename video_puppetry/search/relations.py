"""Relational features (Müller et al. 2005): plain facts about a pose, such as a raised foot.

A doll is posed roughly, so each fact holds to a degree, and none rules a clip out by itself.
"""

import numpy as np

from ...common.arrays import Array
from .pose import AT, figure_of

_SIDED = (
    ("knee bent", "leg"),
    ("foot raised", "leg"),
    ("thigh lifted", "leg"),
    ("elbow bent", "arm"),
    ("hand above the neck", "arm"),
    ("arm lifted", "arm"),
    ("hand in front", "arm"),
    ("hand near the floor", "arm"),
)
# Each one's name, and the part of the body that it is about.
RELATIONS = (
    *((f"{word} {name}", f"{limb}.{word[0].upper()}") for word in ("left", "right") for name, limb in _SIDED),
    ("feet apart", "leg.L"),
    ("hands together", "arm.L"),
    ("back level", "trunk"),
    ("low down", "trunk"),
)


def relations_of(directions: Array) -> Array:
    """(..., RELATIONS) from 0 for clearly not to 1 for clearly so."""
    at = dict(zip(AT, np.moveaxis(figure_of(directions), -2, 0), strict=True))
    spine = directions[..., 0, :]
    floor = np.minimum(at["ankle.L"][..., 2], at["ankle.R"][..., 2])
    front = np.cross(directions[..., 3, :], spine)
    facts = []
    for index, side in enumerate("LR"):
        thigh, shin, upper, fore = (directions[..., bone + index, :] for bone in (4, 6, 8, 10))
        wrist = at[f"wrist.{side}"]
        facts += [
            _degree(_angle(thigh, shin), 40, 90),
            _degree(at[f"ankle.{side}"][..., 2] - floor, 0.15, 0.45),
            _degree(_angle(thigh, -spine), 35, 75),
            _degree(_angle(upper, fore), 45, 95),
            _degree(((wrist - at["neck"]) * spine).sum(-1), -0.1, 0.15),
            _degree(_angle(upper, -spine), 35, 80),
            _degree(((wrist - at["neck"]) * front).sum(-1), 0.15, 0.4),
            _degree(wrist[..., 2] - floor, 0.5, 0.2),
        ]
    facts += [
        _degree(np.linalg.norm(at["ankle.L"] - at["ankle.R"], axis=-1), 0.45, 0.8),
        _degree(np.linalg.norm(at["wrist.L"] - at["wrist.R"], axis=-1), 0.4, 0.15),
        _degree(spine[..., 2], 0.8, 0.35),
        _degree(-floor, 0.65, 0.4),
    ]
    return np.stack(facts, -1)


def shared_relations(wanted: Array, found: Array, weights: Array) -> list[str]:
    """The facts that hold both in some poses and in their matches."""
    both = (np.minimum(relations_of(wanted), relations_of(found)).max(0) > 0.7) & (weights > 0)
    return [name for (name, _), holds in zip(RELATIONS, both, strict=True) if holds]


def _angle(one: Array, other: Array) -> Array:
    return np.degrees(np.arccos(np.clip((one * other).sum(-1), -1, 1)))


def _degree(value: Array, no: float, yes: float) -> Array:
    return np.clip((value - no) / (yes - no), 0, 1)
