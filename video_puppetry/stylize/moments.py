"""Finding a motion's key moments by Kinematic Centroid Segmentation.

A limb's centroid swings like a pendulum. Its next extreme is where it is farthest from the last.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...common.arrays import Array
from ..curves import quaternions
from ..mocap.clip import Clip
from ..mocap.humanoid import Humanoid, length_of

CLOSEST_KEYS = 0.34  # seconds
_LEAST_SWING = 0.16  # limb lengths
_SMOOTHING = 0.025  # seconds
_GRAVITY = 9.81


def key_frames(clip: Clip, body: Humanoid | None) -> list[int]:
    return keys_of_paths(_centroids(clip, body), len(clip), clip.frame_time)


def keys_of_paths(paths: Iterable[Array], count: int, frame_time: float) -> list[int]:
    """Paths are (frames, axes), in lengths of what moves. Of extremes that are close, the strongest wins."""
    found = [one for path in paths for one in _extremes(path, frame_time)]
    gap = CLOSEST_KEYS / frame_time
    keys = list[int]()
    is_free = np.abs(np.arange(count) - (count - 1) / 2) <= (count - 1 - gap / 2) / 2
    for _, frame in sorted(found, reverse=True):
        if is_free[frame]:
            keys.append(frame)
            is_free[max(int(frame - gap) + 1, 0) : int(np.ceil(frame + gap))] = False
    return sorted(keys)


def _centroids(clip: Clip, body: Humanoid | None) -> Iterator[Array]:
    """Each limb's, about its base and in its own lengths."""
    places, turns = clip.posed()
    if body is None:
        yield from _centroids_of_branches(clip, places)
        return
    to_body = quaternions.inverse(turns[:, body.hips])
    for limb in body.arms:
        centroid = places[:, [limb.middle, limb.end]].mean(1) - places[:, limb.upper]
        yield quaternions.rotate(to_body, centroid) / max(length_of(limb, places), 1e-9)
    for limb in body.legs:
        # A kicker leans back, so a kick is judged against the ground. Height counts most.
        centroid = (places[:, limb.end] - places[:, limb.upper]) @ clip.to_world.T
        yield centroid * (0.6, 0.6, 1.3) / max(clip.metres * length_of(limb, places), 1e-9)


def _centroids_of_branches(clip: Clip, places: Array) -> Iterator[Array]:
    """Any creature's limbs are the chains that end in a last joint. Its travel counts as one more."""
    parents = clip.parents
    size = np.linalg.norm(places[0] - places[0, 0], axis=1).max()
    children = np.bincount(np.array(parents) + 1, minlength=len(parents) + 1)[1:]
    for leaf in np.flatnonzero(children == 0):
        chain = [leaf]
        while parents[chain[-1]] >= 0 and (len(chain) == 1 or children[chain[-1]] == 1):
            chain.append(parents[chain[-1]])
        length = np.linalg.norm(np.diff(places[0, chain], axis=0), axis=1).sum()
        if length > 0.25 * size:
            yield (places[:, chain[:-1]].mean(1) - places[:, chain[-1]]) / length
    height = (places[:, 0] @ clip.to_world.T)[:, 2:]
    yield height / max(size * clip.metres, np.ptp(height), 1e-9)


def _extremes(path: Array, frame_time: float) -> Iterator[tuple[float, int]]:
    """Strengths and frames."""
    path = gaussian_filter1d(path, _SMOOTHING / frame_time, axis=0, mode="nearest")
    from_usual = np.linalg.norm(path - np.median(path, axis=0), axis=1)
    start = 0
    window = round(4 / frame_time) + 2
    while start < len(path) - 2:
        distance = np.linalg.norm(path[start : start + window] - path[start], axis=1)
        farthest = np.maximum.accumulate(distance)
        has_turned = (farthest > _LEAST_SWING) & (distance < farthest - 0.03 - 0.05 * farthest)
        if has_turned.any():
            peak = int(distance[: has_turned.argmax()].argmax())
            start = start + peak
            window = round(4 / frame_time) + 2
            yield float(distance[peak] + 2 * from_usual[start]), start
        elif start + window < len(path):
            window *= 2
        else:
            return


def flights(clip: Clip) -> Sequence[tuple[int, int]]:
    """The first and last frame of each jump: where the body falls freely, whatever the ground's height."""
    if len(clip) < 3:
        return []
    height = gaussian_filter1d(clip.positions()[..., 2].mean(1), 0.04 / clip.frame_time, mode="nearest")
    falling = np.diff(height, 2) / clip.frame_time**2 < -0.6 * _GRAVITY
    edges = np.flatnonzero(np.diff(np.r_[0, falling, 0])).reshape(-1, 2).tolist()
    return [(first + 1, last) for first, last in edges if (last - first) * clip.frame_time > 0.28]
