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
_LENGTH_POWER = 0.17  # a cost grows by the clip's seconds to this power
_FORGIVING = 2.0  # squared distance between directions, past which one stray bone costs little more
_RELATION_COST = 0.05
_BEST_HITS = 16  # whose movement the others are compared with
_COST_FALLOFF = 0.01  # the extra cost at which one of those counts 1/e as much as the best
_ODDNESS_COST = 10
_NEARBY_POSES = np.arange(-15, 16, 3)  # poses of the index before and after a match


def chance(counts: Array) -> Array:
    """Return the factor on the costs of clips that have these numbers of poses.

    A longer clip comes near any pose by luck, so it must come nearer to mean as much.
    """
    return np.clip(counts / RATE, 1, 40) ** _LENGTH_POWER


def judged(hits: list[Hit], query: Query) -> list[Hit]:
    """Return the hits with closer costs: by bones, relations, clip length and, for one pose, movement."""
    matches = np.array([hit.directions(hit.poses) for hit in hits])  # (hits, poses, BONES, 3)
    misses = _misses(matches, query.poses, query.bone_weights)
    costs = np.log1p(misses / _FORGIVING) @ query.bone_weights * _FORGIVING / 2
    relation_misses = np.abs(relations_of(matches) - relations_of(query.poses))
    costs += _RELATION_COST * relation_misses @ query.relation_weights
    costs = costs.mean(1) * chance(np.array([hit.clip.poses for hit in hits]))
    if len(query.poses) == 1:
        costs *= 1 + _ODDNESS_COST * _oddness(hits, costs, query.bone_weights)
    return [replace(hit, cost=cost) for hit, cost in zip(hits, costs.tolist(), strict=True)]


def _horizontal(directions: Array) -> Array:
    """Return X and Y as a complex number, which a product turns about Z."""
    return directions[..., 0] + 1j * directions[..., 1]


def _misses(matches: Array, wanted: Array, weights: Array) -> Array:
    """Return (hits, poses, BONES) squared distances between directions, each pose at its best heading."""
    match_xy = _horizontal(matches)
    wanted_xy = _horizontal(wanted)
    heading = np.angle((match_xy * wanted_xy.conj()) @ weights)
    turn_back = np.exp(-1j * heading)[..., None]
    return np.abs(match_xy * turn_back - wanted_xy) ** 2 + (matches[..., 2] - wanted[..., 2]) ** 2


def _oddness(hits: list[Hit], costs: Array, weights: Array) -> Array:
    """Return how differently each hit moves from the best hits, around its one pose. 0 is the same.

    One pose says nothing of movement, but the hits that match it best do.
    """
    nearby = [(hit.poses[0] + _NEARBY_POSES).clip(0, hit.clip.poses - 1) for hit in hits]
    moves = np.array([hit.directions(poses) for hit, poses in zip(hits, nearby, strict=True)])
    best = np.argsort(costs, kind="stable")[:_BEST_HITS]
    votes = np.exp((costs.min() - costs[best]) / _COST_FALLOFF)
    xy = _horizontal(moves)
    # The mean cosine over bones b, between hit h and best hit j at time t. `abs` picks the best heading.
    likeness = np.abs(np.einsum("htb,jtb->hjt", xy * weights, xy[best].conj(), optimize=True))
    likeness += np.einsum("htb,jtb->hjt", moves[..., 2] * weights, moves[best, ..., 2], optimize=True)
    return (1 - likeness.mean(2)) @ votes / votes.sum()


def merged(hits: list[Hit]) -> list[Hit]:
    """Return the hits best first, with at most HITS_A_CLIP a clip, and only the best of any that overlap."""
    by_clip: dict[tuple[Path, str], list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: hit.cost):
        kept = by_clip.setdefault((hit.index.folder, hit.clip.path), [])
        span = hit.span
        is_apart = all(span.stop <= other.span.start or other.span.stop <= span.start for other in kept)
        if is_apart and len(kept) < HITS_A_CLIP:
            kept.append(replace(hit, cost=max(hit.cost, 0) + _REPEAT_COST * len(kept)))
    return sorted(itertools.chain(*by_clip.values()), key=lambda hit: hit.cost)
