"""Finding the stretches of clips that pass through a query's poses.

A quick pass scores every other pose of the library, at its best heading, and aligns the query's poses in
order. The best hits are then judged more closely.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .descriptions import stems
from .hits import MARGIN, Hit
from .index import RATE, Index
from .pose import BONES, mirrored
from .query import Query
from .ranking import HITS_A_CLIP, chance, judged, merged

_SHORTEST_GAP = 2  # poses of the index
_SKIM = 2
_LEAST_CLIPS = 40  # that are judged closely
_CHUNK = 32_000  # poses, which fit a processor's cache
_FAR = np.float32(1e6)


def search(indexes: Sequence[Index], query: Query, top: int) -> list[Hit]:
    """Best first. Hits that overlap are one."""
    if len(query.poses) and not query.bone_weights.any():
        raise PuppetryError("Every part of the body has a weight of 0")
    hits: list[Hit] = []
    for index in indexes:
        entries = _entries_for(index, query.words)
        if not len(query.poses):
            hits += [Hit(index, at, (), 0.01 * index.words[at].count(" ")) for at in entries.tolist()]
        for flip in (False, True)[: 1 + query.mirror] if len(query.poses) and len(entries) else ():
            found = _rough_hits(
                index, entries, _mirror_image(query) if flip else query, max(top, _LEAST_CLIPS)
            )
            hits += [replace(hit, is_mirrored=flip) for hit in found]
    return merged(judged(hits, query) if hits and len(query.poses) else hits)[:top]


def _entries_for(index: Index, words: str) -> Array:
    usable = np.diff(index.bounds) > 0
    for stem in stems(words):
        usable &= np.array([f" {stem}" in text for text in index.words], bool)
    return np.flatnonzero(usable)


def _mirror_image(query: Query) -> Query:
    parts = {part.translate(str.maketrans("LR", "RL")): weight for part, weight in query.parts.items()}
    return replace(query, poses=mirrored(query.poses), parts=parts)


def _rough_hits(index: Index, entries: Array, query: Query, clips: int) -> Iterator[Hit]:
    counts = np.diff(index.bounds)[entries]
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _CHUNK)) + 1
    best = np.concatenate([_skimmed(index, chunk, query) for chunk in np.split(entries, cuts)])
    chosen = np.sort(np.argsort(best * chance(counts), kind="stable")[:clips])
    totals = _aligned(index, entries[chosen], query, 1)
    gap = _gap(query)
    for entry, (first, end) in zip(
        entries[chosen].tolist(), itertools.pairwise(np.cumsum([0, *counts[chosen]])), strict=True
    ):
        ends = totals[-1, first:end].copy()
        for _ in range(HITS_A_CLIP):
            if ends[last := int(ends.argmin())] >= _FAR:
                break
            poses = [last]
            for row in totals[-2::-1, first:end]:
                low = max(poses[0] - gap, 0)
                poses.insert(0, low + int(row[low : poses[0] - _SHORTEST_GAP + 1].argmin()))
            yield Hit(index, entry, tuple(poses), float(ends[last]))
            reach = round(2 * MARGIN * RATE)
            ends[max(poses[0] - reach, 0) : last + reach + 1] = _FAR


def _skimmed(index: Index, entries: Array, query: Query) -> Array:
    """Each clip's least cost, from every other pose."""
    counts = np.diff(index.bounds)[entries]
    totals = _aligned(index, entries, query, _SKIM)[-1]
    return np.minimum.reduceat(totals, np.minimum(-((counts - np.cumsum(counts)) // _SKIM), len(totals) - 1))


def _gap(query: Query) -> int:
    return max(round(query.longest_gap * RATE), _SHORTEST_GAP)


def _aligned(index: Index, entries: Array, query: Query, stride: int) -> Array:
    """At [i, j], the least cost of the query's poses up to i, with the last of them on the clips' pose j."""
    firsts = index.bounds[entries]
    ends = index.bounds[entries + 1]
    if (firsts[1:] == ends[:-1]).all():
        poses = index.directions[firsts[0] : ends[-1]]
    else:
        poses = np.concatenate([index.directions[index.poses_of(entry)] for entry in entries])
    totals = _costs(poses[::stride], query)
    counts = ends - firsts
    if len(totals) > 1:
        ages = (np.arange(len(poses)) - np.repeat(np.cumsum(counts) - counts, counts))[::stride] // stride
        # A window that doubles takes the least of the poses within reach, and walls keep it in its clip.
        shifts = [_SHORTEST_GAP // stride]
        width = 1
        while (step := min(width, _gap(query) // stride - shifts[0] + 1 - width)) > 0:
            shifts = [*shifts, step]
            width = width + step
        walls = [(ages[shift:] < shift) * _FAR for shift in shifts]
        for before, row in itertools.pairwise(totals):
            least = np.full_like(row, _FAR)
            for shift, wall in zip(shifts, walls, strict=True):
                np.minimum(least[shift:], before[:-shift] + wall, out=least[shift:])
                before = least
            row += least
    return totals


def _costs(poses: Array, query: Query) -> Array:
    """(query's poses, poses): one less the mean cosine between their bones, at the best heading."""
    x, y, z = np.moveaxis(query.poses * query.bone_weights[:, None], -1, 0)
    rows = np.array([[x, y, 0 * z], [y, -x, 0 * z], [0 * x, 0 * y, z]], np.float32).transpose(0, 2, 3, 1)
    products = poses.reshape(len(poses), -1) @ rows.reshape(-1, 3 * len(BONES)).T
    along, across, up = np.ascontiguousarray(products.T).reshape(3, len(x), -1)
    return 1 - up - np.sqrt(along * along + across * across)
