"""Finding a human's limbs by shape alone, for skeletons whose names say nothing."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array

Chain = list[int]  # joints, each a child of the one before

_SHORTEST_LIMB = 0.15  # of the skeleton's size
_TWIN_TOLERANCE = 0.08  # the share by which the lengths of a left and a right limb may differ
_UPRIGHT = 0.7  # the least cosine between the trunk and a leg
_SHORTEST_TOES = 0.02  # of the skeleton's size; shorter ones do not show which way it faces


class _Tree:
    """A posed skeleton's branches, and how long they are."""

    def __init__(self, parents: Sequence[int], places: Array) -> None:
        self.size = float(np.linalg.norm(np.ptp(places, axis=0)))
        self.children: list[list[int]] = [[] for _ in parents]
        self.reach = np.zeros(len(parents))  # the length of the longest chain from each joint
        self._next_in_chain = np.full(len(parents), -1)
        for joint, parent in reversed(list(enumerate(parents))):
            if parent < 0:
                continue
            self.children[parent].append(joint)
            length = self.reach[joint] + np.linalg.norm(places[joint] - places[parent])
            if length >= self.reach[parent]:
                self.reach[parent] = length
                self._next_in_chain[parent] = joint

    def chain(self, joint: int) -> Chain:
        """Return the longest chain from a joint to a leaf."""
        chain = [joint]
        while self._next_in_chain[chain[-1]] >= 0:
            chain.append(int(self._next_in_chain[chain[-1]]))
        return chain

    def twins(self) -> list[tuple[int, Chain, Chain]]:
        """Return each pair of branches that look like a left and a right limb, after their common parent."""
        return [
            (base, self.chain(first), self.chain(second))
            for base in range(len(self.children))
            for first, second in itertools.combinations(self._long_children(base), 2)
            if self._are_twins(first, second)
        ]

    def _long_children(self, joint: int) -> list[int]:
        return [child for child in self.children[joint] if self.reach[child] > _SHORTEST_LIMB * self.size]

    def _are_twins(self, first: int, second: int) -> bool:
        return (
            abs(self.reach[first] - self.reach[second]) < _TWIN_TOLERANCE * self.reach[first]
            and len(self.chain(first)) == len(self.chain(second)) > 2
            and not self._forks(first)
            and not self._forks(second)
        )

    def _forks(self, start: int) -> bool:
        """Return whether the chain from a joint carries limbs of its own, as a spine does."""
        return any(len(self._long_children(joint)) > 1 for joint in self.chain(start))


def limb_chains(parents: Sequence[int], places: Array) -> tuple[list[Chain], list[Chain], int] | None:
    """Return the legs, the arms and the head (or -1) of a skeleton, or None if it is not shaped as a human.

    Each pair has the left limb first, and each chain runs from the trunk to an ankle or a wrist.
    `places` is (joints, 3), in a pose that must be roughly upright, which a four-legged animal's is not.
    """
    tree = _Tree(parents, places)
    twins = tree.twins()
    if len(twins) != 2:
        return None
    longer, shorter = sorted(twins, key=lambda twin: -tree.reach[twin[1][0]])
    hips, *whole_legs = longer
    chest, *whole_arms = shorter
    legs = [_without_digits(leg, places) for leg in whole_legs]
    arms = [_without_digits(arm, places) for arm in whole_arms]
    up = places[chest] - places[hips]
    down = places[legs[0][-1]] - places[legs[0][-3]]  # from a hip to its ankle
    if up @ down >= -_UPRIGHT * np.linalg.norm(up) * np.linalg.norm(down):
        return None
    toes = sum(places[whole[-1]] - places[leg[-1]] for whole, leg in zip(whole_legs, legs, strict=True))
    left = np.cross(up, toes)
    has_toes = np.linalg.norm(left) > _SHORTEST_TOES * tree.size * np.linalg.norm(up)
    if not has_toes:
        left = np.array([1.0, 0, 0])
    for pair in (legs, arms):
        pair.sort(key=lambda limb: -places[limb[-3]] @ left)
    necks = [child for child in tree.children[chest] if child not in (arms[0][0], arms[1][0])]
    return legs, arms, _head(tree, necks, places, up)


def _head(tree: _Tree, necks: list[int], places: Array, up: Array) -> int:
    """Return the head, on the chain that ends highest of those that start at `necks`, or -1 if none does.

    It is the first of the chain's first three joints to have several children, or else its second joint.
    """
    if not necks:
        return -1
    neck = max(map(tree.chain, necks), key=lambda chain: places[chain[-1]] @ up)
    for joint in neck[:3]:
        if len(tree.children[joint]) > 1:
            return joint
    return neck[1] if len(neck) > 1 else neck[0]


def _without_digits(chain: Chain, places: Array) -> Chain:
    """Return a limb without the toes or fingers that follow its two longest bones in a row."""
    lengths = np.linalg.norm(np.diff(places[chain], axis=0), axis=1)
    upper = int((lengths[1:] * lengths[:-1]).argmax())
    return chain[: upper + 3]
