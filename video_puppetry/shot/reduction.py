"""Reducing the keys of a whole skeleton, so that no joint strays further than a distance.

Each channel's error is priced by how far it moves the joints below it. Where a joint strays too far all the
same, the price goes up for the bones above it on those frames.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...common.arrays import Array
from ...common.progress import Work, scaled_progress
from ..curves import quaternions
from ..curves.combining import DEFAULTS
from ..curves.fitting import CurveFitter
from ..curves.keys import Keys
from ..curves.matrices import inverted
from ..curves.rotation_modes import property_of, rotations_in

_SKIN = 0.06  # of the skeleton's extent. A point this far from a joint is held to the tolerance too
_FIRST_PRICE = 0.25  # keys for the tolerance squared, on one frame
_RAISE = 1.6  # of the price, in each round
_FAILURE_RAISE = 8.0  # of the price, on a frame where the rig strayed
_MOST_FAILURES = 3  # after which a frame gets keys
_ROUNDS = 40
_BLOCK = 1200  # frames that are reduced together. It bounds the memory
_OTHER_SHARE = 0.005  # of its range, by which a property that is no transform may stray


class Node(NamedTuple):
    """A bone or an object, as it plays before its keys are reduced."""

    parent: int  # -1 for none; parents come first
    mode: str  # of rotation
    values: dict[str, Array]  # (frames, components) of its location, rotation and scale, by property
    matrices: Array  # (frames, 4, 4) in the world


class Curve(NamedTuple):
    """One channel that changes."""

    node: int  # -1 if it is no transform
    kind: str
    component: int
    values: Array  # (frames,)


def reduced_keys(
    nodes: Sequence[Node], curves: Sequence[Curve], frames: Array, tolerance: float, failures: Array
) -> Work[list[Keys]]:
    """Return few keys for each curve, on the scene's `frames`.

    `failures` counts, for each frame, the earlier results in which the rig's constraints made a joint stray.
    """
    blocks = []
    for first in range(0, len(frames) - 1, _BLOCK):
        own = slice(first, first + _BLOCK + 1)
        own_nodes = [
            node._replace(
                values={kind: one[own] for kind, one in node.values.items()}, matrices=node.matrices[own]
            )
            for node in nodes
        ]
        reducer = _BlockReducer(
            own_nodes, [one._replace(values=one.values[own]) for one in curves], tolerance
        )
        share = first / len(frames), min(own.stop / len(frames), 1)
        blocks.append((yield from scaled_progress(reducer.keys(frames[own], failures[own]), *share)))
    return [_end_to_end(parts) for parts in zip(*blocks, strict=True)]


def _end_to_end(parts: Sequence[Keys]) -> Keys:
    """Join the keys of blocks, each of which begins on the last key of the one before."""

    def joined(name: str, keeps_later: bool = False) -> Array:
        arrays = [getattr(part, name) for part in parts]
        if keeps_later:
            return np.concatenate([*(one[:-1] for one in arrays), arrays[-1][-1:]])
        return np.concatenate([arrays[0][:1], *(one[1:] for one in arrays)])

    return Keys(
        joined("frames"), joined("values"), slopes=joined("slopes", True), slopes_in=joined("slopes_in")
    )


class _BlockReducer:
    """Finds few keys for a skeleton's curves over one block of frames."""

    def __init__(self, nodes: Sequence[Node], curves: Sequence[Curve], tolerance: float) -> None:
        self._nodes = nodes
        self._curves = curves
        self._tolerance = tolerance
        self._matrices = np.array([node.matrices for node in nodes])
        places = self._matrices[..., :3, 3]
        self._skin = _SKIN * np.ptp(places[1:, 0], axis=0).max()
        self._scales = np.linalg.norm(self._matrices[..., :3, :3], axis=2).max(2) + 1e-12
        self._is_followed = inverted(self._matrices)[..., :3, :3].any(
            (2, 3)
        )  # not if it is scaled to nothing
        self._is_below = np.eye(len(nodes), dtype=bool)  # [a, b]: b is a, or hangs from it
        self._carried = []  # each node's matrix without its own pose, in its parent's space
        for index, node in enumerate(nodes):
            carried = node.matrices @ inverted(_basis(node.mode, node.values))
            if node.parent >= 0:
                self._is_below[:, index] |= self._is_below[:, node.parent]
                carried = inverted(nodes[node.parent].matrices) @ carried
            self._carried.append(carried)
        self._fitter = CurveFitter(np.array([curve.values for curve in curves]))
        self._levers = np.array([self._lever_of(curve) for curve in curves])

    def keys(self, frames: Array, failures: Array) -> Work[list[Keys]]:
        """Return each curve's keys, as `reduced_keys` does."""
        # A nearly straight IK limb magnifies an error in its length, so locations are suspected first.
        raises = np.array([1.5 if curve.kind == "location" else 0.5 for curve in self._curves])
        prices = _FIRST_PRICE * _FAILURE_RAISE ** np.outer(raises, maximum_filter1d(failures, 3))
        weights = (self._levers[:, None] / self._tolerance) ** 2 * prices
        owners = np.array([curve.node for curve in self._curves])
        for done in range(_ROUNDS + 1):
            keyed = self._fitter.keyed(weights) | (failures > _MOST_FAILURES)
            fitted = self._fitter.fitted(keyed)[0]
            misses = np.abs(fitted - self._fitter.values) * self._levers[:, None]
            strays = self._errors(fitted) > self._tolerance
            is_to_blame = (self._is_below.astype(np.float32) @ strays.astype(np.float32))[owners] > 0
            is_to_blame[owners < 0] = misses[owners < 0] > self._tolerance
            if not is_to_blame.any():
                break
            if done == _ROUNDS:  # a frame with keys is exact
                keyed |= is_to_blame.any(1, keepdims=True)
            worst = (misses * is_to_blame).max(0)
            is_to_blame &= misses > np.minimum(0.1 * self._tolerance, worst / 2)
            weights[maximum_filter1d(is_to_blame, 5, axis=1)] *= _RAISE + done / 10
            yield done / _ROUNDS
        return self._fitter.keys(keyed, frames)

    def _lever_of(self, curve: Curve) -> float:
        """Return about how far the furthest joint moves when a curve changes by 1."""
        if curve.node < 0:
            return float(self._tolerance / (_OTHER_SHARE * np.ptp(curve.values) + 1e-6))
        own = self._matrices[curve.node]
        if curve.kind == "location":
            return float(np.linalg.norm(own[:, :3, :3], axis=1).max()) if curve.node else 1.0
        below = self._matrices[self._is_below[curve.node], :, :3, 3] - own[:, :3, 3]
        reach = max(np.linalg.norm(below, axis=2).max(0).mean(), self._skin)
        if curve.kind == "scale":
            return float(reach / (np.abs(curve.values).max() + 1e-6))
        return float(reach * (2 if curve.kind == "rotation_quaternion" else 1))

    def _errors(self, fitted: Array) -> Array:
        """Return how far each node, or its skin, strays with the fitted curves, as (nodes, frames)."""
        values = [{kind: columns.copy() for kind, columns in node.values.items()} for node in self._nodes]
        for curve, row in zip(self._curves, fitted, strict=True):
            if curve.node >= 0:
                values[curve.node][curve.kind][:, curve.component] = row
        matrices = np.empty_like(self._matrices)
        for index, node in enumerate(self._nodes):
            matrices[index] = self._carried[index] @ _basis(node.mode, values[index])
            if node.parent >= 0:
                matrices[index] = matrices[node.parent] @ matrices[index]
        distances = np.linalg.norm((matrices - self._matrices)[..., :3, :], axis=2)
        skin_errors = self._skin * distances[..., :3].max(2) / self._scales
        return np.maximum(distances[..., 3], skin_errors) * self._is_followed


def _basis(mode: str, values: dict[str, Array]) -> Array:
    """Return the (frames, 4, 4) matrices of a node's own location, rotation and scale."""
    turns = rotations_in(mode, values[property_of(mode)])
    matrices = np.zeros((len(turns), 4, 4))
    axes = quaternions.rotate(turns[:, None], np.eye(3)).swapaxes(1, 2)
    matrices[:, :3, :3] = axes * values.get("scale", np.array([DEFAULTS["scale"]]))[:, None]
    matrices[:, :3, 3] = values["location"]
    matrices[:, 3, 3] = 1
    return matrices
