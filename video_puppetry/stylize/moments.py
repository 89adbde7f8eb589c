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
_FIRST_WINDOW = 4  # seconds that are searched for the next extreme, before looking further
_LEG_AXIS_WEIGHTS = (0.6, 0.6, 1.3)  # X, Y and Z: height counts most
_SHORTEST_BRANCH = 0.25  # of the creature's size; a shorter chain is not a limb
_GRAVITY = 9.81  # metres a second squared
_FREE_FALL = 0.6  # of gravity: the least downward acceleration that counts as falling
_SHORTEST_JUMP = 0.28  # seconds
_HEIGHT_SMOOTHING = 0.04  # seconds


def key_frames(clip: Clip, body: Humanoid | None) -> list[int]:
    """Return the frames of a clip's key moments, in order."""
    return keys_of_paths(_centroids(clip, body), len(clip), clip.frame_time)


def keys_of_paths(paths: Iterable[Array], count: int, frame_time: float) -> list[int]:
    """Return the frames at which any path reaches an extreme. Of those that are close, the strongest wins.

    Each path is (`count` frames, axes), in lengths of the thing that moves.
    """
    extremes = [extreme for path in paths for extreme in _extremes(path, frame_time)]
    gap = CLOSEST_KEYS / frame_time  # frames
    from_middle = np.abs(np.arange(count) - (count - 1) / 2)
    is_free = from_middle <= (count - 1 - gap / 2) / 2  # not within a quarter of the gap from either end
    keys = list[int]()
    for _, frame in sorted(extremes, reverse=True):
        if is_free[frame]:
            keys.append(frame)
            first_blocked = max(int(frame - gap) + 1, 0)
            is_free[first_blocked : int(np.ceil(frame + gap))] = False
    return sorted(keys)


def _centroids(clip: Clip, body: Humanoid | None) -> Iterator[Array]:
    """Yield the path of each limb's centroid, relative to the limb's base and in limb lengths."""
    places, turns = clip.posed()
    if body is None:
        yield from _centroids_of_branches(clip, places)
        return
    to_body = quaternions.inverse(turns[:, body.hips])
    for limb in body.arms:
        centroid = places[:, [limb.middle, limb.end]].mean(1) - places[:, limb.upper]
        yield quaternions.rotate(to_body, centroid) / max(length_of(limb, places), 1e-9)
    for limb in body.legs:
        # A kicker leans back, so a kick is judged against the ground.
        centroid = (places[:, limb.end] - places[:, limb.upper]) @ clip.to_world.T
        yield centroid * _LEG_AXIS_WEIGHTS / max(clip.metres * length_of(limb, places), 1e-9)


def _centroids_of_branches(clip: Clip, places: Array) -> Iterator[Array]:
    """Yield the centroid paths of any creature's limbs, and then its root's height.

    A limb is a long enough chain from a leaf joint up to the nearest fork.
    """
    parents = clip.parents
    size = np.linalg.norm(places[0] - places[0, 0], axis=1).max()
    child_counts = np.bincount(np.array(parents) + 1, minlength=len(parents) + 1)[1:]
    for leaf in np.flatnonzero(child_counts == 0):
        chain = [leaf]
        while parents[chain[-1]] >= 0 and (len(chain) == 1 or child_counts[chain[-1]] == 1):
            chain.append(parents[chain[-1]])
        length = np.linalg.norm(np.diff(places[0, chain], axis=0), axis=1).sum()
        if length > _SHORTEST_BRANCH * size:
            yield (places[:, chain[:-1]].mean(1) - places[:, chain[-1]]) / length
    height = (places[:, 0] @ clip.to_world.T)[:, 2:]
    yield height / max(size * clip.metres, np.ptp(height), 1e-9)


def _extremes(path: Array, frame_time: float) -> Iterator[tuple[float, int]]:
    """Yield the strength and the frame of each extreme of a (frames, axes) path.

    An extreme is strong if it ends a long swing, and lies far from the path's median.
    """
    path = gaussian_filter1d(path, _SMOOTHING / frame_time, axis=0, mode="nearest")
    from_median = np.linalg.norm(path - np.median(path, axis=0), axis=1)
    first_window = round(_FIRST_WINDOW / frame_time) + 2  # frames
    window = first_window
    start = 0
    while start < len(path) - 2:
        distance = np.linalg.norm(path[start : start + window] - path[start], axis=1)
        farthest = np.maximum.accumulate(distance)
        is_coming_back = distance < farthest - 0.03 - 0.05 * farthest  # by more than a wobble
        has_turned = (farthest > _LEAST_SWING) & is_coming_back
        if has_turned.any():
            peak = int(distance[: has_turned.argmax()].argmax())
            start += peak
            window = first_window
            yield float(distance[peak] + 2 * from_median[start]), start
        elif start + window < len(path):
            window *= 2
        else:
            return


def flights(clip: Clip) -> Sequence[tuple[int, int]]:
    """Return the first and last frame of each jump.

    A jump is where the body falls freely, so the ground's height does not matter.
    """
    if len(clip) < 3:
        return []
    height = clip.positions()[..., 2].mean(1)
    height = gaussian_filter1d(height, _HEIGHT_SMOOTHING / clip.frame_time, mode="nearest")
    acceleration = np.diff(height, 2) / clip.frame_time**2
    is_falling = acceleration < -_FREE_FALL * _GRAVITY
    falls = np.flatnonzero(np.diff(np.r_[0, is_falling, 0])).reshape(-1, 2).tolist()
    return [(first + 1, last) for first, last in falls if (last - first) * clip.frame_time > _SHORTEST_JUMP]
