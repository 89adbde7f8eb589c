"""Finding a human's limbs by shape alone, for skeletons whose names say nothing."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array

Chain = list[int]


def limb_chains(parents: Sequence[int], places: Array) -> tuple[list[Chain], list[Chain], int] | None:
    """The legs and the arms, left first, each from the trunk to its ankle or wrist; and the head, or -1.

    Limbs are twin branches. The pose must be roughly upright, which a four-legged animal's is not.
    """
    children: list[list[int]] = [[] for _ in parents]
    reach = np.zeros(len(parents))
    longest = np.full(len(parents), -1)
    for joint, parent in reversed(list(enumerate(parents))):
        if parent >= 0:
            children[parent].append(joint)
            if (length := reach[joint] + np.linalg.norm(places[joint] - places[parent])) >= reach[parent]:
                reach[parent] = length
                longest[parent] = joint

    def chain(joint: int) -> Chain:
        found = [joint]
        while longest[found[-1]] >= 0:
            found.append(int(longest[found[-1]]))
        return found

    size = float(np.linalg.norm(np.ptp(places, axis=0)))
    twins = [
        (base, chain(a), chain(b))
        for base in range(len(parents))
        for a, b in itertools.combinations([one for one in children[base] if reach[one] > 0.15 * size], 2)
        if abs(reach[a] - reach[b]) < 0.08 * reach[a] and len(chain(a)) == len(chain(b)) > 2
        if not _forks(chain(a), children, reach, size) and not _forks(chain(b), children, reach, size)
    ]
    if len(twins) != 2:
        return None
    (hips, *legs), (chest, *arms) = sorted(twins, key=lambda twin: -reach[twin[1][0]])
    short_legs, short_arms = ([_to_end(one, places) for one in pair] for pair in (legs, arms))
    up = places[chest] - places[hips]
    down = places[short_legs[0][-1]] - places[short_legs[0][-3]]
    if up @ down >= -0.7 * np.linalg.norm(up) * np.linalg.norm(down):
        return None
    left = np.cross(
        up, sum(places[leg[-1]] - places[short[-1]] for leg, short in zip(legs, short_legs, strict=True))
    )
    left = left if np.linalg.norm(left) > 0.02 * size * np.linalg.norm(up) else np.array([1.0, 0, 0])
    for pair in (short_legs, short_arms):
        pair.sort(key=lambda one: -places[one[-3]] @ left)
    necks = [one for one in children[chest] if one not in (arms[0][0], arms[1][0])]
    neck = chain(max(necks, key=lambda one: places[chain(one)[-1]] @ up)) if necks else [-1]
    return short_legs, short_arms, next((one for one in neck[:3] if len(children[one]) > 1), neck[:2][-1])


def _forks(chain: Chain, children: Sequence[Sequence[int]], reach: Array, size: float) -> bool:
    """Whether it carries limbs of its own, as a spine does."""
    return any(sum(reach[child] > 0.15 * size for child in children[joint]) > 1 for joint in chain)


def _to_end(chain: Chain, places: Array) -> Chain:
    """Without the toes or fingers that follow its two longest bones."""
    lengths = np.linalg.norm(np.diff(places[chain], axis=0), axis=1)
    return chain[: int((lengths[1:] * lengths[:-1]).argmax()) + 3]
