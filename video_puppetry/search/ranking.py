"""Putting a few hundred hits in their final order."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.arrays import Array
from .hits import Hit
from .index import RATE
from .query import Query
from .relations import relations_of

HITS_A_CLIP = 3
_REPEAT_COST = 0.02  # of each further hit in a clip, so that a page shows several clips
_LUCK = 0.17
_FORGIVING = 2.0  # squared distance between directions, past which one stray bone costs little more
_RELATION_COST = 0.05
_JURY = 16
_JURY_COST = 10
_ROUND_ABOUT = np.arange(-15, 16, 3)  # poses of the index before and after a match


def chance(counts: Array) -> Array:
    """A longer clip comes near any pose by luck, so it must come nearer to mean as much. It is a factor."""
    return np.clip(counts / RATE, 1, 40) ** _LUCK


def judged(hits: list[Hit], query: Query) -> list[Hit]:
    found = np.array([hit.directions(hit.poses) for hit in hits])
    misses = _misses(found, query.poses, query.bone_weights)
    costs = np.log1p(misses / _FORGIVING) @ query.bone_weights * _FORGIVING / 2
    costs += _RELATION_COST * np.abs(relations_of(found) - relations_of(query.poses)) @ query.relation_weights
    costs = costs.mean(1) * chance(np.array([hit.clip.poses for hit in hits]))
    if len(query.poses) == 1:
        costs *= 1 + _JURY_COST * _oddness(hits, costs, query.bone_weights)
    return [replace(hit, cost=cost) for hit, cost in zip(hits, costs.tolist(), strict=True)]


def _misses(found: Array, wanted: Array, weights: Array) -> Array:
    """Each bone's squared distance, with each pose at the heading that suits it best."""
    flat, other = (one[..., 0] + 1j * one[..., 1] for one in (found, wanted))
    heading = np.exp(-1j * np.angle((flat * other.conj()) @ weights))[..., None]
    return np.abs(flat * heading - other) ** 2 + (found[..., 2] - wanted[..., 2]) ** 2


def _oddness(hits: list[Hit], costs: Array, weights: Array) -> Array:
    """One pose says nothing of movement, but the best hits do. This is how far each moves unlike them."""
    moves = np.array(
        [hit.directions((hit.poses[0] + _ROUND_ABOUT).clip(0, hit.clip.poses - 1)) for hit in hits]
    )
    jury = np.argsort(costs, kind="stable")[:_JURY]
    votes = np.exp((costs.min() - costs[jury]) / 0.01)
    flat = moves[..., 0] + 1j * moves[..., 1]
    likeness = np.abs(np.einsum("htb,jtb->hjt", flat * weights, flat[jury].conj(), optimize=True))
    likeness += np.einsum("htb,jtb->hjt", moves[..., 2] * weights, moves[jury, ..., 2], optimize=True)
    return (1 - likeness.mean(2)) @ votes / votes.sum()


def merged(hits: list[Hit]) -> list[Hit]:
    """Best first. Of hits that overlap, the best stands for all."""
    kept: dict[tuple[Path, str], list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: hit.cost):
        others = kept.setdefault((hit.index.folder, hit.clip.path), [])
        span = hit.span
        is_apart = all(span.stop <= one.span.start or one.span.stop <= span.start for one in others)
        if is_apart and len(others) < HITS_A_CLIP:
            others.append(replace(hit, cost=max(hit.cost, 0) + _REPEAT_COST * len(others)))
    return sorted(itertools.chain(*kept.values()), key=lambda hit: hit.cost)
