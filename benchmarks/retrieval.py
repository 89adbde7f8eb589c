"""How often a search's first page is right, beside plain nearest-pose matching.

    python3 dev.py run benchmarks/retrieval.py LIBRARY QUERIES

A result is right if its HDM05 file name has the query's class. Two sets of queries are scored: the files
in QUERIES, and poses taken from each of the library's HDM05 actors, whose own clips are then left out.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from puppetry.cli.search import open_library
from puppetry.common.arrays import Array
from puppetry.video_puppetry.search.index import Index
from puppetry.video_puppetry.search.matching import search
from puppetry.video_puppetry.search.query import Query, read_poses

Trial = tuple[str, str, Array]  # actor, class and poses


def own_trials(index: Index) -> Iterator[Trial]:
    """The pose that is farthest from a clip's first, and three through it, with limbs knocked 14 degrees."""
    random = np.random.default_rng(0)
    knock = np.radians(10) * np.r_[[0.3] * 4, [1] * 8][:, None]
    for at, entry in enumerate(index.entries):
        if named := re.search(r"HDM_(\w\w)_([^_]+)_", entry.path):
            poses = index.directions[index.poses_of(at)]
            farthest = ((facing_front(poses) - facing_front(poses[:1])) ** 2).sum((1, 2)).argmax()
            for frames in ([farthest], [int(len(poses) * share) for share in (0.2, 0.5, 0.8)]):
                rough = poses[frames] + knock * random.normal(size=poses[frames].shape)
                yield named[1], named[2], rough / np.linalg.norm(rough, axis=2, keepdims=True)


def facing_front(poses: Array) -> Array:
    flat = poses[..., 0] + 1j * poses[..., 1]
    flat *= np.exp(-1j * np.angle(flat[:, 2:3] + flat[:, 3:4]))
    return np.dstack([flat.real, flat.imag, poses[..., 2]]).astype(np.float32)


def nearest(index: Index, every: Array, poses: Array) -> list[str]:
    """The peer: equal weights on heading-free directions, with the poses in order."""
    costs = -facing_front(poses).reshape(len(poses), -1) @ every.T
    best = []
    for at in range(len(index.entries)):
        total = np.zeros(index.entries[at].poses)
        for row in costs[:, index.poses_of(at)]:
            total = np.minimum.accumulate(total + row)
        best.append(total.min(initial=np.inf))
    return [index.entries[at].path for at in np.argsort(best)]


def main(library: Path, queries: Path) -> None:
    index = open_library(library)
    every = facing_front(index.directions).reshape(len(index.directions), -1)
    given = [("", path.name.split(".")[0], read_poses(path)) for path in sorted(queries.glob("*.json"))]
    for title, trials in (("left-out actor", own_trials(index)), ("query files", given)):
        pages: dict[tuple[str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for actor, label, poses in trials:
            others = [
                one._replace(description="" if f"HDM_{actor}_" in one.path else "kept")
                for one in index.entries
            ]
            usable = Index(library, others, index.directions, index.heights)
            ours = [hit.clip.path for hit in search([usable], Query(poses, "kept"), 12)]
            theirs = [path for path in nearest(index, every, poses) if f"HDM_{actor}_" not in path]
            for method, paths in (("ours", ours), ("nearest", theirs)):
                right = sum(f"_{label}_" in path for path in list(dict.fromkeys(paths))[:4])
                pages[method, len(poses)][label].append(25 * right)
        for (method, count), labels in sorted(pages.items()):
            print(
                title, method, f"{count} poses", f"{np.mean([*map(np.mean, labels.values())]):.1f}", sep="\t"
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
